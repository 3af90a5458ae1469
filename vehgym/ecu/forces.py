"""The tire-force observer: the Dugoff law on estimated loads, slips and friction."""

from vehgym.physics.common import at_least, at_most, clamp, rotate, sine_cosine
from vehgym.physics.compiler import law
from vehgym.physics.tire import degressive, dugoff, friction_left
from vehgym.physics.wheel import ackermann
from vehgym.sim.layout import (
    AXLES,
    WHEELS,
    Record,
    Signal,
    Tile,
    axle_of,
    channel,
    each_wheel,
    side_of,
)

FALLOFF = 0.4  # of a typical surface
_LEAST_SPEED = 2.0  # m/s by which a lateral velocity is divided
_ENGINE_CLAIM = 500.0  # N of braking whose error is about as large as the engine's drag
_MISS_SHARE = 0.15  # of each new miss in the filtered one

OBSERVED = (
    channel("fx", "N", "observed tire force along the wheel", WHEELS),
    channel("fy", "N", "observed tire force to the wheel's left", WHEELS),
    channel("fz", "N", "observed tire load", WHEELS),
    Signal("lateral_slip", "", "tangent of the slip angle", WHEELS),
    Signal("slip_per_vy", "s/m", "its change with the lateral velocity", WHEELS),
    Signal("grip", "N", "per friction coefficient, at this load and slip", WHEELS),
    Signal("cx", "N", "nominal, at this load", WHEELS),
    Signal("cy", "N/rad", "nominal, at this load", WHEELS),
    Signal("missed_fy", "N", "that the model has lacked lately, per tire", AXLES),
    Signal("sine", "", "of the wheel's steering angle", WHEELS),
    Signal("cosine", "", "of the wheel's steering angle", WHEELS),
)


@law
def observe_tires(tile: Tile, lane: int, unit: Record) -> None:
    """Find each tire's load and slip angle. Its forces follow from `tire_forces`."""
    sine, cosine = sine_cosine(clamp(tile.sensed.steer[lane], -1.0, 1.0))
    _observe_tire(tile, lane, unit, sine, cosine)


@each_wheel
def _observe_tire(
    wheel: int, tile: Tile, lane: int, unit: Record, steer_sine: float, steer_cosine: float
) -> None:
    tires, estimate, axle, side = tile.observed, tile.estimate, axle_of(wheel), side_of(wheel)
    level = at_least(unit.load[axle] + unit.load_per_ax[axle] * estimate.ax[lane], 0.0)
    load = level - side * clamp(unit.load_per_ay[axle] * estimate.ay[lane], -level, level)
    yaw_rate, y = tile.sensed.yaw_rate[lane], side * unit.half_track[axle]
    vx, vy = estimate.speed[lane] - yaw_rate * y, estimate.vy[lane] + yaw_rate * unit.axle_x[axle]
    sine, cosine = 0.0, 1.0
    if axle == 0:
        sine, cosine = ackermann(steer_sine, steer_cosine, y * (1.0 / unit.wheelbase))
        vx, vy = rotate(vx, vy, -sine, cosine)
    per_speed = 1.0 / at_least(vx, _LEAST_SPEED)
    ratio, tire = load * unit.per_nominal_load, unit.tire
    left = friction_left(estimate.slip[wheel, lane], vy * per_speed, FALLOFF, 0.0)
    grip = tire.nominal_load * degressive(ratio, tire.grip_load_sensitivity)

    tires.fz[wheel, lane], tires.grip[wheel, lane] = load, grip * left
    tires.lateral_slip[wheel, lane], tires.slip_per_vy[wheel, lane] = vy * per_speed, per_speed
    tires.cx[wheel, lane] = tire.cx * degressive(ratio, tire.cx_load_sensitivity)
    tires.cy[wheel, lane] = unit.cy[axle] * degressive(ratio, tire.cy_load_sensitivity)
    tires.sine[wheel, lane], tires.cosine[wheel, lane] = sine, cosine


@law
def tire_forces(
    wheel: int, tile: Tile, lane: int, extra_vy: float, friction: float, stiffness: float
) -> tuple[float, float]:
    """Along the wheel and to its left [N], were the lateral velocity `extra_vy` [m/s] greater."""
    tires = tile.observed
    return dugoff(
        tile.estimate.slip[wheel, lane],
        tires.lateral_slip[wheel, lane] + extra_vy * tires.slip_per_vy[wheel, lane],
        friction * tires.grip[wheel, lane],
        stiffness * tires.cx[wheel, lane],
        stiffness * tires.cy[wheel, lane],
        1.0,
    )


@law
def accelerations(
    wheel: int, tires: Tile, lane: int, unit: Record, fx: float, fy: float
) -> tuple[float, float, float]:
    """What one tire's forces do to the car: ax, ay and yaw acceleration."""
    axle = axle_of(wheel)
    if axle == 0:
        fx, fy = rotate(fx, fy, tires.sine[wheel, lane], tires.cosine[wheel, lane])
    moment = unit.axle_x[axle] * fy - side_of(wheel) * unit.half_track[axle] * fx
    return fx * unit.per_mass, fy * unit.per_mass, moment * unit.per_yaw_inertia


@law
def refine_forces(tile: Tile, lane: int, unit: Record) -> None:
    """Improve the forces. A linear tire's `fx` is lost in the slip's small errors.

    Each wheel's torque balance gives its braking. The driven axle has what is left of m·ax; under
    the pedal the brakes share it, since their friction is not known well.
    `fy` gets the side forces that the measured accelerations show and the model has missed.
    """
    tires, estimate = tile.observed, tile.estimate
    left = (estimate.ax[lane] + unit.drag * estimate.speed[lane] ** 2) / unit.per_mass
    claims = 1e-9
    for wheel in range(4):
        axle, cosine = axle_of(wheel), tires.cosine[wheel, lane]
        fx = -at_least(tile.sensed.pressure[wheel, lane], 0.0) * unit.force_per_pressure[axle]
        fx -= unit.wheel_mass[axle] * estimate.wheel_acceleration[wheel, lane]
        tires.fx[wheel, lane] = fx = fx - unit.tire.rolling_resistance * tires.fz[wheel, lane]
        left -= fx * cosine - tires.fy[wheel, lane] * tires.sine[wheel, lane]
        claims += _claim(wheel, tile, lane, unit) * cosine
    for wheel in range(4):
        tires.fx[wheel, lane] += _claim(wheel, tile, lane, unit) * (left / claims)
    _add_missed_side_force(tile, lane, unit)


@law
def _claim(wheel: int, tile: Tile, lane: int, unit: Record) -> float:
    """A wheel's weight [N] in sharing the forward force that the torque balances leave over."""
    axle, sensed = axle_of(wheel), tile.sensed
    pressure = at_least(at_most(sensed.pressure[wheel, lane], sensed.master_pressure[lane]), 0.0)
    braked = pressure if tile.estimate.braking_time[lane] > 0.0 else 0.0
    return unit.driven[axle] * _ENGINE_CLAIM + braked * unit.force_per_pressure[axle]


@law
def _add_missed_side_force(tile: Tile, lane: int, unit: Record) -> None:
    tires, ay, turning = tile.observed, tile.estimate.ay[lane], tile.estimate.yaw_acceleration[lane]
    for wheel in range(4):
        own = accelerations(wheel, tires, lane, unit, tires.fx[wheel, lane], tires.fy[wheel, lane])
        ay, turning = ay - own[1], turning - own[2]
    force, moment = ay / unit.per_mass, turning / unit.per_yaw_inertia
    front = (moment - unit.axle_x[1] * force) * (1.0 / unit.wheelbase)
    for axle in range(2):
        missed = 0.5 * (force - front if axle else front)
        tires.missed_fy[axle, lane] += _MISS_SHARE * (missed - tires.missed_fy[axle, lane])
    for wheel in range(4):
        share = 2.0 / at_least(tires.fz[wheel, lane] + tires.fz[wheel ^ 1, lane], 1.0)
        tires.fy[wheel, lane] += (
            tires.missed_fy[axle_of(wheel), lane] * share * tires.fz[wheel, lane]
        )

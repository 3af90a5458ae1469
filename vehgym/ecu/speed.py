"""The vehicle-speed estimator of a brake control unit.

Under ABS no wheel shows the car's speed, so the estimate integrates the accelerometer. A braked
wheel never outruns the car, so a faster wheel pulls it up. It is pulled down only by a wheel that
has rolled calmly with little pressure. A driven wheel counts only while the driver brakes.
"""

from vehgym.physics.common import BAR, at_least, at_most, clamp
from vehgym.physics.compiler import law, routine
from vehgym.sim.layout import TICK, WHEELS, Record, Signal, Tile, axle_of, channel, side_of

ESTIMATE = (
    channel("speed", "m/s", "estimated forward speed"),
    channel("slip", "", "estimated slip", WHEELS),
    channel("wheel_acceleration", "m/s²", "filtered acceleration of the tread", WHEELS),
    channel("ax", "m/s²", "forward acceleration, less offset and pitch"),
    Signal("vy", "m/s", "estimated lateral velocity"),
    Signal("ground_lead", "m/s", "speed over the ground along the wheel, less the car's", WHEELS),
    Signal("braking_time", "s", "since the pedal was pressed, up to 2 s"),
    Signal("ax_offset", "m/s²", "the accelerometer's reading in steady cruise"),
    Signal("tread_speed", "m/s", "at the last tick", WHEELS),
    Signal("calm_ticks", "", "for how long the wheel has rolled freely", WHEELS),
)

CRUISE_READINGS = 16  # ticks of steady driving from which the unit knows its offset
LEAST_SPEED = 1.0  # m/s by which estimated slip is divided
_ACCELERATION_SHARE = 0.6  # of each new wheel acceleration in the filtered one
_CALM_ACCELERATION = 4.0  # m/s² between wheel and car
_CALM_TICKS = 4.0
_FREE_SHARE = 0.4  # a wheel that brakes less than this share of the average is far from its peak
_SAFE_CREEP = 0.7  # share of the nominal elastic slip that even a stiff tire has
_PULL_UP, _PULL_DOWN = 0.08, 0.1  # share of the gap that closes per tick
_VY_LEAK = 0.01  # per tick
_PEDAL_PRESSED, _LONG_BRAKING = 2.0 * BAR, 2.0  # Pa, s


@routine
def learn_cruise(estimate: Tile, sensed: Tile, lane: int, unit: Record) -> None:
    """Take in one of the CRUISE_READINGS that come before a maneuver."""
    estimate.ax_offset[lane] += sensed.ax[lane] / CRUISE_READINGS
    for wheel in range(4):
        tread = sensed.wheel_speed[wheel, lane] * unit.radius
        estimate.tread_speed[wheel, lane] = tread
        estimate.speed[lane] += tread / (4 * CRUISE_READINGS)


@law
def guess_vy(estimate: Tile, sensed: Tile, lane: int, unit: Record) -> None:
    """A leaky integral, for a unit that has no sideslip estimator."""
    rate = sensed.ay[lane] * unit.ay_gain - sensed.yaw_rate[lane] * estimate.speed[lane]
    estimate.vy[lane] = (estimate.vy[lane] + TICK * rate) * (1.0 - _VY_LEAK)


@law
def estimate_speed(estimate: Tile, sensed: Tile, lane: int, unit: Record) -> None:
    speed, vy, yaw_rate = estimate.speed[lane], estimate.vy[lane], sensed.yaw_rate[lane]
    estimate.ax[lane] = ax = (sensed.ax[lane] - estimate.ax_offset[lane]) * unit.ax_gain
    speed += TICK * (ax + yaw_rate * vy)
    steer = sensed.steer[lane]
    steered = steer * (vy + yaw_rate * unit.axle_x[0] - 0.5 * steer * speed)
    for wheel in range(4):
        lead = -yaw_rate * side_of(wheel) * unit.half_track[axle_of(wheel)]
        estimate.ground_lead[wheel, lane] = lead + steered if wheel < 2 else lead
    time = at_most(estimate.braking_time[lane] + TICK, _LONG_BRAKING)
    estimate.braking_time[lane] = time if sensed.master_pressure[lane] > _PEDAL_PRESSED else 0.0

    front = _faster(
        _judge(0, estimate, sensed, lane, unit), _judge(1, estimate, sensed, lane, unit)
    )
    rear = _faster(_judge(2, estimate, sensed, lane, unit), _judge(3, estimate, sensed, lane, unit))
    witness, pull_up, pull_down = _faster(front, rear)
    gap = witness - speed
    estimate.speed[lane] = speed = at_least(
        speed + gap * (pull_up if gap > 0.0 else pull_down), 0.0
    )

    per_speed = 1.0 / at_least(speed, LEAST_SPEED)
    for wheel in range(4):
        ground = speed + estimate.ground_lead[wheel, lane]
        estimate.slip[wheel, lane] = (estimate.tread_speed[wheel, lane] - ground) * per_speed


Witness = tuple[float, float, float]  # a speed of the car, and its pull upward and downward


@law
def _judge(wheel: int, estimate: Tile, sensed: Tile, lane: int, unit: Record) -> Witness:
    axle, ax = axle_of(wheel), estimate.ax[lane]
    tread = sensed.wheel_speed[wheel, lane] * unit.radius
    raw = (tread - estimate.tread_speed[wheel, lane]) * (1.0 / TICK)
    acceleration = estimate.wheel_acceleration[wheel, lane]
    acceleration += _ACCELERATION_SHARE * (raw - acceleration)
    estimate.tread_speed[wheel, lane] = tread
    estimate.wheel_acceleration[wheel, lane] = acceleration

    force = at_least(sensed.pressure[wheel, lane], 0.0) * unit.force_per_pressure[axle]
    restless = abs(acceleration - ax) * (1.0 / _CALM_ACCELERATION)
    load_share = 1.0 + unit.transfer[axle] * ax
    free = force * unit.per_corner_mass[axle] < 0.15 - _FREE_SHARE * at_most(ax, 0.0) * load_share
    calm = estimate.calm_ticks[wheel, lane] + 1.0
    estimate.calm_ticks[wheel, lane] = calm = calm if free & (restless < 1.0) else 0.0

    creep = at_most(_SAFE_CREEP * force * unit.per_cx, 0.03)
    speed = tread * (1.0 + creep) - estimate.ground_lead[wheel, lane]
    may_spin = (unit.driven[axle] > 0.0) & (estimate.braking_time[lane] == 0.0)
    speed = -1.0 if may_spin else speed
    # A wheel that is spinning up overshoots, so its pull is weak.
    return speed, _PULL_UP * clamp(2.0 - restless, 0.1, 1.0), _PULL_DOWN * (calm >= _CALM_TICKS)


@law
def _faster(one: Witness, other: Witness) -> Witness:
    first = one[0] > other[0]
    return (
        one[0] if first else other[0],
        one[1] if first else other[1],
        one[2] if first else other[2],
    )

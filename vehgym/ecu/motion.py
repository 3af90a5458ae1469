"""An extended Kalman filter for sideslip and road friction.

It integrates the lateral velocity from the accelerometer and the gyro, which holds on any road but
drifts. It corrects that with the three accelerations that the observed tire forces would give.
The tires' stiffness and the accelerometer's offset are states too, or they would pass for friction.
"""

import math

from vehgym.ecu.forces import FALLOFF, accelerations, tire_forces
from vehgym.physics.common import GRAVITY, arctangent, at_least, at_most, clamp
from vehgym.physics.compiler import law, routine
from vehgym.physics.tire import braking_peak
from vehgym.sim.layout import TICK, Record, Signal, Tile, channel, each_wheel, slots

# Friction and stiffness are corrected by shares of their values.
_VY, _FRICTION, _STIFFNESS, _OFFSET = range(4)
_STATES = 4
_AX, _AY, _YAW = range(3)
_VY_STEP, _STIFFNESS_STEP = 0.02, 0.05  # of the difference quotients
_LEAST_FRICTION, _MOST_FRICTION = 0.04, 1.8
_YAW_SHARE = 0.5  # of each new yaw acceleration in the filtered one
_LEAST_SPEED = 2.0  # m/s

# Standard deviations in SI units; a drift is per √s. Tuned on `mixed`, away from evaluation seeds.
TUNING = {
    "usual_friction": 1.1,  # to which the estimate returns while the tires tell nothing
    "return_rate": 0.11,
    "friction_spread": 0.42,
    "friction_drift": 0.43,
    "friction_reach": 4.0,  # spreads below the estimate, to which its slope is taken
    "vy_spread": 0.14,
    "vy_drift": 0.075,
    "vy_drift_per_ay": 0.02,
    "stiffness_spread": 0.18,
    "stiffness_drift": 0.019,
    "offset_spread": 0.18,
    "offset_drift": 0.015,
    "ax_error": 3.4,
    "ax_error_share": 0.52,
    "ay_error": 0.54,
    "ay_error_share": 0.17,
    "yaw_error": 0.7,
    "yaw_error_share": 0.2,
}

MOTION = (
    channel("sideslip", "rad", "estimated angle from the heading to the velocity"),
    channel("friction", "", "estimated peak friction; high while the tires are far from it"),
    Signal("ay", "m/s²", "lateral acceleration, less offset and roll"),
    Signal("vy_rate", "m/s²", "lateral acceleration that does not turn the path"),
    Signal("yaw_acceleration", "rad/s²", "filtered"),
)

FILTER = (
    Signal("friction", "", "coefficient before sliding"),
    Signal("stiffness", "", "factor on the nominal cx and cy"),
    Signal("offset", "m/s²", "of the lateral accelerometer, the road's bank included"),
    Signal("yaw_rate", "rad/s", "at the last tick"),
    Signal("covariance", "", "row by row", slots(_STATES * _STATES)),
    Signal("miss", "", "each measured acceleration less the model's", slots(3)),
    Signal("slope", "", "of each model acceleration by each state", slots(3 * _STATES)),
    Signal("spread", "", "covariance times one row of slopes", slots(_STATES)),
    Signal("correction", "", "of each state, in this tick", slots(_STATES)),
)


@routine
def start_motion(tile: Tile, lane: int, unit: Record, tuning: Record) -> None:
    """Take the car to be cornering steadily, within its tires' linear range."""
    state, estimate, sensed = tile.filter, tile.estimate, tile.sensed
    state.friction[lane], state.stiffness[lane] = tuning.usual_friction, 1.0
    state.yaw_rate[lane] = yaw_rate = sensed.yaw_rate[lane]
    estimate.ay[lane] = sensed.ay[lane] * unit.ay_gain
    speed = estimate.speed[lane]
    drift = unit.rear_compliance * speed * speed * yaw_rate
    estimate.vy[lane] = -unit.axle_x[1] * yaw_rate - drift
    spreads = (
        tuning.vy_spread + 0.3 * abs(drift),
        tuning.friction_spread,
        tuning.stiffness_spread,
        tuning.offset_spread,
    )
    for index, spread in enumerate(spreads):
        state.covariance[index * (_STATES + 1), lane] = spread * spread
    _report(tile, lane, unit)


@law
def predict_motion(tile: Tile, lane: int, unit: Record, tuning: Record) -> None:
    state, estimate, covariance = tile.filter, tile.estimate, tile.filter.covariance
    yaw_rate = tile.sensed.yaw_rate[lane]
    turning = (yaw_rate - state.yaw_rate[lane]) * (1.0 / TICK)
    estimate.yaw_acceleration[lane] += _YAW_SHARE * (turning - estimate.yaw_acceleration[lane])
    state.yaw_rate[lane] = yaw_rate
    estimate.ay[lane] = ay = tile.sensed.ay[lane] * unit.ay_gain - state.offset[lane]
    estimate.vy_rate[lane] = ay - yaw_rate * estimate.speed[lane]
    estimate.vy[lane] += TICK * estimate.vy_rate[lane]

    # The less the friction is known, the faster it returns to the usual value.
    doubt = covariance[_FRICTION * (_STATES + 1), lane] / tuning.friction_spread**2
    gap = tuning.usual_friction - state.friction[lane]
    state.friction[lane] += TICK * tuning.return_rate * doubt * gap
    for other in range(_STATES):
        covariance[other, lane] -= TICK * covariance[_OFFSET * _STATES + other, lane]
    for other in range(_STATES):
        covariance[other * _STATES, lane] -= TICK * covariance[other * _STATES + _OFFSET, lane]
    covariance[_VY, lane] += TICK * (tuning.vy_drift + tuning.vy_drift_per_ay * abs(ay)) ** 2
    _drift(covariance, lane, _FRICTION, tuning.friction_drift, tuning.friction_spread)
    _drift(covariance, lane, _STIFFNESS, tuning.stiffness_drift, tuning.stiffness_spread)
    _drift(covariance, lane, _OFFSET, tuning.offset_drift, 3.0 * tuning.offset_spread)


@law
def _drift(covariance: Tile, lane: int, index: int, drift: float, most: float) -> None:
    row = index * (_STATES + 1)
    covariance[row, lane] = at_most(covariance[row, lane] + TICK * drift * drift, most * most)


@law
def compare_with_tires(tile: Tile, lane: int, unit: Record, tuning: Record) -> None:
    """Find what the model misses, and its slopes. Call `observe_tires` first."""
    state, estimate = tile.filter, tile.estimate
    resistance = unit.drag * estimate.speed[lane] ** 2
    state.miss[_AX, lane], state.miss[_AY, lane] = estimate.ax[lane] + resistance, estimate.ay[lane]
    state.miss[_YAW, lane] = estimate.yaw_acceleration[lane]
    for row in range(3 * _STATES):
        state.slope[row, lane] = 1.0 if row == _AY * _STATES + _OFFSET else 0.0
    # A linear tire does not depend on friction, so a tangent would never find a slippery road.
    reach = tuning.friction_reach * math.sqrt(state.covariance[_FRICTION * (_STATES + 1), lane])
    _add_tire(tile, lane, unit, 1.0 / (1.0 + reach * (1.0 + reach)), 1.0 / reach)


@each_wheel
def _add_tire(
    wheel: int, tile: Tile, lane: int, unit: Record, less: float, per_reach: float
) -> None:
    state, tires = tile.filter, tile.observed
    friction, stiffness = state.friction[lane], state.stiffness[lane]
    fx, fy = tire_forces(wheel, tile, lane, 0.0, friction, stiffness)
    tires.fx[wheel, lane], tires.fy[wheel, lane] = fx, fy
    ax, ay, yaw = accelerations(wheel, tires, lane, unit, fx, fy)
    state.miss[_AX, lane] -= ax
    state.miss[_AY, lane] -= ay
    state.miss[_YAW, lane] -= yaw
    side = math.copysign(1.0, tile.estimate.ay[lane])  # so that left and right turns mirror
    varied = tire_forces(wheel, tile, lane, side * _VY_STEP, friction, stiffness)
    _add_slopes(wheel, tile, lane, unit, _VY, varied, side * (1.0 / _VY_STEP))
    varied = tire_forces(wheel, tile, lane, 0.0, less * friction, stiffness)
    _add_slopes(wheel, tile, lane, unit, _FRICTION, varied, -per_reach)
    varied = tire_forces(wheel, tile, lane, 0.0, friction, (1.0 + _STIFFNESS_STEP) * stiffness)
    _add_slopes(wheel, tile, lane, unit, _STIFFNESS, varied, 1.0 / _STIFFNESS_STEP)


@law
def _add_slopes(
    wheel: int,
    tile: Tile,
    lane: int,
    unit: Record,
    index: int,
    varied: tuple[float, float],
    per_step: float,
) -> None:
    tires, slope = tile.observed, tile.filter.slope
    fx, fy = varied[0] - tires.fx[wheel, lane], varied[1] - tires.fy[wheel, lane]
    ax, ay, yaw = accelerations(wheel, tires, lane, unit, fx * per_step, fy * per_step)
    slope[_AX * _STATES + index, lane] += ax
    slope[_AY * _STATES + index, lane] += ay
    slope[_YAW * _STATES + index, lane] += yaw


@law
def correct_motion(tile: Tile, lane: int, unit: Record, tuning: Record) -> None:
    state, estimate = tile.filter, tile.estimate
    ax, ay = estimate.ax[lane], estimate.ay[lane]
    size = math.sqrt(ax * ax + ay * ay)
    for index in range(_STATES):
        state.correction[index, lane] = 0.0
    _measure(state, lane, _AX, tuning.ax_error + tuning.ax_error_share * abs(ax))
    _measure(state, lane, _AY, tuning.ay_error + tuning.ay_error_share * size)
    _measure(state, lane, _YAW, tuning.yaw_error + tuning.yaw_error_share * size)

    estimate.vy[lane] += state.correction[_VY, lane]
    state.offset[lane] += state.correction[_OFFSET, lane]
    stiffness = state.stiffness[lane] * (1.0 + state.correction[_STIFFNESS, lane])
    state.stiffness[lane] = clamp(stiffness, 0.5, 1.6)
    friction = state.friction[lane] * (1.0 + clamp(state.correction[_FRICTION, lane], -0.2, 0.2))
    used = at_least(size * (0.9 / GRAVITY), _LEAST_FRICTION)
    state.friction[lane] = clamp(friction, used, _MOST_FRICTION)
    _report(tile, lane, unit)


@law
def _measure(state: Tile, lane: int, measured: int, error: float) -> None:
    """The Kalman update for one measurement, whose standard deviation is `error`."""
    miss, variance, first = state.miss[measured, lane], error * error, measured * _STATES
    for row in range(_STATES):
        spread = 0.0
        for column in range(_STATES):
            spread += (
                state.covariance[row * _STATES + column, lane] * state.slope[first + column, lane]
            )
        state.spread[row, lane] = spread
        variance += state.slope[first + row, lane] * spread
        miss -= state.slope[first + row, lane] * state.correction[row, lane]
    per_variance = 1.0 / variance
    for row in range(_STATES):
        state.correction[row, lane] += state.spread[row, lane] * per_variance * miss
        for column in range(_STATES):
            shared = state.spread[row, lane] * state.spread[column, lane]
            state.covariance[row * _STATES + column, lane] -= shared * per_variance


@law
def _report(tile: Tile, lane: int, unit: Record) -> None:
    estimate, load = tile.estimate, unit.tire.nominal_load
    peak = braking_peak(tile.filter.friction[lane] * load, unit.tire.cx, FALLOFF, 0.0)[0]
    estimate.friction[lane] = peak * unit.per_nominal_load
    speed = at_least(estimate.speed[lane], _LEAST_SPEED)
    estimate.sideslip[lane] = arctangent(estimate.vy[lane], speed)

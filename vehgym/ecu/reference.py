"""The motion that the driver asks for, as far as the road allows it."""

from vehgym.physics.common import GRAVITY, at_least, clamp, flush, lag_share
from vehgym.physics.compiler import law
from vehgym.sim.layout import TICK, Record, Signal, Tile, channel

_USABLE_GRIP = 0.85
_RESPONSE_SHARE = lag_share(0.1, TICK)  # a car answers the handwheel with about this lag [s]
_RATE_SHARE = 0.5

REFERENCE = (
    channel("reference_yaw_rate", "rad/s", "what the unit takes the driver to ask for"),
    Signal("yaw_error", "rad/s", "measured yaw rate less that reference"),
    Signal("steer", "rad", "at the last tick"),
    Signal("steer_rate", "rad/s", "filtered"),
)


@law
def steady_yaw_rate(
    steer: float, speed: float, wheelbase: float, understeer: float, friction: float
) -> float:
    """Of the linear bicycle model, limited to 0.85 μ g / v. `understeer` is in rad·s²/m."""
    most = _USABLE_GRIP * GRAVITY * friction / at_least(speed, 1.0)
    return clamp(speed * steer / (wheelbase + understeer * speed * speed), -most, most)


@law
def respond(yaw_rate: float, steady: float) -> float:
    """The reference one tick later."""
    return flush(yaw_rate + _RESPONSE_SHARE * (steady - yaw_rate))


@law
def sideslip_limit(friction: float) -> float:
    """The tangent of the sideslip beyond which a driver loses the car: 0.02 μ g."""
    return 0.02 * GRAVITY * friction


@law
def find_reference(estimate: Tile, sensed: Tile, lane: int, unit: Record) -> None:
    steer, speed = sensed.steer[lane], estimate.speed[lane]
    steady = steady_yaw_rate(steer, speed, unit.wheelbase, unit.understeer, estimate.friction[lane])
    estimate.reference_yaw_rate[lane] = wanted = respond(estimate.reference_yaw_rate[lane], steady)
    estimate.yaw_error[lane] = sensed.yaw_rate[lane] - wanted
    rate = (steer - estimate.steer[lane]) * (1.0 / TICK)
    rate = estimate.steer_rate[lane] + _RATE_SHARE * (rate - estimate.steer_rate[lane])
    estimate.steer[lane], estimate.steer_rate[lane] = steer, flush(rate)

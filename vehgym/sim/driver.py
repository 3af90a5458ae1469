"""A driver who steers along the road's center line, with a human's delay and limits."""

import math

from vehgym.physics.common import at_least, clamp, lag_share
from vehgym.physics.compiler import law, routine
from vehgym.sim.conditions import condition
from vehgym.sim.delay import delay_line
from vehgym.sim.layout import TICK, Record, Signal, Tile, channel, slots
from vehgym.sim.start import steady_slip_angle

_MAX_DELAY = 0.3  # s
REACTION_SLOTS = round(_MAX_DELAY / TICK) + 1
react = delay_line(REACTION_SLOTS)
_ARM_SHARE = lag_share(0.08, TICK)  # the arms follow the intent with a lag of 0.08 s
HANDWHEEL_RATE = math.radians(800.0)  # rad/s, at most
# Chosen on the linear bicycle model to reject a yaw moment without weaving, from 6 to 38 m/s,
# with up to 0.28 s of delay and with tires that have lost 60% of their cornering stiffness.
_PREVIEW_TIME = 0.9  # s
_LEAST_PREVIEW = 6.0  # m
_AIM_GAIN = 3.2
_YAW_DAMPING = 0.85
_SIDESLIP_SEEN = 0.4  # the driver goes more by where the nose points than by the true course
_TRIM_RATE = 0.2  # 1/s at which a lasting offset is learned

DRIVER_CONDITIONS = (
    condition("driver_delay", "s", "the driver's reaction time", 0.2, 0.0, _MAX_DELAY),
)

DRIVER = (
    channel("path_offset", "m", "distance to the left of the center line"),
    channel("heading_error", "", "sine of the angle from the center line to the car"),
    Signal("alignment", "", "cosine of that angle"),
    Signal("trim", "m", "learned correction of the aim"),
    Signal("understeer", "rad·s²/m", "the driver's feel for this car"),
    Signal("reaction_ticks", "", "reaction time"),
    Signal(
        "intent", "rad", "steering angles that are yet to reach the arms", slots(REACTION_SLOTS)
    ),
)


@routine
def start_driver(
    driver: Tile, car: Tile, road: Tile, conditions: Tile, lane: int, model: Record
) -> None:
    front, rear = steady_slip_angle(car, lane, model, 0), steady_slip_angle(car, lane, model, 1)
    driver.understeer[lane] = front - rear
    driver.reaction_ticks[lane] = math.floor(conditions.driver_delay[lane] / TICK + 0.5)
    for slot in range(REACTION_SLOTS):
        driver.intent[slot, lane] = car.steer[lane]
    locate_on_path(driver, car, road, lane)
    driver.trim[lane] = -_miss_ahead(driver, car, lane)


@law
def locate_on_path(driver: Tile, car: Tile, road: Tile, lane: int) -> None:
    """Exact for a circle, and regular as its curvature goes to zero."""
    x, y, curvature = car.x[lane], car.y[lane], road.curvature[lane]
    along_x, along_y = 1.0 - curvature * y, curvature * x
    radius_ratio = math.sqrt(along_x * along_x + along_y * along_y)
    sine, cosine, scale = car.yaw_sine[lane], car.yaw_cosine[lane], 1.0 / (radius_ratio + 1e-12)
    driver.path_offset[lane] = (2.0 * y - curvature * (x * x + y * y)) / (1.0 + radius_ratio)
    driver.heading_error[lane] = (sine * along_x - cosine * along_y) * scale
    driver.alignment[lane] = (cosine * along_x + sine * along_y) * scale


@law
def _miss_ahead(driver: Tile, car: Tile, lane: int) -> float:
    drift = car.vx[lane] * driver.heading_error[lane]
    drift += _SIDESLIP_SEEN * car.vy[lane] * driver.alignment[lane]
    return driver.path_offset[lane] + drift * _PREVIEW_TIME


@law
def steer(driver: Tile, car: Tile, road: Tile, lane: int, model: Record) -> None:
    """Follow the road's center line."""
    follow_line(driver, car, lane, model, road.curvature[lane], road.curvature[lane])


@law
def follow_line(
    driver: Tile, car: Tile, lane: int, model: Record, curvature: float, coming: float
) -> None:
    """Steer for the `coming` curvature [1/m], aim at a point ahead, and catch the car's yaw."""
    speed = car.speed[lane]
    per_preview = 1.0 / at_least(speed * _PREVIEW_TIME, _LEAST_PREVIEW)
    driver.trim[lane] += _TRIM_RATE * TICK * driver.path_offset[lane]
    miss = driver.trim[lane] + _miss_ahead(driver, car, lane)
    extra_yaw = (car.yaw_rate[lane] - speed * curvature) * per_preview * _PREVIEW_TIME
    wanted = coming - _AIM_GAIN * miss * per_preview * per_preview - _YAW_DAMPING * extra_yaw
    angle = wanted * (model.wheelbase + driver.understeer[lane] * speed * speed)
    angle = clamp(angle, -model.steering.max_angle, model.steering.max_angle)

    intent = react(driver.intent, lane, 0, driver.reaction_ticks[lane], angle)
    most = HANDWHEEL_RATE * TICK / model.steering.ratio
    car.steer[lane] += clamp(_ARM_SHARE * (intent - car.steer[lane]), -most, most)

"""How a stop starts, and what happens in each of its ticks."""

from typing import Any

from vehgym.ecu.nominal import describe_unit
from vehgym.ecu.speed import CRUISE_READINGS, estimate_speed, guess_vy, learn_cruise
from vehgym.params.vehicle import Vehicle
from vehgym.physics.common import GRAVITY, at_most
from vehgym.physics.compiler import hoisted, routine
from vehgym.sim.conditions import condition
from vehgym.sim.driver import locate_on_path, start_driver, steer
from vehgym.sim.layout import TICK, Record, Tile
from vehgym.sim.model import describe_model
from vehgym.sim.random import Word, word_at
from vehgym.sim.road import BASE, FAR, PATCH, peak_friction, start_road, touch_road
from vehgym.sim.sensors import sense, start_sensors
from vehgym.sim.start import enter_curve, start_car
from vehgym.sim.tick import run_tick
from vehgym.tasks.abs.scoring import score, start_scoring

STOP_CONDITIONS = (
    condition("speed", "m/s", "when the pedal is pressed", 25.0, 7.0, 70.0),
    condition("pedal", "", "share of the vehicle's highest pressure", 1.0, 0.05, 1.0),
    condition("pedal_time", "s", "until the pedal is down", 0.15, TICK, 2.0),
    condition("cornering", "", "share of peak grip that the curve takes", 0.0, 0.0, 0.7),
    condition(
        "jump", "", "where the other surface starts, in ideal stops; 0 for all", 0.0, 0.0, 2.0
    ),
    condition("split", "", "from 0.5 up, the other surface lies on one side only", 0.0, 0.0, 1.0),
    condition("side", "", "curve and split go left from 0 up, and right below", 1.0, -1.0, 1.0),
)
_LEAST_RADIUS = 15.0  # m


def describe(vehicle: Vehicle, dt: float) -> dict[str, Any]:
    return {"model": describe_model(vehicle, dt), "unit": describe_unit(vehicle)}


@routine
def begin(tile: Tile, lane: int, setup: Record, case: Record, knots: Any, key: Word) -> None:
    ideal_distance, ideal_time = approach(tile, lane, setup, case, knots, key)
    for _ in range(CRUISE_READINGS):
        sense(tile.sensed, tile.faults, tile.car, lane, setup.model)
        learn_cruise(tile.estimate, tile.sensed, lane, setup.unit)
    start_scoring(tile, lane, setup.model, ideal_distance, ideal_time)


@routine
def approach(
    tile: Tile, lane: int, setup: Record, case: Record, knots: Any, key: Word
) -> tuple[float, float]:
    """The car as it cruises before the stop. Returns a rough ideal stop's distance and time."""
    car, road, conditions, model = tile.car, tile.road, tile.conditions, setup.model
    start_car(car, conditions, lane, model, conditions.speed[lane])
    start_road(road, conditions, lane, model, case.surfaces, word_at(key, 0))
    ideal_distance, ideal_time = _lay_out_road(road, conditions, lane, model)
    enter_curve(car, lane, model, road.curvature[lane])
    touch_road(car, road, lane, model)
    start_driver(tile.driver, car, road, conditions, lane, model)
    start_sensors(tile.faults, conditions, lane, word_at(key, 1))
    return ideal_distance, ideal_time


@routine
def _lay_out_road(road: Tile, conditions: Tile, lane: int, model: Record) -> tuple[float, float]:
    """Place the curve and the other surface. Returns a rough ideal stop's distance and time."""
    speed, left = conditions.speed[lane], conditions.side[lane] >= 0.0
    before = GRAVITY * peak_friction(road, lane, model, BASE)
    after = GRAVITY * peak_friction(road, lane, model, PATCH)
    curvature = min(conditions.cornering[lane] * before / speed**2, 1.0 / _LEAST_RADIUS)
    road.curvature[lane] = curvature if left else -curvature

    jump = conditions.jump[lane] * speed**2 / (2.0 * before)
    road.patch_x[0, lane], road.patch_x[1, lane] = jump if jump > 0.0 else -FAR, FAR
    road.patch_y[0, lane], road.patch_y[1, lane] = -FAR, FAR
    if conditions.split[lane] >= 0.5:
        road.patch_y[0 if left else 1, lane] = 0.0
        after = 0.5 * (before + after)

    later_speed = speed * max(1.0 - conditions.jump[lane], 0.0) ** 0.5
    distance = (speed**2 - later_speed**2) / (2.0 * before) + later_speed**2 / (2.0 * after)
    return distance, (speed - later_speed) / before + later_speed / after


@routine
def tick(tile: Tile, lanes: int, setup: Record, knots: Any) -> None:
    car, model = tile.car, hoisted(setup.model)
    for lane in range(lanes):
        steer(tile.driver, car, tile.road, lane, model)
        travel = (tile.episode.ticks[lane] + 1.0) * TICK / tile.conditions.pedal_time[lane]
        pedal = tile.conditions.pedal[lane] * at_most(travel, 1.0)
        car.master_pressure[lane] = pedal * model.brakes.max_pressure
    run_tick(tile, lanes, setup.model)
    for lane in range(lanes):
        locate_on_path(tile.driver, car, tile.road, lane)
        sense(tile.sensed, tile.faults, car, lane, model)
    run_estimators(tile, lanes, setup)
    for lane in range(lanes):
        score(tile, lane, model)


@routine
def run_estimators(tile: Tile, lanes: int, setup: Record) -> None:
    """The control unit's part of a tick."""
    unit = hoisted(setup.unit)
    for lane in range(lanes):
        guess_vy(tile.estimate, tile.sensed, lane, unit)
        estimate_speed(tile.estimate, tile.sensed, lane, unit)

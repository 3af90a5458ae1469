"""How a maneuver starts, and what happens in each of its ticks."""

from typing import Any

from vehgym.ecu.forces import refine_forces
from vehgym.ecu.motion import TUNING, start_motion
from vehgym.ecu.nominal import describe_unit
from vehgym.ecu.speed import CRUISE_READINGS, estimate_speed, learn_cruise
from vehgym.ecu.stability import actuate, estimate_motion
from vehgym.params.vehicle import Vehicle
from vehgym.physics.common import GRAVITY
from vehgym.physics.compiler import hoisted, routine
from vehgym.sim.conditions import condition
from vehgym.sim.course import lay_out_course, locate_on_line, watch_cones
from vehgym.sim.driver import locate_on_path, start_driver
from vehgym.sim.layout import TICK, Record, Tile
from vehgym.sim.maneuver import press_pedals, turn_handwheel
from vehgym.sim.powertrain import describe_powertrain, run_driven_tick, start_powertrain
from vehgym.sim.random import Word, word_at
from vehgym.sim.road import BASE, FAR, peak_friction, start_road, touch_road
from vehgym.sim.sensors import sense, start_sensors
from vehgym.sim.shifting import cruising_gear, may_engage
from vehgym.sim.start import enter_curve, start_car
from vehgym.tasks.esp.scoring import score, start_scoring

START_CONDITIONS = (
    condition("speed", "m/s", "at the start", 22.0, 0.0, 70.0),
    condition("side", "", "the first turn goes left from 0 up, and right below", 1.0, -1.0, 1.0),
    condition("cornering", "", "share of peak grip that the road's curve takes", 0.0, 0.0, 0.8),
    condition("downshift", "", "whole gears below the one for cruising", 0.0, 0.0, 9.0),
    condition("patch_start", "s", "until the other surface is reached", 1.0, 0.0, 1e4),
    condition("patch_time", "s", "that it takes to cross; 0 for none", 0.0, 0.0, 1e4),
)
_LEAST_RADIUS = 15.0  # m


def describe(vehicle: Vehicle, dt: float) -> dict[str, Any]:
    """Without `unit_on_board`, the caller sets the valves, the pump and the torque cut."""
    unit = {"unit": describe_unit(vehicle), "tuning": TUNING, "unit_on_board": 1}
    return describe_powertrain(vehicle, dt) | unit


@routine
def begin(tile: Tile, lane: int, setup: Record, case: Record, knots: Any, key: Word) -> None:
    car, road, conditions, model = tile.car, tile.road, tile.conditions, setup.model
    approach(tile, lane, setup, case, knots, key)
    for _ in range(CRUISE_READINGS):
        sense(tile.sensed, tile.faults, car, lane, model)
        learn_cruise(tile.estimate, tile.sensed, lane, setup.unit)
    enter_curve(car, lane, model, road.curvature[lane])
    start_driver(tile.driver, car, road, conditions, lane, model)
    start_powertrain(tile, lane, setup.drive, _starting_gear(tile, lane, setup))
    sense(tile.sensed, tile.faults, car, lane, model)
    start_unit(tile, lane, setup)
    start_scoring(tile, lane, model)


@routine
def approach(tile: Tile, lane: int, setup: Record, case: Record, knots: Any, key: Word) -> None:
    """The car as it cruises straight ahead before the maneuver."""
    car, road, conditions, model = tile.car, tile.road, tile.conditions, setup.model
    start_car(car, conditions, lane, model, conditions.speed[lane])
    start_road(road, conditions, lane, model, case.surfaces, word_at(key, 0))
    _lay_out_road(tile, lane, model)
    touch_road(car, road, lane, model)
    start_sensors(tile.faults, conditions, lane, word_at(key, 1))


@routine
def _lay_out_road(tile: Tile, lane: int, model: Record) -> None:
    road, conditions = tile.road, tile.conditions
    speed, side = conditions.speed[lane], 1.0 if conditions.side[lane] >= 0.0 else -1.0
    ay = conditions.cornering[lane] * GRAVITY * peak_friction(road, lane, model, BASE)
    road.curvature[lane] = side * min(ay / max(speed, 1.0) ** 2, 1.0 / _LEAST_RADIUS)
    road.patch_x[0, lane] = start = speed * conditions.patch_start[lane]
    road.patch_x[1, lane] = start + speed * conditions.patch_time[lane]
    road.patch_y[0, lane], road.patch_y[1, lane] = -FAR, FAR
    lay_out_course(tile, lane, model, speed * conditions.steer_start[lane], side)


@routine
def _starting_gear(tile: Tile, lane: int, setup: Record) -> int:
    """It is held throughout."""
    drive, speed = setup.drive, tile.conditions.speed[lane]
    output = speed / (setup.model.tire.radius * drive.parts.per_final_drive)
    gear = cruising_gear(output, drive)
    for _ in range(int(tile.conditions.downshift[lane])):
        if gear > 1 and may_engage(gear - 1, output, drive):
            gear -= 1
    return gear


@routine
def start_unit(tile: Tile, lane: int, setup: Record) -> None:
    """From the first reading after the cruise."""
    estimate, sensed = tile.estimate, tile.sensed
    for wheel in range(4):
        estimate.tread_speed[wheel, lane] = sensed.wheel_speed[wheel, lane] * setup.unit.radius
    estimate.reference_yaw_rate[lane] = sensed.yaw_rate[lane]
    estimate.steer[lane] = sensed.steer[lane]
    start_motion(tile, lane, setup.unit, setup.tuning)
    tile.modulator.limits_slip[lane] = 1.0


@routine
def tick(tile: Tile, lanes: int, setup: Record, knots: Any) -> None:
    car, model, parts = tile.car, hoisted(setup.model), hoisted(setup.drive.parts)
    if setup.unit_on_board:
        actuate(tile, lanes, setup.unit)
    for lane in range(lanes):
        turn_handwheel(tile, lane, model, (tile.episode.ticks[lane] + 1.0) * TICK)
    for lane in range(lanes):
        press_pedals(tile, lane, model, parts, (tile.episode.ticks[lane] + 1.0) * TICK)
        tile.engine.throttle[lane] = tile.pedals.accelerator[lane] * (1.0 - tile.control.cut[lane])
        for wheel in range(4):
            car.valve[wheel, lane] = tile.modulator.valve[wheel, lane]
            car.pump[wheel, lane] = tile.modulator.pump[wheel, lane]
    run_driven_tick(tile, lanes, setup.model, setup.drive)
    for lane in range(lanes):
        locate_on_path(tile.driver, car, tile.road, lane)
        locate_on_line(tile, lane)
        watch_cones(tile, lane, model)
    for lane in range(lanes):
        sense(tile.sensed, tile.faults, car, lane, model)
    if setup.unit_on_board:
        run_estimators(tile, lanes, setup)
    for lane in range(lanes):
        score(tile, lane, model)


@routine
def run_estimators(tile: Tile, lanes: int, setup: Record) -> None:
    unit = hoisted(setup.unit)
    for lane in range(lanes):
        estimate_speed(tile.estimate, tile.sensed, lane, unit)
    estimate_motion(tile, lanes, setup.unit, setup.tuning)
    for lane in range(lanes):
        refine_forces(tile, lane, unit)

"""How a trip starts, and what happens in each of its ticks."""

from typing import Any

from vehgym.params.vehicle import Vehicle
from vehgym.physics.common import at_least, at_most, clamp
from vehgym.physics.compiler import hoisted, law, routine
from vehgym.physics.engine import crank_torque
from vehgym.sim.driver import locate_on_path, start_driver, steer
from vehgym.sim.layout import TICK, Record, Signal, Tile, channel
from vehgym.sim.pedals import LOOK_AHEAD, work_pedals
from vehgym.sim.powertrain import describe_powertrain, run_driven_tick, start_powertrain
from vehgym.sim.random import Word, word_at
from vehgym.sim.road import set_grade, start_road, touch_road
from vehgym.sim.sensors import sense, start_sensors
from vehgym.sim.shifting import IN_GEAR, cruising_gear, may_engage
from vehgym.sim.start import start_car
from vehgym.sim.trip import AHEAD, NOW, read_trip, seek, start_trip
from vehgym.tasks.shift.scoring import score

_LONG_SETTLED = 10.0  # s
_TREND_TIME = 1.0  # s

REQUESTS = (
    Signal("step", "", "−1, 0 or 1 gears from the one requested last; taken once"),
    Signal("gear", "", "a forward gear, or 0 for none; taken once"),
)

CONTROL_UNIT = (
    Signal("speed", "m/s", "from the gearbox's output speed"),
    Signal("acceleration", "m/s²", "of that speed, over about a second"),
    channel("demand", "m/s²", "drive force at this throttle and gear, over the nominal mass"),
    Signal("demand_trend", "m/s²", "demand less its mean over about a second"),
    Signal("input_speed", "rad/s", "of the gearbox in the requested gear"),
    Signal("shifting", "", "1 during a shift"),
    Signal("settled", "s", "since the last shift ended, up to 10 s"),
    Signal("mean_speed", "m/s", "over about a second"),
    Signal("mean_demand", "m/s²", "over about a second"),
)


def describe(vehicle: Vehicle, dt: float) -> dict[str, Any]:
    return {**describe_powertrain(vehicle, dt), "nominal_mass": vehicle.nominal_mass}


@routine
def begin(tile: Tile, lane: int, setup: Record, case: Record, knots: Any, key: Word) -> None:
    car, road, conditions, model = tile.car, tile.road, tile.conditions, setup.model
    duration = start_trip(tile, lane, case.knots, knots, word_at(key, 2))
    conditions.time_limit[lane] = min(conditions.time_limit[lane], duration)
    speed, _, grade = read_trip(tile.trip, lane, NOW, 0.0)
    start_car(car, conditions, lane, model, speed)
    start_road(road, conditions, lane, model, case.surfaces, word_at(key, 0))
    set_grade(car, road, lane, conditions.grade[lane] + grade)
    touch_road(car, road, lane, model)
    start_driver(tile.driver, car, road, conditions, lane, model)
    output = speed / (model.tire.radius * setup.drive.parts.per_final_drive)
    start_powertrain(tile, lane, setup.drive, cruising_gear(output, setup.drive))
    start_sensors(tile.faults, conditions, lane, word_at(key, 1))
    tile.pedals.target_speed[lane] = tile.unit.mean_speed[lane] = speed
    tile.unit.input_speed[lane] = tile.driveline.turbine_speed[lane]
    tile.unit.settled[lane] = _LONG_SETTLED
    _inform_unit(tile, lane, model, setup.drive.parts, setup.nominal_mass)


@routine
def tick(tile: Tile, lanes: int, setup: Record, knots: Any) -> None:
    car, model, parts = tile.car, hoisted(setup.model), hoisted(setup.drive.parts)
    nominal_mass = setup.nominal_mass
    for lane in range(lanes):
        _take_request(tile, lane, setup.drive)
        time = (tile.episode.ticks[lane] + 1.0) * TICK
        seek(tile, lane, NOW, knots, time)
        seek(tile, lane, AHEAD, knots, time + LOOK_AHEAD)
    for lane in range(lanes):
        time = (tile.episode.ticks[lane] + 1.0) * TICK
        target, slope, grade = read_trip(tile.trip, lane, NOW, time)
        ahead = read_trip(tile.trip, lane, AHEAD, time + LOOK_AHEAD)[0]
        set_grade(car, tile.road, lane, tile.conditions.grade[lane] + grade)
        work_pedals(tile, lane, model, parts, tile.pedals.target_speed[lane], ahead)
        tile.pedals.target_speed[lane], tile.task.target_slope[lane] = target, slope
    for lane in range(lanes):
        steer(tile.driver, car, tile.road, lane, model)
    run_driven_tick(tile, lanes, setup.model, setup.drive)
    for lane in range(lanes):
        locate_on_path(tile.driver, car, tile.road, lane)
        _inform_unit(tile, lane, model, parts, nominal_mass)
    for lane in range(lanes):
        score(tile, lane, model, parts)
    for lane in range(lanes):
        ratio = setup.drive.gears.ratio[int(tile.shifting.gear_request[lane]) + 1]
        tile.unit.input_speed[lane] = ratio * tile.driveline.output_speed[lane]


@law
def _take_request(tile: Tile, lane: int, drive: Record) -> None:
    request, logic = tile.request, tile.shifting
    if request.step[lane] or request.gear[lane]:
        gear = request.gear[lane] or logic.gear_request[lane] + request.step[lane]
        gear = clamp(gear, 1.0, float(drive.gears.top))
        if may_engage(int(gear), tile.driveline.output_speed[lane], drive):
            logic.gear_request[lane] = gear
        request.step[lane] = request.gear[lane] = 0.0


@law
def _inform_unit(tile: Tile, lane: int, model: Record, parts: Record, mass: float) -> None:
    """What a transmission's control unit works out from its shaft speeds and the engine's unit."""
    unit, line, control = tile.unit, tile.driveline, tile.engine
    sense(tile.sensed, tile.faults, tile.car, lane, model)
    lever = model.tire.radius * parts.per_final_drive
    load = at_least(control.throttle[lane], control.idle_load[lane])
    torque = crank_torque(parts.engine, line.engine_speed[lane], load) * control.torque_gain[lane]
    unit.speed[lane] = speed = line.output_speed[lane] * lever
    unit.demand[lane] = demand = torque / (lever * mass)
    unit.acceleration[lane] = (speed - unit.mean_speed[lane]) * (1.0 / _TREND_TIME)
    unit.demand_trend[lane] = demand - unit.mean_demand[lane]
    unit.mean_speed[lane] += TICK * unit.acceleration[lane]
    unit.mean_demand[lane] += TICK / _TREND_TIME * unit.demand_trend[lane]
    shifting = tile.shifting.shift_phase[lane] != IN_GEAR
    settled = at_most(unit.settled[lane] + TICK, _LONG_SETTLED)
    unit.shifting[lane], unit.settled[lane] = 1.0 * shifting, 0.0 if shifting else settled

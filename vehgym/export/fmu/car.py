"""The whole car as an FMU: the start and the tick of `simulate`, with more inputs, and sensors."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from vehgym.export.fmu.model import Kind, Model, variables
from vehgym.params.gearbox import NEUTRAL
from vehgym.params.surface import Surface
from vehgym.params.vehicle import Vehicle
from vehgym.physics.compiler import law
from vehgym.sim import simulate
from vehgym.sim.car import CAR, VALVE_SLOTS
from vehgym.sim.conditions import CAR_CONDITIONS, Condition, condition
from vehgym.sim.driveline_model import require_driveline
from vehgym.sim.layout import WHEELS, Layout, Record, Tile, pack
from vehgym.sim.model import describe_model
from vehgym.sim.powertrain import POWERTRAIN, describe_powertrain
from vehgym.sim.random import word_at
from vehgym.sim.road import FAR, PATCH, ROAD, describe_surfaces, start_road, touch_road
from vehgym.sim.sensors import SENSED, SENSOR_CONDITIONS, SENSOR_FAULTS, sense, start_sensors
from vehgym.sim.tick import has_overturned

_PARAMETERS = (
    simulate.SPEED,
    condition("seed", "", "of the road's roughness and the sensors' errors", 0, 0, 2**31 - 1),
    condition("patch_grip", "", "further factor on the friction within the patch", 1.0, 0.01, 2.0),
    *(
        condition(f"patch_{axis}_{end}", "m", f"edge of the patch along {axis}", at, -FAR, FAR)
        for axis in "xy"
        for end, at in (("from", -FAR), ("to", FAR))
    ),
)
_KINDS: dict[str, Kind] = {
    "seed": "Integer",
    "gear_request": "Integer",
    "lockup_request": "Boolean",
    "pump": "Boolean",
    "by_pressure": "Boolean",
}


class _Controls(NamedTuple):
    steer: float
    brake: float
    throttle: float
    gear: float
    lockup: float


def describe_car(vehicle: Vehicle, surface: Surface, dt: float, driven: bool) -> Model:
    gears = [NEUTRAL, *require_driveline(vehicle).gearbox.closed] if driven else [NEUTRAL]
    chassis, drive = _chassis_inputs(vehicle), _drive_inputs(min(gears), max(gears))
    layout = Layout(
        car=CAR,
        **(POWERTRAIN if driven else {}),
        road=ROAD,
        sensed=SENSED,
        faults=SENSOR_FAULTS,
        given=(*chassis, *drive),
        chosen=_PARAMETERS,
        conditions=(*CAR_CONDITIONS, *SENSOR_CONDITIONS),
    )
    given = (*chassis, *drive) if driven else chassis
    inputs = [*(f"given.{signal.name}" for signal in given), "conditions.grip"]
    parameters = [p for p in layout.group("chosen") + layout.group("conditions") if p not in inputs]
    settable = variables(layout, "input", inputs, _KINDS)
    settable += variables(layout, "parameter", parameters, _KINDS)
    echoes = {variable.name for variable in settable}
    outputs = [v for v in variables(layout, "output", layout.channels, {}) if v.name not in echoes]

    if driven:
        setup = describe_powertrain(vehicle, dt)
        steps = simulate.start_driven, simulate.tick_driven
    else:
        setup = {"model": describe_model(vehicle, dt)}
        steps = simulate.start_declutched, simulate.tick_declutched
    setup |= {"surfaces": describe_surfaces(surface, surface), "speed": 0.0, "seed": np.uint64(0)}
    return Model(
        "vehgym_car",
        f"Vehicle {vehicle.name}{'' if driven else ', declutched,'} on surface {surface.name}",
        layout,
        pack(setup),
        settable + outputs,
        *_entry_points(*steps),
    )


def _chassis_inputs(vehicle: Vehicle) -> tuple[Condition, ...]:
    lock, most = vehicle.steering.max_angle, vehicle.brakes.max_pressure
    declared = {signal.name: signal for signal in CAR}

    def as_input(name: str, default: float, low: float, high: float) -> Condition:
        signal = declared[name]
        return replace(
            condition(name, signal.unit, signal.meaning, default, low, high), per=signal.per
        )

    return (
        as_input("steer", 0.0, -lock, lock),
        condition("brake", "", "pedal, from 0 to 1", 0.0, 0.0, 1.0),
        as_input("valve", 1.0, -1.0, 1.0),
        as_input("pump", 0.0, 0.0, 1.0),
        condition("by_pressure", "", "line_pressure replaces pedal, valves and pump", 0, 0, 1),
        as_input("line_pressure", 0.0, 0.0, most),
    )


def _drive_inputs(lowest: int, highest: int) -> tuple[Condition, ...]:
    return (
        condition("throttle", "", "pedal, from 0 to 1", 0.0, 0.0, 1.0),
        condition("gear_request", "", "−1 is reverse, 0 neutral", NEUTRAL, lowest, highest),
        condition("lockup_request", "", "asks for the converter's lock-up", 0, 0, 1),
    )


def _entry_points(begin: Callable[..., None], advance: Callable[..., None]) -> tuple[Any, Any]:
    def start(tile: Tile, setup: Record) -> None:
        road, chosen = tile.road, tile.chosen
        setup.speed, setup.seed = chosen.speed[0], np.uint64(chosen.seed[0])
        begin(tile, setup, _controls(tile.given))
        road.patch_x[0, 0], road.patch_x[1, 0] = chosen.patch_x_from[0], chosen.patch_x_to[0]
        road.patch_y[0, 0], road.patch_y[1, 0] = chosen.patch_y_from[0], chosen.patch_y_to[0]
        _lay_road(tile, setup)
        touch_road(tile.car, road, 0, setup.model)
        start_sensors(tile.faults, tile.conditions, 0, word_at(setup.seed, -1))
        sense(tile.sensed, tile.faults, tile.car, 0, setup.model)

    def tick(tile: Tile, setup: Record) -> bool:
        _lay_road(tile, setup)
        _work_brakes(tile.car, tile.given)
        advance(tile, setup, _controls(tile.given))
        sense(tile.sensed, tile.faults, tile.car, 0, setup.model)
        return has_overturned(tile.car, 0)

    return start, tick


@law
def _controls(given: Tile) -> _Controls:
    gear, lockup = given.gear_request[0], given.lockup_request[0]
    return _Controls(given.steer[0], given.brake[0], given.throttle[0], gear, lockup)


@law
def _lay_road(tile: Tile, setup: Record) -> None:
    """In every tick, since grip is an input."""
    start_road(tile.road, tile.conditions, 0, setup.model, setup.surfaces, setup.seed)
    tile.road.friction[PATCH, 0] *= tile.chosen.patch_grip[0]


@law
def _work_brakes(car: Tile, given: Tile) -> None:
    for wheel in range(len(WHEELS)):
        car.valve[wheel, 0], car.pump[wheel, 0] = given.valve[wheel, 0], given.pump[wheel, 0]
        if given.by_pressure[0]:  # cut off from the pedal and shut, the line keeps what is put in
            car.valve[wheel, 0], car.pump[wheel, 0] = 0.0, 1.0
            car.line_pressure[wheel, 0] = given.line_pressure[wheel, 0]
            for slot in range(VALVE_SLOTS):
                car.valve_queue[wheel * VALVE_SLOTS + slot, 0] = 0.0

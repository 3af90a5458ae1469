"""Open-loop runs of one car."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from vehgym.params.gearbox import NEUTRAL
from vehgym.params.surface import Surface, load_surface
from vehgym.params.vehicle import Vehicle, load_vehicle
from vehgym.physics.compiler import kernel, law
from vehgym.sim.car import CAR
from vehgym.sim.conditions import CAR_CONDITIONS, condition, find
from vehgym.sim.driveline_model import require_driveline
from vehgym.sim.layout import TICK, Layout, Record, Tile, as_rows, pack
from vehgym.sim.model import DEFAULT_STEP, describe_model
from vehgym.sim.powertrain import POWERTRAIN, describe_powertrain, run_driven_tick, start_powertrain
from vehgym.sim.recording import Recording, from_table
from vehgym.sim.road import ROAD, describe_surfaces, start_road, touch_road
from vehgym.sim.scene import describe_scene
from vehgym.sim.start import start_car
from vehgym.sim.tick import has_overturned, run_tick
from vehgym.storage import PathLike

Input = float | Callable[[float], float]
Gear = int | Callable[[float], int | None] | None

SPEED = condition("speed", "m/s", "at the start", 20.0, -100.0, 100.0)
_DURATION = condition("duration", "s", "of the run", 5.0, TICK, 7200.0)
_SEED = condition("seed", "", "of the road's roughness", 0.0, 0.0, 2.0**53)
_INPUTS = np.dtype([(name, "f8") for name in ("steer", "brake", "throttle", "gear", "lockup")])
_DECLUTCHED = Layout(car=CAR, road=ROAD, conditions=CAR_CONDITIONS)
_DRIVEN = Layout(car=CAR, **POWERTRAIN, road=ROAD, conditions=CAR_CONDITIONS)


def simulate(
    vehicle: PathLike | Vehicle = "sedan",
    surface: PathLike | Surface = "dry",
    speed: float = 20.0,
    duration: float = 5.0,
    steer: Input = 0.0,
    brake: Input = 0.0,
    throttle: Input = 0.0,
    gear: Gear = None,
    grade: float = 0.0,
    dt: float = DEFAULT_STEP,
    lockup: bool | Callable[[float], bool] = False,
    seed: int = 0,
    **conditions: float,
) -> Recording:
    """Drive one car without ABS or ESP, and record it every 10 ms.

    Each input is a number or a function of time [s], read in the middle of each tick. `steer` is
    the road-wheel angle [rad]; `brake` and `throttle` are pedals from 0 to 1. `gear` is −1 for
    reverse, 0 for neutral, or a forward gear; with None the car is declutched. `gear` and `lockup`
    are requests to the car's shift logic. `dt` is the longest physics step. `conditions` are a
    scenario's values, such as `load=1.0` or `wetness=5.0`. A rollover ends the run, and sets
    `meta["rolled"]`.
    """
    car, ground = load_vehicle(vehicle), load_surface(surface)
    times = (np.arange(round(_DURATION.check(duration) / TICK)) + 0.5) * TICK
    lock, inputs = car.steering.max_angle, np.zeros(len(times), _INPUTS)
    inputs["steer"] = _sample(steer, times, condition("steer", "rad", "", 0.0, -lock, lock).check)
    for name, pedal in (("brake", brake), ("throttle", throttle)):
        inputs[name] = _sample(pedal, times, condition(name, "", "", 0.0, 0.0, 1.0).check)
    inputs["lockup"] = _sample(lockup, times, _check_lockup)
    if gear is not None or inputs["throttle"].any():
        inputs["gear"] = _sample(gear, times, _gear_check(car))
        layout, run = _DRIVEN, _build(start_driven, tick_driven)
        setup = describe_powertrain(car, dt)
    else:
        layout, run = _DECLUTCHED, _build(start_declutched, tick_declutched)
        setup = {"model": describe_model(car, dt)}

    tiles = layout.allocate(1)
    values = {c.name: c.default for c in CAR_CONDITIONS} | conditions | {"grade": grade}
    for name, value in values.items():
        tiles["conditions"][name] = find(CAR_CONDITIONS, name).check(value)
    setup |= {
        "surfaces": describe_surfaces(ground, ground),
        "speed": SPEED.check(speed),
        "seed": np.uint64(_SEED.check(seed)),
        "channel_rows": layout.rows(layout.channels),
    }
    table = np.empty((len(times) + 1, len(setup["channel_rows"])))
    samples = run(tiles, as_rows(tiles), pack(setup), inputs, table)
    scene = describe_scene(tiles, 0, car, (ground.name, ground.name))
    facts = {"dt": dt, "seed": int(seed), "rolled": samples < len(table)}
    return from_table(layout, table[:samples], {**scene, **facts})


def _check_lockup(value: Any) -> float:
    if np.ndim(value) or value not in (0, 1):
        raise ValueError(f"lockup must be True or False, not {value!r}")
    return float(value)


def _gear_check(car: Vehicle) -> Callable[[Any], float]:
    gears = sorted([NEUTRAL, *require_driveline(car).gearbox.closed])

    def check(value: Any) -> float:
        if value is not None and (np.ndim(value) or value not in gears):
            raise ValueError(
                f"gear must be None or a whole number from {gears[0]} to {gears[-1]}, not {value!r}"
            )
        return float(value or NEUTRAL)

    return check


def _sample(source: Any, times: np.ndarray, check: Callable[[Any], float]) -> np.ndarray:
    if not callable(source):
        return np.full(len(times), check(source))
    samples = np.empty(len(times))
    for index, time in enumerate(times.tolist()):
        value = source(time)
        try:
            samples[index] = check(value)
        except ValueError as error:
            raise ValueError(f"at {time:.3f} s, {error}") from None
    return samples


@law
def start_declutched(tile: Tile, setup: Record, inputs: Record) -> None:
    start_car(tile.car, tile.conditions, 0, setup.model, setup.speed)
    start_road(tile.road, tile.conditions, 0, setup.model, setup.surfaces, setup.seed)
    touch_road(tile.car, tile.road, 0, setup.model)


@law
def start_driven(tile: Tile, setup: Record, inputs: Record) -> None:
    start_declutched(tile, setup, inputs)
    start_powertrain(tile, 0, setup.drive, int(inputs.gear))


@law
def _steer_and_brake(tile: Tile, setup: Record, inputs: Record) -> None:
    tile.car.steer[0] = inputs.steer
    tile.car.master_pressure[0] = inputs.brake * setup.model.brakes.max_pressure


@law
def tick_declutched(tile: Tile, setup: Record, inputs: Record) -> None:
    _steer_and_brake(tile, setup, inputs)
    run_tick(tile, 1, setup.model)


@law
def tick_driven(tile: Tile, setup: Record, inputs: Record) -> None:
    _steer_and_brake(tile, setup, inputs)
    tile.engine.throttle[0] = inputs.throttle
    tile.shifting.gear_request[0], tile.shifting.lockup_request[0] = inputs.gear, inputs.lockup
    run_driven_tick(tile, 1, setup.model, setup.drive)


@cache
def _build(start: Callable[..., None], tick: Callable[..., None]) -> Any:
    def drive(tiles: Any, rows: np.ndarray, setups: Any, inputs: Any, table: np.ndarray) -> int:
        tile, setup = tiles[0], setups[0]
        start(tile, setup, inputs[0])
        for sample in range(len(table)):
            if has_overturned(tile.car, 0):
                return sample
            if sample:
                tick(tile, setup, inputs[sample - 1])
            for column, row in enumerate(setup.channel_rows):
                table[sample, column] = rows[0, row, 0]
        return len(table)

    return kernel(drive)

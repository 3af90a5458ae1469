"""Open-loop runs of one car."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vehgym.params.surface import Surface, load_surface
from vehgym.params.vehicle import Vehicle, load_vehicle
from vehgym.physics.compiler import kernel
from vehgym.sim.car import CAR
from vehgym.sim.conditions import CAR_CONDITIONS, Condition, condition, find
from vehgym.sim.layout import TICK, Layout, as_rows, pack
from vehgym.sim.model import DEFAULT_STEP, describe_model
from vehgym.sim.recording import Recording, describe_scene, from_table
from vehgym.sim.road import ROAD, describe_surfaces, start_road, touch_road
from vehgym.sim.start import start_car
from vehgym.sim.tick import run_tick
from vehgym.storage import PathLike

Input = float | Callable[[float], float]

_SPEED = condition("speed", "m/s", "at the start", 20.0, -100.0, 100.0)
_DURATION = condition("duration", "s", "of the run", 5.0, TICK, 7200.0)
_SEED = condition("seed", "", "of the road's roughness", 0.0, 0.0, 2.0**53)
_LAYOUT = Layout(car=CAR, road=ROAD, conditions=CAR_CONDITIONS)


def simulate(
    vehicle: PathLike | Vehicle = "sedan",
    surface: PathLike | Surface = "dry",
    speed: float = 20.0,
    duration: float = 5.0,
    steer: Input = 0.0,
    brake: Input = 0.0,
    throttle: Input = 0.0,
    gear: None = None,
    grade: float = 0.0,
    dt: float = DEFAULT_STEP,
    seed: int = 0,
    **conditions: float,
) -> Recording:
    """Drive one car without ABS or ESP, and record it every 10 ms.

    `steer` is the road-wheel angle [rad] and `brake` the pedal from 0 to 1; each is a number or a
    function of time [s], read in the middle of each tick. `dt` is the longest physics step.
    `conditions` are a scenario's values, such as `load=1.0` or `wetness=5.0`.
    """
    car, ground = load_vehicle(vehicle), load_surface(surface)
    times = (np.arange(round(_DURATION.check(duration) / TICK)) + 0.5) * TICK
    if gear is not None or throttle != 0.0:
        raise ValueError("gear must be None and throttle 0: the car has no driveline")
    lock = car.steering.max_angle
    inputs = np.rec.fromarrays(
        [
            _sample(steer, times, condition("steer", "rad", "", 0.0, -lock, lock)),
            _sample(brake, times, condition("brake", "", "", 0.0, 0.0, 1.0)),
        ],
        dtype=[("steer", "f8"), ("brake", "f8")],
    )
    tiles = _LAYOUT.allocate(1)
    values = {c.name: c.default for c in CAR_CONDITIONS} | conditions | {"grade": grade}
    for name, value in values.items():
        tiles["conditions"][name] = find(CAR_CONDITIONS, name).check(value)
    setup = {
        "model": describe_model(car, dt),
        "surfaces": describe_surfaces(ground, ground),
        "speed": _SPEED.check(speed),
        "seed": np.uint64(_SEED.check(seed)),
        "channel_rows": _LAYOUT.rows(_LAYOUT.channels),
    }
    table = np.empty((len(times) + 1, len(_LAYOUT.rows(_LAYOUT.channels))))
    _drive(tiles, as_rows(tiles), pack(setup), np.asarray(inputs), table)
    scene = describe_scene(tiles, 0, car, (ground.name, ground.name))
    return from_table(_LAYOUT, table, {**scene, "dt": dt, "seed": int(seed)})


def _sample(source: Input, times: np.ndarray, limits: Condition) -> np.ndarray:
    if not callable(source):
        return np.full(len(times), limits.check(source))
    samples = np.empty(len(times))
    for index, time in enumerate(times.tolist()):
        value = source(time)
        try:
            samples[index] = limits.check(value)
        except ValueError as error:
            raise ValueError(f"at {time:.3f} s, {error}") from None
    return samples


@kernel
def _drive(tiles: Any, rows: np.ndarray, setups: Any, inputs: Any, table: np.ndarray) -> None:
    tile, setup = tiles[0], setups[0]
    car, model = tile.car, setup.model
    start_car(car, tile.conditions, 0, model, setup.speed)
    start_road(tile.road, tile.conditions, 0, model, setup.surfaces, setup.seed)
    touch_road(car, tile.road, 0, model)
    for tick in range(len(table)):
        if tick:
            car.steer[0] = inputs[tick - 1].steer
            car.master_pressure[0] = inputs[tick - 1].brake * model.brakes.max_pressure
            run_tick(tile, 1, model)
        for column, row in enumerate(setup.channel_rows):
            table[tick, column] = rows[0, row, 0]

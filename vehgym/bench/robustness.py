"""Mean scores away from the scenario's own conditions, one change at a time, on each vehicle."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from vehgym.bench.episodes import count_seeds, evaluate_seeds
from vehgym.bench.workers import Workers
from vehgym.control.choose import Choice
from vehgym.control.interface import Context
from vehgym.params.files import ASSETS, shipped
from vehgym.params.vehicle import load_vehicle
from vehgym.tasks.options import Options

_AXES = {
    "grip": (0.6, 0.8, 1.3),
    "load": (0.0, 1.0),
    "sensor_noise": (0.0, 2.0, 4.0),
    "valve_delay": (0.01, 0.02),
}
_EPISODE_SHARE = 8  # a cell has the task's usual number of episodes over this


def measure(
    options: Options,
    choices: Mapping[str, Choice],
    episodes: int,
    seed: int,
    pool: Workers,
    report: Callable[[int, int], None],
) -> dict[str, Any]:
    """`scores[vehicle][controller]` has one mean per setting, or None if the two do not fit."""
    known = {condition.name for condition in options.task.conditions}
    settings = [("", np.nan)]
    settings += [(name, value) for name in _AXES if name in known for value in _AXES[name]]
    seeds = count_seeds(seed, max(1, min(episodes, options.task.episodes // _EPISODE_SHARE)))
    given = {
        axis: np.repeat([value if name == axis else np.nan for name, value in settings], len(seeds))
        for axis in _AXES.keys() & known
    }
    vehicles = {options.vehicle.name: options.vehicle}
    vehicles |= {n: load_vehicle(n) for n in shipped(ASSETS / "vehicles") if n not in vehicles}
    cells = [(vehicle, name) for vehicle in vehicles for name in choices]
    jobs = [
        partial(
            _score,
            replace(options, vehicle=vehicles[v]),
            choices[name],
            seeds,
            given,
            len(settings),
        )
        for v, name in cells
    ]
    scores: dict[str, dict[str, Any]] = {vehicle: dict.fromkeys(choices) for vehicle in vehicles}
    errors = {vehicle: dict(each) for vehicle, each in scores.items()}
    for number, found in pool.run(jobs):
        vehicle, name = cells[number]
        scores[vehicle][name], errors[vehicle][name] = found
        report(1, len(jobs))
    labels = [f"{name} = {value:g}" if name else "as drawn" for name, value in settings]
    return {
        "episodes": len(seeds),
        "settings": labels,
        "scores": scores,
        "controller_errors": errors,
    }


def _score(
    options: Options, choice: Choice, seeds: np.ndarray, given: dict[str, np.ndarray], count: int
) -> tuple[list[float] | None, list[int] | None]:
    try:
        choice.build(Context.of(options, 1))
    except ValueError:
        return None, None
    results = evaluate_seeds(options, choice, np.tile(seeds, count), given, guarded=True)
    scores, failed = (results[name].reshape(count, -1) for name in ("score", "controller_failed"))
    return scores.mean(axis=1).tolist(), failed.sum(axis=1).astype(int).tolist()

"""The highest speed at which a car passes the course of ISO 3888-2 without touching a cone.

A test driver practices. Here CMA-ES does: it varies the entry speed, the line and the timing.
"""

import math

import numpy as np

from vehgym.bench.episodes import run_episodes
from vehgym.bench.regulations.bed import TestBed
from vehgym.bench.regulations.verdict import Criterion, Fact, Verdict
from vehgym.bench.search import new_search
from vehgym.formats import KMH
from vehgym.sim.conditions import find
from vehgym.sim.course import GATES
from vehgym.tasks.task import Task

_ROUNDS, _TRIES = 30, 128
_LEAD_IN = 0.8  # s
_COASTING_FROM = 2.0  # m into the entry lane
_PRICE = 30.0  # m/s of entry speed, per meter over a line
# The first try, and the spread about it.
_VARIED = {
    "speed": (50.0 * KMH, 2.0),
    "turn_in": (9.0, 1.5),
    "apex": (30.0, 1.0),
    "turn_out": (52.0, 2.0),
    "apex_offset": (0.3, 0.25),
    "exit_offset": (0.0, 0.25),
    "anticipation": (0.12, 0.05),
    "steer_gain": (1.1, 0.15),
}


def run(bed: TestBed) -> Verdict:
    pins = {"course": 1.0, "steer_start": _LEAD_IN}
    options, search = bed.options(**pins), new_search(len(_VARIED), 1.0, 0, _TRIES)
    leaders = []
    for _ in range(_ROUNDS):
        points = search.ask()
        given, clearance = _place(options.task, np.array(points)), np.empty(len(points))
        for batch, envs, tries, _ in run_episodes(
            options, bed.choice, bed.seed.repeat(_TRIES), given
        ):
            passed = batch.read("course.passed", envs)
            clearance[tries] = np.minimum(batch.read("course.clearance", envs), 10.0 * passed - 5.0)
        merit = given["speed"] + _PRICE * np.minimum(clearance, 0.0)
        search.tell(points, (-merit).tolist())
        at = np.lexsort((merit, clearance >= 0.0))[-1]
        values = {name: each[at] for name, each in given.items()}
        leaders.append((clearance[at] >= 0.0, merit[at], clearance[at], values))

    clean, _, room, values = max(leaders, key=lambda leader: leader[:2])
    recording = bed.record(pins, **{name: [value] for name, value in values.items()})[0]
    return Verdict(
        bed.meta,
        [Criterion("room to the cones in the best run", room, "at least", 0.0, "m")],
        [Fact("entry_speed", values["speed"] if clean else math.nan, "m/s", "km/h")],
        {"best": recording},
        {"best": values | recording.meta["metrics"]},
    )


def _place(task: Task, points: np.ndarray) -> dict[str, np.ndarray]:
    given = {}
    for column, (name, (first, spread)) in zip(points.T, _VARIED.items(), strict=True):
        limits = find(task.conditions, name)
        given[name] = np.clip(first + spread * column, limits.low, limits.high)
    speed = given["speed"] = np.maximum(given["speed"], 20.0 * KMH)
    given["pedal_start"] = _LEAD_IN + _COASTING_FROM / speed
    given["time_limit"] = _LEAD_IN + 1.5 * GATES[-1][1] / speed
    return given

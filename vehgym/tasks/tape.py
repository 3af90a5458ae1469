"""Keeping one running episode, tick by tick, as a recording."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import numpy as np

from vehgym.sim.course import describe_course
from vehgym.sim.layout import LANES, TICK
from vehgym.sim.recording import Recording, from_table
from vehgym.sim.scene import describe_scene
from vehgym.tasks.options import Options
from vehgym.tasks.scenario import pin


class Tape:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._meta: dict[str, Any] = {}
        self._table = np.zeros((0, 0))
        self._length = 0

    def begin(
        self,
        tiles: np.ndarray,
        index: int,
        status: np.void,
        first_row: np.ndarray,
        pins: Mapping[str, Any] | None,
    ) -> None:
        options = self._options
        drawn = int(tiles[index // LANES]["episode"]["case"][index % LANES])
        case = pin(options.task, options.scenario, pins).cases[drawn]
        base, patch = case.surfaces
        self._meta = {
            "vehgym": version("vehgym"),
            "task": options.task.name,
            "env_id": options.task.env_id,
            "fingerprint": options.fingerprint,
            "scenario": options.scenario.name,
            "seed": int(status["seed"]),
            "episode": int(status["episodes"]) - 1,
            "action": options.action,
            "observation": options.observation,
            "history": options.history,
            "period": options.period,
            "dt": options.dt,
            "reward": dict(options.weights),
            "surfaces": [base.model_dump(), patch.model_dump()],
            **describe_scene(tiles, index, options.vehicle, (base.name, patch.name)),
        }
        if options.task.layout.group("course"):
            self._meta["course"] = describe_course(tiles[index // LANES :][:1], index % LANES)
        if (cycle := case.cycle) is not None:
            knots = {name: getattr(cycle, name).tolist() for name in ("time", "speed", "grade")}
            self._meta["cycle"] = {"name": cycle.name, **knots}
        # Memory is claimed only as it is written, so there is room for the longest run.
        rows = round(self._meta["conditions"]["time_limit"] / TICK) + options.ticks_per_decision + 1
        self._table = np.zeros((rows, len(first_row) + options.action_count))
        self._table[0, : len(first_row)] = first_row
        self._length = 1

    def append(self, ticks: np.ndarray, action: np.ndarray) -> None:
        start, self._length = self._length, self._length + len(ticks)
        if self._length > len(self._table):
            self._table = np.resize(self._table, (2 * self._length, self._table.shape[1]))
        self._table[start : self._length, : -len(action)] = ticks
        self._table[start : self._length, -len(action) :] = action

    def recording(self, **meta: Any) -> Recording:
        """The episode so far. A row's `action` is the one that led to it; the first row's is 0."""
        if not self._length:
            raise ValueError("call reset before rendering")
        table = self._table[: self._length]
        run = from_table(self._options.task.layout, table, self._meta | meta)
        action = table[:, -self._options.action_count :]
        units = {**run.units, "action": ""}
        return Recording({**run, "action": action}, units, run.meta, run.labels)

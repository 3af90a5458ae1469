"""The options that every interface takes, checked and resolved once."""

import hashlib
import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from vehgym.params.cycle import Cycle, load_cycle
from vehgym.params.files import unknown
from vehgym.params.vehicle import Vehicle, load_vehicle
from vehgym.sim.conditions import condition
from vehgym.sim.layout import TICK, pack
from vehgym.sim.model import DEFAULT_STEP
from vehgym.sim.trip import pack_knots
from vehgym.storage import PathLike
from vehgym.tasks import get_task
from vehgym.tasks.engine import MAX_ACTIONS, MAX_ENTRIES
from vehgym.tasks.scenario import (
    Scenario,
    default_scenario,
    describe_cases,
    load_scenario,
    load_weights,
    pin,
)
from vehgym.tasks.task import Actions, Task

MAX_HISTORY = 100


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


@dataclass(frozen=True)
class Options:
    task: Task
    scenario: Scenario
    vehicle: Vehicle
    observation: str
    action: str
    history: int
    weights: Mapping[str, float]
    dt: float
    ticks_per_decision: int
    max_episode_steps: int | None

    @property
    def actions(self) -> Actions:
        return self.task.actions[self.action]

    @property
    def action_count(self) -> int:
        return len(self.task.layout.rows(self.actions.paths))

    @property
    def action_levels(self) -> tuple[int, ...]:
        """Empty for continuous actions."""
        levels = self.actions.levels
        return levels(self.vehicle) if callable(levels) else levels

    @property
    def period(self) -> float:
        """Seconds between decisions."""
        return self.ticks_per_decision / round(1.0 / TICK)

    @property
    def observation_names(self) -> list[str]:
        """Newest first; `slip_fl[-1]` is `slip_fl` one decision earlier."""
        names = [name for name, _, _ in self.task.entries(self.observation)]
        return [f"{n}[-{age}]" if age else n for age in range(self.history) for n in names]

    @property
    def observation_scales(self) -> np.ndarray:
        """An observation times these is in SI units."""
        return np.tile([e.scale for _, e, _ in self.task.entries(self.observation)], self.history)

    @property
    def fingerprint(self) -> str:
        """A hash of all that the task and vehicle files say. Comments and paths do not count."""
        facts = (self.task.env_id, self.scenario.cases, self.vehicle, self.weights, self.period)
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]

    @property
    def knots(self) -> np.ndarray:
        """The kernel's table of drive cycles."""
        return pack_knots([case.cycle for case in self.scenario.cases])[0]

    def pack(self, pins: Mapping[str, Any] | None = None) -> np.ndarray:
        """The kernel's `setup` record."""
        if isinstance(pins, Mapping) and "cycle" in pins:
            raise ValueError("a cycle is chosen when the env is made, and not in a reset")
        task, layout, actions = self.task, self.task.layout, self.actions
        scenario = pin(task, self.scenario, pins)
        entries = task.observations[self.observation]
        return pack(
            {
                "own": task.describe(self.vehicle, self.dt),
                "ticks_per_decision": self.ticks_per_decision,
                "max_steps": float(self.max_episode_steps or np.inf),
                "discrete": int(bool(self.action_levels)),
                "levels": np.resize(np.array(self.action_levels, float), MAX_ACTIONS),
                "offsets": np.resize(np.array(actions.offsets, float), MAX_ACTIONS),
                "action_rows": np.resize(layout.rows(actions.paths), MAX_ACTIONS),
                "observation_rows": np.resize(layout.rows(e.path for e in entries), MAX_ENTRIES),
                "per_scale": np.resize(1.0 / self.observation_scales, MAX_ENTRIES),
                "weights": list(self.weights.values()),
                **{
                    f"{name}_rows": layout.rows(layout.group(name))
                    for name in ("cost", "reward", "total")
                },
                "condition_rows": layout.rows(layout.group("conditions")),
                "channel_rows": layout.rows(layout.channels),
                "cases": describe_cases(task, scenario),
            }
        )


def resolve(task: str | Task, **options: Any) -> Options:
    known = list(inspect.signature(_resolve).parameters)[1:]
    for name in options.keys() - known:
        raise unknown("option", name, known)
    return _resolve(get_task(task), **options)


def _resolve(
    task: Task,
    scenario: PathLike | Scenario | None = None,
    vehicle: PathLike | Vehicle = "sedan",
    observation: str | None = None,
    action: str | None = None,
    history: int = 1,
    conditions: Mapping[str, Any] | None = None,
    reward: Mapping[str, float] | None = None,
    dt: float = DEFAULT_STEP,
    period: float | None = None,
    cycle: PathLike | Cycle | None = None,
    unit: str | None = None,
    max_episode_steps: int | None = None,
) -> Options:
    if max_episode_steps is not None:
        whole_number("max_episode_steps", max_episode_steps, 1, 10**12)
    return Options(
        task=task,
        scenario=pin(task, _scenario(task, scenario, cycle, unit), conditions),
        vehicle=load_vehicle(vehicle),
        observation=_choose("observation", observation, list(task.observations)),
        action=_choose("action", action, list(task.actions)),
        history=whole_number("history", history, 1, MAX_HISTORY),
        weights=load_weights(task, reward),
        dt=dt,
        ticks_per_decision=_ticks(task, task.period if period is None else period),
        max_episode_steps=max_episode_steps,
    )


def _scenario(
    task: Task, source: PathLike | Scenario | None, cycle: PathLike | Cycle | None, unit: str | None
) -> Scenario:
    if cycle is None:
        if unit is not None:
            raise ValueError("unit is that of a cycle file's speed, and no cycle is given")
        return load_scenario(task, "mixed" if source is None else source)
    if task.preview is None:
        raise ValueError(f"the task {task.name} follows no cycle")
    loaded = load_cycle(cycle, unit)
    around = default_scenario(task) if source is None else load_scenario(task, source)
    return replace(pin(task, around, {"cycle": loaded}), name=loaded.name)


def _ticks(task: Task, period: Any) -> int:
    ticks = (
        condition("period", "s", "", task.period, TICK, task.longest_period).check(period) / TICK
    )
    if abs(ticks - round(ticks)) > 1e-6:
        raise ValueError(f"period must be a whole number of {TICK:g} s ticks, not {period!r}")
    return round(ticks)


def _choose(what: str, name: str | None, known: list[str]) -> str:
    if name is not None and name not in known:
        raise unknown(what, name, known)
    return name or known[0]

"""What a task is: its signals, actions and observations, and two compiled functions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vehgym.params.files import AGENTS, ENVS
from vehgym.params.vehicle import Vehicle
from vehgym.sim.conditions import Condition, condition
from vehgym.sim.layout import TICK, Layout, Signal, channel

OBSERVATION_LIMIT = 10.0  # scaled entries are clipped to ± this, whatever the vehicle

TIME_LIMIT = condition("time_limit", "s", "the episode is truncated here", 40.0, TICK, 7200.0)

_EPISODE = (
    Signal("ticks", "", "since the reset"),
    Signal("steps", "", "decisions since the reset"),
    Signal("reward", "", "of this decision"),
    Signal("score", "", "the episode's return; higher is better"),
    Signal("ended", "", "1 once the task has reached a terminal state"),
    Signal("case", "", "which of the scenario's cases was drawn"),
)


@dataclass(frozen=True)
class Entry:
    """A signal in an observation: its value in SI units, divided by `scale`."""

    name: str
    path: str
    scale: float
    sided: bool = False  # whether it changes sign when left and right are exchanged


@dataclass(frozen=True)
class Actions:
    """One kind of action, and the signals that it is written to.

    Without `levels` each entry is a number from −1 to 1. With them, entry i is a whole number
    below `levels[i]`, and `offsets[i]` is added to it. The levels may depend on the vehicle.
    """

    meaning: str
    paths: tuple[str, ...]
    idle: tuple[float, ...]  # what leaves the car to its driver
    levels: tuple[int, ...] | Callable[[Vehicle], tuple[int, ...]] = ()
    offsets: tuple[int, ...] = ()
    sided: tuple[str, ...] = ()  # the paths that change sign when left and right are exchanged


@dataclass(frozen=True)
class Trip:
    """What lies ahead in an episode, sampled at each decision."""

    time: np.ndarray  # s
    speed: np.ndarray  # m/s
    grade: np.ndarray  # rise over run
    load: float  # share of the payload


def task_layout(
    conditions: Sequence[Condition], costs: Sequence[Signal], **groups: Sequence[Signal]
) -> Layout:
    """A task's own groups, and the ones that the engine needs.

    Each tick, the task writes every `cost`. The engine weighs them into `reward` and `total`.
    """
    return Layout(
        **groups,
        episode=_EPISODE,
        cost=costs,
        reward=[channel(c.name, "", f"reward in this tick for {c.meaning}") for c in costs],
        total=[Signal(c.name, "", f"reward so far for {c.meaning}") for c in costs],
        conditions=conditions,
    )


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    env_id: str
    description: str
    folder: Path  # holds task.toml and scenarios/
    layout: Layout
    actions: Mapping[str, Actions]  # the default first
    observations: Mapping[str, tuple[Entry, ...]]  # the default first
    # begin(tile, lane, own setup, case, knots, key) starts a zeroed lane with drawn conditions.
    begin: Callable[..., None]
    # tick(tile, lanes, own setup, knots) advances the tile by one tick.
    tick: Callable[..., None]
    describe: Callable[[Vehicle, float], Mapping[str, Any]]  # the own setup, from vehicle and dt
    period: float = TICK  # s between decisions, by default
    longest_period: float = TICK
    episodes: int = 1000  # in an evaluation, by default
    failures: Mapping[str, float] = field(default_factory=dict)  # metrics, and their bad values
    # Conditions that lay the other surface on the road, and the value from which they do.
    patches: Mapping[str, float] = field(default_factory=dict)
    # preview(tiles, env, knots, period). A task that has it follows a trip, and takes cycles.
    preview: Callable[..., Trip] | None = None

    @property
    def shipped(self) -> bool:
        return self.folder.parent == ENVS

    @property
    def agents(self) -> Path:
        """Where its recipes and policy are. A task from outside keeps them in `folder`."""
        return AGENTS / self.name if self.shipped else self.folder

    @cached_property
    def conditions(self) -> list[Condition]:
        return [s for s in self.layout.signals.values() if isinstance(s, Condition)]

    @property
    def terms(self) -> list[str]:
        return [self.layout.signals[path].name for path in self.layout.group("cost")]

    @property
    def results(self) -> dict[str, str]:
        """The name and signal of each figure that a finished episode reports."""
        return {
            "score": "episode.score",
            **{self.layout.signals[path].name: path for path in self.layout.group("metrics")},
            **{f"reward_{term}": f"total.{term}" for term in self.terms},
        }

    def entries(self, observation: str) -> list[tuple[str, Entry, Signal]]:
        """Each number in an observation, with its name."""
        return [
            (f"{entry.name}_{label}" if label else entry.name, entry, signal)
            for entry in self.observations[observation]
            for signal in [self.layout.signals[entry.path]]
            for label in signal.per or ("",)
        ]

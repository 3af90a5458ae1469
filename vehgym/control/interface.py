"""What a controller is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from vehgym.control.gains import load_gains
from vehgym.params.files import unknown
from vehgym.params.vehicle import Vehicle
from vehgym.sim.layout import WHEELS, pack
from vehgym.tasks.options import Options
from vehgym.tasks.task import Trip


def _no_preview(env: int) -> Trip:
    raise ValueError("only a controller with `has_preview = True` may see the trip ahead")


@dataclass(frozen=True)
class Context:
    """All that a controller knows besides its observations. The vehicle is the nominal one."""

    env_id: str
    size: int  # rows in each batch of observations
    observation_names: list[str]
    observation_scales: np.ndarray
    action: str
    action_count: int
    action_levels: tuple[int, ...]  # empty for continuous actions
    period: float  # s between decisions
    vehicle: Vehicle
    trip: Callable[[int], Trip]  # of a row at its episode's start; only with `has_preview`

    @classmethod
    def of(
        cls, options: Options, size: int, trip: Callable[[int], Trip] = _no_preview
    ) -> "Context":
        return cls(
            options.task.env_id,
            size,
            options.observation_names,
            options.observation_scales,
            options.action,
            options.action_count,
            options.action_levels,
            options.period,
            options.vehicle,
            trip,
        )

    def columns(self, name: str) -> list[int]:
        """Where an entry is: one column for `speed` or `slip_fl`, four for `slip`."""
        names = self.observation_names
        if name in names:
            return [names.index(name)]
        wheels = [f"{name}_{wheel}" for wheel in WHEELS]
        if wheels[0] not in names:
            raise unknown("observation", name, names)
        return [names.index(wheel) for wheel in wheels]

    def read(self, observations: np.ndarray, name: str) -> np.ndarray:
        """An entry in SI units, with one row per environment."""
        columns = self.columns(name)
        return observations[:, columns] * self.observation_scales[columns]


class Reader:
    """Turns observations into records of named SI values, for compiled controllers."""

    def __init__(self, context: Context, names: tuple[str, ...]) -> None:
        columns: Mapping[str, list[int]] = {name: context.columns(name) for name in names}
        self._columns = np.concatenate(list(columns.values()))
        self._scales = context.observation_scales[self._columns]
        self._dtype = np.dtype(
            [(name, "f8", (len(c),) if len(c) > 1 else ()) for name, c in columns.items()],
            align=True,
        )

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        return (observations.take(self._columns, axis=1) * self._scales).view(self._dtype)[:, 0]


class Controller(ABC):
    """Maps a batch of observations to a batch of actions."""

    has_gains: ClassVar[bool] = False
    has_preview: ClassVar[bool] = False  # reports mark a controller that sees the trip ahead

    def __init__(self, context: Context) -> None:
        self.context = context

    @abstractmethod
    def __call__(self, observations: np.ndarray) -> np.ndarray: ...

    def forget(self, envs: np.ndarray) -> None:  # noqa: B027
        """Drop any memory of these rows: each starts a new episode."""


class Baseline(Controller):
    """A controller whose gains are in `agents/`. `gains` changes some or all of them."""

    has_gains = True
    task: ClassVar[str]
    name: ClassVar[str]

    def __init__(self, context: Context, gains: Mapping[str, float] | None = None) -> None:
        super().__init__(context)
        values = load_gains(self.task, self.name).changed(gains).values
        self.gains = pack({name: float(value) for name, value in values.items()})

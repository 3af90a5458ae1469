"""Where each task parts into a plant and a control unit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from vehgym.ecu import stability
from vehgym.physics.compiler import law
from vehgym.tasks import get_task
from vehgym.tasks.abs import episode as stop
from vehgym.tasks.esp import episode as maneuver
from vehgym.tasks.task import Task


@law
def _nothing(*arguments: Any) -> None:
    pass


@dataclass(frozen=True)
class Split:
    task: Task
    number: int  # on the bus, so that a unit notices a plant that runs another task
    unit_groups: tuple[str, ...]  # of signals that only the unit knows
    commands: tuple[str, ...]
    approach: Callable[..., Any]
    run_estimators: Callable[..., None]
    start_unit: Callable[..., None] = _nothing
    actuate: Callable[..., None] = _nothing

    @property
    def readings(self) -> list[str]:
        """What the plant sends: its sensors, and all else in an observation that the unit lacks."""
        observed = [entry.path for entry in self.task.observations["sensors"]]
        paths = dict.fromkeys([*self.task.layout.group("sensed"), *observed])
        return [path for path in paths if not self.is_in_unit(path) and path not in self.commands]

    @property
    def at_rest(self) -> np.ndarray:
        """The commands of a unit without power: inlet valves open, no pump and no torque cut."""
        signals = [self.task.layout.signals[path] for path in self.commands]
        return np.repeat([float(s.name == "valve") for s in signals], [s.width for s in signals])

    def is_in_unit(self, path: str) -> bool:
        return path.partition(".")[0] in self.unit_groups


def get_split(task: str | Task) -> Split:
    task = get_task(task)
    if task.name == "abs":
        return Split(task, 1, ("estimate",), ("car.valve",), stop.approach, stop.run_estimators)
    if task.name == "esp":
        return Split(
            task,
            2,
            tuple(name for name in (*stability.ESTIMATOR, *stability.ACTUATOR) if name != "sensed"),
            ("modulator.valve", "modulator.pump", "control.cut"),
            maneuver.approach,
            maneuver.run_estimators,
            maneuver.start_unit,
            stability.actuate,
        )
    raise ValueError(f"only abs and esp run on a CAN bus, not {task.name}")

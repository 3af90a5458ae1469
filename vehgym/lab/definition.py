"""What a rig consists of."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from vehgym.formats import FAMILIAR, in_unit
from vehgym.params.assets import quantity
from vehgym.params.files import Params
from vehgym.sim.layout import TICK


class RigParams(Params):
    duration: float = quantity("s", "of the run", TICK, 1000.0)
    dt: float = quantity("s", "the longest physics step", 1e-5, TICK)

    @property
    def ticks(self) -> int:
        return round(self.duration / TICK)

    @property
    def substeps(self) -> int:
        return math.ceil(TICK / self.dt - 1e-9)


class Measure(NamedTuple):
    """Samples or one figure, in SI units. `unit` is the one to show it in."""

    value: Any
    unit: str = ""

    @property
    def si_unit(self) -> str:
        return FAMILIAR.get(self.unit, (self.unit,))[0]

    @property
    def shown(self) -> Any:
        return in_unit(self.value, self.unit)


@dataclass(frozen=True)
class Outcome:
    """One sample per tick of each channel, and the key figures; None where one has no value."""

    channels: Mapping[str, Measure]
    figures: Mapping[str, Measure]
    columns: Mapping[str, list[str]] = field(default_factory=dict)  # of two-dimensional channels
    sweep: Mapping[str, Measure] = field(default_factory=dict)  # `speed`, and figures over it
    notes: tuple[str, ...] = ()  # what a reader of the figures must know

    @property
    def time(self) -> np.ndarray:
        return np.arange(len(next(iter(self.channels.values())).value)) * TICK


@dataclass(frozen=True)
class Rig:
    """Its default parameters are in assets/rigs, in the file of its name."""

    name: str
    description: str
    params: type[RigParams]
    run: Callable[[Any], Outcome]
    panels: Mapping[str, tuple[str, ...]]  # each plot's label, and its channels of one unit

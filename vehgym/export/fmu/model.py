"""What an FMU is made from: variables in a tile, a setup record and compiled entry points."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from vehgym.sim.conditions import Condition
from vehgym.sim.layout import LANES, Layout, Signal
from vehgym.sim.recording import channel_name

Causality = Literal["input", "parameter", "output"]
Kind = Literal["Real", "Integer", "Boolean"]


@dataclass(frozen=True)
class Variable:
    name: str
    signal: Signal  # a Condition, with its default and range, unless this is an output
    causality: Causality
    kind: Kind
    index: int  # of its number in the tile

    @property
    def limits(self) -> tuple[float, float, float]:
        """The start value, the least and the greatest."""
        signal = self.signal
        if not isinstance(signal, Condition):
            return 0.0, 0.0, 0.0
        return float(signal.default), float(signal.low), float(signal.high)


@dataclass(frozen=True)
class Model:
    """`start(tile, setup)` gets a zeroed tile with the inputs and parameters in place.

    `tick(tile, setup)` advances it, and returns whether the car has tipped over. A model with no
    tick has no state: `start` gives its outputs.
    """

    identifier: str  # names the library, so it never holds a user's text
    description: str
    layout: Layout
    setup: np.ndarray
    variables: list[Variable]  # the outputs last
    start: Callable[[Any, Any], None]
    tick: Callable[[Any, Any], bool] | None = None


def variables(
    layout: Layout, causality: Causality, paths: Iterable[str], kinds: Mapping[str, Kind]
) -> list[Variable]:
    """One for each wheel or other entry. An output is named like its channel in a recording."""
    found = []
    for path in paths:
        signal = layout.signals[path]
        stem = channel_name(path) if causality == "output" else signal.name
        for label, row in zip(signal.per or ("",), layout.rows([path]).tolist(), strict=True):
            name = f"{stem}_{label}" if label else stem
            found.append(Variable(name, signal, causality, kinds.get(stem, "Real"), row * LANES))
    return found

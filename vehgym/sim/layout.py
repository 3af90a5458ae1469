"""Signals, and the tiles that hold them.

A tile is a record for LANES cars whose every field is a short array with one entry per car:
`car.vx[lane]`, `car.slip[wheel, lane]`. Offsets are constants, so a loop over lanes compiles to
vector code, and a tile stays in the processor's first cache for a whole step.

A function with a lane loop takes the whole tile, not its groups one by one, and reads shared
numbers through `hoisted`. Otherwise the compiler must assume that they overlap.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import BaseModel

from vehgym.params.files import UNPACKED
from vehgym.physics.compiler import law

LANES = 40  # not a power of two, or the rows of one lane would crowd into few of the cache's sets
TICK = 0.01  # s between runs of the control unit, sensors, driver and road sampling
WHEELS = ("fl", "fr", "rl", "rr")
AXLES = ("front", "rear")
CACHE_LINE = 64

Tile = Any  # a record of per-lane arrays, or one of its groups
Record = Any  # a record of plain numbers, shared by all lanes


@dataclass(frozen=True)
class Signal:
    """One named quantity. Memory, recordings, observations and docs all come from this."""

    name: str
    unit: str
    meaning: str
    per: tuple[str, ...] = ()
    recorded: bool = False
    integer: bool = False

    @property
    def width(self) -> int:
        return len(self.per) or 1


def channel(name: str, unit: str, meaning: str, per: tuple[str, ...] = ()) -> Signal:
    """A signal that recordings hold."""
    return Signal(name, unit, meaning, per, recorded=True)


def slots(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


class Layout:
    """Where each signal of each group lies in a tile. Signals are addressed as "group.name"."""

    def __init__(self, **groups: Sequence[Signal]) -> None:
        self.dtype = np.dtype(
            [(group, [_field(signal) for signal in members]) for group, members in groups.items()],
            align=True,
        )
        self.signals = {
            f"{group}.{signal.name}": signal
            for group, members in groups.items()
            for signal in members
        }
        starts = np.cumsum([0, *(signal.width for signal in self.signals.values())])
        self._first_row = dict(zip(self.signals, starts.tolist(), strict=False))
        self.channels = [path for path, signal in self.signals.items() if signal.recorded]

    def group(self, name: str) -> list[str]:
        return [path for path in self.signals if path.startswith(f"{name}.")]

    def rows(self, paths: Iterable[str]) -> np.ndarray:
        """Row numbers of these signals in `as_rows`, one for each wheel or other entry."""
        rows = [self._first_row[p] + i for p in paths for i in range(self.signals[p].width)]
        return np.array(rows, np.uint64)

    def allocate(self, cars: int) -> np.ndarray:
        """Tiles with zeroed lanes, aligned so that no vector load straddles two cache lines."""
        size = -(-cars // LANES) * self.dtype.itemsize
        memory = np.zeros(size + CACHE_LINE, np.uint8)
        skip = -memory.ctypes.data % CACHE_LINE
        return memory[skip : skip + size].view(self.dtype)


def as_rows(tiles: np.ndarray) -> np.ndarray:
    """The same memory as plain numbers: [tile, row, lane]."""
    return tiles.view(np.float64).reshape(len(tiles), -1, LANES)


def _field(signal: Signal) -> tuple[str, str, tuple[int, ...]]:
    shape = (len(signal.per), LANES) if signal.per else (LANES,)
    return signal.name, "u8" if signal.integer else "f8", shape


def pack(fields: Mapping[str, Any] | BaseModel) -> np.ndarray:
    """Numbers, arrays and nested parameters as one record that compiled code reads by name."""
    declared = type(fields).model_fields if isinstance(fields, BaseModel) else {}
    unpacked = {name for name, field in declared.items() if UNPACKED in field.metadata}
    values = {
        name: pack(value)[0] if isinstance(value, Mapping | BaseModel) else np.asarray(value)
        for name, value in dict(fields).items()
        if not isinstance(value, str) and name not in unpacked
    }
    record = np.zeros(1, np.dtype([(n, v.dtype, v.shape) for n, v in values.items()], align=True))
    for name, value in values.items():
        record[name] = value
    return record


def each_wheel(stage: Callable[..., None]) -> Callable[..., None]:
    """Turn `stage(wheel, ...)` into a law for all four wheels.

    Spelled out, since a lane loop vectorizes only if there is no loop inside it.
    """
    law(stage)

    def all_wheels(*arguments: Any) -> None:
        stage(0, *arguments)
        stage(1, *arguments)
        stage(2, *arguments)
        stage(3, *arguments)

    return law(all_wheels)


@law
def axle_of(wheel: int) -> int:
    return wheel >> 1


@law
def side_of(wheel: int) -> float:
    """1 on the left, −1 on the right."""
    return 1.0 - 2.0 * (wheel & 1)


@law
def total(signal: np.ndarray, lane: int) -> float:
    """The sum of a signal over the four wheels, in an order that mirrors exactly."""
    return (signal[0, lane] + signal[1, lane]) + (signal[2, lane] + signal[3, lane])

"""Scales with round ticks, and curves thinned to what a screen can show."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[float, ...]
    root: bool = False  # a square-root scale, which spreads the small values

    def share(self, values: Any) -> Any:
        """How far along the axis values lie, from 0 to 1."""
        share = np.minimum(np.maximum((values - self.low) / (self.high - self.low), 0.0), 1.0)
        return np.sqrt(share) if self.root else share

    @property
    def digits(self) -> int:
        """Decimals that resolve about a hundredth of the axis."""
        return min(max(math.ceil(1.7 - math.log10(self.high - self.low)), 0), 6)


def round_step(length: float, most: float) -> float:
    """The least of 1, 2 or 5 times a power of ten that cuts `length` into at most `most` parts."""
    power = 10.0 ** math.floor(math.log10(length / most))
    return next(power * each for each in (1, 2, 5, 10) if length <= power * each * most * 1.000001)


def multiples(step: float, low: float, high: float) -> np.ndarray:
    return step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)


def fit_axis(series: Iterable[Any], parts: float = 4.0) -> Axis:
    """An axis around all values. Its ends are round, so that it seldom moves as a run grows."""
    ends = [end for values in series for end in (np.fmin.reduce(values), np.fmax.reduce(values))]
    finite = [float(end) for end in ends if np.isfinite(end)] or [0.0]
    low, high = min(finite), max(finite)
    if high - low <= 1e-9 * max(abs(low), 1e-3):
        low, high = (min(low, 0.0), max(high, 0.0)) if abs(low) > 1e-9 else (-1.0, 1.0)
    step = round_step(high - low, parts)
    grain = step / 2.0
    # A hair beyond a round end, such as noise around zero, does not claim more room.
    low, high = grain * math.floor(low / grain + 0.02), grain * math.ceil(high / grain - 0.02)
    return Axis(low, high, tuple(multiples(step, low, high).tolist()))


def tick_label(value: float) -> str:
    return f"{value:z.7g}".replace("-", "−")


def extremes(values: np.ndarray, buckets: int) -> np.ndarray:
    """Indices of the ends, and of each bucket's least and greatest value: no spike is lost."""
    count, size = len(values), math.ceil(len(values) / buckets)
    if size <= 2:
        return np.arange(count)
    table = np.pad(values, (0, -count % size), mode="edge").reshape(-1, size)
    starts = np.arange(0, count, size)
    return np.unique([0, count - 1, *(starts + table.argmin(1)), *(starts + table.argmax(1))])

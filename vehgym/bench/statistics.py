"""Means with bootstrap intervals, and the bad tail."""

import math
from typing import Any

import numpy as np

RESAMPLES = 1000
CONFIDENCE = 0.95
TAIL = 0.05
_COUNTS_AT_ONCE = 1 << 20


def bootstrap(table: np.ndarray) -> np.ndarray:
    """Each row's mean and the ends of its percentile interval, as three columns.

    Columns are episodes. All rows share the resamples, which turns them into one matrix product.
    """
    episodes, rng = table.shape[1], np.random.default_rng(0)
    means = np.empty((RESAMPLES, len(table)))
    step = max(1, _COUNTS_AT_ONCE // episodes)
    for start in range(0, RESAMPLES, step):
        picks = rng.integers(episodes, size=(min(step, RESAMPLES - start), episodes))
        counts = np.array([np.bincount(each, minlength=episodes) for each in picks], float)
        means[start : start + step] = counts @ table.T / episodes
    ends = np.quantile(means, [0.5 - CONFIDENCE / 2.0, 0.5 + CONFIDENCE / 2.0], axis=0)
    return np.c_[table.mean(axis=1), ends.T if episodes > 1 else np.full((len(table), 2), np.nan)]


def tail_mean(scores: np.ndarray) -> float:
    """Of the worst 5%, and of one episode at least."""
    return float(np.sort(scores)[: math.ceil(TAIL * len(scores))].mean())


def plain(value: float) -> float | None:
    """For JSON, which has no NaN."""
    return None if math.isnan(value) else float(value)


def as_interval(row: Any) -> dict[str, float | None]:
    return dict(zip(("mean", "low", "high"), map(plain, row), strict=True))

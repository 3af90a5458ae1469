"""A rig's input over time: one number, or points of [time, value]."""

from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator


def _as_points(value: Any) -> Any:
    return [[0.0, float(value)]] if isinstance(value, int | float) else value


def _check_points(points: list[list[float]]) -> list[list[float]]:
    if not points or any(len(point) != 2 for point in points):
        raise ValueError("must be a number or a list of [time, value] points")
    if any(earlier[0] >= later[0] for earlier, later in pairwise(points)):
        raise ValueError("the points' times must rise")
    return points


def within(low: float, high: float) -> AfterValidator:
    def check(points: list[list[float]]) -> list[list[float]]:
        if not all(low <= value <= high for _, value in points):
            raise ValueError(f"must stay within {low:g} to {high:g}")
        return points

    return AfterValidator(check)


Schedule = Annotated[list[list[float]], BeforeValidator(_as_points), AfterValidator(_check_points)]


def ramps(points: Schedule, times: np.ndarray) -> np.ndarray:
    """Straight lines between the points, level before the first and after the last."""
    starts, values = np.transpose(points)
    return np.interp(times, starts, values)


def steps(points: Schedule, times: np.ndarray) -> np.ndarray:
    """Each point's value holds until the next."""
    starts, values = np.transpose(points)
    return values[np.maximum(np.searchsorted(starts, times, "right") - 1, 0)]

"""What compiled code needs of a Magic Formula or table tire.

All of it describes the tire on its test surface, which counts as `dry`.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike

from vehgym.params.surface import load_surface
from vehgym.params.tire import TEST_SURFACE, Tire
from vehgym.physics import tire_table
from vehgym.sim.tire_arrays import Forces, evaluate_dugoff, evaluate_magic

Source = Callable[[ArrayLike, ArrayLike, ArrayLike], Forces]  # of slip, tan α and load
_TABLE_LOAD = 2.5  # nominal loads that a table spans at most


@lru_cache(maxsize=16)
def describe_magic(tire: Tire) -> dict[str, float]:
    """The `coefficients` record of `magic_forces`.

    The tire is made symmetric: with its offsets, a car would creep at rest and pull to one side.
    """
    if tire.magic is None:
        raise ValueError("this tire has no Magic Formula coefficients; name a .tir file in `tir`")
    return tire.magic.symmetric().model_dump()


@lru_cache(maxsize=16)
def describe_table(tire: Tire) -> tuple[dict[str, float], np.ndarray]:
    """The `grid` record and the `values` of `table_forces`. Callers share both."""
    top = table_load(tire)
    entries = to_entries(tabulate(table_source(tire), top))
    return {"levels_per_load": (tire_table.LOADS - 1) / top}, entries.ravel()


def table_source(tire: Tire) -> Source:
    """The model that this tire's table stands for."""
    if tire.magic is None or tire.model == "dugoff":
        return partial(evaluate_dugoff, tire, load_surface(TEST_SURFACE))
    return partial(evaluate_magic, tire.magic.symmetric())


def table_load(tire: Tire) -> float:
    """The table's highest load [N]. Above it, force over load stays as it is there."""
    if tire.magic is None:
        return _TABLE_LOAD * tire.nominal_load
    return min(tire.magic.max_load, _TABLE_LOAD * tire.magic.nominal_load)


def table_axes(
    top_load: float, loads: int, steps: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Load, tan α and slip at the nodes."""
    nodes = tire_table.nodes(steps)
    return np.linspace(0.0, top_load, loads), nodes, np.r_[-nodes[:0:-1], nodes]


def tabulate(
    source: Source,
    top_load: float,
    loads: int = tire_table.LOADS,
    steps: int = tire_table.PER_DOUBLING,
) -> np.ndarray:
    """Force over load at the nodes; by default in the shape `tire_table.SHAPE`."""
    load, tan_alpha, slip = np.ix_(*table_axes(top_load, loads, steps))
    load = np.maximum(load, 1e-9 * top_load)  # the limit at zero
    return np.stack(source(slip, tan_alpha, load), axis=-1) / load[..., None]


def to_entries(ratios: np.ndarray) -> np.ndarray:
    entries, most = np.rint(ratios * tire_table.ONE), np.iinfo(np.int16).max
    if not np.abs(entries).max() <= most:
        raise ValueError(
            f"this tire's force reaches {np.abs(ratios).max():.3g} times its load, and a table"
            f" holds up to {most / tire_table.ONE:.0f}"
        )
    return entries.astype(np.int16)

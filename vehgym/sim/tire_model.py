"""What compiled code needs of a Magic Formula or table tire, and each model's forces on arrays.

All of it describes the tire on its test surface, which counts as `dry`.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vehgym.params.surface import Surface, load_surface
from vehgym.params.tir import MagicFormula
from vehgym.params.tire import TEST_SURFACE, Tire
from vehgym.physics import tire_table
from vehgym.physics.compiler import hoisted, kernel, law
from vehgym.physics.magic import magic_forces
from vehgym.physics.tire import degressive, dugoff, friction_left
from vehgym.sim.layout import Record, pack

Forces = tuple[np.ndarray, np.ndarray]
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


def evaluate_dugoff(
    tire: Tire,
    surface: Surface,
    slip: ArrayLike,
    tan_alpha: ArrayLike,
    load: ArrayLike,
    friction: ArrayLike = 1.0,
    stiffness: ArrayLike = 1.0,
) -> Forces:
    """The car's Dugoff tire, rolling forward at the speed for which surfaces are given."""
    setup = {"tire": tire, "surface": surface}
    return _evaluate(dugoff_in_place, setup, slip, tan_alpha, load, friction, stiffness)


def evaluate_magic(
    formula: MagicFormula,
    slip: ArrayLike,
    tan_alpha: ArrayLike,
    load: ArrayLike,
    friction: ArrayLike = 1.0,
    stiffness: ArrayLike = 1.0,
) -> Forces:
    return _evaluate(magic_in_place, formula, slip, tan_alpha, load, friction, stiffness)


def evaluate_table(
    tire: Tire,
    slip: ArrayLike,
    tan_alpha: ArrayLike,
    load: ArrayLike,
    friction: ArrayLike = 1.0,
    stiffness: ArrayLike = 1.0,
) -> Forces:
    grid, values = describe_table(tire)
    setup = {"grid": grid, "entries": values}
    return _evaluate(table_in_place, setup, slip, tan_alpha, load, friction, stiffness)


_BLOCK = 32
_POINTS = np.dtype(
    [(name, "f8", _BLOCK) for name in ("slip", "tan_alpha", "load", "friction", "stiffness")]
    + [("fx", "f8", _BLOCK), ("fy", "f8", _BLOCK)],
    align=True,
)


def as_blocks(*inputs: np.ndarray) -> np.ndarray:
    """Equally shaped inputs laid out like tiles, so that a loop over them vectorizes as well."""
    blocks = np.zeros(-(-inputs[0].size // _BLOCK), _POINTS)
    for name, values in zip(_POINTS.names or (), inputs, strict=False):
        blocks[name] = np.resize(values, (len(blocks), _BLOCK))
    return blocks


def _evaluate(compiled: Any, setup: Any, *inputs: ArrayLike) -> Forces:
    arrays = np.broadcast_arrays(*inputs)
    blocks = as_blocks(*arrays)
    compiled(pack(setup), blocks)
    fx, fy = (blocks[name].ravel()[: arrays[0].size] for name in ("fx", "fy"))
    return fx.reshape(arrays[0].shape)[()], fy.reshape(arrays[0].shape)[()]


@law
def _inputs(block: Record, i: int) -> tuple[float, float, float, float, float]:
    return block.slip[i], block.tan_alpha[i], block.load[i], block.friction[i], block.stiffness[i]


@kernel
def dugoff_in_place(setups: np.ndarray, blocks: np.ndarray) -> None:
    tire, surface = hoisted(setups[0].tire), hoisted(setups[0].surface)
    for block in blocks:
        for i in range(_BLOCK):
            slip, tan_alpha, load, friction, stiffness = _inputs(block, i)
            ratio = load * (1.0 / tire.nominal_load)
            grip = friction * surface.friction * tire.grip * tire.nominal_load
            grip *= degressive(ratio, tire.grip_load_sensitivity)
            grip *= friction_left(slip, tan_alpha, surface.falloff, 0.0)
            cx = stiffness * tire.cx * degressive(ratio, tire.cx_load_sensitivity)
            cy = stiffness * tire.cy * degressive(ratio, tire.cy_load_sensitivity)
            block.fx[i], block.fy[i] = dugoff(slip, tan_alpha, grip, cx, cy, 1.0)


@kernel
def magic_in_place(setups: np.ndarray, blocks: np.ndarray) -> None:
    coefficients = hoisted(setups[0])
    for block in blocks:
        for i in range(_BLOCK):
            block.fx[i], block.fy[i] = magic_forces(coefficients, *_inputs(block, i))


@kernel
def table_in_place(setups: np.ndarray, blocks: np.ndarray) -> None:
    grid, values = hoisted(setups[0].grid), setups[0].entries
    for block in blocks:
        for i in range(_BLOCK):
            block.fx[i], block.fy[i] = tire_table.table_forces(grid, values, *_inputs(block, i))

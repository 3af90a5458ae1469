"""Each tire model's steady forces on arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vehgym.params.surface import Surface
from vehgym.params.tir import MagicFormula
from vehgym.params.tire import Tire
from vehgym.physics import tire_table
from vehgym.physics.compiler import hoisted, kernel, law
from vehgym.physics.magic import magic_forces
from vehgym.physics.tire import degressive, dugoff, friction_left
from vehgym.sim.layout import Record, pack

Forces = tuple[np.ndarray, np.ndarray]
_BLOCK = 32
_POINTS = np.dtype(
    [(name, "f8", _BLOCK) for name in ("slip", "tan_alpha", "load", "friction", "stiffness")]
    + [("fx", "f8", _BLOCK), ("fy", "f8", _BLOCK)],
    align=True,
)


def evaluate_dugoff(
    tire: Tire,
    surface: Surface,
    slip: ArrayLike,
    tan_alpha: ArrayLike,
    load: ArrayLike,
    friction: ArrayLike = 1.0,
) -> Forces:
    """The car's Dugoff tire, rolling forward at the speed for which surfaces are given."""
    setup = {"tire": tire, "surface": surface}
    return _evaluate(dugoff_in_place, setup, slip, tan_alpha, load, friction, 1.0)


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
    table: tuple[dict[str, float], np.ndarray],
    slip: ArrayLike,
    tan_alpha: ArrayLike,
    load: ArrayLike,
    friction: ArrayLike = 1.0,
    stiffness: ArrayLike = 1.0,
) -> Forces:
    """`table` is what `describe_table` returns."""
    setup = {"grid": table[0], "entries": table[1]}
    return _evaluate(table_in_place, setup, slip, tan_alpha, load, friction, stiffness)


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

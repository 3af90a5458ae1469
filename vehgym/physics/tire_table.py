"""A tire as a table of force over load, by load, slip angle and slip.

Nodes lie evenly within each doubling of |slip| + FINE: close where the curves bend, and far apart
where the tire slides. A float's own bits give that position, with no search and no division.

Reading memory is most of the cost, so entries have 16 bits: one 64-bit read brings fx and fy of
two neighbors, and four reads bring a whole cell. They are blended as integers, two to a word.
The tire is taken as symmetric in slip angle.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from vehgym.physics.common import at_least, at_most, clamp
from vehgym.physics.compiler import law
from vehgym.physics.similarity import slip_gain

Record = Any

FINE = 2.0**-6
DOUBLINGS = 8
_STEP_BITS = 3
PER_DOUBLING = 1 << _STEP_BITS
CELLS = DOUBLINGS * PER_DOUBLING  # from zero slip outward
REACH = FINE * (2**DOUBLINGS - 1)  # the last node's slip, and its tangent of the slip angle
LOADS, ANGLES, SLIPS = 13, CELLS + 1, 2 * CELLS + 1
SHAPE = (LOADS, ANGLES, SLIPS, 2)  # the last axis is fx and fy
ONE = 1 << 13  # the entry for a force that equals the load

_INSIDE = 1.0 - 1e-5  # keeps a position short of the last node, so that it has a next one
_FINE_BITS = int(np.float64(FINE).view(np.int64))
_CELL_BITS = 52 - _STEP_BITS  # of a float's mantissa, that lie within one cell
_WEIGHT_BITS = 16
_WHOLE = 1 << _WEIGHT_BITS
_SIGNS, _EVEN_ENTRIES = np.uint64(0x8000_8000_8000_8000), np.uint64(0x0000_FFFF_0000_FFFF)


@law
def table_forces(
    grid: Record,
    values: np.ndarray,
    slip: float,
    tan_alpha: float,
    load: float,
    friction: float,
    stiffness: float,
) -> tuple[float, float]:
    """Forces [N], for compiled code only. `values` is a flat int16 array of SHAPE, or its address.

    Past the table's reach, both slips shrink together, which keeps the direction of sliding.
    """
    # Without this branch, the compiler makes all that leads to an address scalar on AVX2.
    x = y = level = 0
    if load != 0.0:
        x, y, level = _locate(grid, slip, tan_alpha, load, friction, stiffness)
    node = ((level >> _WEIGHT_BITS) * ANGLES + (y >> _CELL_BITS)) * SLIPS + (x >> _CELL_BITS)

    heavier, wider = level & (_WHOLE - 1), (y >> (_CELL_BITS - _WEIGHT_BITS)) & (_WHOLE - 1)
    both = (heavier * wider) >> _WEIGHT_BITS
    a = _weigh(values, node, _WHOLE - heavier - wider + both)
    b = _weigh(values, node + SLIPS, wider - both)
    c = _weigh(values, node + ANGLES * SLIPS, heavier - both)
    d = _weigh(values, node + (ANGLES + 1) * SLIPS, both)

    along = np.int32((x & ((1 << _CELL_BITS) - 1)) >> (_CELL_BITS - 31)) * 2.0**-31
    fx = _between_halves((a[0] + b[0]) + (c[0] + d[0]), along)
    fy = _between_halves((a[1] + b[1]) + (c[1] + d[1]), along)
    scale = friction * load * (1.0 / (ONE * _WHOLE))
    return fx * scale, fy * (scale if tan_alpha >= 0.0 else -scale)


def nodes(steps: int = PER_DOUBLING) -> np.ndarray:
    """The slips, from zero outward, at which the table holds forces."""
    doubling, step = np.divmod(np.arange(DOUBLINGS * steps + 1), steps)
    return FINE * (2.0**doubling * (1.0 + step / steps) - 1.0)


@law
def _locate(
    grid: Record, slip: float, tan_alpha: float, load: float, friction: float, stiffness: float
) -> tuple[Any, Any, Any]:
    """The place along the table's slips, angles and loads, in fixed point."""
    gain = slip_gain(slip, tan_alpha, friction, stiffness)
    gain = at_most(gain, REACH / at_least(abs(slip), abs(tan_alpha)))
    x, y = _position(slip * gain), _position(tan_alpha * gain)
    level = np.int32(clamp(load * grid.levels_per_load, 0.0, (LOADS - 1) * _INSIDE) * _WHOLE)
    return (CELLS << _CELL_BITS) + (x if slip >= 0.0 else -1 - x), y, np.int64(level)


@law
def _position(slip: float) -> Any:
    """Cells from zero slip, with _CELL_BITS after the point. NaN lands in the last cell."""
    return np.float64(at_most(abs(slip), REACH * _INSIDE) + FINE).view(np.int64) - _FINE_BITS


@law
def _weigh(values: np.ndarray, node: Any, weight: Any) -> tuple[Any, Any]:
    """fx and fy times a weight: this node's in a word's low half, and the next's in its high.

    Flipping the sign bits adds 2¹⁵ to each entry, so that the halves never borrow from each other.
    """
    word, weight = _read_two_nodes(values, node) ^ _SIGNS, np.uint64(np.uint32(weight))
    return (word & _EVEN_ENTRIES) * weight, ((word >> np.uint64(16)) & _EVEN_ENTRIES) * weight


@law
def _between_halves(word: Any, share: float) -> Any:
    """Through 32-bit integers, since AVX2 has no vector instruction to convert wider ones."""
    start = np.float64(np.int32(word - np.uint64(_WHOLE << 15)))
    end = np.float64(np.int32((word >> np.uint64(32)) - np.uint64(_WHOLE << 15)))
    return start + share * (end - start)


@intrinsic
def _read_two_nodes(typing_context: Any, values: Any, node: Any) -> Any:
    """Four entries as one little-endian word.

    The compiler cannot tell that stores to the lanes leave the table alone, and then gives up on
    vectorizing. So the table's address passes through an empty instruction that promises it.
    """

    def read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        nodes_type = ir.IntType(32).as_pointer()
        if values == types.uintp:
            data = builder.inttoptr(arguments[0], nodes_type)
        else:
            data = context.make_array(values)(context, builder, arguments[0]).data
        same = ir.InlineAsm(ir.FunctionType(nodes_type, [nodes_type]), "", "=r,0")
        start = builder.call(
            same,
            [builder.bitcast(data, nodes_type)],
            cconv="noalias",
            attrs=("readnone", "nounwind"),
        )
        address = builder.gep(start, [arguments[1]], inbounds=True)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=2)

    readable = values == types.uintp or values.dtype == types.int16
    return (types.uint64(values, types.int64), read) if readable else None

"""A tire as a table of force over load, by load, slip angle and slip.

Nodes lie evenly within each doubling of |slip| + FINE: close where the curves bend, and far apart
where the tire slides. A float's own bits give that position, with no search and no division.

Reading memory is most of the cost, so entries have 16 bits: one 64-bit read brings fx and fy of
two neighbors, and four reads bring a whole cell. The tire is taken as symmetric in slip angle.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from vehgym.physics.common import at_least, at_most
from vehgym.physics.compiler import law
from vehgym.physics.similarity import slip_gain

Record = Any

FINE = 2.0**-6
DOUBLINGS, PER_DOUBLING = 8, 8
CELLS = DOUBLINGS * PER_DOUBLING  # from zero slip outward
REACH = FINE * (2**DOUBLINGS - 1)  # the last node's slip, and its tangent of the slip angle
LOADS, ANGLES, SLIPS = 13, CELLS + 1, 2 * CELLS + 1
SHAPE = (LOADS, ANGLES, SLIPS, 2)  # the last axis is fx and fy
ONE = 1 << 13  # the entry for a force that equals the load

_INSIDE = 1.0 - 1e-5  # keeps a position short of the last node, so that it has a next one
_FIRST_BITS = int(np.float32(FINE).view(np.int32))
_single = np.float32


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
    gain = slip_gain(slip, tan_alpha, friction, stiffness)
    gain = at_most(gain, REACH / at_least(abs(slip), abs(tan_alpha)))
    cell, along = _cell(abs(slip) * gain)
    row, across = _cell(abs(tan_alpha) * gain)
    level = _single(at_most(at_least(load * grid.levels_per_load, 0.0), (LOADS - 1) * _INSIDE))
    plane = np.int32(level)
    column = CELLS + cell if slip >= 0.0 else CELLS - 1 - cell
    along = along if slip >= 0.0 else _single(1.0) - along

    first = (plane * ANGLES + row) * SLIPS + column
    light = _on_plane(values, first, along, across)
    heavy = _on_plane(values, first + ANGLES * SLIPS, along, across)
    fx, fy = _between(light, heavy, level - _single(plane))
    scale = friction * load * (1.0 / ONE)
    return fx * scale, fy * (scale if tan_alpha >= 0.0 else -scale)


def nodes(steps: int = PER_DOUBLING) -> np.ndarray:
    """The slips, from zero outward, at which the table holds forces."""
    doubling, step = np.divmod(np.arange(DOUBLINGS * steps + 1), steps)
    return FINE * (2.0**doubling * (1.0 + step / steps) - 1.0)


@law
def _cell(size: Any) -> tuple[Any, Any]:
    """The cell in which a slip of this size lies, and how far along it. NaN gets the last."""
    bits = _single(at_most(abs(size), REACH * _INSIDE) + FINE).view(np.int32)
    position = _single(np.int32(bits - _FIRST_BITS)) * _single(PER_DOUBLING / 2**23)
    cell = np.int32(position)
    return cell, position - _single(cell)


@law
def _on_plane(values: np.ndarray, node: Any, along: Any, across: Any) -> tuple[Any, Any]:
    return _between(_on_row(values, node, along), _on_row(values, node + SLIPS, along), across)


@law
def _on_row(values: np.ndarray, node: Any, along: Any) -> tuple[Any, Any]:
    word = _read_two_nodes(values, node)
    return _between(_unpack(word), _unpack(word >> 32), along)


@law
def _unpack(word: Any) -> tuple[Any, Any]:
    return _single(np.int16(word)), _single(np.int16(word >> 16))


@law
def _between(start: tuple[Any, Any], end: tuple[Any, Any], share: Any) -> tuple[Any, Any]:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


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

    return (
        (types.int64(values, types.int32), read)
        if values == types.uintp or values.dtype == types.int16
        else None
    )

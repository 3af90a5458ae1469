"""A multilayer perceptron as one compiled call.

Not BLAS: its rounding depends on the batch size, and a replay would leave its episode. Sums have
double precision: in single, exports would differ by 1e-4 on far-out observations.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from vehgym.physics.common import at_least, clamp
from vehgym.physics.compiler import kernel, law

Layers = tuple[tuple[np.ndarray, np.ndarray], ...]  # weights [inputs, outputs] and biases

_ROWS, _COLUMNS = 4, 8  # a block of sums that fits in the processor's registers
_GROUP = 4 * _ROWS  # rows that share one pass over the weights


class Perceptron:
    """Each layer's weights must have a row for each of the last one's outputs."""

    def __init__(self, layers: Layers, activation: str) -> None:
        self._widths = np.array([len(layers[0][0]), *(len(biases) for _, biases in layers)])
        self._stride = int(self._widths.max() + -self._widths.max() % _COLUMNS)
        self._squashes = activation == "tanh"
        # In the order of use: for each block of outputs its biases, then each input's weights.
        blocks = []
        for weights, biases in layers:
            padded = np.pad(np.vstack([biases, weights]), [(0, 0), (0, -len(biases) % _COLUMNS)])
            blocks += np.hsplit(padded, padded.shape[1] // _COLUMNS)
        self._blocks = np.vstack(blocks).astype(float)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """The last layer's values, for contiguous float32 rows."""
        outputs = np.empty((len(inputs), self._widths[-1]))
        scratch = np.zeros((2, _GROUP, self._stride))
        _run(inputs, self._blocks, self._widths, self._squashes, scratch, outputs)
        return outputs


@kernel
def _run(inputs: Any, blocks: Any, widths: Any, squashes: bool, scratch: Any, outputs: Any) -> None:
    for first in range(0, len(inputs), _GROUP):
        rows, values, sums, start = min(_GROUP, len(inputs) - first), scratch[0], scratch[1], 0
        _copy(inputs[first:], values, rows, widths[0])
        for depth in range(len(widths) - 1):
            if depth:
                _activate(values, rows, widths[depth], squashes)
            for column in range(0, widths[depth + 1], _COLUMNS):
                for row in range(0, rows, _ROWS):
                    _sum_block(values, row, blocks[start], widths[depth], sums, column)
                start += 1 + widths[depth]
            values, sums = sums, values
        _copy(values, outputs[first:], rows, widths[-1])


@law
def _copy(source: Any, target: Any, rows: int, columns: int) -> None:
    for row in range(rows):
        for column in range(columns):
            target[row, column] = source[row, column]


@law
def _activate(values: Any, rows: int, columns: int, squashes: bool) -> None:
    for row in range(rows):
        for column in range(columns):
            value = values[row, column]
            values[row, column] = _tanh(value) if squashes else at_least(value, 0.0)


@law
def _tanh(value: float) -> float:
    """Good to 1e-13, from a series of exp(value/128). A library call would not vectorize."""
    small, power = clamp(value, -20.0, 20.0) * (1.0 / 128.0), 1.0
    for order in range(7, 0, -1):
        power = 1.0 + power * small * (1.0 / order)
    for _ in range(8):
        power *= power
    return (power - 1.0) / (power + 1.0)


@intrinsic
def _sum_block(
    typing_context: Any, values: Any, row: Any, block: Any, count: Any, sums: Any, column: Any
) -> Any:
    """sums[row:, column:] = biases + values[row:, :count] @ weights, for one block.

    The compiler vectorizes only an innermost loop, and would store the sums after each input.
    """
    vector = ir.VectorType(ir.DoubleType(), _COLUMNS)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def address(argument: int, *indices: Any) -> Any:
            kind = signature.args[argument]
            array = context.make_array(kind)(context, builder, arguments[argument])
            return cgutils.get_item_pointer(context, builder, kind, array, indices)

        rows = [builder.add(arguments[1], cgutils.intp_t(offset)) for offset in range(_ROWS)]
        numbers = builder.bitcast(address(2, cgutils.intp_t(0)), vector.as_pointer())
        totals = [cgutils.alloca_once_value(builder, builder.load(numbers, align=8)) for _ in rows]
        with cgutils.for_range(builder, arguments[3]) as loop:
            weights = builder.gep(numbers, [builder.add(loop.index, cgutils.intp_t(1))])
            for at, total in zip(rows, totals, strict=True):
                value, spread = builder.load(address(0, at, loop.index)), vector(None)
                for lane in range(_COLUMNS):
                    spread = builder.insert_element(spread, value, cgutils.int32_t(lane))
                term = builder.fmul(spread, builder.load(weights, align=8))
                builder.store(builder.fadd(builder.load(total), term), total)
        for at, total in zip(rows, totals, strict=True):
            target = builder.bitcast(address(4, at, arguments[5]), vector.as_pointer())
            builder.store(builder.load(total), target, align=8)
        return context.get_dummy_value()

    return types.none(values, types.intp, block, types.intp, sums, types.intp), generate

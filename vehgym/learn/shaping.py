"""What is known about the networks before training: their symmetry, and what the actor may see.

Both are linear constraints on the weights. Imposed on the first weights and on every gradient,
they hold throughout, and the result is still a plain multilayer perceptron.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from vehgym.tasks.mirror import Mirror


def hide_inputs(layer: Any, visible: Sequence[bool]) -> None:
    mask = torch.tensor(visible, dtype=torch.float32)
    layer.weight.data *= mask
    layer.weight.register_hook(lambda gradient: gradient * mask)


def make_symmetric(layers: Sequence[Any], inputs: Mirror, outputs: Mirror) -> None:
    """Mirrored inputs then give mirrored outputs. Hidden units pair up as each other's image."""
    for layer in layers:
        units = outputs if layer is layers[-1] else _paired(layer.out_features)
        order = units.order[:, None] * layer.in_features + inputs.order
        tie(layer.weight, Mirror(order, np.outer(units.sign, inputs.sign)), np.sqrt(2.0))
        tie(layer.bias, units)
        inputs = units


def tie(parameter: Any, mirror: Mirror, gain: float = 1.0) -> None:
    """Keep a parameter equal to its mirror image. `gain` makes up for the variance lost."""
    order, sign = torch.as_tensor(mirror.order), torch.tensor(mirror.sign, dtype=torch.float32)

    def even(values: torch.Tensor) -> torch.Tensor:
        return 0.5 * (values + sign * values.take(order))

    parameter.data = gain * even(parameter.data)
    parameter.register_hook(even)


def _paired(units: int) -> Mirror:
    return Mirror(np.arange(units)[::-1].copy(), np.ones(units))

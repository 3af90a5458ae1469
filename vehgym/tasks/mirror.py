"""How observations and actions change when left and right are exchanged."""

from typing import NamedTuple

import numpy as np

from vehgym.sim.layout import WHEELS, Signal
from vehgym.tasks.options import Options


class Mirror(NamedTuple):
    """The image of a vector v is `sign * v[order]`."""

    order: np.ndarray
    sign: np.ndarray


def mirror_observations(options: Options) -> Mirror:
    signals = options.task.layout.signals
    entries = options.task.observations[options.observation] * options.history
    return _mirror([(signals[entry.path], entry.sided) for entry in entries])


def mirror_actions(options: Options) -> Mirror:
    """For discrete actions, of their logits."""
    signals, actions = options.task.layout.signals, options.actions
    mirror = _mirror([(signals[path], path in actions.sided) for path in actions.paths])
    if not (levels := options.action_levels):
        return mirror
    logits = np.split(np.arange(sum(levels)), np.cumsum(levels)[:-1])
    order = np.concatenate([logits[i][:: int(sign)] for i, sign in zip(*mirror, strict=True)])
    return Mirror(order, np.ones(len(order)))


def _mirror(signals: list[tuple[Signal, bool]]) -> Mirror:
    order: list[int] = []
    for signal, _ in signals:
        order += [len(order) + (i ^ (signal.per == WHEELS)) for i in range(signal.width)]
    sign = [-1.0 if sided else 1.0 for signal, sided in signals for _ in range(signal.width)]
    return Mirror(np.array(order), np.array(sign))

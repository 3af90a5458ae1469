"""A last polish by evolution strategies, on the episode's true score: no discount and no critic.

Envs run in pairs on the same episode, with opposite changes to the actor's weights. Each change has
rank one, so every pair has its own at almost no cost. Changes are drawn against the spread of each
layer's inputs, which makes the estimate a natural gradient.
"""

import time
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
import torch

from vehgym.control.policy import to_actions
from vehgym.learn.fleet import Fleet
from vehgym.learn.learner import MeteredEnvs, Pace
from vehgym.learn.recipe import Evolution

_CALIBRATE_EVERY = 100  # updates
_STRIDE, _SAMPLE = 16, 1 << 14  # steps between restarts; observations kept for calibrating
_PAIR_SEEDS = 1 << 36  # above the seeds that the envs of this run began with


class _Perturbed:
    """An actor whose weights differ from row to row by `across` times `along`."""

    def __init__(
        self, layers: Sequence[Any], activate: Any, visible: Sequence[bool], rows: int
    ) -> None:
        self.layers, self._activate = layers, activate
        self._visible = torch.tensor([*visible, True], dtype=torch.float32)
        self.along = [torch.zeros(rows, layer.in_features + 1) for layer in layers]
        self.across = [torch.zeros(rows, layer.out_features) for layer in layers]
        self._shapes: list[torch.Tensor] = []
        self._sizes: list[float] = []

    def __call__(self, values: torch.Tensor) -> torch.Tensor:
        for layer, along, across in zip(self.layers, self.along, self.across, strict=True):
            amount = torch.linalg.vecdot(values, along[:, :-1]).add_(along[:, -1])
            values = layer(values).addcmul_(amount[:, None], across)
            values = values if layer is self.layers[-1] else self._activate(values)
        return values

    def calibrate(self, values: torch.Tensor, recipe: Evolution) -> None:
        """Size each layer's changes so that they move the action by about the recipe's spread."""
        self._shapes, self._sizes = [], []
        for depth, layer in enumerate(self.layers):
            inputs = torch.nn.functional.pad(values, (0, 1), value=1.0).double()
            moments = inputs.T @ inputs / len(inputs)
            ridge = recipe.ridge * (moments.diag() + 0.1 * moments.diag().mean())
            shape = torch.linalg.inv(torch.linalg.cholesky(moments + ridge.diag()))
            shape = shape * self._visible if depth == 0 else shape
            self._shapes.append((shape / (inputs @ shape.T).square().sum(1).mean().sqrt()).float())
            sums = layer(values)
            moved = self._rest(depth, sums + 0.01 * torch.randn_like(sums)) - self._rest(
                depth, sums
            )
            self._sizes.append(recipe.spread * 0.01 / float(moved.square().mean().sqrt()))
            values = self._activate(sums)

    def _rest(self, depth: int, sums: torch.Tensor) -> torch.Tensor:
        for layer in self.layers[depth + 1 :]:
            sums = layer(self._activate(sums.clone()))
        return sums

    def draw(self, pairs: np.ndarray) -> None:
        """New changes for rows 2·pair, and their opposites for rows 2·pair + 1."""
        for along, across, shape, size in zip(
            self.along, self.across, self._shapes, self._sizes, strict=True
        ):
            along[2 * pairs] = along[2 * pairs + 1] = torch.randn(len(pairs), len(shape)) @ shape
            change = size * torch.randn(len(pairs), across.shape[1])
            across[2 * pairs], across[2 * pairs + 1] = change, -change

    def credit(self, pairs: np.ndarray, gains: np.ndarray, sums: list[torch.Tensor]) -> None:
        weights = torch.as_tensor(gains, dtype=torch.float32)[:, None]
        for along, across, total in zip(self.along, self.across, sums, strict=True):
            total.addmm_((weights * across[2 * pairs]).T, along[2 * pairs])


def evolve(
    layers: Sequence[Any],
    activate: Any,
    visible: Sequence[bool],
    envs: MeteredEnvs,
    recipe: Evolution,
    pace: Pace,
) -> None:
    """Improve `layers` in place until `pace` returns 1."""
    own, seed = envs.batch, int(envs.batch.status["seed"][0]) + _PAIR_SEEDS + envs.steps // 64
    fleet = Fleet(own.options, recipe.other_vehicles, recipe.pairs, own.threads, seed)
    actor = _Perturbed(layers, activate, visible, fleet.size)
    parameters = [p for layer in layers for p in layer.parameters()]
    optimizer = torch.optim.SGD(parameters, momentum=recipe.momentum, maximize=True)
    sample = torch.empty(0, fleet.observations.shape[1])
    fleet.restart(np.arange(fleet.size // 2))
    for update in count():
        sums = [torch.zeros(layer.out_features, layer.in_features + 1) for layer in layers]
        gains: list[float] = []
        with torch.no_grad():
            while len(gains) < recipe.batch:
                due = _drive(fleet, actor, envs)
                sample = torch.cat([torch.tensor(fleet.observations[::32]), sample[:_SAMPLE]])
                # Relative gains, or the rare wild episodes would drown all others.
                scores = fleet.scores[due]
                size = (np.abs(scores).sum(axis=1) + recipe.floor) ** recipe.evenness
                found = (scores[:, 0] - scores[:, 1]) / size
                actor.credit(due, found, sums)
                gains += found.tolist()
                envs.scores += scores[:, 0].tolist()
                fleet.restart(due)
                if update:  # the first pairs only show what the inputs are like
                    actor.draw(due)
            if update < 10 or update % _CALIBRATE_EVERY == 0:
                actor.calibrate(sample, recipe)
        if (share := pace()) >= 1.0:
            return
        scale = 1.0 / (len(gains) * np.sqrt(np.mean(np.square(gains))) + 1e-12)
        optimizer.param_groups[0]["lr"] = recipe.rate * (1.0 - recipe.momentum) * (1.0 - share)
        optimizer.zero_grad()
        # Through autograd, so that the hooks which keep the actor's symmetry apply.
        slopes = [part * scale for total in sums for part in (total[:, :-1], total[:, -1])]
        torch.autograd.backward([p * 1.0 for p in parameters], slopes)
        optimizer.step()


def _drive(fleet: Fleet, actor: _Perturbed, meter: MeteredEnvs) -> np.ndarray:
    """A few steps. Returns the pairs that have finished."""
    for _ in range(_STRIDE):
        values = actor(torch.from_numpy(fleet.observations)).numpy()
        actions = to_actions(values, meter.batch.options.action_levels)
        began = time.perf_counter()
        fleet.step(actions)
        meter.seconds += time.perf_counter() - began
    meter.steps += _STRIDE * fleet.size
    return fleet.finished()

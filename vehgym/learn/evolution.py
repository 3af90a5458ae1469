"""A last polish by evolution strategies, on the episode's true score: no discount and no critic.

Envs run in pairs on the same episode, with opposite changes to the actor's weights. Each change has
rank one, so every pair has its own at almost no cost. Changes are drawn against the spread of each
layer's inputs, which makes the estimate a natural gradient.
"""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from vehgym.learn.learner import MeteredEnvs, Pace
from vehgym.learn.recipe import Evolution

_RIDGE = 0.003  # share of an input's own spread, and of the mean one, that is added to it
_CALIBRATE_EVERY = 100  # updates
_PAIR_SEEDS = np.uint64(1 << 36)  # above the seeds that the envs of this run began with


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

    def calibrate(self, values: torch.Tensor, spread: float) -> None:
        """Size each layer's changes so that they move the action by about `spread`."""
        self._shapes, self._sizes = [], []
        for depth, layer in enumerate(self.layers):
            inputs = torch.nn.functional.pad(values, (0, 1), value=1.0).double()
            moments = inputs.T @ inputs / len(inputs)
            ridge = _RIDGE * (moments.diag() + 0.1 * moments.diag().mean())
            shape = torch.linalg.inv(torch.linalg.cholesky(moments + ridge.diag()))
            shape = shape * self._visible if depth == 0 else shape
            self._shapes.append((shape / (inputs @ shape.T).square().sum(1).mean().sqrt()).float())
            sums = layer(values)
            moved = self._rest(depth, sums + 0.01 * torch.randn_like(sums)) - self._rest(
                depth, sums
            )
            self._sizes.append(spread * 0.01 / float(moved.square().mean().sqrt()))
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
    batch = envs.resized(2 * recipe.pairs)
    actor = _Perturbed(layers, activate, visible, batch.size)
    parameters = [p for layer in layers for p in layer.parameters()]
    optimizer = torch.optim.SGD(parameters, momentum=recipe.momentum, maximize=True)
    sums = [torch.zeros(layer.out_features, layer.in_features + 1) for layer in layers]
    next_seed = envs.batch.status["seed"][0] + _PAIR_SEEDS + np.uint64(envs.steps // 64)
    scores, gains, updates = np.full((recipe.pairs, 2), np.nan), [], 0
    due, observations = np.arange(recipe.pairs), np.empty(batch.observation_shape, np.float32)
    sample = torch.empty(0, batch.observation_shape[1])
    while True:
        with torch.no_grad():
            if len(due):
                rows = (2 * due[:, None] + [0, 1]).ravel()
                batch.seed(next_seed + np.arange(len(due), dtype=np.uint64).repeat(2), rows)
                next_seed += np.uint64(len(due))
                batch.restart(rows, observations)
                scores[due] = np.nan
                if updates:  # until the first update, the pairs only show what the inputs are like
                    actor.draw(due)
            for _ in range(recipe.stride):
                actions = actor(torch.from_numpy(observations)).numpy()
                began = time.perf_counter()
                observations, ended = batch.step(actions)
                envs.seconds += time.perf_counter() - began
                if ended:
                    done = batch.ended()
                    done = done[np.isnan(scores.flat[done])]
                    scores.flat[done] = batch.read("episode.score", done)
            envs.steps += recipe.stride * batch.size
            sample = torch.cat([torch.from_numpy(observations[::32].copy()), sample[:16384]])
            due = np.flatnonzero(~np.isnan(scores).any(axis=1))
            envs.scores += scores[due, 0].tolist()
            # Relative gains, or the rare wild episodes would drown all others.
            size = (np.abs(scores[due]).sum(axis=1) + recipe.floor) ** recipe.evenness
            gains += (found := (scores[due, 0] - scores[due, 1]) / size).tolist()
            actor.credit(due, found, sums)
            if len(gains) < recipe.batch:
                continue
            if updates % _CALIBRATE_EVERY == 0 or updates < 10:
                actor.calibrate(sample, recipe.spread)
        if (share := pace()) >= 1.0:
            return
        scale = 1.0 / (len(gains) * np.sqrt(np.mean(np.square(gains))) + 1e-12)
        optimizer.param_groups[0]["lr"] = recipe.rate * (1.0 - recipe.momentum) * (1.0 - share)
        optimizer.zero_grad()
        # Through autograd, so that the hooks which keep the actor's symmetry apply.
        slopes = [part * scale for total in sums for part in (total[:, :-1], total[:, -1])]
        torch.autograd.backward([p * 1.0 for p in parameters], slopes)
        optimizer.step()
        gains, updates = [], updates + 1
        for total in sums:
            total.zero_()

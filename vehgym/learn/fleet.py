"""Pairs of envs on the same episodes, spread over several vehicles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vehgym.params.vehicle import load_vehicle
from vehgym.tasks.batch import Batch
from vehgym.tasks.options import Options


class Fleet:
    """Pair p is rows 2p and 2p + 1. With `others`, those vehicles share half of the pairs."""

    def __init__(
        self, options: Options, others: Sequence[str], pairs: int, threads: int, seed: int
    ) -> None:
        each = max(pairs // (2 * len(others)), 1) if others else 0
        sizes = [max(pairs - each * len(others), 1), *[each] * len(others)]
        vehicles = [options.vehicle, *map(load_vehicle, others)]
        self._batches = [
            Batch(replace(options, vehicle=vehicle), 2 * size, threads)
            for vehicle, size in zip(vehicles, sizes, strict=True)
        ]
        edges = 2 * np.cumsum([0, *sizes])
        self._rows = list(map(slice, edges[:-1], edges[1:]))
        self._seed, self.size = np.uint64(seed), int(edges[-1])
        self.observations = np.empty((self.size, len(options.observation_names)), np.float32)
        self.scores = np.full((self.size // 2, 2), np.nan)  # of each row, once it has finished

    def restart(self, pairs: np.ndarray) -> None:
        self.scores[pairs] = np.nan
        for batch, rows in zip(self._batches, self._rows, strict=True):
            firsts = 2 * pairs[(2 * pairs >= rows.start) & (2 * pairs < rows.stop)] - rows.start
            if len(firsts):
                envs = (firsts[:, None] + [0, 1]).ravel()
                batch.seed(self._seed + np.arange(len(firsts), dtype=np.uint64).repeat(2), envs)
                batch.restart(envs, self.observations[rows])
                self._seed += np.uint64(len(firsts))

    def step(self, actions: np.ndarray) -> None:
        for batch, rows in zip(self._batches, self._rows, strict=True):
            self.observations[rows], ended = batch.step(actions[rows])
            if ended:
                scores, envs = self.scores.ravel()[rows], batch.ended()
                envs = envs[np.isnan(scores[envs])]
                scores[envs] = batch.read("episode.score", envs)

    def finished(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.scores).any(axis=1))

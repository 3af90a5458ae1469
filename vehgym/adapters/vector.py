"""The Gymnasium VectorEnv: the whole batch in one compiled call."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from vehgym.adapters import common
from vehgym.params.files import unknown
from vehgym.tasks.task import Task


class VehicleVectorEnv(VectorEnv):
    """Environment i, seeded s, equals a single env seeded s + i, bit for bit."""

    metadata = {  # noqa: RUF012
        "render_modes": common.RENDER_MODES,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        task: str | Task,
        num_envs: int = 1,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        try:
            self._mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = [mode.value for mode in AutoresetMode]
            raise unknown("autoreset_mode", autoreset_mode, modes) from None
        self.batch = common.make_batch(task, num_envs, threads, render_mode, options)
        resolved = self.batch.options
        self.num_envs = self.batch.size
        self.render_mode = render_mode
        self.metadata = {**common.render_metadata(resolved), "autoreset_mode": self._mode}
        self.single_observation_space = common.observation_space(resolved)
        self.single_action_space = common.action_space(resolved)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_names = resolved.observation_names
        self.observation_scales = resolved.observation_scales
        self._screen = common.Screen(self.batch)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """`options` pin scenario values for these episodes; `reset_mask` picks the envs."""
        pins = dict(options or {})
        mask = np.asarray(pins.pop("reset_mask", np.ones(self.num_envs, bool)))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be {self.num_envs} booleans")
        if seed is not None:
            kept = self.batch.status[~mask]
            common.seed_batch(self.batch, seed)
            self.batch.status[~mask] = kept
            if np.ndim(seed) == 0:
                super().reset(seed=int(seed))
        observations = self.batch.reset(pins, np.flatnonzero(mask))
        if self.render_mode == "human":
            self._screen.show()
        return observations, {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        batch = self.batch
        if self._mode is AutoresetMode.DISABLED and len(waiting := batch.ended()):
            raise ValueError(f"env {waiting[0]} has ended; reset it with options['reset_mask']")
        observations, ended = batch.step(actions)
        outcome = batch.rewards.copy(), batch.terminated.copy(), batch.truncated.copy()
        info = self._finish(observations, outcome[1] | outcome[2]) if ended else {}
        if self.render_mode == "human":
            self._screen.show()
        return observations, *outcome, info

    def _finish(self, observations: np.ndarray, done: np.ndarray) -> dict[str, Any]:
        """Report the episodes that ended, and start their successors as the mode says."""
        batch, envs = self.batch, np.flatnonzero(done)
        results = batch.results(envs)
        known = ~np.isnan(results)
        values = np.zeros((len(results), self.num_envs))
        masks = np.zeros(values.shape, bool)
        values[:, envs], masks[:, envs] = np.where(known, results, 0.0), known
        info: dict[str, Any] = dict(zip(batch.result_names, values, strict=True))
        info.update(zip(map("_{}".format, batch.result_names), masks, strict=True))
        if self._mode is AutoresetMode.NEXT_STEP:
            batch.restart_next[envs] = True
        elif self._mode is AutoresetMode.SAME_STEP:
            final = np.full(self.num_envs, None)
            for env, last in zip(envs.tolist(), observations[envs], strict=True):
                final[env] = last
            batch.restart(envs, observations)
            return {
                "final_obs": final,
                "_final_obs": done,
                "final_info": info,
                "_final_info": done.copy(),
            }
        return info

    def render(self) -> Any:
        return self._screen.frames() if self.render_mode == "rgb_array" else None

    def close_extras(self, **kwargs: Any) -> None:
        self._screen.close()

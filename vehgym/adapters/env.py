"""The Gymnasium Env: a batch of one."""

from typing import Any

import gymnasium
import numpy as np

from vehgym.adapters import common
from vehgym.tasks.task import Task

_ONLY = np.zeros(1, np.int64)


class VehicleEnv(gymnasium.Env):
    """One car on one task. The last step's `info` holds the episode's metrics."""

    metadata = {"render_modes": common.RENDER_MODES}  # noqa: RUF012

    def __init__(self, task: str | Task, render_mode: str | None = None, **options: Any) -> None:
        self.batch = common.make_batch(task, 1, 1, render_mode, options)
        resolved = self.batch.options
        self.render_mode = render_mode
        self.metadata = common.render_metadata(resolved)
        self.observation_space = common.observation_space(resolved)
        self.action_space = common.action_space(resolved)
        self.observation_names = resolved.observation_names
        self.observation_scales = resolved.observation_scales
        self._action_shape = (resolved.action_count,)
        self._screen = common.Screen(self.batch)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """`options` pin scenario values for this episode."""
        if seed is not None:
            common.seed_batch(self.batch, seed)
            super().reset(seed=int(seed))
        observations = self.batch.reset(options)
        if self.render_mode == "human":
            self._screen.show()
        return observations[0], {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        batch = self.batch
        observations, ended = batch.step_checked(batch.as_actions(action, self._action_shape)[None])
        if self.render_mode == "human":
            self._screen.show()
        if not ended:
            return observations[0], batch.rewards.item(), False, False, {}
        terminated, truncated = batch.terminated.item(), batch.truncated.item()
        return observations[0], batch.rewards.item(), terminated, truncated, batch.report(_ONLY)[0]

    def render(self) -> Any:
        return self._screen.frames()[0] if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self._screen.close()

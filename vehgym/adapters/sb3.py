"""The Stable-Baselines3 VecEnv: the whole batch in one compiled call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from vehgym.adapters import common
from vehgym.tasks.options import Options
from vehgym.tasks.task import Task


class VehicleVecEnv(VecEnv):
    """A finished env's info has its metrics, and `episode` as SB3's Monitor would give it."""

    def __init__(
        self,
        task: str | Task | Options,
        n_envs: int,
        threads: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.batch = common.make_batch(task, n_envs, threads, render_mode, options)
        resolved = self.batch.options
        self.render_mode = render_mode
        self.observation_names = resolved.observation_names
        self.observation_scales = resolved.observation_scales
        super().__init__(n_envs, common.observation_space(resolved), common.action_space(resolved))
        self.metadata = common.render_metadata(resolved)
        self._screen = common.Screen(self.batch)

    def reset(self) -> np.ndarray:
        common.seed_batch(self.batch, self._seeds)
        if all(pins == self._options[0] for pins in self._options):
            observations = self.batch.reset(self._options[0])
        else:
            observations = np.empty(self.batch.observation_shape, np.float32)
            for env, pins in enumerate(self._options):
                self.batch.restart(np.array([env]), observations, pins)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        batch = self.batch
        observations, ended = batch.step(self._actions)
        rewards, dones = batch.rewards.astype(np.float32), batch.terminated | batch.truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if ended:
            envs = np.flatnonzero(dones)
            finals = zip(batch.report(envs), observations[envs], batch.lengths(envs), strict=True)
            for env, (report, last, length) in zip(envs.tolist(), finals, strict=True):
                infos[env] = {
                    **report,
                    "terminal_observation": last,
                    "TimeLimit.truncated": not batch.terminated[env],
                    "episode": {"r": report["score"], "l": length},
                }
            batch.restart(envs, observations)
        if self.render_mode == "human":
            self._screen.show()
        return observations, rewards, dones, infos

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self._screen.frames() or [None] * self.num_envs

    def close(self) -> None:
        self._screen.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"cannot set {attr_name}: a native batch has no separate envs")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        raise AttributeError(f"cannot call {method_name}: a native batch has no separate envs")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """True for Monitor, whose work this class does; SB3 then trusts `episode`."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]


def make_sb3(
    task: str | Task, n_envs: int = 256, seed: int | None = None, **options: Any
) -> VehicleVecEnv:
    """A native VecEnv. It takes the options of `gym.make`, and `threads`."""
    envs = VehicleVecEnv(task, n_envs, **options)
    if seed is not None:
        common.seed_batch(envs.batch, seed)
    return envs

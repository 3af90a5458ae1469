"""SAC and DQN: the algorithms that learn from a replay buffer."""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import DQN, SAC
from stable_baselines3.common.vec_env import VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from vehgym.learn.learner import Learner, MeteredEnvs
from vehgym.learn.recipe import DqnRecipe, ReplayRecipe, SacRecipe
from vehgym.tasks.options import Options

_ARGUMENTS = {
    *("buffer_size", "learning_starts", "batch_size", "gradient_steps", "n_steps", "tau", "gamma")
}


class _Adapted(VecEnvWrapper):
    """Scales the reward, and numbers the combinations of a discrete action's entries."""

    def __init__(self, envs: MeteredEnvs, reward_scale: float) -> None:
        self._levels, self._scale = envs.batch.options.action_levels, reward_scale
        joint = spaces.Discrete(prod(self._levels)) if self._levels else None
        super().__init__(envs, action_space=joint)

    def reset(self) -> Any:
        return self.venv.reset()

    def step_async(self, actions: np.ndarray) -> None:
        if self._levels:
            actions = np.stack(np.unravel_index(actions, self._levels), axis=1)
        self.venv.step_async(actions)

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, rewards * self._scale, dones, infos


class _ReplayLearner(Learner):
    def _build(self, algorithm: Any, recipe: ReplayRecipe, seed: int, **own: Any) -> None:
        self.model = algorithm(
            "MlpPolicy",
            _Adapted(self.envs, recipe.reward_scale),
            learning_rate=lambda _: recipe.learning_rate * max(1.0 - self.share, 0.05),
            train_freq=1,
            policy_kwargs={**self._networks, "optimizer_kwargs": {"fused": True}},
            seed=seed,
            device="cpu",
            **recipe.model_dump(include=_ARGUMENTS),
            **own,
        )

    def adjust(self) -> None:
        """Their schedules read `share` themselves."""


class SacLearner(_ReplayLearner):
    def __init__(self, options: Options, recipe: SacRecipe, seed: int) -> None:
        if options.action_levels:
            raise ValueError(f"sac needs continuous actions, and {options.action!r} is discrete")
        super().__init__(options, options, recipe)
        entropy = recipe.target_entropy * options.action_count
        self._build(
            SAC, recipe, seed, ent_coef=f"auto_{recipe.entropy_init}", target_entropy=entropy
        )

    def optimizers(self) -> list[torch.optim.Optimizer]:
        model = self.model
        return [model.actor.optimizer, model.critic.optimizer, model.ent_coef_optimizer]

    def scalars(self) -> Mapping[str, torch.Tensor]:
        return {"log_entropy_weight": self.model.log_ent_coef}


class DqnLearner(_ReplayLearner):
    def __init__(self, options: Options, recipe: DqnRecipe, seed: int) -> None:
        if not options.action_levels:
            raise ValueError(f"dqn needs discrete actions, and {options.action!r} is continuous")
        super().__init__(options, options, recipe)
        self._build(DQN, recipe, seed, target_update_interval=recipe.n_envs)
        self.model.exploration_schedule = lambda _: float(
            np.interp(self.share, [0.0, recipe.exploration], [1.0, recipe.final_epsilon])
        )

    def optimizers(self) -> list[torch.optim.Optimizer]:
        return [self.model.policy.optimizer]

    def scalars(self) -> Mapping[str, torch.Tensor]:
        return {}

"""PPO, with a horizon that grows, noise that shrinks, and an actor's rate that follows the KL."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from vehgym.learn.evolution import evolve
from vehgym.learn.imitation import imitate
from vehgym.learn.learner import Learner, Pace
from vehgym.learn.recipe import PpoRecipe
from vehgym.learn.shaping import hide_inputs, make_symmetric, tie
from vehgym.tasks.mirror import Mirror, mirror_actions, mirror_observations
from vehgym.tasks.options import Options

_ARGUMENTS = {"n_steps", "n_epochs", "gamma", "gae_lambda", "clip_range", "ent_coef"}
_LEAST_CRITIC_RATE = 0.1  # of the first, at the end


class _Ppo(PPO):
    def _update_learning_rate(self, optimizers: Any) -> None:
        """The learner sets the actor's rate and the critic's apart."""


class PpoLearner(Learner):
    def __init__(self, options: Options, recipe: PpoRecipe, seed: int) -> None:
        informed = recipe.informed_critic and "state" in options.task.observations
        super().__init__(
            options, replace(options, observation="state") if informed else options, recipe
        )
        self.recipe = recipe
        self._end = 1.0 - recipe.evolution.share if recipe.evolution else 1.0
        self._rewards = VecNormalize(
            self.envs, norm_obs=False, gamma=recipe.gamma, clip_reward=50.0
        )
        self.model = _Ppo(
            "MlpPolicy",
            self._rewards,
            policy_kwargs={**self._networks, "log_std_init": recipe.log_std_init},
            seed=seed,
            batch_size=min(recipe.batch_size, recipe.n_steps * recipe.n_envs),
            device="cpu",
            **recipe.model_dump(include=_ARGUMENTS),
        )
        self._shape_networks()
        first_rate = recipe.learning_rate * (0.01 if recipe.teacher else 1.0)
        self._scalars = torch.tensor([first_rate, 1.0, 1e-4], dtype=torch.float64)

    def _shape_networks(self) -> None:
        networks, trained = self.model.policy, self.envs.batch.options
        actor = _linear_layers(*networks.mlp_extractor.policy_net, networks.action_net)
        critic = _linear_layers(*networks.mlp_extractor.value_net, networks.value_net)
        wanted = self.options.observation_names
        self._actor, self._visible = actor, [name in wanted for name in trained.observation_names]
        hide_inputs(actor[0], self._visible)
        noise = [networks.log_std] if hasattr(networks, "log_std") else []
        if self.recipe.symmetric:
            inputs, outputs = mirror_observations(trained), mirror_actions(trained)
            make_symmetric(actor, inputs, outputs)
            make_symmetric(critic, inputs, Mirror(np.zeros(1, int), np.ones(1)))
            for log_std in noise:
                tie(log_std, Mirror(outputs.order, np.abs(outputs.sign)))
        acting, judging = ([p for x in net for p in x.parameters()] for net in (actor, critic))
        groups = [{"params": acting + noise}, {"params": judging}]
        networks.optimizer = torch.optim.Adam(groups, eps=1e-6, fused=True)

    def learn(self, pace: Pace) -> None:
        recipe, statistics = self.recipe, self._rewards.ret_rms
        statistics.var, statistics.count = self._scalars[1:].tolist()
        if recipe.teacher is not None:
            imitate(self.model.policy, self._actor, self.envs, recipe, pace)
        if pace() < self._end:
            super().learn(lambda: pace() / self._end)
        if recipe.evolution is not None:
            activate = torch.relu_ if recipe.activation == "relu" else torch.tanh_
            actor = (self._actor, activate, self._visible)
            evolve(
                *actor,
                self.envs,
                recipe.evolution,
                lambda: (pace() - self._end) / (1.0 - self._end),
            )

    def adjust(self) -> None:
        recipe, model = self.recipe, self.model
        start = ((recipe.imitation if recipe.teacher else 0.0) + recipe.warm_up) / self._end
        share = min(max(self.share - start, 0.0) / max(1.0 - start, 1e-9), 1.0)
        # As the noise shrinks, the same step in the weights is a larger one in the policy.
        rate, divergence = float(self._scalars[0]), model.logger.name_to_value["train/approx_kl"]
        actor, critic = model.policy.optimizer.param_groups
        if divergence and actor["lr"]:
            change = np.clip(recipe.divergence * (1.0 - share) / divergence, 0.25, 4.0) ** 0.2
            rate = min(rate * change, recipe.learning_rate)
        actor["lr"] = rate if self.share >= start else 0.0
        critic["lr"] = recipe.learning_rate * max(1.0 - share, _LEAST_CRITIC_RATE)
        statistics = self._rewards.ret_rms
        self._scalars[:] = torch.tensor([rate, float(statistics.var), statistics.count])
        # A short horizon learns the fast loops first; a longer one then adds their later effects.
        first, last = 1.0 - recipe.gamma, 1.0 - recipe.final_gamma
        model.gamma = model.rollout_buffer.gamma = 1.0 - first * (last / first) ** share
        # A policy must not come to rely on its own noise, since it is run without.
        if hasattr(model.policy, "log_std"):
            first, last = recipe.log_std_init, recipe.final_log_std
            model.policy.log_std.data.clamp_(max=first + (last - first) * share)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        return [self.model.policy.optimizer]

    def scalars(self) -> Mapping[str, torch.Tensor]:
        return {"rate_and_return_statistics": self._scalars}


def _linear_layers(*modules: Any) -> list[Any]:
    return [module for module in modules if isinstance(module, torch.nn.Linear)]

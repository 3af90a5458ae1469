"""What the algorithms share: a Stable-Baselines3 model on the native batch, and its state."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from vehgym.adapters.sb3 import VehicleVecEnv
from vehgym.control.convert import policy_from_weights
from vehgym.control.interface import Context
from vehgym.control.policy import Policy
from vehgym.learn.recipe import Recipe
from vehgym.tasks.options import Options
from vehgym.tasks.scenario import load_weights

Pace = Callable[[], float]  # the share of the budget that is used; call it between updates
_LARGEST = np.float64(1e18)  # its square still fits single precision
_ACTIVATIONS = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}


class MeteredEnvs(VecEnvWrapper):
    """Counts steps and the time that they take, and keeps the scores of finished episodes."""

    def __init__(self, envs: VehicleVecEnv) -> None:
        super().__init__(envs)
        self.batch = envs.batch
        self.steps, self.seconds = 0, 0.0
        self.scores: list[float] = []

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        began = time.perf_counter()
        observations, rewards, dones, infos = self.venv.step_wait()
        self.seconds += time.perf_counter() - began
        self.steps += self.num_envs
        self.scores += [infos[env]["score"] for env in np.flatnonzero(dones)]
        return observations, rewards, dones, infos


class Learner(ABC):
    """`options` are those that the finished policy runs under."""

    model: Any

    def __init__(self, options: Options, trained_on: Options, recipe: Recipe) -> None:
        self.options = options
        weights = load_weights(options.task, {**options.weights, **recipe.reward})
        trained_on = replace(trained_on, weights=weights)
        self.envs = MeteredEnvs(VehicleVecEnv(trained_on, recipe.n_envs, threads=recipe.threads))
        self.share = 0.0
        self._recipe = recipe
        self._networks = {
            "net_arch": recipe.layers,
            "activation_fn": _ACTIVATIONS[recipe.activation],
        }

    def learn(self, pace: Pace) -> None:
        """Until `pace` returns 1."""
        self.model.learn(10**13, callback=_Pacer(self, pace), log_interval=10**13)

    @abstractmethod
    def adjust(self) -> None:
        """Set whatever follows `share`, before the next rollout."""

    @abstractmethod
    def optimizers(self) -> list[torch.optim.Optimizer]: ...

    @abstractmethod
    def scalars(self) -> Mapping[str, torch.Tensor]:
        """What is learned besides the networks. A checkpoint reads and writes these in place."""

    def policy(self, training: dict[str, Any]) -> Policy:
        inputs = self.envs.batch.options.observation_names
        weights, context = self.model.policy.state_dict(), Context.of(self.options, 1)
        return policy_from_weights(weights, self._recipe.activation, context, training, inputs)

    def get_state(self) -> dict[str, np.ndarray]:
        tensors = {f"network/{name}": t for name, t in self.model.policy.state_dict().items()}
        tensors |= {f"scalar/{name}": tensor for name, tensor in self.scalars().items()}
        for number, optimizer in enumerate(self.optimizers()):
            for index, moments in optimizer.state_dict()["state"].items():
                tensors |= {f"optimizer{number}/{index}/{name}": t for name, t in moments.items()}
        return {name: tensor.detach().numpy().copy() for name, tensor in tensors.items()}

    def set_state(self, state: Mapping[str, np.ndarray]) -> None:
        def under(prefix: str) -> dict[str, torch.Tensor]:
            names = [name for name in state if name.startswith(f"{prefix}/")]
            return {name.split("/", 1)[1]: torch.tensor(state[name]) for name in names}

        if not all((np.abs(array) < _LARGEST).all() for array in state.values()):
            raise ValueError("a number is not finite, or far too large")
        self.model.policy.load_state_dict(under("network"))
        scalars = under("scalar")
        for name, tensor in self.scalars().items():
            tensor.data.copy_(scalars[name])
        for number, optimizer in enumerate(self.optimizers()):
            moments: dict[int, dict[str, torch.Tensor]] = {}
            for name, tensor in under(f"optimizer{number}").items():
                index, moment = name.split("/")
                moments.setdefault(int(index), {})[moment] = tensor
            parameters = [p for group in optimizer.param_groups for p in group["params"]]
            for place, found in moments.items():  # Adam itself checks nothing before its next step
                shape = parameters[place].shape
                wanted = {"step": (), "exp_avg": shape, "exp_avg_sq": shape}
                if {moment: tensor.shape for moment, tensor in found.items()} != wanted:
                    raise ValueError("the optimizer's state does not fit the network")
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})


class _Pacer(BaseCallback):
    def __init__(self, learner: Learner, pace: Pace) -> None:
        super().__init__()
        self._learner, self._pace = learner, pace

    def _on_rollout_start(self) -> None:
        self._learner.share = self._pace()
        self._learner.adjust()

    def _on_step(self) -> bool:
        return self._learner.share < 1.0

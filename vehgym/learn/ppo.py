"""Training PPO on the native batch."""

import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecNormalize

from vehgym.adapters.sb3 import make_sb3
from vehgym.bench.episodes import describe_run
from vehgym.control.choose import POLICY_FILE
from vehgym.control.policy import Manifest, Policy
from vehgym.learn.recipe import Recipe, load_recipe
from vehgym.sim.conditions import condition
from vehgym.storage import PathLike, check_writable
from vehgym.tasks import get_task
from vehgym.tasks.options import Options, whole_number
from vehgym.tasks.task import Task

# Run n seeds its envs from (n + 1) times this: far from other runs, and from evaluation seeds.
SEED_SPACING = 1 << 40
_SECONDS = condition("seconds", "s", "time budget", 60.0, 0.1, 1e7)
_ACTIVATIONS: dict[Any, type] = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}
_PPO_ARGUMENTS = {
    "n_steps",
    "batch_size",
    "n_epochs",
    "gamma",
    "gae_lambda",
    "clip_range",
    "ent_coef",
}

Progress = Callable[[float, int, float | None], None]  # share done, steps, recent mean score


def train(
    task: str | Task,
    out: PathLike | None = None,
    algo: str = "ppo",
    seconds: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    recipe: PathLike | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> Policy:
    """Train until `seconds` or `steps` run out, and save `policy.npz` in the folder `out`.

    It takes the options of `gym.make`. A budget in steps alone is reproducible on one machine.
    """
    chosen = load_recipe(get_task(task), algo, recipe)
    seed = whole_number("seed", seed, 0, 10**6)
    if steps is None and seconds is None:
        steps = chosen.steps
    budget = _Budget(
        np.inf if seconds is None else _SECONDS.check(seconds),
        10**12 if steps is None else whole_number("steps", steps, 1, 10**12),
        chosen,
        progress,
    )
    envs = make_sb3(task, chosen.n_envs, threads=1, **options)
    if out is not None:
        target = Path(out) / POLICY_FILE
        if target.exists() and not overwrite:
            raise ValueError(f"{target} holds a trained agent; choose another folder, or overwrite")
        check_writable(target)

    model = PPO(
        "MlpPolicy",
        VecNormalize(envs, norm_obs=False, gamma=chosen.gamma),
        learning_rate=lambda _: chosen.learning_rate * (1.0 - budget.share),
        policy_kwargs={
            "net_arch": chosen.layers,
            "activation_fn": _ACTIVATIONS[chosen.activation],
            "log_std_init": chosen.log_std_init,
        },
        seed=seed,
        device="cpu",
        **chosen.model_dump(include=_PPO_ARGUMENTS),
    )
    envs.seed((seed + 1) * SEED_SPACING)  # after PPO, which seeds them with `seed` itself
    threads = torch.get_num_threads()
    torch.set_num_threads(chosen.torch_threads)
    try:
        model.learn(10**13, callback=budget)
    finally:
        torch.set_num_threads(threads)

    training = {
        **describe_run(envs.batch.options),
        "recipe": chosen.model_dump(),
        "seed": seed,
        "steps": model.num_timesteps,
        "seconds": round(budget.elapsed, 1),
        "versions": {name: version(name) for name in ("vehgym", "stable-baselines3", "torch")},
    }
    policy = extract_policy(model, envs.batch.options, training)
    if out is not None:
        policy.save(target)
    return policy


def extract_policy(model: PPO, options: Options, training: dict[str, Any]) -> Policy:
    """The deterministic actor of an MLP, as plain arrays."""
    modules = [*model.policy.mlp_extractor.policy_net, model.policy.action_net]
    layers = tuple(
        (layer.weight.detach().numpy().T.copy(), layer.bias.detach().numpy().copy())
        for layer in modules
        if isinstance(layer, torch.nn.Linear)
    )
    manifest = Manifest(
        env_id=options.task.env_id,
        observation_names=options.observation_names,
        observation_scales=options.observation_scales.tolist(),
        action=options.action,
        action_levels=list(options.actions.levels),
        period=options.period,
        activation={v: k for k, v in _ACTIVATIONS.items()}[model.policy.activation_fn],
        training=training,
    )
    return Policy(manifest, layers)


class _Budget(BaseCallback):
    """Ends training at the first update after the time or the steps have run out."""

    def __init__(
        self, seconds: float, steps: int, recipe: Recipe, progress: Progress | None
    ) -> None:
        super().__init__()
        self._seconds, self._steps, self._progress = seconds, steps, progress
        self._recipe = recipe
        self.share = self.elapsed = 0.0

    def _on_training_start(self) -> None:
        self._began = time.perf_counter()

    def _on_rollout_start(self) -> None:
        steps = self.model.num_timesteps
        self.elapsed = time.perf_counter() - self._began
        self.share = min(max(self.elapsed / self._seconds, steps / self._steps), 1.0)
        # A short horizon learns the fast loops first; a longer one then adds their later effects.
        first, last = 1.0 - self._recipe.gamma, 1.0 - self._recipe.final_gamma
        model: Any = self.model
        model.gamma = model.rollout_buffer.gamma = 1.0 - first * (last / first) ** self.share
        # A policy must not come to rely on its own noise, since it is run without.
        if hasattr(model.policy, "log_std"):
            first, last = self._recipe.log_std_init, self._recipe.final_log_std
            model.policy.log_std.data.clamp_(max=first + (last - first) * self.share)
        if self._progress is not None:
            scores = [episode["r"] for episode in self.model.ep_info_buffer or ()]
            self._progress(self.share, steps, float(np.mean(scores)) if scores else None)

    def _on_step(self) -> bool:
        return self.share < 1.0

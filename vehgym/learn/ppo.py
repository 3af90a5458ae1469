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
from vehgym.learn.shaping import hide_inputs, make_symmetric, tie
from vehgym.sim.conditions import condition
from vehgym.storage import PathLike, check_writable
from vehgym.tasks import get_task
from vehgym.tasks.mirror import Mirror, mirror_actions, mirror_observations
from vehgym.tasks.options import Options, resolve, whole_number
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
    resolved = resolve(task, **options)
    informed: dict[str, Any] = {"observation": "state"} if chosen.informed_critic else {}
    envs = make_sb3(task, chosen.n_envs, threads=1, **options | informed)
    if out is not None:
        target = Path(out) / POLICY_FILE
        if target.exists() and not overwrite:
            raise ValueError(f"{target} holds a trained agent; choose another folder, or overwrite")
        check_writable(target)

    model = PPO(
        "MlpPolicy",
        VecNormalize(envs, norm_obs=False, gamma=chosen.gamma),
        learning_rate=lambda _: budget.learning_rate,
        policy_kwargs={
            "net_arch": chosen.layers,
            "activation_fn": _ACTIVATIONS[chosen.activation],
            "log_std_init": chosen.log_std_init,
        },
        seed=seed,
        device="cpu",
        **chosen.model_dump(include=_PPO_ARGUMENTS),
    )
    _shape_networks(model.policy, envs.batch.options, resolved, chosen)
    envs.seed((seed + 1) * SEED_SPACING)  # after PPO, which seeds them with `seed` itself
    threads = torch.get_num_threads()
    torch.set_num_threads(chosen.torch_threads)
    try:
        model.learn(10**13, callback=budget, log_interval=10**13)
    finally:
        torch.set_num_threads(threads)

    training = {
        **describe_run(resolved),
        "recipe": chosen.model_dump(),
        "seed": seed,
        "steps": model.num_timesteps,
        "seconds": round(budget.elapsed, 1),
        "versions": {name: version(name) for name in ("vehgym", "stable-baselines3", "torch")},
    }
    policy = extract_policy(model, resolved, training, envs.observation_names)
    if out is not None:
        policy.save(target)
    return policy


def _linear_layers(*modules: Any) -> list[Any]:
    return [module for module in modules if isinstance(module, torch.nn.Linear)]


def _shape_networks(networks: Any, trained: Options, wanted: Options, recipe: Recipe) -> None:
    actor = _linear_layers(*networks.mlp_extractor.policy_net, networks.action_net)
    critic = _linear_layers(*networks.mlp_extractor.value_net, networks.value_net)
    hide_inputs(actor[0], [name in wanted.observation_names for name in trained.observation_names])
    if recipe.symmetric:
        inputs, outputs = mirror_observations(trained), mirror_actions(trained)
        make_symmetric(actor, inputs, outputs)
        make_symmetric(critic, inputs, Mirror(np.zeros(1, int), np.ones(1)))
        if hasattr(networks, "log_std"):
            tie(networks.log_std, Mirror(outputs.order, np.abs(outputs.sign)))


def extract_policy(
    model: PPO, options: Options, training: dict[str, Any], inputs: list[str] | None = None
) -> Policy:
    """The deterministic actor of an MLP, as plain arrays.

    `inputs` names the model's observations, if they include some that its actor ignores.
    """
    actor = _linear_layers(*model.policy.mlp_extractor.policy_net, model.policy.action_net)
    layers = [(a.weight.detach().numpy().T.copy(), a.bias.detach().numpy().copy()) for a in actor]
    if inputs is not None:
        layers[0] = layers[0][0][list(map(inputs.index, options.observation_names))], layers[0][1]
    manifest = Manifest(
        env_id=options.task.env_id,
        observation_names=options.observation_names,
        observation_scales=options.observation_scales.tolist(),
        action=options.action,
        action_levels=list(options.action_levels),
        period=options.period,
        activation={v: k for k, v in _ACTIVATIONS.items()}[model.policy.activation_fn],
        training=training,
    )
    return Policy(manifest, tuple(layers))


class _Budget(BaseCallback):
    """Ends training at the first update after the time or the steps have run out."""

    def __init__(
        self, seconds: float, steps: int, recipe: Recipe, progress: Progress | None
    ) -> None:
        super().__init__()
        self._seconds, self._steps, self._progress = seconds, steps, progress
        self._recipe = recipe
        self.share = self.elapsed = 0.0
        self.learning_rate = recipe.learning_rate

    def _on_training_start(self) -> None:
        self._began = time.perf_counter()

    def _on_rollout_start(self) -> None:
        steps = self.model.num_timesteps
        self.elapsed = time.perf_counter() - self._began
        self.share = min(max(self.elapsed / self._seconds, steps / self._steps), 1.0)
        # As the noise shrinks, the same step in the weights is a larger one in the policy.
        if divergence := self.logger.name_to_value.get("train/approx_kl"):
            wanted = self._recipe.divergence * (1.0 - self.share)
            change = np.clip(wanted / divergence, 0.25, 4.0) ** 0.2
            self.learning_rate = min(self.learning_rate * change, self._recipe.learning_rate)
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

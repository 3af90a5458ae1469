"""A head start for PPO: the actor drives, and learns what a baseline would have done (DAgger)."""

from typing import Any

import numpy as np
import torch

from vehgym.control.choose import baselines
from vehgym.control.interface import Context
from vehgym.learn.learner import MeteredEnvs, Pace
from vehgym.learn.recipe import PpoRecipe
from vehgym.params.files import unknown

_MEMORY = 32  # rollouts that are kept
_BATCH, _PASSES = 512, 2  # samples per update; updates cover this many rollouts' worth
_TEACHER_DRIVES = 0.1  # share of the lesson


def imitate(
    networks: Any, actor: list[Any], envs: MeteredEnvs, recipe: PpoRecipe, pace: Pace
) -> None:
    options, size = envs.batch.options, recipe.n_steps * envs.num_envs
    known = baselines(options.task)
    if recipe.teacher not in known:
        raise unknown("teacher", recipe.teacher, known)
    teacher = known[recipe.teacher](Context.of(options, envs.num_envs, envs.batch.trip))
    optimizer = torch.optim.Adam([p for layer in actor for p in layer.parameters()], fused=True)
    seen = torch.empty(_MEMORY * size, len(options.observation_names))
    wanted = torch.empty(_MEMORY * size, options.action_count)
    observations, stored = envs.reset(), 0
    while (share := pace() / max(recipe.imitation, 1e-9)) < 1.0:
        for _ in range(recipe.n_steps):
            rows = slice(stored % len(seen), stored % len(seen) + envs.num_envs)
            seen[rows], wanted[rows] = map(torch.as_tensor, (observations, teacher(observations)))
            with torch.no_grad():
                own = networks.get_distribution(seen[rows]).sample()
            actions = wanted[rows] if share < _TEACHER_DRIVES else own
            observations, _, dones, _ = envs.step(actions.numpy())
            teacher.forget(np.flatnonzero(dones))
            stored += envs.num_envs
        optimizer.param_groups[0]["lr"] = recipe.learning_rate * (1.0 - share)
        for picks in torch.randint(min(stored, len(seen)), (_PASSES * size // _BATCH + 1, _BATCH)):
            guess = networks.get_distribution(seen[picks])
            if options.action_levels:
                loss = -guess.log_prob(wanted[picks]).mean()
            else:
                loss = torch.nn.functional.smooth_l1_loss(guess.mode(), wanted[picks], beta=0.1)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

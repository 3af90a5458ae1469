"""Training an agent: within a budget, keeping the best policy, and able to resume."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch

from vehgym.bench.episodes import describe_run, evaluate_choice
from vehgym.control.choose import POLICY_FILE, choose
from vehgym.control.policy import Policy, load_policy, read_layers
from vehgym.learn.curve import CURVE_FILE, draw_curve, open_tensorboard
from vehgym.learn.journal import CHECKPOINT_FILE, Journal, Point, check_same, load_checkpoint
from vehgym.learn.learner import Learner
from vehgym.learn.ppo import PpoLearner
from vehgym.learn.recipe import Recipe, load_recipe
from vehgym.learn.replay import DqnLearner, SacLearner
from vehgym.sim.conditions import condition
from vehgym.storage import PathLike, check_archive, check_writable
from vehgym.tasks import get_task
from vehgym.tasks.options import Options, resolve, whole_number
from vehgym.tasks.task import Task

# Run n seeds its envs from (n + 1) times this: far from other runs, and from evaluation seeds.
SEED_SPACING = 1 << 40
VALIDATION_SEEDS = 1 << 31  # evaluation seeds count up from 0, and tuning's from 2^32
_RESUMPTION_SPACING = 1 << 20
_SECONDS = condition("seconds", "s", "time budget", 60.0, 0.1, 1e7)
_LEARNERS: dict[str, Any] = {"ppo": PpoLearner, "sac": SacLearner, "dqn": DqnLearner}
_BEST = "best/"
_ONE_AT_A_TIME = Lock()  # runs in one process would share the generators of torch and NumPy

Progress = Callable[[float, int, float | None], None]  # share done, steps, last validation score


def train(
    task: str | Task | Options,
    out: PathLike | None = None,
    algo: str | None = None,
    seconds: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    recipe: PathLike | Recipe | None = None,
    overwrite: bool = False,
    resume: bool = False,
    tensorboard: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> Policy:
    """Train until `seconds` or `steps` run out. Returns the policy that validated best.

    The folder `out` gets that policy, a learning curve and, until the end, a checkpoint. It takes
    the options of `gym.make`. A budget in steps alone is reproducible on one machine.
    """
    kind = task.task if isinstance(task, Options) else get_task(task)
    chosen = recipe if isinstance(recipe, Recipe) else load_recipe(kind, algo, recipe)
    resolved = (
        task if isinstance(task, Options) else resolve(kind, **{"action": chosen.action} | options)
    )
    seed = whole_number("seed", seed, 0, 10**6)
    seconds = None if seconds is None else _SECONDS.check(seconds)
    steps = None if steps is None else whole_number("steps", steps, 1, 10**12)
    settings = {**describe_run(resolved), "recipe": chosen.model_dump(), "seed": seed}
    journal = Journal(settings, seconds, steps or (None if seconds else chosen.steps))
    folder, state = None if out is None else Path(out), None
    if folder is None and (resume or tensorboard):
        raise ValueError("resume and tensorboard need a folder: give `out`")
    if folder is not None:
        budget = {"most_seconds": journal.most_seconds, "most_steps": journal.most_steps}
        if resume and (folder / CHECKPOINT_FILE).exists():
            journal, state = load_checkpoint(folder)
            check_same(journal.settings | vars(journal), settings | budget, folder)
            journal.resumptions += bool(journal.steps)
        elif resume and (folder / POLICY_FILE).exists():
            finished = load_policy(folder / POLICY_FILE)
            check_same(finished.manifest.training, settings | budget, folder)
            return finished
        elif not overwrite and any((folder / f).exists() for f in (POLICY_FILE, CHECKPOINT_FILE)):
            raise ValueError(
                f"{folder} holds a trained agent; choose another folder, or resume, or overwrite"
            )
        check_writable(folder / POLICY_FILE)
        check_archive(folder / POLICY_FILE, "policy")

    with _ONE_AT_A_TIME, _torch_settings(chosen):
        phased = chosen if journal.most_steps else chosen.by_time()
        learner = _LEARNERS[chosen.algo](resolved, phased, seed + journal.resumptions)
        # After the model is built, which seeds the envs with `seed` itself.
        learner.envs.seed((seed + 1) * SEED_SPACING + journal.resumptions * _RESUMPTION_SPACING)
        board = open_tensorboard(folder) if tensorboard and folder else None
        return _Run(learner, chosen, journal, folder, board, progress).finish(state)


@contextmanager
def _torch_settings(recipe: Recipe) -> Iterator[None]:
    threads, validating = torch.get_num_threads(), torch.distributions.Distribution._validate_args
    torch.set_num_threads(recipe.threads)
    torch.distributions.Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.distributions.Distribution.set_default_validate_args(validating)


class _Run:
    def __init__(
        self,
        learner: Learner,
        recipe: Recipe,
        journal: Journal,
        folder: Path | None,
        board: Any,
        progress: Progress | None,
    ) -> None:
        self._learner, self._recipe, self._journal = learner, recipe, journal
        self._folder, self._board, self._progress = folder, board, progress
        self._best = learner.policy({})
        self._checked_share = journal.share
        self._clock: float | None = None

    def finish(self, state: dict[str, np.ndarray] | None) -> Policy:
        learner, journal = self._learner, self._journal
        if state is not None:
            best = {name.removeprefix(_BEST): a for name, a in state.items() if _BEST in name}
            try:
                learner.set_state(state)
                self._best = replace(self._best, layers=read_layers(best))
            except (LookupError, RuntimeError, TypeError, ValueError):
                raise ValueError(f"the checkpoint in {self._folder} is damaged") from None
        self._save_checkpoint()  # at once, or resuming could take an older policy for this run's
        learner.envs.steps, learner.envs.seconds = journal.steps, journal.env_seconds
        learner.learn(self._pace)
        policy = self._described()
        if self._folder is not None:
            policy.save(self._folder / POLICY_FILE)
            title = f"{self._recipe.algo} on {learner.options.task.env_id}"
            draw_curve(journal.curve, journal.best, title, self._folder / CURVE_FILE)
            (self._folder / CHECKPOINT_FILE).unlink(missing_ok=True)
        if self._board is not None:
            self._board.close()
        return policy

    def _pace(self) -> float:
        journal, envs, now = self._journal, self._learner.envs, time.perf_counter()
        if journal.share < 1.0:
            journal.seconds += now - (self._clock or now)
            journal.steps, journal.env_seconds = envs.steps, envs.seconds
        self._clock, share, count = now, journal.share, self._recipe.checkpoints
        if int(share * count) > int(self._checked_share * count):
            self._checked_share = share
            self._check()
            self._clock = time.perf_counter()
        if self._progress is not None:
            score = journal.curve[-1]["validation_score"] if journal.curve else None
            self._progress(share, journal.steps, score)
        return share

    def _check(self) -> None:
        learner, journal = self._learner, self._journal
        policy, options, scores = learner.policy({}), learner.options, learner.envs.scores
        choice, episodes = choose(options.task, policy), self._recipe.validation_episodes
        results = evaluate_choice(options, choice, episodes, VALIDATION_SEEDS)
        point: Point = {
            "steps": journal.steps,
            "seconds": round(journal.seconds, 1),
            "training_score": float(np.mean(scores)) if scores else None,
            "validation_score": float(results["score"].mean()),
        }
        scores.clear()
        journal.curve.append(point)
        if journal.best is point:
            self._best = policy
        for name, value in point.items() if self._board else ():
            if name.endswith("score") and value is not None:
                self._board.add_scalar(name, value, journal.steps)
        self._save_checkpoint()
        if self._folder is not None:
            self._described().save(self._folder / POLICY_FILE)

    def _save_checkpoint(self) -> None:
        if self._folder is not None:
            best = {_BEST + name: array for name, array in self._best.arrays().items()}
            self._journal.save(self._folder, self._learner.get_state() | best)

    def _described(self) -> Policy:
        journal = self._journal
        training = {
            **journal.settings,
            "most_seconds": journal.most_seconds,
            "most_steps": journal.most_steps,
            "steps": journal.steps,
            "seconds": round(journal.seconds, 1),
            "env_seconds": round(journal.env_seconds, 1),
            "resumptions": journal.resumptions,
            "kept": journal.best,
            "curve": journal.curve,
            "versions": {name: version(name) for name in ("vehgym", "stable-baselines3", "torch")},
        }
        return replace(
            self._best, manifest=self._best.manifest.model_copy(update={"training": training})
        )

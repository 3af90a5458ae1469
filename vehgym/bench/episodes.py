"""Running a controller on seeded episodes. Episode k of a run is the first of seed + k."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from vehgym.control.choose import Choice, ControllerLike, choose
from vehgym.control.interface import Context
from vehgym.sim.recording import Recording
from vehgym.tasks.batch import MAX_SEED, Batch
from vehgym.tasks.options import Options, resolve, whole_number
from vehgym.tasks.task import Task

MAX_EPISODES = 10**7
Progress = Callable[[int], None]  # told how many more episodes have finished


class Results(dict[str, np.ndarray]):
    """One value per episode for each metric and reward term. `meta` says what was run."""

    def __init__(self, figures: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> None:
        super().__init__(figures)
        self.meta = dict(meta)


def evaluate(
    task: str | Task,
    controller: ControllerLike,
    episodes: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    **options: Any,
) -> Results:
    """Run `episodes` episodes: by default 1000, or 32 of `shift`. Options are those of `gym.make`.

    A figure that has no value is NaN, such as the stopping distance after a time-out.
    """
    resolved = resolve(task, **options)
    episodes = resolved.task.episodes if episodes is None else episodes
    return evaluate_choice(resolved, choose(resolved.task, controller), episodes, seed, progress)


def evaluate_choice(
    options: Options, choice: Choice, episodes: int, seed: int, progress: Progress | None = None
) -> Results:
    episodes = whole_number("episodes", episodes, 1, MAX_EPISODES)
    # Few enough lanes that each runs several episodes: lanes idle once the queue is empty.
    lanes = min(episodes, max(128, min(episodes // 8, 2048))) if choice.batched else 1
    batch = Batch(options, lanes)
    table = _run(batch, choice, episodes, seed, progress)
    meta = {**describe_run(options), "controller": choice.name, "episodes": episodes, "seed": seed}
    meta["preview"] = choice.has_preview
    return Results(dict(zip(batch.result_names, table, strict=True)), meta)


def describe_run(options: Options) -> dict[str, Any]:
    return {
        "env_id": options.task.env_id,
        "fingerprint": options.fingerprint,
        "scenario": options.scenario.name,
        "vehicle": options.vehicle.name,
        "observation": options.observation,
        "action": options.action,
        "history": options.history,
        "period": options.period,
    }


def record(
    task: str | Task, controller: ControllerLike, seed: int = 0, **options: Any
) -> Recording:
    """One closed-loop episode, tick by tick. Its figures are in `meta["metrics"]`."""
    resolved = resolve(task, **options)
    choice, batch = choose(resolved.task, controller), Batch(resolved, 1, taped=True)
    _run(batch, choice, 1, seed, None)
    metrics = batch.report(np.zeros(1, int))[0]
    return batch.tapes[0].recording(controller=choice.name, metrics=metrics)


def _run(
    batch: Batch, choice: Choice, episodes: int, seed: int, progress: Progress | None
) -> np.ndarray:
    first_seed = np.uint64(whole_number("seed", seed, 0, MAX_SEED - episodes))
    preview = [batch.trip] if choice.has_preview else []
    controller = choice.build(Context.of(batch.options, batch.size, *preview))
    table = np.empty((len(batch.result_names), episodes))
    running = np.arange(batch.size)  # the episode in each lane; `episodes` or more for none
    batch.seed(first_seed + running.astype(np.uint64))
    observations, started, finished = batch.reset(), batch.size, 0
    while True:
        observations, ended = batch.step(controller(observations))
        if not ended:
            continue
        envs = batch.ended()
        counted = envs[running[envs] < episodes]
        table[:, running[counted]] = batch.results(counted)
        finished += len(counted)
        if progress is not None:
            progress(len(counted))
        if finished == episodes:
            return table
        running[envs] = np.arange(started, started + len(envs))
        started += len(envs)
        batch.seed(first_seed + running[envs].astype(np.uint64), envs)
        batch.restart(envs, observations)
        controller.forget(envs)

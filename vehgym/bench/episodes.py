"""Running a controller on seeded episodes. Episode k of a run is the first of seed + k."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from multiprocessing import parent_process
from threading import Event
from typing import Any

import numpy as np

from vehgym.bench.guard import Guard
from vehgym.control.choose import Choice, ControllerLike, choose
from vehgym.control.interface import Context
from vehgym.sim.recording import Recording
from vehgym.tasks.batch import MAX_SEED, Batch
from vehgym.tasks.options import Options, resolve, whole_number
from vehgym.tasks.task import Task
from vehgym.tasks.threads import run_split, usable_cores

MAX_EPISODES = 10**7
_LEAST_SHARE = 500  # episodes times ticks per decision; smaller shares mostly wait for the lock
_MOST_SHARES = 4  # about a quarter of a step holds the interpreter lock
Given = Mapping[str, np.ndarray]  # conditions that are not drawn: one value per episode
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
    options: Options,
    choice: Choice,
    episodes: int,
    seed: int,
    progress: Progress | None = None,
    guarded: bool = False,
) -> Results:
    return evaluate_seeds(options, choice, count_seeds(seed, episodes), None, progress, guarded)


def evaluate_seeds(
    options: Options,
    choice: Choice,
    seeds: np.ndarray,
    given: Given | None = None,
    progress: Progress | None = None,
    guarded: bool = False,
) -> Results:
    """If `guarded`, a user's controller may fail: see `controller_failed` and `meta["errors"]`."""
    names = list(options.task.results)
    table, failed, errors = np.empty((len(names), len(seeds))), np.zeros(len(seeds)), {}
    shares = _shares(options, choice, len(seeds))
    finished: deque[int] = deque()  # counts that `progress` has yet to hear, in the caller's thread
    abort = Event()

    def report() -> None:
        while finished:
            count = finished.popleft()
            if progress is not None:
                progress(count)

    def run_share(first: int, end: int) -> int:
        own = {name: values[first:end] for name, values in (given or {}).items()}
        shared = abort if shares > 1 else None
        try:
            for batch, envs, numbers, causes in run_episodes(
                options, choice, seeds[first:end], own, guarded=guarded, abort=shared
            ):
                table[:, first + numbers] = batch.results(envs)
                for env, number in zip(envs, first + numbers, strict=True) if causes else ():
                    if env in causes:
                        failed[number], errors[int(seeds[number])] = 1.0, causes[env]
                finished.append(len(envs))
                if first == 0:
                    report()
        except BaseException:
            abort.set()
            raise
        return 0

    try:
        run_split(run_share, (), len(seeds), shares)
    finally:
        abort.set()  # Ctrl-C may also come while waiting for the others
    report()
    figures = dict(zip(names, table, strict=True))
    meta = {**describe_run(options), "controller": choice.name, "preview": choice.has_preview}
    meta |= {"episodes": len(seeds), "seed": int(seeds[0])}
    if guarded:
        figures["controller_failed"], meta["errors"] = failed, errors
    return Results(figures, meta)


def _shares(options: Options, choice: Choice, episodes: int) -> int:
    """Threads with a batch and a controller each: the controller's time is then shared too."""
    if choice.foreign or not choice.batched:  # a user's code stays in the caller's thread
        return 1
    if parent_process() is not None:  # a worker: its siblings have the other cores
        return 1
    worthwhile = episodes * options.ticks_per_decision // _LEAST_SHARE
    return max(1, min(usable_cores(), _MOST_SHARES, worthwhile, episodes))


def count_seeds(seed: int, episodes: int) -> np.ndarray:
    episodes = whole_number("episodes", episodes, 1, MAX_EPISODES)
    first = whole_number("seed", seed, 0, MAX_SEED - episodes)
    return np.uint64(first) + np.arange(episodes, dtype=np.uint64)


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
    return record_many(resolved, choose(resolved.task, controller), count_seeds(seed, 1))[0]


def record_many(
    options: Options, choice: Choice, seeds: np.ndarray, given: Given | None = None
) -> list[Recording]:
    runs = {}
    for batch, envs, numbers, _ in run_episodes(options, choice, seeds, given, taped=True):
        for env, number, metrics in zip(envs, numbers, batch.report(envs), strict=True):
            runs[number] = batch.tapes[env].recording(controller=choice.name, metrics=metrics)
    return [runs[number] for number in range(len(seeds))]


def run_episodes(
    options: Options,
    choice: Choice,
    seeds: np.ndarray,
    given: Given | None = None,
    taped: bool = False,
    guarded: bool = False,
    abort: Event | None = None,
) -> Iterator[tuple[Batch, np.ndarray, np.ndarray, Mapping[int, str]]]:
    """One episode for each seed.

    As some end, yields the batch, their envs, their numbers, and the controller's errors by env.
    A run that is one thread's share of a larger one has an `abort`, and stops once that is set.
    """
    episodes = len(seeds)
    # Few enough lanes that each runs several episodes: lanes idle once the queue is empty.
    lanes = min(episodes, max(128, min(episodes // 8, 2048))) if choice.batched else 1
    batch = Batch(options, lanes, 1 if abort else None, taped)
    preview = [batch.trip] if choice.has_preview else []
    context = Context.of(options, lanes, *preview)
    controller = choice.build(context)
    if guarded and choice.foreign:
        controller = Guard(context, controller, options.actions.idle)
    running = np.arange(lanes)  # the episode in each lane; `episodes` or more for none

    def prepare(envs: np.ndarray) -> None:
        numbers = running[envs] % episodes
        batch.seed(seeds[numbers], envs)
        if given:
            batch.give({name: values[numbers] for name, values in given.items()}, envs)

    prepare(np.arange(lanes))
    observations, started, finished = batch.reset(), lanes, 0
    while not (abort and abort.is_set()):
        observations, ended = batch.step(controller(observations))
        if not ended:
            continue
        envs = batch.ended()
        counted = envs[running[envs] < episodes]
        yield (
            batch,
            counted,
            running[counted],
            controller.errors if type(controller) is Guard else {},
        )
        finished += len(counted)
        if finished == episodes:
            return
        running[envs] = np.arange(started, started + len(envs))
        started += len(envs)
        prepare(envs)
        batch.restart(envs, observations)
        controller.forget(envs)

"""Searching a scenario's ranges for the episode in which a controller does worst."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from vehgym.bench.episodes import count_seeds, record_many, run_episodes
from vehgym.bench.search import new_search
from vehgym.control.choose import Choice, ControllerLike, choose
from vehgym.params.files import unknown
from vehgym.sim.recording import Recording
from vehgym.storage import PathLike
from vehgym.tasks.options import Options, resolve, whole_number
from vehgym.tasks.scenario import Case, Scenario
from vehgym.tasks.scenario_file import save_case
from vehgym.tasks.task import Task

FILES = ("worst.toml", "worst.npz")
_DRAWN = 2  # times the task's usual number of episodes, at random
_STARTS = 3  # the worst episodes of as many different cases
_TRIES = 64  # per round, at most
_TIE_BREAK = 1e-9
_HIGHER_IS_BETTER = ("score", "efficiency")


@dataclass(frozen=True)
class Worst:
    metric: str
    typical: float  # median over random episodes
    worst_drawn: float  # among those
    seed: int
    options: Options  # its scenario has that one episode's conditions
    recording: Recording

    @property
    def value(self) -> float | None:
        return self.recording.meta["metrics"].get(self.metric)

    def save(self, folder: PathLike) -> list[Path]:
        scenario, recording = paths = [Path(folder) / name for name in FILES]
        about = (
            f"The worst {self.metric} of {self.recording.meta['controller']}, at seed {self.seed}"
        )
        save_case(scenario, self.options.task, self.options.scenario.cases[0], about)
        self.recording.save(recording)
        return paths


def stress(
    task: str | Task,
    controller: ControllerLike,
    metric: str = "score",
    rounds: int = 15,
    seed: int = 0,
    progress: Callable[[int], None] | None = None,
    **options: Any,
) -> Worst:
    """Draw random episodes, then worsen the worst few with CMA-ES. It takes `gym.make`'s options.

    A metric with no value, as after a time-out, counts as worse than any value.
    """
    resolved = resolve(task, **options)
    if metric not in resolved.task.results:
        raise unknown("metric", metric, resolved.task.results)
    hunt = _Hunt(resolved, choose(resolved.task, controller), metric)
    seeds, rounds = (
        count_seeds(seed, int(_DRAWN * resolved.task.episodes)),
        whole_number("rounds", rounds, 0, 1000),
    )
    badness, cases, drawn = hunt.run(resolved, seeds, {})
    order = np.argsort(-badness)
    firsts = order[np.sort(np.unique(cases[order], return_index=True)[1])[:_STARTS]]
    found = []
    for first in firsts:
        case = resolved.scenario.cases[cases[first]]
        start = {name: values[first] for name, values in drawn.items()}
        found.append(hunt.worsen(case, seeds[first], start, badness[first], rounds))
        if progress is not None:
            progress(len(firsts))
    _, case, worst_seed = max(found, key=lambda each: each[0])
    final = _only(resolved, case)
    recording = record_many(final, hunt.choice, np.array([worst_seed]))[0]
    values = badness.round() if metric in resolved.task.failures else badness
    typical, worst_drawn = hunt.sign * np.median(values) + 0.0, hunt.sign * values.max() + 0.0
    return Worst(metric, float(typical), float(worst_drawn), int(worst_seed), final, recording)


def _only(options: Options, case: Case) -> Options:
    return replace(options, scenario=Scenario("worst", "", (replace(case, weight=1.0),)))


class _Hunt:
    def __init__(self, options: Options, choice: Choice, metric: str) -> None:
        self._options, self.choice, self._path = options, choice, options.task.results[metric]
        # A failure is 0 or 1, which gives the search no slope: the score breaks its ties.
        self._guide = _TIE_BREAK if metric in options.task.failures else 0.0
        good = metric in _HIGHER_IS_BETTER or metric.startswith("reward_")
        self.sign = -1.0 if good or options.task.failures.get(metric) == 0.0 else 1.0

    def run(
        self, options: Options, seeds: np.ndarray, given: dict[str, np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """Each episode's badness, case and conditions."""
        names = [condition.name for condition in options.task.conditions]
        paths = [
            self._path,
            "episode.score",
            "episode.case",
            *(f"conditions.{name}" for name in names),
        ]
        table = np.empty((len(paths), len(seeds)))
        for batch, envs, numbers, _ in run_episodes(options, self.choice, seeds, given):
            table[:, numbers] = [batch.read(path, envs) for path in paths]
        badness = np.where(np.isnan(table[0]), np.inf, self.sign * table[0])
        badness -= self._guide * table[1]
        return badness, table[2].astype(int), dict(zip(names, table[3:], strict=True))

    def worsen(
        self, case: Case, seed: np.uint64, start: dict[str, float], badness: float, rounds: int
    ) -> tuple[float, Case, np.uint64]:
        free = [name for name, (low, high) in case.ranges.items() if high > low]
        worst = np.array([start[name] for name in free])
        if free:
            low, high = np.array([case.ranges[name] for name in free]).T
            tries, origin = min(_TRIES, max(self._options.task.episodes // 2, 8)), worst
            search = new_search(max(len(free), 2), 0.25, 0, tries)
            for _ in range(rounds):
                points = search.ask()
                values = np.clip(
                    origin + np.array(points)[:, : len(free)] * (high - low), low, high
                )
                given = dict(zip(free, values.T, strict=True))
                found = self.run(_only(self._options, case), np.full(tries, seed), given)[0]
                search.tell(points, (-np.minimum(found, 1e300)).tolist())
                if found.max() > badness:
                    badness, worst = found.max(), values[found.argmax()]
        pinned = {name: (float(v), float(v)) for name, v in zip(free, worst, strict=True)}
        return badness, replace(case, ranges={**case.ranges, **pinned}), seed

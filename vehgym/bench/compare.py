"""Several controllers on the same episodes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from vehgym.bench import robustness as grid
from vehgym.bench.comparison import Comparison
from vehgym.bench.episodes import Results, count_seeds, evaluate_choice
from vehgym.bench.regulations import TESTS, judge_choice
from vehgym.bench.workers import Workers
from vehgym.control.choose import Choice, ControllerLike, choose, shipped_controllers
from vehgym.control.interface import Context
from vehgym.tasks.options import Options, resolve
from vehgym.tasks.task import Task
from vehgym.tasks.threads import usable_cores

_CHUNK = 20  # episodes in one job, in units of the task's usual number
_SLOW_CHUNK = 0.25  # the same, for a controller that runs one episode at a time
_VERDICTS = ("r13", "fmvss126")

Progress = Callable[[str, int, int], None]  # a label, how much more of it is done, and its total


def compare(
    task: str | Task,
    controllers: Sequence[ControllerLike] | Mapping[str, ControllerLike] | None = None,
    episodes: int | None = None,
    seed: int = 0,
    tests: bool = True,
    robustness: bool = False,
    workers: int | None = 1,
    cluster: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Every controller gets the same sensors, actuators and seeds. Options are those of `gym.make`.

    With `workers=None`, a large benchmark uses all cores. The results do not depend on that.
    """
    resolved = resolve(task, **options)
    episodes = len(count_seeds(seed, resolved.task.episodes if episodes is None else episodes))
    choices, sources = _choose_all(resolved, controllers)
    jobs: list[tuple[str, int, Callable[[], Any]]] = []
    for name, choice in choices.items():
        size = max(1, int(resolved.task.episodes * (_CHUNK if choice.batched else _SLOW_CHUNK)))
        for first in range(0, episodes, size):
            count = min(size, episodes - first)
            job = partial(evaluate_choice, resolved, choice, count, seed + first, guarded=True)
            jobs.append((name, count, job))
    large = len(jobs) > len(choices)
    pool = Workers((usable_cores() if large else 1) if workers is None else workers, cluster)
    report = progress or (lambda *_: None)

    parts: dict[int, Results] = {}
    for number, part in pool.run([job for *_, job in jobs]):
        parts[number] = part
        report(jobs[number][0], jobs[number][1], episodes)
    results = {
        name: _join([parts.pop(n) for n, job in enumerate(jobs) if job[0] == name])
        for name in choices
    }
    comparison = Comparison(resolved, options, seed, results, sources)
    if tests:
        comparison = replace(comparison, verdicts=_test_all(resolved, choices, report))
    if robustness:
        cells = grid.measure(resolved, choices, episodes, seed, pool, partial(report, "robustness"))
        comparison = replace(comparison, robustness=cells)
    return comparison


def _choose_all(options: Options, controllers: Any) -> tuple[dict[str, Choice], dict[str, Any]]:
    """Also what names each on the command line."""
    controllers = controllers or shipped_controllers(options)
    if isinstance(controllers, str) or not controllers:
        raise ValueError(f"controllers must be a list of one or more, not {controllers!r}")
    named = (
        controllers.items()
        if isinstance(controllers, Mapping)
        else ((None, c) for c in controllers)
    )
    choices, sources = {}, {}
    for name, source in named:
        choice = choose(options.task, source)
        name = choice.name if name is None else str(name)
        if name in choices:
            raise ValueError(f"two controllers are named {name!r}")
        try:  # refuse a misfit before the others have run
            choice.build(Context.of(options, 1))
        except ValueError as error:
            raise ValueError(f"controller {name}: {error}") from error
        choices[name], sources[name] = (
            replace(choice, name=name),
            str(source) if isinstance(source, str | Path) else None,
        )
    return choices, sources


def _join(parts: Sequence[Results]) -> Results:
    figures = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    errors = {seed: cause for part in parts for seed, cause in part.meta["errors"].items()}
    return Results(figures, parts[0].meta | {"episodes": len(figures["score"]), "errors": errors})


def _test_all(
    options: Options, choices: Mapping[str, Choice], report: Progress
) -> dict[str, dict[str, dict[str, Any]]]:
    verdicts: dict[str, dict[str, dict[str, Any]]] = {}
    for test in (name for name in _VERDICTS if TESTS[name][0] == options.task.name):
        verdicts[test] = {}
        for name, choice in choices.items():
            try:
                summary = judge_choice(test, options, choice).summary()
                verdicts[test][name] = {key: summary[key] for key in ("passed", "criteria")}
            except Exception as error:  # a controller that fails during a test has failed it
                verdicts[test][name] = {"passed": False, "criteria": [], "error": str(error)}
            report(test, 1, len(choices))
    return verdicts

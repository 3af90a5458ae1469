"""Tuning a baseline's gains with CMA-ES, on the episodes and the score that agents train on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from vehgym.bench.episodes import evaluate_choice
from vehgym.bench.search import new_search
from vehgym.control.choose import Choice, baselines
from vehgym.control.gains import Gains, load_gains
from vehgym.params.files import AGENTS, Params, read_toml, unknown, validate
from vehgym.params.vehicle import load_vehicle
from vehgym.tasks.options import Options, resolve, whole_number
from vehgym.tasks.scenario import load_scenario
from vehgym.tasks.task import Task

TUNING_SEEDS = 1 << 32  # far from evaluation seeds, which count up from 0
_FINAL_EPISODES = 8  # times a generation's, to compare the result with the start

Progress = Callable[[int, float], None]  # generations done, and the last one's median objective


class Limit(Params):
    """A requirement beside the score. The worst episode pays `price` for each unit of excess."""

    scenario: str
    vehicles: list[str]
    action: str | None = None
    metric: str
    most: float
    price: float = Field(gt=0.0)
    episodes: int = Field(gt=0)


class Plan(Params):
    generations: int = Field(gt=0)
    episodes: int = Field(gt=0, description="per candidate, drawn anew in each generation")
    spread: float = Field(gt=0.0, description="of the first candidates, as a share of each gain")
    limit: list[Limit] = Field(default_factory=list)


@dataclass(frozen=True)
class Tuning:
    gains: Gains
    before: float  # the objective of the first and the final gains, on the same fresh episodes
    after: float


def load_plan(task: Task) -> Plan:
    path = AGENTS / task.name / "tuning.toml"
    return validate(Plan, read_toml(path), path)


def tune(
    task: str | Task,
    controller: str,
    generations: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    **options: Any,
) -> Tuning:
    """Improve a baseline's shipped gains. It takes the options of `gym.make`.

    Gains keep their signs. If the search finds nothing better, the shipped ones are returned.
    """
    resolved = resolve(task, **options)
    start = load_gains(resolved.task.name, _tunable(resolved.task, controller))
    plan, seed = load_plan(resolved.task), whole_number("seed", seed, 0, 1000)
    generations = whole_number("generations", generations or plan.generations, 1, 10_000)
    objective = _Objective(resolved, controller, plan)

    def gains_at(point: np.ndarray) -> Gains:
        values = np.exp(point) * list(start.values.values())
        rounded = {name: float(f"{v:.3g}") for name, v in zip(start.values, values, strict=True)}
        return replace(start, values=rounded)

    search = new_search(len(start.values), plan.spread, seed)
    seeds = TUNING_SEEDS * (seed + 1) + (1 << 16) * np.arange(generations + 1)
    for generation in range(generations):
        points = search.ask()
        scores = [objective(gains_at(point).values, seeds[generation]) for point in points]
        search.tell(points, [-score for score in scores])
        if progress is not None:
            progress(generation + 1, float(np.median(scores)))
    found = gains_at(search.mean)
    before, after = (objective(g.values, seeds[-1], _FINAL_EPISODES) for g in (start, found))
    return Tuning(found, before, after) if after > before else Tuning(start, before, before)


def _tunable(task: Task, controller: str) -> str:
    names = [name for name, kind in baselines(task).items() if kind.has_gains]
    if controller not in names:
        raise unknown("baseline with gains", controller, names)
    return controller


class _Objective:
    """The mean score, less the price of each limit that is broken."""

    def __init__(self, options: Options, controller: str, plan: Plan) -> None:
        self._options, self._controller, self._episodes = options, controller, plan.episodes
        self._limits = [
            (limit, self._options_for(limit, vehicle))
            for limit in plan.limit
            for vehicle in limit.vehicles
        ]

    def _options_for(self, limit: Limit, vehicle: str) -> Options:
        return replace(
            self._options,
            scenario=load_scenario(self._options.task, limit.scenario),
            vehicle=load_vehicle(vehicle),
            action=limit.action or self._options.action,
        )

    def __call__(self, gains: Mapping[str, float], seed: int, times: int = 1) -> float:
        kind: Any = baselines(self._options.task)[self._controller]
        choice = Choice(self._controller, partial(kind, gains=gains))
        value = evaluate_choice(self._options, choice, times * self._episodes, seed)["score"].mean()
        for limit, options in self._limits:
            worst = evaluate_choice(options, choice, limit.episodes, seed)[limit.metric].max()
            value -= limit.price * max(worst - limit.most, 0.0)
        return float(value)

"""Scenario files: weighted cases, each a pair of surfaces and a range for every condition."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from vehgym.params.cycle import Cycle, load_cycle
from vehgym.params.files import locate, read_toml, shipped, unknown
from vehgym.params.surface import Surface, load_surface
from vehgym.sim.conditions import condition, find
from vehgym.sim.layout import pack
from vehgym.sim.road import describe_surfaces
from vehgym.sim.trip import pack_knots
from vehgym.storage import PathLike
from vehgym.tasks.task import Task

MAX_CASES = 128
_MAX_DEPTH = 8
_SURFACE_KEYS = ("surface", "other_surface")
_WEIGHT = condition("weight", "", "relative frequency of a case", 1.0, 1e-6, 1e6)


@dataclass(frozen=True)
class Case:
    weight: float
    ranges: Mapping[str, tuple[float, float]]
    surface: Surface
    other_surface: Surface | None = None
    cycle: Cycle | None = None

    @property
    def surfaces(self) -> tuple[Surface, Surface]:
        return self.surface, self.other_surface or self.surface


@dataclass(frozen=True)
class Scenario:
    name: str
    description: str
    cases: tuple[Case, ...]


def scenario_names(task: Task) -> list[str]:
    return shipped(task.folder / "scenarios")


def load_scenario(task: Task, source: PathLike | Scenario) -> Scenario:
    """A shipped scenario by name, or a TOML file. What it leaves out comes from task.toml."""
    if isinstance(source, Scenario):
        return source
    path = locate("scenario", source, task.folder / "scenarios")
    description, cases = _read(task, path, list(default_scenario(task).cases), 0)
    return Scenario(path.stem, description, tuple(cases))


def nominal_scenario(task: Task) -> Scenario:
    """Every condition at its default, with nothing drawn."""
    ranges = {c.name: (c.default, c.default) for c in task.conditions}
    return Scenario("nominal", "", (Case(1.0, ranges, load_surface("dry")),))


def default_scenario(task: Task) -> Scenario:
    """What a scenario file that says nothing would be."""
    drawn = read_toml(task.folder / "task.toml")["conditions"]
    return replace(pin(task, nominal_scenario(task), drawn), name="default")


def pin(task: Task, scenario: Scenario, values: Mapping[str, Any] | None) -> Scenario:
    """The scenario with some conditions set to a number or a range, or with other surfaces."""
    if values is not None and not isinstance(values, Mapping):
        raise ValueError(f"conditions and options must be a dict of values, not {values!r}")
    return replace(scenario, cases=tuple(_apply(task, list(scenario.cases), values or {}, None)))


def load_weights(task: Task, changes: Mapping[str, float] | None) -> dict[str, float]:
    """The weight of each reward term, in the order of `task.terms`."""
    if changes is not None and not isinstance(changes, Mapping):
        raise ValueError(f"reward must be a dict of weights, not {changes!r}")
    weights = {**read_toml(task.folder / "task.toml")["reward"], **(changes or {})}
    for name in weights.keys() - task.terms:
        raise unknown("reward term", name, task.terms)
    return {
        name: condition(f"reward.{name}", "", "", 0.0, 0.0, 1e9).check(weights[name])
        for name in task.terms
    }


def describe_cases(task: Task, scenario: Scenario) -> dict[str, Any]:
    """The fields of the `cases` record. Its size is fixed, so one kernel serves all scenarios."""
    for case, (name, least) in product(scenario.cases, task.patches.items()):
        if case.other_surface is None and case.ranges[name][1] >= least:
            raise ValueError(f"{name} needs a second surface: set other_surface too")
    weights = np.cumsum([case.weight for case in scenario.cases])
    ranges = np.array([[case.ranges[c.name] for c in task.conditions] for case in scenario.cases])
    ranges = np.resize(ranges, (MAX_CASES, *ranges.shape[1:]))
    spans = pack_knots([case.cycle for case in scenario.cases])[1]
    own = [
        pack({"surfaces": describe_surfaces(*case.surfaces), "knots": span})
        for case, span in zip(scenario.cases, spans, strict=True)
    ]
    return {
        "threshold": np.resize(weights / weights[-1], MAX_CASES),
        "low": ranges[..., 0],
        "high": ranges[..., 1],
        "own": np.resize(np.concatenate(own), MAX_CASES),
    }


def _read(task: Task, path: Path, common: list[Case], depth: int) -> tuple[str, list[Case]]:
    table = read_toml(path)
    try:
        if (named := table.pop("task", task.name)) != task.name:
            raise ValueError(f"task is {named!r}, not {task.name!r}")
        return str(table.pop("description", "")), _expand(task, table, path, common, depth)
    except ValueError as error:
        raise ValueError(f"{path}: {error}" if not depth else error) from None


def _expand(
    task: Task, table: Mapping[str, Any], path: Path, common: list[Case], depth: int
) -> list[Case]:
    """A table's cases, with weights that add up to one."""
    if depth > _MAX_DEPTH:
        raise ValueError("scenarios include each other in a circle")
    values = dict(table)
    parts, included = values.pop("case", None), values.pop("include", None)
    if included is not None:
        source = locate("scenario", included, task.folder / "scenarios", path)
        common = _read(task, source, common, depth + 1)[1]
    if parts is None:
        return _apply(task, common, values, path)
    if not isinstance(parts, list) or not parts or not all(isinstance(p, dict) for p in parts):
        raise ValueError("each case must be a table that starts with [[case]]")
    weights = [_WEIGHT.check(part.pop("weight", 1.0)) for part in parts]
    cases: list[Case] = []
    for part, weight in zip(parts, weights, strict=True):
        for case in _expand(task, values | part, path, common, depth + 1):
            cases.append(replace(case, weight=case.weight * weight / sum(weights)))
        _check_count(len(cases))
    return cases


def _apply(
    task: Task, cases: list[Case], values: Mapping[str, Any], path: Path | None
) -> list[Case]:
    if task.preview is not None and "cycle" in values:
        values = dict(values)
        cycle = load_cycle(values.pop("cycle"), values.pop("unit", None), path)
        cases = [replace(case, cycle=cycle) for case in cases]
    ranges = {
        name: _range(task, name, value)
        for name, value in values.items()
        if name not in _SURFACE_KEYS
    }
    cases = [replace(case, ranges={**case.ranges, **ranges}) for case in cases]
    for key in _SURFACE_KEYS:
        if key in values:
            names = values[key] if isinstance(values[key], list | tuple) else [values[key]]
            if not names:
                raise ValueError(f"{key} is an empty list")
            _check_count(len(cases) * len(names))
            choices: list[Any] = [load_surface(name, path) for name in names]
            cases = [
                replace(case, weight=case.weight / len(choices), **{key: surface})
                for case, surface in product(cases, choices)
            ]
    return cases


def _range(task: Task, name: str, value: Any) -> tuple[float, float]:
    limits = find(task.conditions, name, also=_SURFACE_KEYS)
    ends = list(value) if isinstance(value, list | tuple) else [value, value]
    if len(ends) != 2 or limits.check(ends[0]) > limits.check(ends[1]):
        raise ValueError(f"{name} must be a number or [low, high], not {value!r}")
    return float(ends[0]), float(ends[1])


def _check_count(cases: int) -> None:
    if cases > MAX_CASES:
        raise ValueError(f"more than {MAX_CASES} cases, counting each surface of a list as one")

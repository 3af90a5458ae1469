"""The outcome of a benchmark: its statistics, and its files."""

import csv
import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from vehgym.bench.episodes import Results, describe_run
from vehgym.bench.statistics import as_interval, bootstrap, plain, tail_mean
from vehgym.sim.interchange import as_text_cell
from vehgym.storage import PathLike, replacing
from vehgym.tasks.options import Options

FORMAT = 1
FILES = ("bench.json", "episodes.csv", "report.html")
_MOST_ERRORS = 20  # that the summary spells out, per controller


@dataclass(frozen=True)
class Comparison:
    options: Options
    given: Mapping[str, Any]  # the options as the user gave them
    seed: int
    results: Mapping[str, Results]
    sources: Mapping[str, str | None]  # what names each controller on the command line
    verdicts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by test, controller
    robustness: Mapping[str, Any] | None = None

    def summary(self) -> dict[str, Any]:
        """As JSON values. A figure that some episode lacks has no mean, which would flatter."""
        return self._summary

    @cached_property
    def _summary(self) -> dict[str, Any]:
        names, figures = list(self.results), list(self.options.task.results)
        pairs = [(a, b) for index, a in enumerate(names) for b in names[:index]]
        scores = {name: results["score"] for name, results in self.results.items()}
        rows = [self.results[name][figure] for name in names for figure in figures]
        intervals = iter(bootstrap(np.array(rows + [scores[a] - scores[b] for a, b in pairs])))
        return {
            "format": FORMAT,
            "vehgym": version("vehgym"),
            **describe_run(self.options),
            "title": self._title(),
            "seed": self.seed,
            "episodes": len(scores[names[0]]),
            "with_preview": [n for n, results in self.results.items() if results.meta["preview"]],
            "controllers": {
                name: {figure: as_interval(next(intervals)) for figure in figures} for name in names
            },
            "paired": [
                {"controller": a, "against": b, **as_interval(next(intervals))}
                | {"wins": float(np.mean(scores[a] > scores[b]))}
                for a, b in pairs
            ],
            "risk": {name: self._risk(name) for name in names},
            "tests": self.verdicts,
            "robustness": self.robustness,
        }

    def _title(self) -> str:
        """With all that was changed, so that it cannot pass for the plain scenario."""
        options, given = self.options, self.given
        changes = dict(given.get("conditions") or {})
        changes |= {
            f"reward.{term}": weight for term, weight in (given.get("reward") or {}).items()
        }
        changes |= {name: given[name] for name in ("dt", "max_episode_steps") if given.get(name)}
        words = [options.task.env_id, options.scenario.name, options.vehicle.name]
        return ", ".join(words + [f"{name} = {value}" for name, value in changes.items()])

    def _risk(self, name: str) -> dict[str, Any]:
        results = self.results[name]
        failed = results["controller_failed"] > 0.0
        for metric, bad in self.options.task.failures.items():
            failed |= results[metric] == bad
        worst, errors = self.seed + int(results["score"].argmin()), results.meta["errors"]
        return {
            "worst_5_percent": tail_mean(results["score"]),
            "failure_rate": float(failed.mean()),
            "controller_errors": len(errors),
            "errors": [{"seed": s, "cause": errors[s]} for s in sorted(errors)[:_MOST_ERRORS]],
            "worst_seed": worst,
            "worst_score": float(results["score"].min()),
            "replay": replay_command(self.options.task.name, self.sources[name], worst, self.given),
        }

    def save(self, folder: PathLike) -> list[Path]:
        """Write the summary as JSON, every episode as CSV, and the report as one HTML page."""
        from vehgym.bench.report import render_report

        summary, episodes, report = paths = [Path(folder) / name for name in FILES]
        with replacing(summary) as scratch:
            scratch.write_text(json.dumps(self.summary(), allow_nan=False, indent=1))
        with (
            replacing(episodes) as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            self._write_episodes(csv.writer(file))
        with replacing(report) as scratch:
            scratch.write_text(render_report(self), encoding="utf-8")
        return paths

    def _write_episodes(self, writer: Any) -> None:
        figures = list(self.options.task.results)
        writer.writerow(["controller", "seed", *figures, "error"])
        for name, results in self.results.items():
            errors, label = results.meta["errors"], as_text_cell(name)
            rows = np.column_stack([results[figure] for figure in figures])
            for seed, row in enumerate(rows, self.seed):
                error = as_text_cell(errors.get(seed, ""))
                writer.writerow([label, seed, *map(plain, row.tolist()), error])


def replay_command(task: str, controller: str | None, seed: int, options: Mapping[str, Any]) -> str:
    """For the shell; or a Python call, if the command line cannot name all of it."""
    given = {name: value for name, value in options.items() if value is not None}
    pins = given.pop("conditions", {})
    plain = all(isinstance(value, str | Path | int | float) for value in given.values())
    if controller is None or not plain or given.keys() & {"dt", "max_episode_steps"}:
        return f"vehgym.record({task!r}, controller, seed={seed}, **options)"
    words = ["vehgym", "replay", task, f"--controller={controller}", f"--seed={seed}"]
    words += [f"--{name}={value}" for name, value in given.items()]
    words += [f"--set={name}={json.dumps(value, default=str)}" for name, value in pins.items()]
    return shlex.join(words)

"""Several controllers on the same episodes."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from vehgym.bench.episodes import Results, describe_run, evaluate_choice
from vehgym.control.choose import ControllerLike, choose
from vehgym.control.interface import Context
from vehgym.storage import PathLike, replacing
from vehgym.tasks.options import Options

REPORT_FILE = "bench.json"


@dataclass(frozen=True)
class Comparison:
    options: Options
    seed: int
    episodes: int
    results: Mapping[str, Results]

    def summary(self) -> dict[str, Any]:
        """Each figure's mean and standard error, as JSON values.

        A figure that some episode lacks has no mean: dropping time-outs would flatter a controller.
        """
        return {
            **describe_run(self.options),
            "seed": self.seed,
            "episodes": self.episodes,
            "with_preview": [n for n, results in self.results.items() if results.meta["preview"]],
            "controllers": {
                name: {figure: _summarize(values) for figure, values in results.items()}
                for name, results in self.results.items()
            },
        }

    def save(self, folder: PathLike) -> Path:
        """Write the summary, and every episode's figures."""
        report = self.summary()
        for name, results in self.results.items():
            for figure, values in results.items():
                report["controllers"][name][figure]["values"] = [_plain(v) for v in values]
        path = Path(folder) / REPORT_FILE
        with replacing(path) as scratch:
            scratch.write_text(json.dumps({"format": 1, **report}, allow_nan=False))
        return path


def compare(
    options: Options,
    controllers: Mapping[str, ControllerLike],
    episodes: int,
    seed: int,
    progress: Callable[[str, int], None] | None = None,
) -> Comparison:
    """Every controller gets the same sensors, actuators and seeds."""
    choices = {name: choose(options.task, source) for name, source in controllers.items()}
    for name, choice in choices.items():  # refuse a misfit before the others have run
        try:
            choice.build(Context.of(options, 1))
        except ValueError as error:
            raise ValueError(f"controller {name}: {error}") from error
    results = {
        name: evaluate_choice(options, choice, episodes, seed, progress and partial(progress, name))
        for name, choice in choices.items()
    }
    return Comparison(options, seed, episodes, results)


def _summarize(values: np.ndarray) -> dict[str, float | None]:
    error = values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else np.nan
    return {"mean": _plain(values.mean()), "standard_error": _plain(error)}


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else float(value)

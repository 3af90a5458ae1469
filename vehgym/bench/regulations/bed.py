"""One controller on one nominal vehicle, ready for prescribed runs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vehgym.bench.episodes import count_seeds, describe_run, record_many
from vehgym.control.choose import Choice
from vehgym.sim.recording import Recording
from vehgym.tasks.options import Options
from vehgym.tasks.scenario import nominal_scenario, pin


class TestBed:
    def __init__(self, test: str, options: Options, choice: Choice, seed: int) -> None:
        self._options = replace(
            options, scenario=replace(nominal_scenario(options.task), name=test)
        )
        self.vehicle, self.choice = options.vehicle, choice
        self.seed = count_seeds(seed, 1)
        self.meta = {"test": test, "controller": self.choice.name, "seed": seed}
        self.meta |= {k: v for k, v in describe_run(self._options).items() if k != "scenario"}

    def options(self, **pins: Any) -> Options:
        options = self._options
        return replace(options, scenario=pin(options.task, options.scenario, pins))

    def record(self, pins: Mapping[str, Any], **series: ArrayLike) -> list[Recording]:
        """One batch, with a run for each entry of `series`. All have the same sensors."""
        given = {name: np.asarray(values, float) for name, values in series.items()}
        seeds = self.seed.repeat(len(next(iter(given.values()))))
        return record_many(self.options(**pins), self.choice, seeds, given)

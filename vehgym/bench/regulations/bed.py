"""One controller on one nominal vehicle, ready for prescribed runs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vehgym.bench.episodes import count_seeds, describe_run, record_many
from vehgym.control.choose import ControllerLike, choose
from vehgym.params.files import unknown
from vehgym.sim.recording import Recording
from vehgym.tasks.options import Options, resolve
from vehgym.tasks.scenario import nominal_scenario, pin

KMH = 1.0 / 3.6  # m/s
_OPTIONS = ("vehicle", "observation", "action", "history")


class TestBed:
    def __init__(
        self,
        test: str,
        task: str,
        controller: ControllerLike,
        seed: int,
        options: Mapping[str, Any],
    ) -> None:
        for name in options.keys() - _OPTIONS:
            raise unknown("option of a test", name, _OPTIONS)
        resolved = resolve(task, **options)
        self._options = replace(
            resolved, scenario=replace(nominal_scenario(resolved.task), name=test)
        )
        self.vehicle, self.choice = resolved.vehicle, choose(resolved.task, controller)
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

"""The outcome of a test: each criterion with its value and limit, and the runs behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from vehgym.bench.statistics import plain
from vehgym.sim.recording import Recording


@dataclass(frozen=True)
class Criterion:
    """Values are in SI units. `shown_in` names the unit that is customary in print."""

    name: str
    value: float  # NaN where the run gave none, which fails
    bound: Literal["at most", "at least"]
    limit: float
    unit: str = ""
    shown_in: str = ""

    @property
    def passed(self) -> bool:
        return bool(
            self.value <= self.limit if self.bound == "at most" else self.value >= self.limit
        )


@dataclass(frozen=True)
class Fact:
    name: str
    value: float
    unit: str = ""
    shown_in: str = ""


@dataclass(frozen=True)
class Verdict:
    meta: Mapping[str, Any]  # test, controller, vehicle and options
    criteria: Sequence[Criterion]
    facts: Sequence[Fact]
    runs: Mapping[str, Recording] = field(repr=False)
    figures: Mapping[str, Mapping[str, float]] = field(repr=False)  # of each run

    @property
    def passed(self) -> bool:
        return all(criterion.passed for criterion in self.criteria)

    def summary(self) -> dict[str, Any]:
        """As JSON values."""
        return {
            "passed": self.passed,
            **self.meta,
            **{fact.name: plain(fact.value) for fact in self.facts},
            "criteria": [
                asdict(criterion) | {"value": plain(criterion.value), "passed": criterion.passed}
                for criterion in self.criteria
            ],
            "runs": {
                run: {name: plain(value) for name, value in figures.items()}
                for run, figures in self.figures.items()
            },
        }

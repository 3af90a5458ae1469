"""What a plot is, apart from how it is drawn. The window and `vehgym plot` both take these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from vehgym.viewer import theme
from vehgym.viewer.axes import Axis, extremes, fit_axis
from vehgym.viewer.run import Run

Style = Literal["bold", "thin", "dashed"]
Signal = Callable[[Run], np.ndarray]


@dataclass(frozen=True)
class Curve:
    run: Run
    values: np.ndarray  # one for each of the run's samples
    color: theme.Color
    label: str | None  # None keeps it out of the legend
    style: Style = "bold"

    def rows(self, start: float, end: float) -> slice:
        return slice(self.run.at(start).index, self.run.at(end).index + 2)

    def between(self, start: float, end: float, buckets: int) -> tuple[np.ndarray, np.ndarray]:
        """Times and values that outline the curve over this stretch."""
        rows = self.rows(start, end)
        kept = extremes(self.values[rows], buckets)
        if self.style != "dashed":  # a sparse signal is bridged, but a reference's gap means none
            kept = kept[np.isfinite(self.values[rows][kept])]
        return self.run.time[rows][kept], self.values[rows][kept]


@dataclass(frozen=True)
class Plot:
    title: str
    unit: str
    curves: Sequence[Curve]
    least: Sequence[float] = ()  # values that the axis reaches in any case
    most: float = np.inf  # nor does it go beyond ± this: one wild run must not flatten the rest
    limits: Mapping[str, float] = field(default_factory=dict)  # named levels, if they are in view
    fixed: Axis | None = None
    digits: int | None = None  # decimals of a value; by default as the axis suggests

    def axis(self, start: float, end: float) -> Axis:
        """One that holds the curves over this stretch of time."""
        series = [c.values[c.rows(start, end)].clip(-self.most, self.most) for c in self.curves]
        return self.fixed or fit_axis([*series, *([value] for value in self.least)])

    def limits_on(self, axis: Axis) -> dict[str, float]:
        return {name: at for name, at in self.limits.items() if axis.low <= at <= axis.high}


def each_run(runs: Sequence[Run], signal: Signal, alone: str = "") -> list[Curve]:
    """One curve for each run, under its name; or under `alone` if there is no other."""
    return [Curve(run, signal(run), run.color, run.name if runs[1:] else alone) for run in runs]


def reference(run: Run, values: np.ndarray, label: str) -> Curve:
    """What the others should follow."""
    return Curve(run, values, theme.TEXT, label, "dashed")

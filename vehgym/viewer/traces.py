"""Which signals are plotted, in what units and colors. Nothing here draws."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vehgym.physics.common import BAR
from vehgym.sim.layout import WHEELS
from vehgym.viewer import theme
from vehgym.viewer.run import Run

KMH = 3.6  # per m/s


@dataclass(frozen=True)
class Curve:
    run: Run
    values: np.ndarray
    color: theme.Color
    label: str | None  # None keeps it out of the legend
    bold: bool = False


@dataclass(frozen=True)
class Plot:
    title: str
    unit: str
    curves: Sequence[Curve]
    step: float  # the axis ends on a multiple of it, so that it seldom moves as a run grows

    def limits(self) -> tuple[float, float]:
        highest = max(curve.values.max() for curve in self.curves)
        return 0.0, self.step * max(math.ceil(highest / self.step), 1)


def braking_plots(runs: Sequence[Run]) -> list[Plot]:
    """One run shows its four wheels. A comparison shows the same wheel of each run."""
    alone = len(runs) == 1
    wheel = _harder_worked_front_wheel(runs)
    which = "" if alone else f", {WHEELS[wheel].upper()}"

    def wheels(signal: Callable[[Run], np.ndarray], labeled: bool = True) -> list[Curve]:
        if not alone:
            return [
                Curve(run, signal(run)[:, wheel], run.color, run.name if labeled else None)
                for run in runs
            ]
        columns = zip(signal(runs[0]).T, theme.SERIES, WHEELS, strict=False)
        return [Curve(runs[0], values, color, name.upper()) for values, color, name in columns]

    if alone:
        cars = [Curve(runs[0], runs[0].speed * KMH, theme.TEXT, "car", bold=True)]
    else:
        cars = [Curve(run, run.speed * KMH, run.color, run.name, bold=True) for run in runs]
    speeds = [*cars, *wheels(_tread_speed, labeled=alone)]
    return [
        Plot(f"Car and wheel speed{which}", "km/h", speeds, 20.0),
        Plot(f"Slip magnitude{which}", "%", wheels(_slip), 100.0),
        Plot(f"Brake pressure{which}", "bar", wheels(_pressure), 40.0),
    ]


def _harder_worked_front_wheel(runs: Sequence[Run]) -> int:
    return int(np.argmax(sum(_slip(run)[:, :2].mean(axis=0) for run in runs)))


def _tread_speed(run: Run) -> np.ndarray:
    return np.abs(run.channels["wheel_speed"]) * (run.meta.vehicle.tire.radius * KMH)


def _slip(run: Run) -> np.ndarray:
    """Without its sign, which flips each time a spinning car turns around."""
    return 100.0 * np.minimum(np.abs(run.channels["slip"]), 1.0)


def _pressure(run: Run) -> np.ndarray:
    return run.channels["pressure"] / BAR

"""Fitting the Dugoff tire to measurements, or to a Magic Formula tire."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vehgym.lab.tire_regression import (
    CORE,
    NAMES,
    NO_KNEE,
    OF_FRICTION,
    Problem,
    Solution,
    starting_values,
)
from vehgym.params.tir import MagicFormula, read_tir
from vehgym.params.tire_data import TireData, read_tire_data
from vehgym.sim.tire_arrays import evaluate_magic
from vehgym.storage import PathLike

UNITS = {"cx": "N", "cy": "N/rad"}
_LEAST_FORCES = 12
_SAMPLE = 3000  # rows on which the model's form is settled, before all rows refine it
# The widest half interval that still says something; for cx, cy and mu, of their logarithm.
_WIDEST = np.array([0.25, 0.25, 0.25, 0.15, 0.1, 0.1, 0.05])
_NEEDS = {
    "cx": "fx at slips between zero and the peak",
    "cy": "fy at slip angles between zero and the peak",
    "mu": "slips or slip angles at which the force levels off",
    "falloff": "slips well past the peak",
    "cx_load_sensitivity": "fx at small slips, at several loads",
    "cy_load_sensitivity": "fy at small slip angles, at several loads",
    "grip_load_sensitivity": "peak forces at several loads",
}
_USUAL_STIFFNESS = (2.0, 200.0)  # over load


class Estimate(NamedTuple):
    """With its 95% interval, unless the source has no noise."""

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True, eq=False)
class TireFit:
    """cx, cy and mu hold at `nominal_load`. What the data cannot determine is None."""

    estimates: dict[str, Estimate]
    undetermined: dict[str, str]  # each such parameter, and why
    nominal_load: float
    constant_stiffness: bool  # whether cx and cy are the same at all loads, as in the classic law
    rms_error: float  # N, outliers aside
    notes: tuple[str, ...]
    data: TireData = field(repr=False)
    fitted: np.ndarray = field(repr=False)  # the model's fx and fy in each row of `data`
    outliers: np.ndarray = field(repr=False)  # which of those forces lie far off
    counted: np.ndarray = field(repr=False)  # which of them make up `rms_error`

    @property
    def cx(self) -> float | None:
        return self.get("cx")

    @property
    def cy(self) -> float | None:
        return self.get("cy")

    @property
    def mu(self) -> float | None:
        """Friction before any sliding; it falls by the share `falloff` at full slip."""
        return self.get("mu")

    def get(self, name: str) -> float | None:
        return self.estimates[name].value if name in self.estimates else None

    def error_of(self, forces: np.ndarray) -> float:
        """As `rms_error`, of another model's fx and fy in each row of `data`."""
        return float(np.sqrt(np.mean((self.data.forces - forces)[self.counted] ** 2)))


def fit(
    source: PathLike | Mapping[str, ArrayLike],
    *,
    braking_positive: bool = False,
    nominal_load: float | None = None,
) -> TireFit:
    """Fit the Dugoff tire to a table file, to arrays by column name, or to a .tir file.

    `nominal_load` [N] defaults to the mean load, or to the .tir file's own.
    """
    if nominal_load is not None and not 0.0 < nominal_load < math.inf:
        raise ValueError(f"nominal_load must be positive, not {nominal_load}")
    if isinstance(source, Mapping) or not is_tir(source):
        data = read_tire_data(source, braking_positive)
        return _fit(data, nominal_load or float(f"{data.load.mean():.3g}"), noisy=True)
    if braking_positive:
        raise ValueError("braking_positive is for measurements; a .tir file has its own signs")
    formula = read_tir(source)
    return _fit(_sweep(formula), nominal_load or formula.nominal_load, noisy=False)


def is_tir(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".tir"


def _sweep(formula: MagicFormula) -> TireData:
    """A rig's program, from lock to 30% drive slip and up to 15°, with most points at low slip."""
    ramp = np.linspace(0.0, 1.0, 41)[1:] ** 2
    slips, angles = np.r_[-ramp, 0.3 * ramp[1::2]], np.radians(15.0) * np.r_[-ramp, ramp][1::2]
    runs = [(slips, np.radians(angle)) for angle in (0.0, 2.0, 6.0)] + [(0.0, angles)] * 2
    slip, angle = np.hstack([np.broadcast_arrays(*run) for run in runs])
    loads = np.minimum(np.array([[0.5], [1.0], [1.5]]) * formula.nominal_load, formula.max_load)
    slip, angle, load = (each.ravel() for each in np.broadcast_arrays(slip, angle, loads))
    forces = np.array(evaluate_magic(formula.symmetric(), slip, np.tan(angle), load))
    note = "The file has no combined-slip terms, so a friction ellipse stands in."
    return TireData(slip, angle, load, forces, () if formula.has_combined else (note,))


def _fit(data: TireData, nominal_load: float, noisy: bool) -> TireFit:
    problem = Problem.of(data, nominal_load)
    if problem.size < _LEAST_FORCES:
        raise ValueError(
            f"a fit needs at least {_LEAST_FORCES} forces measured at some slip or slip angle,"
            f" and there are {problem.size}"
        )
    rough = _choose_form(problem.sample(_SAMPLE), noisy)
    solution = problem.solve(rough.values, rough.free, rough.constant, rough.scale)
    # A term that the data say little about would only widen the other intervals.
    while (vague := _vague(solution) & solution.free & ~CORE).any():
        worst = np.argmax(np.where(vague, solution.half_widths / _WIDEST, 0.0))
        free = solution.free & (np.arange(len(NAMES)) != worst)
        solution = problem.solve(solution.values * (free | CORE), free, rough.constant, rough.scale)

    known = solution.free & ~_vague(solution)
    for index in np.flatnonzero(known & CORE).tolist():
        known[index] = problem.bounds_from_above(solution, index)
    # A term only modifies its parameter: falloff and grip go with mu, and each stiffness's own.
    known[3:] &= known[[2, 0, 1, 2]]
    if not known.any():
        raise ValueError(
            "the data determine none of cx, cy and mu; check the columns, their units and signs"
        )
    return _report(data, problem, solution, known, noisy)


def _choose_form(problem: Problem, noisy: bool) -> Solution:
    """Stiffness constant or growing with load; with friction, or as if the force never leveled."""
    start, scale = starting_values(problem), 0.05 if noisy else None
    forms = []
    for constant in (True, False):
        free = problem.informative(constant)
        # From a poor start, a loss that gives up on far points would give up on good ones.
        forms.append(problem.solve(start, free, constant, scale, loss="soft_l1"))
    scale = min(form.robust_scale for form in forms) if noisy else None
    solutions = [
        problem.solve(values, free, form.constant, scale)
        for form in forms
        for values, free in (
            (form.values, form.free),
            (np.where(OF_FRICTION, NO_KNEE, form.values), form.free & ~OF_FRICTION),
        )
    ]
    return min(solutions, key=lambda each: each.information_criterion)


def _vague(solution: Solution) -> np.ndarray:
    clearly_there = ~CORE & (np.abs(solution.values) > 3.0 * solution.half_widths)
    return ~(solution.half_widths <= _WIDEST) & ~clearly_there


def _report(
    data: TireData, problem: Problem, solution: Solution, known: np.ndarray, noisy: bool
) -> TireFit:
    estimates, undetermined, notes = {}, {}, list(data.notes)
    for index, name in enumerate(NAMES):
        if known[index]:
            ends = solution.values[index] + solution.half_widths[index] * np.array([0, -1, 1])
            value, low, high = (np.exp(ends) if CORE[index] else ends).tolist()
            estimates[name] = Estimate(value, low, high) if noisy else Estimate(value, None, None)
        elif solution.constant and problem.spans_loads and name[:3] in ("cx_", "cy_"):
            undetermined[name] = "stiffness is the same at all loads"
        else:
            undetermined[name] = f"needs {_NEEDS[name]}"
    for name in estimates.keys() & UNITS.keys():
        per_load = estimates[name].value / problem.nominal_load
        if not _USUAL_STIFFNESS[0] < per_load < _USUAL_STIFFNESS[1]:
            notes.append(f"{name} is {per_load:.2g} times the load, not 10 to 40; check the units.")

    fitted = problem.forces(solution.values, solution.constant)
    errors = np.where(problem.used, data.forces - fitted, 0.0)
    outliers = np.abs(errors) > 3.0 * (solution.scale or math.inf) * data.load
    rms_error = float(np.sqrt(np.mean(errors[problem.used & ~outliers] ** 2)))
    return TireFit(
        estimates,
        undetermined,
        problem.nominal_load,
        solution.constant and problem.spans_loads,
        rms_error,
        tuple(notes),
        data,
        fitted,
        outliers,
        problem.used & ~outliers,
    )

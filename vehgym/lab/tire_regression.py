"""Robust least squares on the Dugoff law, with intervals that allow for uneven noise.

Errors are counted in force over load. cx, cy and mu are fitted as logarithms.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from vehgym.params.tire_data import TireData
from vehgym.physics.compiler import kernel
from vehgym.physics.tire import degressive, dugoff, friction_left

NAMES = (
    *("cx", "cy", "mu", "falloff"),
    *("cx_load_sensitivity", "cy_load_sensitivity", "grip_load_sensitivity"),
)
CORE = np.arange(len(NAMES)) < 3
OF_FRICTION = np.isin(NAMES, ("mu", "falloff", "grip_load_sensitivity"))
NO_KNEE = np.array([0.0, 0.0, 5.0, 0.0, 0.0, 0.0, 0.0])  # friction that no force comes near
_BOUNDS = np.array([[-10.0, 25.0]] * 2 + [[-7.0, 5.0], [-1.0, 0.99]] + [[-1.5, 1.5]] * 3).T
_CAUCHY = 2.385 * 1.4826  # times the median error: 95% as efficient as least squares
_LEAST_SCALE = 1e-3  # so that data without noise have no outliers
_LOAD_SPREAD = 0.05  # standard deviation over mean, below which there is just one load


@dataclass(frozen=True, eq=False)
class Solution:
    values: np.ndarray  # in the order of NAMES
    free: np.ndarray  # which of them were fitted
    constant: bool  # whether stiffness is the same at all loads
    scale: float | None  # the error at which a point has half its weight; None for plain squares
    errors: np.ndarray
    jacobian: np.ndarray  # of the errors, by the free values

    @property
    def robust_scale(self) -> float:
        return max(_CAUCHY * float(np.median(np.abs(self.errors))), _LEAST_SCALE)

    @cached_property
    def weights(self) -> np.ndarray:
        return 1.0 / (1.0 + (self.errors / (self.scale or math.inf)) ** 2)

    @property
    def information_criterion(self) -> float:
        """Schwarz's, for Cauchy or normal errors."""
        count = len(self.errors)
        if self.scale:
            misfit = -(2.385**2) * np.log(self.weights).sum()
        else:
            misfit = count * math.log(np.mean(self.errors**2) + 1e-30)
        return float(misfit + self.free.sum() * math.log(count))

    @cached_property
    def half_widths(self) -> np.ndarray:
        """Of the 95% intervals, by Huber's sandwich; huge for a value that changes nothing."""
        from scipy.special import stdtrit

        jacobian, weights = self.jacobian, self.weights
        count, fitted = jacobian.shape
        ridge = _ridge(jacobian)
        inverse = np.linalg.inv((jacobian.T * weights) @ jacobian + ridge)
        leverage = np.minimum(weights * np.sum(jacobian @ inverse * jacobian, axis=1), 0.99)
        pulls = weights * self.errors / (1.0 - leverage)
        spread = (jacobian.T * pulls**2) @ jacobian + ridge * max(np.mean(pulls**2), 1e-8)
        bending = np.maximum(weights * (2.0 * weights - 1.0), 0.0)  # the loss's second derivative
        give = np.linalg.inv((jacobian.T * bending) @ jacobian + ridge)
        deviations = np.sqrt(np.abs(np.diag(give @ spread @ give)))
        widths = np.full(len(NAMES), np.inf)
        widths[self.free] = stdtrit(max(count - fitted, 1), 0.975) * deviations
        return widths


@dataclass(frozen=True, eq=False)
class Problem:
    inputs: np.ndarray  # slip, tan α and load, shape (3, n)
    measured: np.ndarray  # fx and fy
    used: np.ndarray  # not a force at zero slip, which is zero for all parameters
    nominal_load: float

    @classmethod
    def of(cls, data: TireData, nominal_load: float) -> Self:
        inputs = np.array([data.slip, np.tan(data.slip_angle), data.load])
        return cls(inputs, data.forces, np.isfinite(data.forces) & (inputs[:2] != 0), nominal_load)

    @property
    def size(self) -> int:
        return int(self.used.sum())

    @cached_property
    def spans_loads(self) -> bool:
        return bool(self.inputs[2].std() > _LOAD_SPREAD * self.inputs[2].mean())

    def sample(self, count: int) -> Self:
        """Up to `count` rows for each force, so that a few lateral runs are not lost."""
        rng = np.random.default_rng(0)
        rows = np.union1d(*(rng.permutation(np.flatnonzero(used))[:count] for used in self.used))
        inputs, measured, used = (a.take(rows, 1) for a in (self.inputs, self.measured, self.used))
        return replace(self, inputs=inputs, measured=measured, used=used)

    def informative(self, constant: bool) -> np.ndarray:
        """Which values can change any error at all."""
        along, across = self.inputs[0].any(), self.inputs[1].any()
        growing = self.spans_loads and not constant
        return np.array(
            [along, across, True, True, along and growing, across and growing, self.spans_loads]
        )

    def forces(self, values: np.ndarray, constant: bool) -> np.ndarray:
        forces = np.empty(self.measured.shape)
        _predict(values, constant, float(self.nominal_load), self.inputs, forces)
        return forces

    def errors(self, values: np.ndarray, constant: bool) -> np.ndarray:
        return ((self.forces(values, constant) - self.measured) / self.inputs[2])[self.used]

    def solve(
        self,
        start: np.ndarray,
        free: np.ndarray,
        constant: bool,
        scale: float | None,
        loss: str = "cauchy",
    ) -> Solution:
        from scipy.optimize import least_squares

        values = np.clip(start, *_BOUNDS)

        def errors(trial: np.ndarray) -> np.ndarray:
            values[free] = trial
            return self.errors(values, constant)

        def jacobian(trial: np.ndarray) -> np.ndarray:
            center = errors(trial)
            return (
                np.array([errors(trial + s) - center for s in 1e-7 * np.eye(len(trial))]).T / 1e-7
            )

        best = least_squares(
            errors,
            values[free],
            jacobian,
            _BOUNDS[:, free],
            loss=loss if scale else "linear",
            f_scale=scale or 1.0,
            ftol=1e-7,
            max_nfev=60,
        ).x
        slopes = jacobian(best)  # SciPy's own is scaled by the loss
        return Solution(values, free, constant, scale, errors(best), slopes)

    def bounds_from_above(self, solution: Solution, index: int) -> bool:
        """Whether half as much again of a parameter would fit clearly worse, whatever the others.

        The law is exactly linear up to a knee. Data that end below it can put the knee on their
        last few points to follow the noise, and the interval there looks narrow.
        """
        larger = solution.values + math.log(1.5) * (np.arange(len(NAMES)) == index)
        root = np.sqrt(solution.weights)
        change = root * (self.errors(larger, solution.constant) - solution.errors)
        others = solution.jacobian[:, np.flatnonzero(solution.free) != index] * root[:, None]
        change -= others @ np.linalg.solve(others.T @ others + _ridge(others), others.T @ change)
        # Against the noise where the change is: noise in proportion to force is largest there.
        noise = np.linalg.norm(change * root * solution.errors)
        return bool(change @ change > max(5.0 * noise, 1e-6))


def starting_values(problem: Problem) -> np.ndarray:
    """Friction from the largest forces, then each stiffness from a coarse scan."""
    ratios = np.abs(problem.measured / problem.inputs[2])[problem.used]
    values = np.zeros(len(NAMES))
    values[:3] = np.log([20.0 * problem.nominal_load] * 2 + [np.quantile(ratios, 0.9) * 1.1 + 1e-3])
    scan = np.log(np.geomspace(0.1, 300.0, 19) * problem.nominal_load)
    for index in (0, 1):
        trials = np.where(np.arange(len(NAMES)) == index, scan[:, None], values)
        values = min(trials, key=lambda trial: np.abs(problem.errors(trial, False)).sum())
    return values


def _ridge(jacobian: np.ndarray) -> np.ndarray:
    """Keeps rounding errors from passing as knowledge of a direction that the data miss."""
    return 1e-12 * len(jacobian) * np.eye(jacobian.shape[1])


@kernel
def _predict(
    values: np.ndarray, constant: bool, nominal_load: float, inputs: np.ndarray, forces: np.ndarray
) -> None:
    cx, cy, mu = math.exp(values[0]), math.exp(values[1]), math.exp(values[2])
    falloff, x_fall, y_fall, grip_fall = values[3], values[4], values[5], values[6]
    for i in range(inputs.shape[1]):
        slip, tan_alpha, ratio = inputs[0, i], inputs[1, i], inputs[2, i] / nominal_load
        grip = mu * nominal_load * degressive(ratio, grip_fall)
        grip *= friction_left(slip, tan_alpha, falloff, 0.0)
        along = cx if constant else cx * degressive(ratio, x_fall)
        across = cy if constant else cy * degressive(ratio, y_fall)
        forces[0, i], forces[1, i] = dugoff(slip, tan_alpha, grip, along, across, 1.0)

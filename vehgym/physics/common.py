"""Constants and small arithmetic that vectorizes."""

import math

from vehgym.physics.compiler import law

GRAVITY = 9.81  # m/s²
AIR_DENSITY = 1.2  # kg/m³
BAR = 1e5  # Pa
STANDSTILL = 0.1  # m/s below which a car counts as stopped
LOCKED_SLIP = 0.9  # beyond which a wheel counts as locked
LEAST_LOCK_SPEED = 2.0  # m/s below which locks and braking efficiency no longer count
SPIN_ANGLE = math.radians(30.0)  # of sideslip


@law
def at_least(value: float, low: float) -> float:
    """`max` as one machine instruction; the built-in spends more on NaN."""
    return value if value > low else low


@law
def at_most(value: float, high: float) -> float:
    return value if value < high else high


@law
def clamp(value: float, low: float, high: float) -> float:
    return at_most(at_least(value, low), high)


@law
def flush(value: float) -> float:
    """End a decay at zero: many processors are slow at the subnormal numbers on the way."""
    return value if abs(value) > 1e-30 else 0.0


@law
def lag_share(time_constant: float, dt: float) -> float:
    """The share of its remaining gap that a first-order lag closes in dt [s]."""
    return 1.0 - math.exp(-dt / time_constant) if time_constant > 0.0 else 1.0


@law
def sine_cosine(angle: float) -> tuple[float, float]:
    """Taylor series, good to 1e-8 up to 1 rad. A library call would stop vectorization."""
    square = angle * angle
    sine = 1.0 / 5040.0 - square * (1.0 / 362880.0 - square * (1.0 / 39916800.0))
    sine = 1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0 - square * sine))
    cosine = 1.0 / 720.0 - square * (1.0 / 40320.0 - square * (1.0 / 3628800.0))
    cosine = 1.0 - square * (0.5 - square * (1.0 / 24.0 - square * cosine))
    return angle * sine, cosine


@law
def rotate(x: float, y: float, sine: float, cosine: float) -> tuple[float, float]:
    """Turn a vector counterclockwise."""
    return x * cosine - y * sine, x * sine + y * cosine


@law
def arctangent(y: float, x: float) -> float:
    """`atan2` to 1e-7, by halving the angle three times. A library call would not vectorize."""
    first = x + math.sqrt(x * x + y * y)
    second = first + math.sqrt(first * first + y * y)
    ratio = y / at_least(second + math.sqrt(second * second + y * y), 1e-300)
    square = ratio * ratio
    series = 1.0 / 9.0 - square * (1.0 / 11.0 - square * (1.0 / 13.0 - square * (1.0 / 15.0)))
    series = 1.0 - square * (1.0 / 3.0 - square * (0.2 - square * (1.0 / 7.0 - square * series)))
    return math.pi if (first == 0.0) & (x < 0.0) else 8.0 * ratio * series

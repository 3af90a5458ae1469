"""Vertical forces at one corner. Travel is positive in compression."""

from vehgym.physics.common import at_least
from vehgym.physics.compiler import law


@law
def corner_height(heave: float, roll: float, pitch: float, x: float, y: float) -> float:
    """Rise of the body at (x, y) for small angles; given rates, it returns a rate."""
    return heave + y * roll - x * pitch


@law
def spring_damper(travel: float, rate: float, stiffness: float, damping: float) -> float:
    """Force [N] that pushes the two ends apart, beyond the static load."""
    return stiffness * travel + damping * rate


@law
def tire_load(
    static: float, squeeze: float, rate: float, stiffness: float, damping: float
) -> float:
    """Normal force [N]. A tire can leave the road, but not pull on it."""
    return at_least(static + spring_damper(squeeze, rate, stiffness, damping), 0.0)

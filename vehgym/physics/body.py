"""The body's motion in the road plane."""

from vehgym.physics.common import rotate
from vehgym.physics.compiler import law


@law
def drag(velocity: float, speed: float, half_density_area: float) -> float:
    """One component of the air's force [N], from that component of velocity [m/s]."""
    return -half_density_area * speed * velocity


@law
def turn_frame(vx: float, vy: float, angle: float) -> tuple[float, float]:
    """The same velocity after the body has yawed by a small angle.

    Second order: with the usual first-order terms, a spinning car gains energy.
    """
    return rotate(vx, vy, -angle, 1.0 - 0.5 * angle * angle)

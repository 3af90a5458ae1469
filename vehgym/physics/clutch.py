"""A wet multi-plate clutch. Pressure is a share of the line pressure, from 0 to 1."""

from typing import Any

from vehgym.physics.common import at_least, clamp
from vehgym.physics.compiler import law

STUCK_SLIP = 1e-3  # rad/s below which static friction holds
FRICTION_POINTS = 4


@law
def effective_radius(inner: float, outer: float) -> float:
    """The lever of friction on a ring under even pressure [m]."""
    return 2.0 / 3.0 * (outer**3 - inner**3) / (outer**2 - inner**2)


@law
def lining_friction(lining: Any, slip: float) -> float:
    """Straight lines through the lining's points, level beyond the last; more while stuck."""
    slip, friction = abs(slip), lining.friction
    for part in range(FRICTION_POINTS - 1):
        friction += lining.slope[part] * clamp(slip - lining.start[part], 0.0, lining.span[part])
    return friction * (lining.static_factor if slip < STUCK_SLIP else 1.0)


@law
def capacity(pressure: float, preload: float, size: float, friction: float) -> float:
    """The most torque it carries [N·m]; size is force times radius times surfaces."""
    return at_least(pressure - preload, 0.0) * size * friction

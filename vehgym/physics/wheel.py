"""A wheel's spin, and where it points."""

import math

from vehgym.physics.common import clamp
from vehgym.physics.compiler import law


@law
def spin(speed: float, torque: float, friction_torque: float, dt_per_inertia: float) -> float:
    """Advance a shaft [rad/s]. Friction is a clamped impulse: it sticks, and never reverses."""
    free = speed + torque * dt_per_inertia
    hold = friction_torque * dt_per_inertia
    return free - clamp(free, -hold, hold)


@law
def ackermann(sine: float, cosine: float, offset_per_wheelbase: float) -> tuple[float, float]:
    """Sine and cosine of a wheel that turns about the same point as one on the center line."""
    forward = cosine - sine * offset_per_wheelbase
    scale = 1.0 / math.sqrt(sine * sine + forward * forward)
    return sine * scale, forward * scale

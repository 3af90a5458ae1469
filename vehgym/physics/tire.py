"""The Dugoff tire (Dugoff, Fancher and Segel, 1970), with relaxation and falling friction.

Slip is (ωR − v)/|v|, negative in braking. A positive slip angle gives a negative lateral force.
"""

import math

from vehgym.physics.common import at_least, at_most, clamp
from vehgym.physics.compiler import law

CALIBRATION_SPEED = 20.0  # m/s at which a surface's friction and fall-off are given
LOW_SPEED = 2.5  # m/s below which the tread is damped
CRAWL_SPEED = 1.0  # m/s below which sliding passes into sticking


@law
def dugoff(
    slip: float, tan_alpha: float, grip: float, cx: float, cy: float, direction: float
) -> tuple[float, float]:
    """Forces [N] from grip = μ·Fz [N]; `direction` is the sign of the wheel's travel.

    Written over one denominator, which is regular at lock and at zero slip.
    """
    demand_x, demand_y = cx * slip, cy * tan_alpha
    demand = 2.0 * math.sqrt(demand_x * demand_x + demand_y * demand_y)
    rolling = at_least(1.0 + slip * direction, 0.0)
    supply = grip * rolling
    sliding = supply < demand
    top = grip * (2.0 * demand - supply) if sliding else 1.0
    bottom = demand * demand if sliding else rolling
    share = top / at_least(bottom, 1e-300)
    return demand_x * share, -demand_y * share


@law
def speed_fade(sensitivity: float, speed: float) -> float:
    """The share of friction that a sliding tire loses at this speed [m/s]."""
    return sensitivity * (speed - CALIBRATION_SPEED)


@law
def friction_left(slip: float, tan_alpha: float, falloff: float, fade: float) -> float:
    """The share of the surface's friction that remains at this combined slip."""
    sliding = at_most(math.sqrt(slip * slip + tan_alpha * tan_alpha), 1.0)
    return (1.0 - falloff * sliding) * clamp(1.0 - fade * sliding, 0.5, 1.3)


@law
def degressive(load_ratio: float, sensitivity: float) -> float:
    """How stiffness or grip grows with load over nominal load: less than in proportion."""
    return load_ratio * at_least(1.0 + sensitivity - sensitivity * load_ratio, 0.5)


@law
def temperature_factor(celsius: float) -> float:
    """Longitudinal stiffness over its value at 25 °C."""
    return 1.0 - 0.005 * (celsius - 25.0)


@law
def relax(slip: float, slide_speed: float, rate: float, keep: float, stick_slip: float) -> float:
    """Advance a lagged slip; rate is dt/σ and keep is 1/(1 + |v|·dt/σ).

    The step is implicit, so it holds at standstill. A tread that has stopped sliding holds no
    more than `stick_slip`: without that limit, a car would spring back from a locked stop.
    """
    limit = stick_slip + abs(slide_speed) * (1.0 / CRAWL_SPEED)
    return clamp((slip + slide_speed * rate) * keep, -limit, limit)


@law
def low_speed_share(speed: float) -> float:
    """One at rest, falling smoothly to zero at LOW_SPEED."""
    ratio = at_most(speed * (1.0 / LOW_SPEED), 1.0)
    return 1.0 - ratio * ratio * (3.0 - 2.0 * ratio)


@law
def braking_force(
    braking_slip: float, grip: float, cx: float, falloff: float, fade: float
) -> float:
    """Steady force [N] in straight braking, force and slip both counted positive."""
    left = friction_left(braking_slip, 0.0, falloff, fade)
    return -dugoff(-braking_slip, 0.0, grip * left, cx, 0.0, 1.0)[0]


@law
def braking_peak(grip: float, cx: float, falloff: float, fade: float) -> tuple[float, float]:
    """The most braking force [N] that any slip gives, and that slip.

    The slip zeroes the force's derivative, expanded in slip. The curve is flat there, so the
    force is right to about 1e-4.
    """
    softness = grip / at_least(4.0 * cx, 1e-9)
    decline = at_least(falloff + fade, 1e-9)
    slip = at_most(math.sqrt(softness / (decline * (1.0 + softness * (2.0 + decline)))), 1.0)
    peak = braking_force(slip, grip, cx, falloff, fade)
    locked = grip * friction_left(1.0, 0.0, falloff, fade)
    return at_least(peak, locked), slip if peak > locked else 1.0

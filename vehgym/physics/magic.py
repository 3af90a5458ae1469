"""The Magic Formula, PAC2002 and MF 5.2: steady fx and fy, pure and combined, at zero camber.

`coefficients` is a packed `params.tir.MagicFormula`. Forces are computed per unit of load, so
nothing divides by it. The series in place of library calls let a lane loop vectorize.
"""

import math
from typing import Any

from vehgym.physics.common import at_least, at_most, clamp, sine_cosine
from vehgym.physics.compiler import law
from vehgym.physics.similarity import slip_gain

Record = Any
_FAR = 1e6  # a slip at which every curve has long been level
_LEAST = 1e-3  # keeps a peak, a stiffness or a divisor positive where its polynomial is not


@law
def magic_forces(
    coefficients: Record,
    slip: float,
    tan_alpha: float,
    load: float,
    friction: float,
    stiffness: float,
) -> tuple[float, float]:
    """Forces [N]. `friction` scales the peaks alone, and `stiffness` the slopes at zero slip."""
    c, gain = coefficients, slip_gain(slip, tan_alpha, friction, stiffness)
    kappa, alpha = clamp(slip * gain, -_FAR, _FAR), clamp(tan_alpha * gain, -_FAR, _FAR)
    dfz = at_most(load, c.max_load) / c.nominal_load - 1.0

    bx = c.rbx1 * _cosine_of_arctangent(c.rbx2 * kappa)
    fx = _pure_x(c, kappa, dfz) * _weight(alpha, c.rhx1, bx, c.rcx1, c.rex1 + c.rex2 * dfz)

    by, shift = c.rby1 * _cosine_of_arctangent(c.rby2 * (alpha - c.rby3)), c.rhy1 + c.rhy2 * dfz
    fy = _pure_y(c, alpha, dfz) * _weight(kappa, shift, by, c.rcy1, c.rey1 + c.rey2 * dfz)
    induced = peak_y(c, dfz) * (c.rvy1 + c.rvy2 * dfz) * _cosine_of_arctangent(c.rvy4 * alpha)
    fy += induced * _sine_cosine(c.rvy5 * _arctangent(c.rvy6 * kappa))[0]
    return fx * (friction * load), fy * (friction * load)


@law
def peak_x(c: Record, dfz: float) -> float:
    """Peak force over load; `dfz` is the load's excess over the nominal one, as a share of it."""
    return at_least(c.pdx1 + c.pdx2 * dfz, _LEAST)


@law
def peak_y(c: Record, dfz: float) -> float:
    return at_least(c.pdy1 + c.pdy2 * dfz, _LEAST)


@law
def slope_x(c: Record, dfz: float) -> float:
    """Slip stiffness over load."""
    return at_least(c.pkx1 + c.pkx2 * dfz, _LEAST) * _exponential(c.pkx3 * dfz)


@law
def slope_y(c: Record, dfz: float) -> float:
    """Cornering stiffness over load, counted positive; sin(2 atan x) is 2x/(1 + x²)."""
    return -2.0 * c.pky1 * c.pky2 / (c.pky2 * c.pky2 + (1.0 + dfz) * (1.0 + dfz))


@law
def _pure_x(c: Record, kappa: float, dfz: float) -> float:
    x = kappa + c.phx1 + c.phx2 * dfz
    e = (c.pex1 + (c.pex2 + c.pex3 * dfz) * dfz) * (1.0 - (c.pex4 if x > 0.0 else -c.pex4))
    return _curve(x, slope_x(c, dfz), c.pcx1, peak_x(c, dfz), e) + c.pvx1 + c.pvx2 * dfz


@law
def _pure_y(c: Record, alpha: float, dfz: float) -> float:
    x = alpha + c.phy1 + c.phy2 * dfz
    e = (c.pey1 + c.pey2 * dfz) * (1.0 - (c.pey3 if x > 0.0 else -c.pey3))
    return c.pvy1 + c.pvy2 * dfz - _curve(x, slope_y(c, dfz), c.pcy1, peak_y(c, dfz), e)


@law
def _curve(x: float, slope: float, c: float, d: float, e: float) -> float:
    """D sin(C atan(Bx − E(Bx − atan Bx))), stopped where it would turn against the slip."""
    return d * _sine_cosine(clamp(_angle(x * slope / (c * d), c, e), -math.pi, math.pi))[0]


@law
def _weight(other: float, shift: float, b: float, c: float, e: float) -> float:
    """The share of a force that the other slip leaves. Below zero, the tire would push."""
    top = _sine_cosine(at_most(abs(_angle(b * (other + shift), c, e)), 0.5 * math.pi))[1]
    return at_least(top, 0.0) / at_least(_sine_cosine(_angle(b * shift, c, e))[1], _LEAST)


@law
def _angle(bx: float, c: float, e: float) -> float:
    return c * _arctangent(bx - at_most(e, 1.0) * (bx - _arctangent(bx)))


@law
def _arctangent(x: float) -> float:
    """Abramowitz and Stegun 4.4.49, good to 2e-8. The roots in `arctangent` cost twice as much."""
    size = abs(x)
    ratio = at_most(size, 1.0) / at_least(size, 1.0)
    z = ratio * ratio
    z2 = z * z
    low = (-0.3333314528 + 0.1999355085 * z) + z2 * (-0.1420889944 + 0.1065626393 * z)
    high = (-0.0752896400 + 0.0429096138 * z) + z2 * (-0.0161657367 + 0.0028662257 * z)
    angle = ratio + ratio * z * (low + z2 * z2 * high)
    return math.copysign(0.5 * math.pi - angle if size > 1.0 else angle, x)


@law
def _cosine_of_arctangent(x: float) -> float:
    return 1.0 / math.sqrt(1.0 + x * x)


@law
def _sine_cosine(angle: float) -> tuple[float, float]:
    """From a quarter of the angle, doubled twice: good to 1e-7 up to 4 rad."""
    sine, cosine = sine_cosine(0.25 * angle)
    sine, cosine = 2.0 * sine * cosine, 1.0 - 2.0 * sine * sine
    return 2.0 * sine * cosine, 1.0 - 2.0 * sine * sine


@law
def _exponential(x: float) -> float:
    """The 16th power of a series: good to 1e-6 from −3 to 3."""
    x = clamp(x, -16.0, 16.0) * (1.0 / 16.0)
    root = 1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0))
    root = 1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * root)))
    fourth = (root * root) * (root * root)
    return (fourth * fourth) * (fourth * fourth)

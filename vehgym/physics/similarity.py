"""A measured tire on another road: the same curves, shrunk along both axes.

After the similarity method in Pacejka, Tire and Vehicle Dynamics, section 4.2.
"""

from vehgym.physics.common import at_least, at_most
from vehgym.physics.compiler import law


@law
def slip_gain(slip: float, tan_alpha: float, friction: float, stiffness: float) -> float:
    """The factor on both slips at which the test surface gives this road's force over `friction`.

    It is stiffness/friction at small slip and fades to one at full slip. Left constant, it would
    make a wheel on snow act as locked from 15% slip on.
    """
    sliding = at_most(at_least(abs(slip), abs(tan_alpha)), 1.0)
    return stiffness / at_least(friction + (stiffness - friction) * sliding, 1e-9)

"""A hydrodynamic torque converter, from its curves over the speed ratio."""

import numpy as np

from vehgym.physics.common import at_least, clamp
from vehgym.physics.compiler import law

CELLS = 200  # of the table, from speed ratio 0 to 1


@law
def converter_torques(table: np.ndarray, impeller: float, turbine: float) -> tuple[float, float]:
    """Torque [N·m] taken from the impeller and given to the turbine, at these speeds [rad/s].

    A row of `table` holds 1/K² and the torque ratio. Overrun mirrors drive, with ratio 1.
    """
    driving = impeller >= turbine
    faster, slower = (impeller, turbine) if driving else (turbine, impeller)
    faster = at_least(faster, 1e-9)
    position = clamp(slower / faster * CELLS, 0.0, CELLS - 1e-9)
    cell = np.uint32(np.int32(position))
    after, part = cell + np.uint32(1), position - np.int32(position)
    torque = faster * faster * (table[cell, 0] + part * (table[after, 0] - table[cell, 0]))
    ratio = table[cell, 1] + part * (table[after, 1] - table[cell, 1])
    return (torque, torque * ratio) if driving else (-torque, -torque)

"""Tires from Python: forces on NumPy arrays, fits and tables."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vehgym.lab.tire_curves import checked_arrays, forces
from vehgym.lab.tire_export import TireTable, make_table
from vehgym.lab.tire_fit import TireFit, fit
from vehgym.params.tir import read_tir
from vehgym.params.tire import load_tire
from vehgym.physics import tire as laws
from vehgym.physics.compiler import kernel

__all__ = ["TireFit", "TireTable", "dugoff", "fit", "forces", "load_tire", "make_table", "read_tir"]


def dugoff(
    slip: ArrayLike,
    slip_angle: ArrayLike,
    load: ArrayLike,
    cx: ArrayLike = 1e5,
    cy: ArrayLike = 8e4,
    mu: ArrayLike = 1.0,
) -> tuple[Any, Any]:
    """The classic Dugoff forces fx and fy [N] of a tire that travels forward. Arguments broadcast.

    Slip is negative in braking, and a positive slip angle [rad] gives a negative fy.
    """
    slips, angles, loads, cxs, cys, mus = checked_arrays(
        slip=slip, slip_angle=slip_angle, load=load, cx=cx, cy=cy, mu=mu
    )
    columns = np.array(np.broadcast_arrays(slips, np.tan(angles), mus * loads, cxs, cys), order="C")
    _dugoff_in_place(columns.reshape(5, -1))
    return columns[0].copy(), columns[1].copy()


@kernel
def _dugoff_in_place(table: np.ndarray) -> None:
    for i in range(table.shape[1]):
        table[0, i], table[1, i] = laws.dugoff(
            table[0, i], table[1, i], table[2, i], table[3, i], table[4, i], 1.0
        )

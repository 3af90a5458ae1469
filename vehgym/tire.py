"""Tire laws on NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vehgym.physics import tire as laws
from vehgym.physics.compiler import kernel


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
    given = {"slip": slip, "slip_angle": slip_angle, "load": load, "cx": cx, "cy": cy, "mu": mu}
    arrays = {name: np.asarray(value, float) for name, value in given.items()}
    for name, values in arrays.items():
        if not np.isfinite(values).all():
            raise ValueError(f"{name} must be finite")
        if not name.startswith("slip") and (values < 0.0).any():
            raise ValueError(f"{name} must not be negative")
    if (np.abs(arrays["slip_angle"]) > np.pi / 2).any():
        raise ValueError("slip_angle is in radians, and must lie within ±π/2")
    slips, angles, loads, cxs, cys, mus = arrays.values()
    columns = np.array(np.broadcast_arrays(slips, np.tan(angles), mus * loads, cxs, cys), order="C")
    _dugoff_in_place(columns.reshape(5, -1))
    return columns[0].copy(), columns[1].copy()


@kernel
def _dugoff_in_place(table: np.ndarray) -> None:
    for i in range(table.shape[1]):
        table[0, i], table[1, i] = laws.dugoff(
            table[0, i], table[1, i], table[2, i], table[3, i], table[4, i], 1.0
        )

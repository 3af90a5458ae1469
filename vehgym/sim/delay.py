"""A delay of whole ticks that differs from lane to lane, and still vectorizes."""

import numpy as np

from vehgym.physics.compiler import law


@law
def delay(queue: np.ndarray, lane: int, first: int, size: int, ticks: float, value: float) -> float:
    """Enter `value` in rows `first` to `first + size`; return the one entered `ticks` calls ago."""
    for slot in range(size - 1):
        waiting = queue[first + slot + 1, lane]
        queue[first + slot, lane] = value if slot >= ticks else waiting
    queue[first + size - 1, lane] = value
    return queue[first, lane]

"""A delay of whole ticks that differs from lane to lane, and still vectorizes."""

from collections.abc import Callable

import numpy as np

from vehgym.physics.compiler import law


def delay_line(size: int) -> Callable[[np.ndarray, int, int, float, float], float]:
    """The size must be a constant. Else this loop is vectorized, in place of the lane loop."""

    @law
    def delay(queue: np.ndarray, lane: int, first: int, ticks: float, value: float) -> float:
        """Enter `value` in the rows from `first`; return the one entered `ticks` calls ago."""
        for slot in range(size - 1):
            waiting = queue[first + slot + 1, lane]
            queue[first + slot, lane] = value if slot >= ticks else waiting
        queue[first + size - 1, lane] = value
        return queue[first, lane]

    return delay

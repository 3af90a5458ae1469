"""The whole of an episode's trip, for controllers that are marked as having preview."""

from typing import Any

import numpy as np

from vehgym.physics.compiler import kernel
from vehgym.sim.layout import LANES
from vehgym.sim.trip import NOW, read_trip, seek
from vehgym.tasks.task import Trip


def preview_trip(tiles: np.ndarray, env: int, knots: np.ndarray, period: float) -> Trip:
    """Call it right after the reset."""
    tile, lane = tiles[env // LANES :][:1].copy(), env % LANES
    drawn = {name: tile["conditions"][name][0, lane] for name in ("time_limit", "grade", "load")}
    time = np.arange(int(np.ceil(drawn["time_limit"] / period)) + 1) * period
    speed, grade = np.empty((2, len(time)))
    _sample(tile, lane, knots, time, speed, grade)
    return Trip(time, speed, grade + drawn["grade"], float(drawn["load"]))


@kernel
def _sample(tiles: Any, lane: int, knots: Any, times: np.ndarray, speed: Any, grade: Any) -> None:
    for index, time in enumerate(times):
        seek(tiles[0], lane, NOW, knots, time)
        speed[index], _, grade[index] = read_trip(tiles[0].trip, lane, NOW, time)

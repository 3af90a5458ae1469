"""The clock of a replay."""

import math
from numbers import Real

from vehgym.sim.layout import TICK


def check_speed(speed: float) -> float:
    if not isinstance(speed, Real) or not 0.0 < speed < math.inf:
        raise ValueError(f"the playback speed must be a positive number, not {speed!r}")
    return float(speed)


class Playback:
    def __init__(self, duration: float, speed: float) -> None:
        self._duration, self._speed = duration, check_speed(speed)
        self.time = 0.0
        self.paused = False

    def advance(self, seconds: float) -> None:
        """Let real time pass. The replay rests on its last frame."""
        if not self.paused:
            self._seek(self.time + seconds * self._speed)

    def toggle(self) -> None:
        if self.time < self._duration:
            self.paused = not self.paused
        else:
            self.restart()

    def step(self, ticks: int) -> None:
        self.paused = True
        self._seek((round(self.time / TICK) + ticks) * TICK)

    def restart(self) -> None:
        self.time, self.paused = 0.0, False

    def _seek(self, time: float) -> None:
        self.time = min(max(time, 0.0), self._duration)

"""The clock of a replay."""

import math
from numbers import Real

import numpy as np

SPEEDS = (0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)


def check_speed(speed: float) -> float:
    if not isinstance(speed, Real) or not 0.0 < speed < math.inf:
        raise ValueError(f"the playback speed must be a positive number, not {speed!r}")
    return float(speed)


def check_stretch(start: float, end: float | None, duration: float) -> tuple[float, float]:
    """An `end` beyond the run's is the run's."""
    if not isinstance(start, Real) or not (start == 0.0 or 0.0 < start < duration):
        raise ValueError(f"start must lie from 0 to under the run's {duration:g} s, not {start!r}")
    if end is not None and not (isinstance(end, Real) and end > start):
        raise ValueError(f"end must lie after the start at {start:g} s, not {end!r}")
    return float(start), duration if end is None else min(float(end), duration)


class Playback:
    """Runs over `times` [s], the samples of the longest run."""

    def __init__(self, times: np.ndarray, speed: float) -> None:
        self._times, self.speed = times, check_speed(speed)
        self.start, self.end = float(times[0]), float(times[-1])
        self.time = self.start
        self.paused = self.looping = False

    @property
    def running(self) -> bool:
        return not self.paused and (self.looping or self.time < self.end)

    def advance(self, seconds: float) -> None:
        """Let real time pass. The replay rests on its last frame, unless it loops."""
        if self.running:
            self.seek(self.start if self.time >= self.end else self.time + seconds * self.speed)

    def toggle(self) -> None:
        if self.time < self.end:
            self.paused = not self.paused
        else:
            self.time, self.paused = self.start, False

    def step(self, samples: int) -> None:
        self.paused = True
        index = int(self._times.searchsorted(self.time + 1e-9)) - 1 + samples
        self.seek(float(self._times[min(max(index, 0), len(self._times) - 1)]))

    def seek(self, time: float) -> None:
        self.time = min(max(time, self.start), self.end)

    def faster(self) -> None:
        self.speed = next((each for each in SPEEDS if each > self.speed), self.speed)

    def slower(self) -> None:
        self.speed = next((each for each in reversed(SPEEDS) if each < self.speed), self.speed)

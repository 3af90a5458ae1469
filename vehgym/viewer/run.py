"""A recording, checked once and ready to draw."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from vehgym.physics.common import LOCKED_SLIP, STANDSTILL
from vehgym.sim.layout import WHEELS
from vehgym.sim.recording import Recording
from vehgym.viewer.meta import read_meta
from vehgym.viewer.theme import SERIES, Color

MAX_GHOSTS = len(SERIES) - 1

_CAR_CHANNELS = ("time", "x", "y", "yaw", "vx", "vy", "yaw_rate", "steer", "distance")
_WHEEL_CHANNELS = ("wheel_speed", "slip", "lateral_slip", "pressure")
# The ABS metrics draw the same lines, so that the picture agrees with the figures.
_LEAST_LOCK_SPEED = 2.0  # m/s


class Run:
    def __init__(self, recording: Recording, color: Color = SERIES[0]) -> None:
        _check_channels(recording)
        self.channels = recording
        self.meta = read_meta(recording.meta)
        self.color = color
        self.name = self.meta.controller or self.meta.vehicle.name
        self.time = recording["time"] - recording["time"][0]
        self.duration = float(self.time[-1])
        self.speed = np.hypot(recording["vx"], recording["vy"])
        axles = zip(
            self.meta.axle_x, (self.meta.vehicle.front, self.meta.vehicle.rear), strict=True
        )
        self.wheels = np.array(
            [complex(x, side * axle.track) for x, axle in axles for side in (0.5, -0.5)]
        )

    def at(self, time: float) -> "Moment":
        """The last sample up to `time` [s]. A run that has ended stays as it ended."""
        return Moment(self, int(np.searchsorted(self.time, time + 1e-9)) - 1)


@dataclass(frozen=True)
class Moment:
    """One sample of a run. A point in the plane is the complex number x + iy."""

    run: Run
    index: int

    def __getitem__(self, channel: str) -> np.ndarray:
        return self.run.channels[channel][self.index]

    @property
    def position(self) -> complex:
        return complex(self["x"], self["y"])

    @property
    def speed(self) -> float:
        return float(self.run.speed[self.index])

    @property
    def stopped(self) -> bool:
        last = self.index == len(self.run.time) - 1
        return self.speed < STANDSTILL or (last and bool(self.run.meta.metrics.get("stopped")))

    @property
    def locked(self) -> np.ndarray:
        return (np.abs(self["slip"]) > LOCKED_SLIP) & (self.speed > _LEAST_LOCK_SPEED)


def read_runs(recording: Recording, ghosts: Iterable[Recording]) -> list[Run]:
    """The run that the camera follows, then its ghosts."""
    recordings = [recording, *([ghosts] if isinstance(ghosts, Recording) else ghosts)]
    if len(recordings) > len(SERIES):
        raise ValueError(f"at most {MAX_GHOSTS} ghosts fit the picture, not {len(recordings) - 1}")
    return [Run(each, color) for each, color in zip(recordings, SERIES, strict=False)]


def _check_channels(recording: Recording) -> None:
    if not isinstance(recording, Recording):
        raise ValueError(
            f"the viewer draws a Recording, not a {type(recording).__name__};"
            " vehgym.load_recording opens a file"
        )
    needed = (*_CAR_CHANNELS, *_WHEEL_CHANNELS)
    present = set(recording)
    if missing := [name for name in needed if name not in present]:
        raise ValueError(f"cannot draw this recording: it lacks the channels {', '.join(missing)}")
    samples = recording["time"].size
    for name in needed:
        values = recording[name]
        shape = (samples, len(WHEELS)) if name in _WHEEL_CHANNELS else (samples,)
        if values.shape != shape or not np.isfinite(values).all():
            raise ValueError(
                f"cannot draw this recording: channel {name} must be finite, of shape {shape}"
            )
    if not samples or (np.diff(recording["time"]) <= 0.0).any():
        raise ValueError("cannot draw this recording: its time must have samples, and must rise")

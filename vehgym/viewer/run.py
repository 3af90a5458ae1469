"""A recording, ready to draw. Each channel is read and checked when it is first needed."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vehgym.physics.common import LEAST_LOCK_SPEED, LOCKED_SLIP, STANDSTILL
from vehgym.sim.car import CAR
from vehgym.sim.driveline import DRIVELINE
from vehgym.sim.recording import Recording
from vehgym.viewer.meta import Driveline, Origin, World, read_meta
from vehgym.viewer.theme import SERIES, Color

MAX_GHOSTS = len(SERIES) - 1
REWARD_PREFIX = "reward_"

_WIDTHS = {s.name: (s.width,) for s in (*CAR, *DRIVELINE) if s.per} | {"best_slip": (4,)}
_EPISODE = ("seed", "episode", "conditions", "vehicle", "road", "cycle")  # keys of the meta
_LARGEST = 1e12  # in any unit; no pixel can be found for much more


class Run:
    """`rows` narrows it to some samples, so that a frame of a long live run costs no more."""

    def __init__(
        self, recording: Recording, color: Color = SERIES[0], rows: slice = slice(None)
    ) -> None:
        check_recording(recording)
        self.recording, self.color, self.rows = recording, color, rows
        self.origin = read_meta(Origin, recording.meta)
        self.has_world = self.origin.task is not None or "axle_x" in recording.meta
        self._checked: dict[str, np.ndarray] = {}
        self.time = self["time"] - _as_floats(recording["time"][:1])
        if not len(self.time) or (np.diff(self.time) <= 0.0).any():
            raise ValueError("cannot draw this recording: its time must have samples, and rise")
        self.duration = float(self.time[-1])
        self.name = self.origin.controller or (
            self.world.vehicle.name if self.has_world else self.origin.rig or "run"
        )

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._checked:
            if name not in self.recording:
                raise ValueError(f"cannot draw this recording: it lacks the channel {name}")
            values = np.asarray(self.recording[name])
            shape = (np.size(self.recording["time"]), *_WIDTHS.get(name, ()))
            if values.shape != shape or not _is_tame(values := _as_floats(values[self.rows])):
                raise ValueError(
                    f"cannot draw this recording: channel {name} must be finite, of shape {shape}"
                )
            self._checked[name] = values
        return self._checked[name]

    def __contains__(self, name: str) -> bool:
        return name in self.recording

    @cached_property
    def world(self) -> World:
        return read_meta(World, self.recording.meta)

    @property
    def driveline(self) -> Driveline:
        if self.world.vehicle.driveline is None:
            raise ValueError("cannot draw this recording: vehicle.driveline in its meta is missing")
        return self.world.vehicle.driveline

    @cached_property
    def speed(self) -> np.ndarray:
        return np.hypot(self["vx"], self["vy"])

    @cached_property
    def sideslip(self) -> np.ndarray:
        if "sideslip" in self:
            return self["sideslip"]
        return np.where(self.speed > LEAST_LOCK_SPEED, np.arctan2(self["vy"], abs(self["vx"])), 0.0)

    @cached_property
    def hubs(self) -> np.ndarray:
        """Each wheel's place on the car [m]."""
        vehicle = self.world.vehicle
        axles = zip(self.world.axle_x, (vehicle.front, vehicle.rear), strict=True)
        return np.array(
            [complex(x, side * axle.track) for x, axle in axles for side in (0.5, -0.5)]
        )

    @cached_property
    def rewards(self) -> dict[str, np.ndarray]:
        """Each reward term, summed up to each sample."""
        first = self.rows.start or 0
        return {
            name.removeprefix(REWARD_PREFIX): self[name].cumsum()
            + np.nansum(_as_floats(self.recording[name][:first]))
            for name in self.recording
            if name.startswith(REWARD_PREFIX)
        }

    @cached_property
    def episode(self) -> str | None:
        """Equal for runs that met the same car, road and noise. None outside a task."""
        if self.origin.task in (None, "drive"):
            return None
        meta = self.recording.meta  # as JSON, since a file has lists where a fresh run has tuples
        return json.dumps([meta.get(key) for key in _EPISODE], sort_keys=True, default=str)

    def at(self, time: float) -> "Moment":
        """The last sample up to `time` [s]. A run that has ended stays as it ended."""
        return Moment(self, max(int(self.time.searchsorted(time + 1e-9)) - 1, 0))


@dataclass(frozen=True)
class Moment:
    """One sample of a run. A point in the plane is the complex number x + iy."""

    run: Run
    index: int

    def __getitem__(self, channel: str) -> np.ndarray:
        return self.run[channel][self.index]

    def past(self, seconds: float, stride: int = 1) -> slice:
        """The samples of the last few seconds. The same ones stay in it as time goes on."""
        first = int(self.run.time.searchsorted(self.run.time[self.index] - seconds))
        return slice(first - first % stride, self.index + 1, stride)

    @property
    def position(self) -> complex:
        return complex(self["x"], self["y"])

    @property
    def speed(self) -> float:
        return float(self.run.speed[self.index])

    @property
    def over(self) -> bool:
        """Whether this is the last sample of a finished episode."""
        last = (self.run.rows.start or 0) + self.index == len(self.run.recording["time"]) - 1
        return last and bool(self.run.origin.metrics)

    @property
    def stopped(self) -> bool:
        return self.speed < STANDSTILL or self.ended_as("stopped")

    def ended_as(self, metric: str) -> bool:
        return self.over and bool(self.run.origin.metrics.get(metric))

    @property
    def locked(self) -> np.ndarray:
        braked = self["slip"] * np.sign(self["vx"]) < -LOCKED_SLIP
        return braked & (self.speed > LEAST_LOCK_SPEED)


def _as_floats(values: np.ndarray) -> np.ndarray:
    """A file may hold any type of number, and pygame takes few of them."""
    with np.errstate(over="ignore"):
        return np.asarray(values, np.float64)


def _is_tame(values: np.ndarray) -> bool:
    return bool(values.min(initial=0) > -_LARGEST and values.max(initial=0) < _LARGEST)


def check_recording(recording: Recording) -> None:
    if not isinstance(recording, Recording):
        raise ValueError(
            f"the viewer draws a Recording, not a {type(recording).__name__};"
            " vehgym.load_recording opens a file"
        )


def read_runs(recording: Recording, ghosts: Iterable[Recording] = ()) -> list[Run]:
    """The run that the camera follows, then its ghosts."""
    recordings = [recording, *([ghosts] if isinstance(ghosts, Recording) else ghosts)]
    if len(recordings) > len(SERIES):
        raise ValueError(f"at most {MAX_GHOSTS} ghosts fit the picture, not {len(recordings) - 1}")
    runs = [Run(each, color) for each, color in zip(recordings, SERIES, strict=False)]
    names = [run.name for run in runs]
    for place, run in enumerate(runs):
        if earlier := names[:place].count(run.name):
            run.name += f" ({earlier + 1})"
    return runs

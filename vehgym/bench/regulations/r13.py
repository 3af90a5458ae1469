"""The anti-lock tests of UN Regulation 13-H, unladen and laden."""

import math
from typing import Any

import numpy as np

from vehgym.bench.regulations.bed import TestBed
from vehgym.bench.regulations.verdict import Criterion, Verdict
from vehgym.formats import KMH
from vehgym.physics.common import GRAVITY, LOCKED_SLIP
from vehgym.sim.layout import TICK
from vehgym.sim.recording import Recording

LEAST_UTILIZATION = 0.75
BRIEF_LOCK = 0.5  # s; the regulation allows brief locks, and gives no figure
_FAST, _SLOW = 45.0 * KMH, 15.0 * KMH
_HIGH, _LOW = "wet", "snow"  # peak friction 0.8 and 0.19
_LOADS = {"unladen": 0.0, "laden": 1.0}
_STOPS: dict[str, dict[str, Any]] = {
    "high": {"surface": _HIGH, "speed": 55.0 * KMH},
    "low": {"surface": _LOW, "speed": 55.0 * KMH},
    "high-fast": {"surface": _HIGH, "speed": 120.0 * KMH},
    "low-fast": {"surface": _LOW, "speed": 120.0 * KMH},
    "split": {"surface": _HIGH, "other_surface": _LOW, "split": 1, "speed": 50.0 * KMH},
    # Both cross over at about 50 km/h.
    "high-to-low": {"surface": _HIGH, "other_surface": _LOW, "jump": 0.7, "speed": 75.0 * KMH},
    "low-to-high": {"surface": _LOW, "other_surface": _HIGH, "jump": 0.3, "speed": 58.0 * KMH},
}


def braking_rate(time: np.ndarray, speed: np.ndarray) -> float:
    """z: the mean deceleration from 45 to 15 km/h, in g. NaN if the car never got that slow."""
    falling = np.minimum.accumulate(speed)
    start, end = np.interp([-_FAST, -_SLOW], -falling, time, right=math.nan)
    return float((_FAST - _SLOW) / (GRAVITY * (end - start)))


def longest_lock(slip: np.ndarray, speed: np.ndarray) -> float:
    """Of any one wheel, above 15 km/h [s]."""
    locked = (slip.T < -LOCKED_SLIP) & (speed > _SLOW)
    edges = np.flatnonzero(np.diff(np.pad(locked, [(0, 0), (1, 1)]).ravel()))
    return float(TICK * np.max(edges[1::2] - edges[::2], initial=0))


def run(bed: TestBed) -> Verdict:
    runs = {
        f"{stop}-{load}": recording
        for stop, pins in _STOPS.items()
        for load, recording in zip(_LOADS, bed.record(pins, load=[*_LOADS.values()]), strict=True)
    }
    figures = {name: _measure(recording, bed) for name, recording in runs.items()}

    def each(figure: str, *stops: str) -> np.ndarray:
        return np.array([figures[f"{stop}-{load}"][figure] for stop in stops for load in _LOADS])

    criteria = [
        Criterion(
            f"adhesion utilization, {stop} grip",
            (each("braking_rate", stop) / each("friction", stop)).min(),
            "at least",
            LEAST_UTILIZATION,
        )
        for stop in ("high", "low")
    ]
    criteria += [
        Criterion(f"longest lock, {what}", each("lock", *stops).max(), "at most", BRIEF_LOCK, "s")
        for what, stops in {
            "one surface": ("high", "low", "high-fast", "low-fast"),
            "friction jump": ("high-to-low", "low-to-high"),
            "split": ("split",),
        }.items()
    ]
    low, high = figures["low-laden"]["friction"], figures["high-laden"]["friction"]
    least = max(LEAST_UTILIZATION * (4.0 * low + high) / 5.0, low)
    half_track = 0.5 * min(bed.vehicle.front.track, bed.vehicle.rear.track)
    criteria += [
        Criterion(
            "braking rate, split, laden", figures["split-laden"]["braking_rate"], "at least", least
        ),
        Criterion("drift, split", each("drift", "split").max(), "at most", half_track, "m"),
    ]
    criteria += [
        Criterion(name, each(figure, "split").max(), "at most", math.radians(most), "rad", "deg")
        for name, figure, most in (
            ("steering, split, first 2 s", "early_steering", 120.0),
            ("steering, split, in all", "steering", 240.0),
        )
    ]
    return Verdict(bed.meta, criteria, [], runs, figures)


def _measure(stop: Recording, bed: TestBed) -> dict[str, float]:
    """k is the tires' peak friction at their static loads, where the stop begins."""
    time, speed = stop["time"], np.hypot(stop["vx"], stop["vy"])
    handwheel = np.abs(stop["steer"]) * bed.vehicle.steering.ratio
    return {
        "friction": stop["peak_force"][0].sum() / stop["fz"][0].sum(),
        "braking_rate": braking_rate(time, speed),
        "lock": longest_lock(stop["slip"], speed),
        "drift": np.abs(stop["y"]).max(),
        "early_steering": handwheel[time <= 2.0].max(),
        "steering": handwheel.max(),
    }

"""The sine-with-dwell series of FMVSS 126."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

from vehgym.bench.regulations.bed import TestBed
from vehgym.bench.regulations.verdict import Criterion, Fact, Verdict
from vehgym.formats import KMH
from vehgym.params.surface import load_surface
from vehgym.params.vehicle import Vehicle
from vehgym.physics.common import GRAVITY
from vehgym.physics.tire import braking_peak

SPEED = 80.0 * KMH
PEAK_FRICTION = 1.02
FREQUENCY, DWELL = 0.7, 0.5  # Hz, s
EARLY, LATE = 1.0, 1.75  # s after steering ends, at which the yaw rate is judged
MOST_EARLY, MOST_LATE = 0.35, 0.20  # shares of the peak
DISPLACEMENT_TIME = 1.07  # s after steering begins
RESPONSIVE_FROM = 5.0  # times A
_BEGUN = math.radians(5.0)
_RAMP_RATE, _RAMP_TIME = math.radians(13.5), 8.0  # rad/s, s
_REFERENCE_LOAD, _REFERENCE_CX = 4e3, 1e5  # N, of the tire with which a surface is measured
_INTERIOR_LOAD = 93.0  # kg, which with a driver of 75 kg makes 168
_HEAVY = 3500.0  # kg
_LEAD_IN = 0.3  # s


class Response(NamedTuple):
    begin: float  # s
    end: float  # s
    peak_yaw_rate: float  # rad/s
    early_ratio: float
    late_ratio: float
    displacement: float  # m, toward the first steer


def judge(time: np.ndarray, handwheel: np.ndarray, yaw_rate: np.ndarray, y: np.ndarray) -> Response:
    """Read one run's traces. `y` is the distance to the left of the straight starting path."""
    first = int(np.argmax(np.abs(handwheel) >= _BEGUN))
    side = np.sign(handwheel[first])
    angle, turning = side * handwheel, -side * yaw_rate  # the second lobe's yaw counts positive
    reversal = first + int(np.argmax(angle[first:] < 0.0))
    last = reversal + int(np.argmax(angle[reversal:] >= 0.0))
    if not first or last == reversal:
        return Response(*[math.nan] * 6)  # the run ended before the steering did
    begin = _crossing(time, angle, first, _BEGUN)
    end = _crossing(time, angle, last - 1, 0.0)  # from two samples that still move
    later = turning[reversal:]
    peaks = np.flatnonzero((later[:-1] > 0.0) & (later[1:] < later[:-1]))
    peaks = peaks[
        later[peaks] > 0.25 * later[: last - reversal].max()
    ]  # not a ripple on the way up
    peak = later[peaks[0]] if len(peaks) else np.abs(later).max()
    early, late = np.abs(np.interp([end + EARLY, end + LATE], time, turning)) / peak
    displacement = side * np.interp(begin + DISPLACEMENT_TIME, time, y)
    return Response(begin, end, -side * peak, early, late, displacement)


def _crossing(time: np.ndarray, values: np.ndarray, index: int, level: float) -> float:
    """When the line through this sample and the one before it reaches `level`."""
    share = (level - values[index - 1]) / (values[index] - values[index - 1])
    return float(time[index - 1] + share * (time[index] - time[index - 1]))


def amplitudes(angle: float) -> np.ndarray:
    """The series [rad], from A: 1.5 A by 0.5 A to the larger of 6.5 A and 270°, at most 300°."""
    final = min(max(6.5 * angle, math.radians(270.0)), math.radians(300.0))
    steps = angle * np.arange(1.5, final / angle - 1e-6, 0.5)
    return np.append(steps, final)


def least_displacement(vehicle: Vehicle) -> float:
    return 1.83 if vehicle.mass + vehicle.body.payload <= _HEAVY else 1.52


def run(bed: TestBed) -> Verdict:
    payload = bed.vehicle.body.payload
    load = min(_INTERIOR_LOAD / payload, 1.0) if payload else 0.0
    common = {
        "robot": 1,
        "grip": track_grip(),
        "load": load,
        "steer_start": _LEAD_IN,
        "speed": SPEED,
    }
    angle = _find_angle(bed, common)
    series = [(side, amplitude) for side in (1, -1) for amplitude in amplitudes(angle)]
    duration = _LEAD_IN + 1.0 / FREQUENCY + DWELL + LATE + 0.25
    pins = {"frequency": FREQUENCY, "dwell": DWELL, "time_limit": duration}
    sides, sizes = np.transpose(series)
    recordings = bed.record(common | pins, side=sides, amplitude=sizes)

    runs, figures = {}, {}
    for (side, amplitude), recording in zip(series, recordings, strict=True):
        name = f"{'left' if side > 0 else 'right'}-{math.degrees(amplitude):.1f}"
        handwheel = recording["steer"] * bed.vehicle.steering.ratio
        response = judge(recording["time"], handwheel, recording["yaw_rate"], recording["y"])
        rolled = recording.meta["metrics"]["rolled"]
        runs[name] = recording
        figures[name] = {
            "side": side,
            "amplitude": amplitude,
            "rolled": rolled,
            **response._asdict(),
        }

    def each(name: str) -> np.ndarray:
        return np.array([figure[name] for figure in figures.values()])

    responsive = sizes >= min(RESPONSIVE_FROM * angle, sizes.max()) - 1e-9
    criteria = [
        Criterion(
            f"yaw rate {after:g} s after steering, over its peak",
            each(ratio).max(),
            "at most",
            most,
            shown_in="%",
        )
        for after, ratio, most in (
            (EARLY, "early_ratio", MOST_EARLY),
            (LATE, "late_ratio", MOST_LATE),
        )
    ]
    displacement = each("displacement")[responsive].min()
    least = least_displacement(bed.vehicle)
    criteria += [
        Criterion("lateral displacement, from 5 A up", displacement, "at least", least, "m"),
        Criterion("runs that rolled over", each("rolled").sum(), "at most", 0.0),
    ]
    return Verdict(bed.meta, criteria, [Fact("angle_a", angle, "rad", "deg")], runs, figures)


def track_grip() -> float:
    """The factor on `dry` that gives the prescribed peak friction."""
    dry = load_surface("dry")

    def excess(grip: float) -> float:
        force = braking_peak(grip * dry.friction * _REFERENCE_LOAD, _REFERENCE_CX, dry.falloff, 0.0)
        return force[0] / _REFERENCE_LOAD - PEAK_FRICTION

    return float(brentq(excess, 0.1, 2.0))


def _find_angle(bed: TestBed, common: dict[str, Any]) -> float:
    """A: the handwheel angle for 0.3 g, from a line fitted to a slowly rising steer each way."""
    pins = {"amplitude": _RAMP_RATE * _RAMP_TIME, "steer_time": _RAMP_TIME, "pedal_start": 1e3}
    angles = []
    for ramp in bed.record(common | pins | {"time_limit": _LEAD_IN + _RAMP_TIME}, side=[1, -1]):
        ay = np.abs(ramp["ay"]) / GRAVITY
        if ay.max() < 0.375:
            raise ValueError(
                f"with {bed.choice.name}, the vehicle reaches only {ay.max():.2f} g in the slowly"
                " rising steer, so the test has no angle A"
            )
        fitted = slice(np.argmax(ay > 0.1), np.argmax(ay > 0.375))
        handwheel = np.abs(ramp["steer"]) * bed.vehicle.steering.ratio
        angles.append(np.polyval(np.polyfit(ay[fitted], handwheel[fitted], 1), 0.3))
    return math.radians(round(math.degrees(np.mean(angles)), 1))

"""Drive cycles: speed and grade over time, shipped or the user's own."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from vehgym.params.files import ASSETS, locate, unknown
from vehgym.params.table import Column, Table, read_table
from vehgym.params.units import ANGLE, RATIO, SPEED, TIME, find_unit, squash
from vehgym.storage import PathLike

CYCLES = ASSETS / "cycles"
MAX_DURATION = 7200.0  # s
MAX_SPEED = 70.0  # m/s
MAX_GRADE = 0.4
_ROUNDING = 1 + 1e-9  # a value on a limit stays within it when its unit is converted
_HOLE_STEPS = 10  # a step longer than this many usual ones is a hole
_FINE_STEP = 2.0  # s; a step up to this long is never a hole

_COLUMNS = (
    Column(
        "time",
        TIME,
        aliases=("t", "testtime", "elapsedtime", "elapsed", "totaltime", "cycletime", "zeit"),
        implied=dict.fromkeys(("cycsecs", "cyclesec", "sec", "secs", "second", "seconds"), "s"),
        default_unit="s",
    ),
    Column(
        "speed",
        SPEED,
        aliases=("v", "vx", "velocity", "targetspeed", "vehiclespeed", "geschwindigkeit"),
        implied={"cycmps": "m/s", "mps": "m/s", "kph": "km/h", "kmh": "km/h", "mph": "mph"},
    ),
    Column(
        "grade",
        RATIO + ANGLE,
        aliases=("roadgrade", "gradient", "slope", "incline", "inclination", "steigung"),
        implied={"cycgrade": "ratio"},
        required=False,
    ),
)
_FASTSIM_SPEEDS = ("cycmps", "mps", "speedmeterspersecond")


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Cycle:
    """A speed trace, linear between its samples. The arrays are read-only copies."""

    name: str
    time: np.ndarray  # s, strictly increasing from 0
    speed: np.ndarray  # m/s
    grade: np.ndarray  # rise over run

    def __init__(self, name: str, time: ArrayLike, speed: ArrayLike, grade: ArrayLike = 0.0):
        try:
            time, speed, grade = (np.array(each, dtype=float) for each in (time, speed, grade))
        except (TypeError, ValueError):
            raise ValueError(f"cycle {name!r}: time, speed and grade must be numbers") from None
        if grade.ndim == 0:
            grade = np.full(time.shape, grade)
        if time.ndim != 1 or not time.shape == speed.shape == grade.shape:
            raise ValueError(
                f"cycle {name!r}: time, speed and grade must be one-dimensional and equally long,"
                f" not of shapes {time.shape}, {speed.shape} and {grade.shape}"
            )
        if fault := _first_fault(time, speed, grade):
            raise ValueError(f"cycle {name!r}: index {fault[0]}: {fault[1]}")
        object.__setattr__(self, "name", name)
        for key, values in {"time": time - time[0], "speed": speed, "grade": grade}.items():
            values.flags.writeable = False
            object.__setattr__(self, key, values)

    def __repr__(self) -> str:
        """Exact in the numbers, since a run's fingerprint is made from it."""
        digest = hashlib.sha256(np.stack([self.time, self.speed, self.grade]).tobytes()).hexdigest()
        return f"<Cycle of {self.duration:g} s and {self.distance:.0f} m, {digest[:12]}>"

    @property
    def duration(self) -> float:
        """In seconds."""
        return float(self.time[-1])

    @property
    def distance(self) -> float:
        """In meters."""
        return float(np.trapezoid(self.speed, self.time))


def load_cycle(
    source: PathLike | Cycle, unit: str | None = None, beside: Path | None = None
) -> Cycle:
    """A shipped cycle by name, or a file's. `unit` is that of speed, if the file names none."""
    speed_unit = find_unit(str(unit), SPEED)
    if unit is not None and speed_unit is None:
        raise unknown("speed unit", unit, (each.name for each in SPEED))
    if isinstance(source, Cycle):
        return source
    path = locate("cycle", source, CYCLES, beside, ".csv")
    table = read_table(path, _COLUMNS, {"speed": speed_unit} if speed_unit else {}, headerless=True)
    time, speed = table.columns["time"], table.columns["speed"]
    if time.unit is None:
        raise table.error(f"{time.heading!r} has no unit; name the column 'time (s)'")
    if speed.unit is None:
        raise table.error(
            f"{speed.heading!r} has no unit; name it in the header, as in 'speed (km/h)',"
            " or pass unit='m/s', 'km/h' or 'mph'"
        )
    grade = _grade(table)
    if fault := _first_fault(time.values, speed.values, grade):
        raise table.error(fault[1], row=fault[0])
    return Cycle(path.stem, time.values, speed.values, grade)


def _grade(table: Table) -> np.ndarray:
    grade = table.columns.get("grade")
    if grade is None:
        return np.zeros(len(table.lines))
    if grade.unit in ANGLE:
        return np.tan(np.clip(grade.values, -np.pi / 2, np.pi / 2))
    # A bare 0.3 may be 0.3% or 30%. Only FASTSim's layout settles that, as a ratio.
    from_fastsim = squash(table.columns["speed"].heading) in _FASTSIM_SPEEDS
    if grade.unit is None and grade.values.any() and not from_fastsim:
        raise table.error(
            f"{grade.heading!r} has no unit; name the column 'grade (%)', 'grade (deg)' or,"
            " for rise over run, 'grade (ratio)'"
        )
    return grade.values


def _first_fault(time: np.ndarray, speed: np.ndarray, grade: np.ndarray) -> tuple[int, str] | None:
    """The index of a faulty sample, and what is wrong with it."""
    if len(time) < 2:
        return 0, "a cycle needs at least two samples"
    with np.errstate(all="ignore"):
        elapsed = time - time[0]
        step = np.diff(elapsed, prepend=np.nan)
        usual = np.median(step[1:])
        hole = step > max(_HOLE_STEPS * usual, _FINE_STEP) * _ROUNDING
        if usual > _FINE_STEP:  # a list of corner points may hold a speed for any length of time
            hole[1:] &= np.diff(speed) != 0
    checks = {
        "time is {time}, not a finite number": ~np.isfinite(time),
        "speed is {speed}, not a finite number": ~np.isfinite(speed),
        "grade is {grade}, not a finite number": ~np.isfinite(grade),
        "time runs backwards, from {before:.13g} s to {time:.13g} s": step < 0,
        "time repeats, at {time:.13g} s": step == 0,
        "a gap in time, from {before:.13g} s to {time:.13g} s, where the usual step is"
        " {usual:.4g} s; fill it in or split the cycle": hole,
        f"the cycle runs past the limit of {MAX_DURATION:g} s": elapsed > MAX_DURATION * _ROUNDING,
        "speed is negative, {speed:.6g} m/s": speed < 0,
        f"speed is {{speed:.6g}} m/s, over the limit of {MAX_SPEED:g} m/s; check its unit": (
            speed > MAX_SPEED * _ROUNDING
        ),
        f"grade is {{grade:.6g}} rise over run, beyond ±{MAX_GRADE:g}; check its unit": (
            abs(grade) > MAX_GRADE * _ROUNDING
        ),
    }
    for cause, faulty in checks.items():
        if faulty.any():
            at = int(faulty.argmax())
            return at, cause.format(
                time=time[at], before=time[at - 1], speed=speed[at], grade=grade[at], usual=usual
            )
    return None

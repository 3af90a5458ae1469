"""A user's logged drive: time, steering, speed, yaw rate and accelerations."""

from dataclasses import dataclass

import numpy as np

from vehgym.params.table import Column, Table, read_table
from vehgym.params.units import ACCELERATION, ANGLE, ANGULAR_RATE, SPEED, TIME
from vehgym.params.vehicle import Vehicle
from vehgym.storage import PathLike

MAX_DURATION = 7200.0  # s
MAX_STEP = 0.25  # s
_MOVING = 3.0  # m/s
_TURNING = 0.02  # rad/s, root mean square, below which a log shows no turn
_HANDWHEEL = ("handwheel", "steeringwheel", "lenkrad", "swa")
_ROAD_WHEEL = ("steer", "roadwheel", "frontwheel", "delta")

_COLUMNS = (
    Column("time", TIME, aliases=("t", "timestamp", "elapsedtime", "zeit"), default_unit="s"),
    Column(
        "steering",
        ANGLE,
        aliases=tuple(
            name + ending
            for name in ("steering", *_HANDWHEEL, *_ROAD_WHEEL)
            for ending in ("", "angle", "winkel")
        ),
    ),
    Column("speed", SPEED, aliases=("v", "vx", "velocity", "vehiclespeed", "geschwindigkeit")),
    Column("yaw rate", ANGULAR_RATE, aliases=("r", "yawvelocity", "gyroz", "wz", "gierrate")),
    *(
        Column(
            f"a{axis}",
            ACCELERATION,
            aliases=(
                *(f"{word}{axis}" for word in ("acc", "accel", "acceleration")),
                *(f"{way}{word}" for way in ways for word in ("acc", "accel", "acceleration")),
            ),
            required=axis == "y",
        )
        for axis, ways in (("y", ("lat", "lateral")), ("x", ("lon", "long", "longitudinal")))
    ),
)
_MOST = {"steering": 20.0, "speed": 120.0, "yaw rate": 6.0, "ay": 60.0, "ax": 60.0}  # in SI units


@dataclass(frozen=True, eq=False)
class DriveLog:
    """In SI units and ISO 8855 signs. The accelerations are as an accelerometer reads them."""

    time: np.ndarray
    steer: np.ndarray  # at the road wheels
    speed: np.ndarray
    yaw_rate: np.ndarray
    ay: np.ndarray
    ax: np.ndarray | None


def read_drive_log(path: PathLike, vehicle: Vehicle) -> DriveLog:
    table = read_table(path, _COLUMNS)
    _check_numbers(table)
    time, steering, speed, yaw_rate, ay = (table.columns[c.name].values for c in _COLUMNS[:5])
    ax = table.columns["ax"].values if "ax" in table.columns else None
    _check_signs(table)
    _check_sizes(table)
    steer = steering / _steering_ratio(table, vehicle)
    return DriveLog(time, steer, speed, yaw_rate, ay, ax)


def _check_numbers(table: Table) -> None:
    for column in _COLUMNS:
        if (series := table.columns.get(column.name)) and series.unit is None:
            names = " or ".join(f"'{series.heading} ({unit.name})'" for unit in column.units)
            raise table.error(f"{series.heading!r} has no unit; name the column {names}")
    time = table.columns["time"].values
    if len(time) < 2:
        raise table.error("a log needs at least two samples", 0)
    step = np.diff(time, prepend=time[0] - MAX_STEP / 2.0)
    checks = {
        "time is not a finite number": ~np.isfinite(time),
        "time does not advance": step <= 0.0,
        f"a gap of more than {MAX_STEP:g} s; the estimator needs 4 samples a second": (
            step > MAX_STEP * (1.0 + 1e-6)
        ),
        f"the log runs past the limit of {MAX_DURATION:g} s": time - time[0] > MAX_DURATION,
        "speed is negative; cut the reversing out": table.columns["speed"].values < -0.5,
        **{
            f"{series.heading!r} is beyond anything that a car does; check its unit": ~(
                np.abs(series.values) <= _MOST[name]
            )
            for name, series in table.columns.items()
            if name in _MOST
        },
    }
    for cause, faulty in checks.items():
        if faulty.any():
            raise table.error(cause, int(faulty.argmax()))


def _check_signs(table: Table) -> None:
    """Logs in SAE axes, or with one sensor turned over, would give a wrong result in silence."""
    columns = table.columns
    time, speed, yaw_rate = (columns[name].values for name in ("time", "speed", "yaw rate"))
    pairs = [("ay", "yaw rate", speed * yaw_rate)] * _turns(table)
    pairs += [("steering", "yaw rate", yaw_rate * (speed > _MOVING))] * _turns(table)
    if "ax" in columns and np.ptp(speed) > _MOVING:
        pairs.append(("ax", "speed", np.gradient(speed, time)))
    for name, other, expected in pairs:
        measured = columns[name].values
        size = np.linalg.norm(measured) * np.linalg.norm(expected)
        if measured @ expected < -0.3 * size:
            raise table.error(
                f"{columns[name].heading!r} runs against {columns[other].heading!r}; steering, yaw"
                " rate and ay must all be positive in a left turn, and ax when speeding up"
            )


def _check_sizes(table: Table) -> None:
    """Outside a spin, ay is about speed times yaw rate. A gross mismatch is a wrong unit."""
    speed, yaw_rate, ay = (table.columns[name] for name in ("speed", "yaw rate", "ay"))
    expected = np.abs(speed.values * yaw_rate.values)
    turning = expected > 1.0
    if turning.sum() < 10:
        return
    low, high = np.percentile(np.abs(ay.values[turning]) / expected[turning], [30, 70])
    if low > 2.0 or high < 0.42:
        raise table.error(
            f"{ay.heading!r} is about {low if low > 2.0 else high:.2g} times what {speed.heading!r}"
            f" and {yaw_rate.heading!r} make it; check their units"
        )


def _turns(table: Table) -> bool:
    moving = table.columns["speed"].values > _MOVING
    yaw_rate = table.columns["yaw rate"].values[moving]
    return bool(len(yaw_rate) and np.sqrt(np.mean(yaw_rate**2)) > _TURNING)


def _steering_ratio(table: Table, vehicle: Vehicle) -> float:
    """1 for a road-wheel angle. The heading says which it is; the turns must bear that out."""
    steering, ratio = table.columns["steering"], vehicle.steering.ratio
    words = "".join(filter(str.isalpha, steering.heading.casefold()))
    bare = words.replace("steering", "")
    if any(name in words for name in _HANDWHEEL):
        named = ratio
    elif any(name in bare for name in _ROAD_WHEEL):
        named = 1.0
    else:
        raise table.error(
            f"{steering.heading!r} could be the handwheel's angle or the road wheels'; name the"
            " column 'handwheel (deg)' or 'road wheel (deg)', with its own unit"
        )
    if _turns(table) and ratio > 8.0:
        speed, yaw_rate = table.columns["speed"].values, table.columns["yaw rate"].values
        moving = speed > _MOVING
        path = np.abs(vehicle.wheelbase * yaw_rate[moving] / speed[moving]).sum()
        steered = np.abs(steering.values[moving]).sum() / named / path
        if not 0.25 < steered < 12.0:
            kind = "the road wheels'" if named == 1.0 else "the handwheel's"
            raise table.error(
                f"{steering.heading!r}, taken as {kind} angle, is {steered:.2g} times what the"
                " yaw rate needs; check its unit, and name it 'handwheel' or 'road wheel'"
            )
    return named

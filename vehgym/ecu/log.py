"""The estimator and the tire-force observer, run on a logged drive."""

from typing import Any

import numpy as np

from vehgym.ecu.motion import TUNING, start_motion
from vehgym.ecu.nominal import describe_unit
from vehgym.ecu.stability import ESTIMATOR, estimate_motion
from vehgym.params.drive_log import read_drive_log
from vehgym.params.vehicle import Vehicle, load_vehicle
from vehgym.physics.compiler import kernel, law
from vehgym.sim.layout import TICK, Layout, Record, Tile, as_rows, axle_of, pack
from vehgym.sim.recording import Recording, channel_name
from vehgym.storage import PathLike

_LAYOUT = Layout(**ESTIMATOR)
_INPUTS = ("sensed.steer", "estimate.speed", "sensed.yaw_rate", "sensed.ay", "estimate.ax")
_OUTPUTS = (
    *("estimate.sideslip", "estimate.friction", "estimate.reference_yaw_rate"),
    *("observed.fx", "observed.fy", "observed.fz"),
)
_SMOOTHING = 0.3  # s over which a missing ax is taken from the speed


def estimate(path: PathLike, vehicle: PathLike | Vehicle = "sedan") -> Recording:
    """Sideslip, friction and tire forces at each of the log's samples, beside its own columns."""
    car = load_vehicle(vehicle)
    log, unit = read_drive_log(path, car), describe_unit(car)
    ticks = log.time[0] + TICK * np.arange(int(np.ceil((log.time[-1] - log.time[0]) / TICK)) + 1)
    speed, reach = np.maximum(log.speed, 0.0), 0.5 * _SMOOTHING
    if log.ax is None:
        earlier, later = (np.interp(log.time + shift, log.time, speed) for shift in (-reach, reach))
        ax = (later - earlier) / _SMOOTHING
    else:
        ax = log.ax * unit["ax_gain"]
    inputs = [
        _resample(ticks, log.time, each) for each in (log.steer, speed, log.yaw_rate, log.ay, ax)
    ]

    tiles, rows = _LAYOUT.allocate(1), _LAYOUT.rows(_OUTPUTS)
    outputs = np.empty((len(rows), len(ticks)))
    # The slips below are made from ax, so ax can say nothing about them.
    setup = pack({"unit": unit, "tuning": TUNING | {"ax_error": 1e6}})
    _run(tiles, as_rows(tiles), setup, _LAYOUT.rows(_INPUTS), np.array(inputs), rows, outputs)

    channels = {"time": log.time, "steer": log.steer, "vx": log.speed, "yaw_rate": log.yaw_rate}
    channels |= {"ax": ax if log.ax is None else log.ax, "ay": log.ay}
    units = dict(zip(channels, ("s", "rad", "m/s", "rad/s", "m/s²", "m/s²"), strict=True))
    labels, columns = {}, (np.interp(log.time, ticks, row) for row in outputs)
    for output in _OUTPUTS:
        signal, name = _LAYOUT.signals[output], channel_name(output)
        values = [next(columns) for _ in range(signal.width)]
        channels[name], units[name] = np.stack(values, 1) if signal.per else values[0], signal.unit
        if signal.per:
            labels[name] = list(signal.per)
    return Recording(channels, units, {"log": str(path), "vehicle": car.model_dump()}, labels)


def _resample(ticks: np.ndarray, time: np.ndarray, values: np.ndarray) -> np.ndarray:
    """From a faster log, each tick's mean, so that its noise does not fold down."""
    if len(time) < 2 * len(ticks):
        return np.interp(ticks, time, values)
    area = np.r_[0.0, np.cumsum(0.5 * (values[1:] + values[:-1]) * np.diff(time))]
    edges = np.clip(np.r_[ticks - 0.5 * TICK, ticks[-1] + 0.5 * TICK], time[0], time[-1])
    spans = np.diff(edges)
    means = np.diff(np.interp(edges, time, area)) / np.maximum(spans, 1e-9)
    return np.where(spans > 1e-6, means, values[-1])


@kernel
def _run(
    tiles: Any, rows: Any, setups: Any, input_rows: Any, inputs: Any, output_rows: Any, out: Any
) -> None:
    tile, unit, tuning = tiles[0], setups[0].unit, setups[0].tuning
    for tick in range(inputs.shape[1]):
        for index, row in enumerate(input_rows):
            rows[0, row, 0] = inputs[index, tick]
        if tick == 0:
            start_motion(tile, 0, unit, tuning)
        _guess_slips(tile, unit)
        estimate_motion(tile, 1, unit, tuning)
        for index, row in enumerate(output_rows):
            out[index, tick] = rows[0, row, 0]


@law
def _guess_slips(tile: Tile, unit: Record) -> None:
    """A log has no wheel speeds: share the force out as the brakes or the driveline would."""
    estimate = tile.estimate
    force = (estimate.ax[0] + unit.drag * estimate.speed[0] ** 2) / unit.per_mass
    for wheel in range(4):
        axle = axle_of(wheel)
        driven = unit.driven[axle] if unit.driven[0] + unit.driven[1] else 0.5
        share = driven if force > 0.0 else unit.brake_share[axle]
        estimate.slip[wheel, 0] = 0.5 * share * force / max(tile.observed.cx[wheel, 0], 1e4)

"""What a control unit measures: each signal with gain error, bias, noise and quantization."""

import numpy as np

from vehgym.physics.common import GRAVITY
from vehgym.physics.compiler import law, routine
from vehgym.sim.conditions import condition
from vehgym.sim.layout import WHEELS, Record, Signal, Tile, channel, each_wheel, slots
from vehgym.sim.random import Word, next_word, normal, word_at

SENSED = (
    channel("wheel_speed", "rad/s", "measured wheel speed", WHEELS),
    channel("pressure", "Pa", "measured caliper pressure", WHEELS),
    channel("master_pressure", "Pa", "measured pressure from the pedal"),
    channel("ax", "m/s²", "forward accelerometer; it also feels grade and pitch"),
    channel("ay", "m/s²", "leftward accelerometer; it also feels roll"),
    channel("yaw_rate", "rad/s", "measured yaw rate"),
    channel("steer", "rad", "measured steering, as a road-wheel angle"),
)
_WHEEL_SPEED, _PRESSURE, _MASTER, _AX, _AY, _YAW_RATE, _STEER, _COUNT = np.cumsum(
    [0, *(signal.width for signal in SENSED)]
).tolist()

SENSOR_CONDITIONS = (
    condition("sensor_noise", "", "factor on noise, bias and gain error", 1.0, 0.0, 10.0),
)

SENSOR_FAULTS = (
    Signal("bias", "", "of each sensor, in standard deviations", slots(_COUNT)),
    Signal("gain", "", "gain error of each sensor, in standard deviations", slots(_COUNT)),
    Signal("level", "", "factor on noise"),
    Signal("stream", "", "state of the noise generator", integer=True),
)


@routine
def start_sensors(faults: Tile, conditions: Tile, lane: int, key: Word) -> None:
    faults.stream[lane] = word_at(key, 0)
    faults.level[lane] = level = conditions.sensor_noise[lane]
    for sensor in range(_COUNT):
        faults.bias[sensor, lane] = level * normal(next_word(faults.stream, lane))
        faults.gain[sensor, lane] = level * normal(next_word(faults.stream, lane))


@law
def sense(sensed: Tile, faults: Tile, car: Tile, lane: int, model: Record) -> None:
    specs = model.sensors
    _sense_wheels(sensed, faults, car, lane, specs)
    ax = car.ax[lane] - car.gravity_x[lane] - GRAVITY * car.pitch[lane]
    ay = car.ay[lane] - car.gravity_y[lane] + GRAVITY * car.roll[lane]
    master = car.master_pressure[lane]
    sensed.master_pressure[lane] = _read(master, specs.pressure, faults, _MASTER, lane)
    sensed.ax[lane] = _read(ax, specs.acceleration, faults, _AX, lane)
    sensed.ay[lane] = _read(ay, specs.acceleration, faults, _AY, lane)
    sensed.yaw_rate[lane] = _read(car.yaw_rate[lane], specs.yaw_rate, faults, _YAW_RATE, lane)
    sensed.steer[lane] = _read(car.steer[lane], specs.steer, faults, _STEER, lane)


@each_wheel
def _sense_wheels(
    wheel: int, sensed: Tile, faults: Tile, car: Tile, lane: int, specs: Record
) -> None:
    sensed.wheel_speed[wheel, lane] = _read(
        car.wheel_speed[wheel, lane], specs.wheel_speed, faults, _WHEEL_SPEED + wheel, lane
    )
    sensed.pressure[wheel, lane] = _read(
        car.pressure[wheel, lane], specs.pressure, faults, _PRESSURE + wheel, lane
    )


@law
def _read(value: float, spec: Record, faults: Tile, sensor: int, lane: int) -> float:
    value += value * spec.scale_error * faults.gain[sensor, lane]
    value += spec.bias * faults.bias[sensor, lane]
    value += spec.noise * faults.level[lane] * normal(next_word(faults.stream, lane))
    rounded = np.rint(value * (1.0 / spec.step)) * spec.step
    return rounded if spec.step > 1e-30 else value

"""Sensor imperfections. Each figure is in the unit of the signal that is measured."""

from vehgym.params.assets import quantity
from vehgym.params.files import Params


class Sensor(Params):
    noise: float = quantity("", "standard deviation of each reading", 0.0, 1e7)
    bias: float = quantity("", "standard deviation of the offset, drawn per episode", 0.0, 1e7)
    scale_error: float = quantity("", "the same for the relative error of the gain", 0.0, 0.05)
    step: float = quantity("", "quantization; 0 for none", 0.0, 1e7)


class Sensors(Params):
    wheel_speed: Sensor
    acceleration: Sensor
    yaw_rate: Sensor
    steer: Sensor
    pressure: Sensor

"""What a recorded tire could give, by the laws that the car runs on."""

import numpy as np

from vehgym.physics import tire as laws
from vehgym.physics.common import GRAVITY
from vehgym.viewer.run import Moment

_HEAVIEST = 0.4  # share of the body's weight on a tire whose circle has the full size


def peak_forces(moment: Moment) -> np.ndarray:
    """The most force [N] that each tire gives in straight braking: its friction circle."""
    return np.array([laws.braking_peak(*_capacity(moment, wheel))[0] for wheel in range(4)])


def circle_sizes(moment: Moment, peaks: np.ndarray) -> np.ndarray:
    """Radii from 0 to 1. They grow with the grip, but one on ice must still hold an arrow."""
    world = moment.run.world
    full = _HEAVIEST * GRAVITY * world.vehicle.body.mass * max(0.05, *world.road.friction)
    return 0.3 + 0.7 * np.sqrt(np.clip(peaks / full, 0.0, 1.0))


def grip_used(moment: Moment, peaks: np.ndarray) -> np.ndarray:
    """Each tire's force over its peak, in the car's axes: x forward, y left."""
    used = (moment["fx"] + 1j * moment["fy"]) / np.maximum(peaks, 1.0)
    return used * headings(moment) / np.maximum(np.abs(used) / 1.1, 1.0)


def headings(moment: Moment) -> np.ndarray:
    """Each wheel's direction on the car."""
    return np.exp(1j * float(moment["steer"]) * np.array([1.0, 1.0, 0.0, 0.0]))


def friction_curve(moment: Moment, wheel: int, slips: np.ndarray) -> np.ndarray:
    """Steady braking force over load, at these slips and the moment's load and speed."""
    capacity, load = _capacity(moment, wheel), max(float(moment["fz"][wheel]), 1.0)
    return np.array([laws.braking_force(slip, *capacity) for slip in slips.tolist()]) / load


def _capacity(moment: Moment, wheel: int) -> tuple[float, float, float, float]:
    """Grip [N], slip stiffness [N], fall-off and fade."""
    tire, conditions = moment.run.world.vehicle.tire, moment.run.world.conditions
    ratio = max(float(moment["fz"][wheel]), 1.0) / tire.nominal_load
    grip = float(moment["friction"][wheel]) * tire.nominal_load
    cx = tire.cx * conditions.tire_stiffness * laws.temperature_factor(conditions.temperature)
    return (
        max(grip, 0.0) * laws.degressive(ratio, tire.grip_load_sensitivity),
        cx * laws.degressive(ratio, tire.cx_load_sensitivity),
        float(moment["falloff"][wheel]),
        laws.speed_fade(tire.speed_sensitivity, moment.speed),
    )

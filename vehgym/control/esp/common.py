"""What the stability baselines share: traction control, and the step from a wish to an action.

They ask for a yaw acceleration, so one set of gains serves light and heavy cars.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from vehgym.control.interface import Baseline, Context, Controller, Reader
from vehgym.ecu.allocator import DEAD_ZONE
from vehgym.ecu.nominal import describe_unit
from vehgym.physics.common import clamp
from vehgym.physics.compiler import kernel, law
from vehgym.sim.layout import TICK, Record, axle_of, pack, side_of

LEAST_SPEED = 3.0  # m/s
_INPUTS = (
    *("speed", "steer_rate", "yaw_rate", "yaw_acceleration", "reference_yaw_rate", "yaw_error"),
    *("sideslip", "vy_rate", "friction", "slip"),
)
_MEMORY = np.dtype([(name, "f8") for name in ("error", "rate", "integral", "wish", "cut")], True)


class NoEsp(Controller):
    """No request. The unit still limits slip under the driver's pedal."""

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        return np.zeros((len(observations), self.context.action_count), np.float32)


class YawControl(Baseline):
    """Runs a compiled rule that returns the yaw acceleration [rad/s²] that it wants added."""

    task = "esp"
    run: ClassVar[Any]

    def __init__(self, context: Context, gains: Mapping[str, float] | None = None) -> None:
        super().__init__(context, gains)
        self._unit = pack(describe_unit(context.vehicle))
        self._memory = np.zeros(context.size, _MEMORY)
        self._read = Reader(context, _INPUTS)

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        actions = np.zeros((len(self._memory), self.context.action_count), np.float32)
        type(self).run(self._read(observations), self._memory, self._unit, self.gains, actions)
        return actions

    def forget(self, envs: np.ndarray) -> None:
        self._memory[envs] = 0


def compile_rule(rule: Callable[..., float]) -> Any:
    def run(inputs: Any, memories: Any, units: Any, all_gains: Any, actions: np.ndarray) -> None:
        unit, gains = units[0], all_gains[0]
        for env in range(min(len(inputs), len(memories))):
            seen, memory = inputs[env], memories[env]
            wish = rule(seen, memory, unit, gains) if seen.speed > LEAST_SPEED else 0.0
            wish *= 1.0 if _is_oversteer(seen, wish) else gains.understeer_share
            memory.wish += min(gains.smoothing, 1.0) * (wish - memory.wish)
            _cut_torque(seen, memory, unit, gains)
            _act(seen, memory, unit, actions[env])

    return kernel(run)


@law
def beyond(value: float, band: float) -> float:
    return value - clamp(value, -band, band)


@law
def rear_slip_angle(seen: Record, unit: Record) -> float:
    """Unlike the sideslip, it is zero in a slow turn."""
    return seen.sideslip + unit.axle_x[1] * seen.yaw_rate / seen.speed


@law
def _is_oversteer(seen: Record, wish: float) -> bool:
    return wish * seen.yaw_rate < 0.0


@law
def _cut_torque(seen: Record, memory: Record, unit: Record, gains: Record) -> None:
    """For a spinning wheel, and while the brakes are at work."""
    spin = 0.0
    for wheel in range(4):
        spin = max(spin, seen.slip[wheel] * unit.driven[axle_of(wheel)])
    excess = spin - gains.spin_limit - gains.spin_per_friction * seen.friction
    wanted = gains.cut_per_spin * max(excess, 0.0) + gains.cut_per_wish * abs(memory.wish)
    memory.cut = clamp(max(wanted, memory.cut - TICK * gains.cut_release), 0.0, 1.0)


@law
def _act(seen: Record, memory: Record, unit: Record, action: np.ndarray) -> None:
    moment = memory.wish / unit.per_yaw_inertia
    action[-1] = _request(memory.cut)
    if len(action) == 2:
        action[0] = _request(moment / unit.most_moment)
        return
    axle = 0 if _is_oversteer(seen, memory.wish) else 1
    pressure = abs(moment) / unit.half_track[axle] * unit.pressure_per_force[axle]
    for wheel in (2 * axle, 2 * axle + 1):
        if side_of(wheel) * moment > 0.0:
            action[wheel] = _request(pressure / unit.max_pressure)


@law
def _request(share: float) -> float:
    """The action that gives this share of the full request, once past the dead zone."""
    size = min(abs(share), 1.0)
    return math.copysign(min(size * 20.0, DEAD_ZONE + size * (1.0 - DEAD_ZONE)), share)

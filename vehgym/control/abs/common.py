"""What the ABS baselines share: a model of the modulator, and the limit on yaw moment.

They think in braking per corner: brake force over the mass that rests on the wheel, in m/s². So
one set of gains serves light and heavy cars.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from vehgym.control.interface import Baseline, Context, Controller, Reader
from vehgym.ecu.nominal import describe_unit
from vehgym.physics.common import GRAVITY, clamp
from vehgym.physics.compiler import kernel, law
from vehgym.sim.layout import TICK, Record, axle_of, pack, side_of

HANDOVER_SPEED = 1.2  # m/s below which the brakes are left to the driver
_INPUTS = (
    *("wheel_acceleration", "slip", "pressure", "master_pressure"),
    *("speed", "ax", "ay", "yaw_rate", "steer"),
)
_MEMORY = [
    ("time", "f8"),
    ("brake", "f8", 4),  # what the caliper will reach once the last commands have arrived
    ("under_way", "f8", 4),  # the part of it that has not arrived
    ("grip", "f8", 4),  # what the tire transmits, filtered
    ("request", "f8", 4),  # change of braking wanted in this tick
    ("owed", "f8", 4),  # duty that a three-way valve has yet to deliver
]
_UNDERSTEER = 0.0025  # s²/m², of a typical car


class NoAbs(Controller):
    """The inlet valves stay open."""

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        return np.full((len(observations), 4), 2.0 if self.context.action_levels else 1.0)


class RuleAbs(Baseline):
    """Runs a compiled rule that sets `memory.request` for each wheel."""

    task = "abs"
    memory: ClassVar[list[Any]] = []
    run: ClassVar[Any]

    def __init__(self, context: Context, gains: Mapping[str, float] | None = None) -> None:
        super().__init__(context, gains)
        self._unit = pack(_describe(context))
        self._memory = np.zeros(context.size, np.dtype(_MEMORY + self.memory, align=True))
        self._read = Reader(context, _INPUTS)

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        actions = np.empty((len(self._memory), 4), np.float32)
        type(self).run(self._read(observations), self._memory, self._unit, self.gains, actions)
        return actions

    def forget(self, envs: np.ndarray) -> None:
        self._memory[envs] = 0


def _describe(context: Context) -> dict[str, Any]:
    vehicle = context.vehicle
    unit, brakes = describe_unit(vehicle), vehicle.brakes
    per_mass = np.array(unit["per_corner_mass"])
    per_pressure = per_mass * unit["force_per_pressure"]
    latency = brakes.delay + brakes.lag
    return {
        "per_pressure": per_pressure,
        "wheel_share": per_mass * unit["wheel_mass"],
        "elastic_slip": unit["per_cx"] / per_mass,
        "build": per_pressure * brakes.build_rate * TICK,
        "dump": per_pressure * brakes.dump_rate * TICK,
        "still_under_way": latency / (latency + TICK),
        "wheelbase": vehicle.wheelbase,
        "three_way": int(bool(context.action_levels)),
    }


def compile_rule(rule: Callable[..., None]) -> Any:
    def run(inputs: Any, memories: Any, units: Any, all_gains: Any, actions: np.ndarray) -> None:
        unit, gains = units[0], all_gains[0]
        for env in range(min(len(inputs), len(memories))):
            seen, memory = inputs[env], memories[env]
            _follow_modulator(seen, memory, unit, gains)
            rule(seen, memory, unit, gains)
            _limit_yaw_moment(seen, memory, unit, gains)
            for wheel in range(4):
                actions[env, wheel] = _open_valve(wheel, seen, memory, unit)

    return kernel(run)


@law
def _follow_modulator(seen: Record, memory: Record, unit: Record, gains: Record) -> None:
    memory.time += TICK
    for wheel in range(4):
        axle = axle_of(wheel)
        caliper = seen.pressure[wheel] * unit.per_pressure[axle]
        coming = caliper + memory.under_way[wheel] * unit.still_under_way
        memory.brake[wheel] = clamp(coming, 0.0, seen.master_pressure * unit.per_pressure[axle])
        memory.under_way[wheel] = memory.brake[wheel] - caliper
        # The wheel's own inertia takes the rest; a locked wheel says nothing new.
        grip = caliper + unit.wheel_share[axle] * seen.wheel_acceleration[wheel]
        if seen.slip[wheel] < -0.9:
            grip = min(grip, memory.grip[wheel])
        memory.grip[wheel] += gains.grip_filter * (max(grip, 0.0) - memory.grip[wheel])


@law
def _limit_yaw_moment(seen: Record, memory: Record, unit: Record, gains: Record) -> None:
    """Let one side outbrake the other only as fast and as far as a driver can countersteer."""
    speed = seen.speed
    intended = speed * seen.steer / (unit.wheelbase * (1.0 + _UNDERSTEER * speed * speed))
    buildup = min(memory.time / gains.split_time, 1.0) * (1.0 + gains.split_relief / (speed + 5.0))
    for wheel in range(4):
        other, side = wheel ^ 1, side_of(wheel)
        lead = gains.split_start + buildup * (gains.split_rear if wheel > 1 else gains.split_front)
        lead -= side * (gains.yaw_gain * seen.yaw_rate - gains.steer_gain * intended)
        lead -= side * gains.ay_gain * seen.ay
        weaker = max(memory.grip[other], gains.split_trust * memory.brake[other])
        ceiling = weaker * (1.0 + gains.split_share) + max(lead, gains.split_least)
        memory.request[wheel] = min(memory.request[wheel], ceiling - memory.brake[wheel])


@law
def _open_valve(wheel: int, seen: Record, memory: Record, unit: Record) -> float:
    axle, request = axle_of(wheel), memory.request[wheel]
    build, dump = unit.build[axle], unit.dump[axle]
    if seen.speed < HANDOVER_SPEED:
        request = GRAVITY
    if unit.three_way:  # whole pulses only; the remainder waits for the next tick
        request = clamp(request, -dump, build) + memory.owed[wheel]
    duty = clamp(request / (build if request > 0.0 else dump), -1.0, 1.0)
    if unit.three_way:
        duty = math.floor(duty + 0.5)
    change = duty * (build if duty > 0.0 else dump)
    memory.owed[wheel] = 0.5 * (request - change)
    memory.under_way[wheel] += change
    return duty + unit.three_way

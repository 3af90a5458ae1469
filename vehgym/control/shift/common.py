"""What the shift baselines share: the nominal car, and the step from a wish to an action."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from vehgym.control.interface import Baseline, Context, Reader
from vehgym.physics.common import AIR_DENSITY, GRAVITY, clamp
from vehgym.physics.compiler import kernel, law
from vehgym.sim.driveline_model import describe_driveline, require_driveline
from vehgym.sim.layout import pack
from vehgym.sim.model import DEFAULT_STEP

_INPUTS = ("speed", "acceleration", "throttle", "demand", "gear", "lockup", "shifting", "settled")


class ShiftBaseline(Baseline):
    task = "shift"

    def __init__(self, context: Context, gains: Mapping[str, float] | None = None) -> None:
        super().__init__(context, gains)
        vehicle, line = context.vehicle, require_driveline(context.vehicle)
        self.car = pack(
            {
                "drive": describe_driveline(line, DEFAULT_STEP),
                "lever": vehicle.tire.radius / line.final_drive,
                "mass": vehicle.nominal_mass,
                "rolling": GRAVITY * vehicle.tire.rolling_resistance,
                "half_density_area": 0.5 * AIR_DENSITY * vehicle.body.drag_area,
                "period": context.period,
                "stepwise": int(context.action == "step"),
            }
        )
        self.read = Reader(context, _INPUTS)


class ShiftRule(ShiftBaseline):
    """Runs a compiled rule that returns the wanted gear and lock-up."""

    run: ClassVar[Any]

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        actions = np.empty((len(observations), 2), np.float32)
        type(self).run(self.read(observations), self.car, self.gains, actions)
        return actions


def compile_rule(rule: Callable[..., tuple[int, bool]]) -> Any:
    def run(inputs: Any, cars: Any, gains: Any, actions: np.ndarray) -> None:
        for env, seen in enumerate(inputs):
            gear = round(seen.gear)
            wanted, lockup = rule(seen, gear, cars[0], gains[0])
            actions[env, 0], actions[env, 1] = encode(gear, wanted, cars[0].stepwise), lockup

    return kernel(run)


@law
def encode(gear: int, wanted: int, stepwise: int) -> float:
    return clamp(wanted - gear, -1, 1) + 1.0 if stepwise else wanted - 1.0

"""What varies from one run of a vehicle to the next: the values that a scenario draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import cast

import numpy as np

from vehgym.params.files import unknown
from vehgym.sim.layout import Signal


@dataclass(frozen=True, kw_only=True)
class Condition(Signal):
    default: float
    low: float
    high: float

    def check(self, value: object) -> float:
        value = value.item() if isinstance(value, np.ndarray) and not value.ndim else value
        if isinstance(value, bool) or not isinstance(value, Real) or value != value:
            raise ValueError(f"{self.name} must be a number, not {value!r}")
        if not self.low <= cast(float, value) <= self.high:
            limits = f"{self.low:g} to {self.high:g} {self.unit}".strip()
            raise ValueError(f"{self.name} = {value} is outside its range of {limits}")
        return float(value)


def condition(
    name: str, unit: str, meaning: str, default: float, low: float, high: float
) -> Condition:
    return Condition(name, unit, meaning, default=default, low=low, high=high)


def find(conditions: Sequence[Condition], name: str, also: Sequence[str] = ()) -> Condition:
    for candidate in conditions:
        if candidate.name == name:
            return candidate
    raise unknown("scenario value", name, [*(c.name for c in conditions), *also])


CAR_CONDITIONS = (
    condition("load", "", "share of the vehicle's payload on board", 0.0, 0.0, 1.0),
    condition("grip", "", "factor on the surface's friction", 1.0, 0.1, 2.0),
    condition("falloff", "", "factor on the surface's fall-off", 1.0, 0.0, 1.5),
    condition("tire_stiffness", "", "factor on cx and cy", 1.0, 0.5, 1.5),
    condition("temperature", "°C", "of the tires", 25.0, -40.0, 120.0),
    condition("wetness", "", "water on a dry surface, from 0 to 10", 0.0, 0.0, 10.0),
    condition("grade", "", "rise over run, along the starting direction", 0.0, -1.0, 1.0),
    condition("roughness", "m³", "ISO 8608 level Gd(n0); class C is 256e-6", 0.0, 0.0, 5e-3),
    condition("brake_gain", "", "factor on both axles' brake gain", 1.0, 0.1, 3.0),
    condition("valve_delay", "s", "added to the vehicle's own", 0.0, 0.0, 0.02),
)

"""Engine, torque converter and the rest of a driveline, in SI units."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from vehgym.params.assets import quantity
from vehgym.params.files import Params
from vehgym.params.gearbox import Gearbox, Plates

_GOLDEN_RATIO = 1.618  # times the rated speed, where the torque curve reaches zero


class Engine(Params):
    power: float = quantity("W", "rated power", 5e3, 1e6)
    rated_speed: float = quantity("rad/s", "at which it is reached", 150.0, 1200.0)
    max_speed: float = quantity("rad/s", "at which the limiter cuts the fuel", 150.0, 1500.0)
    idle_speed: float = quantity("rad/s", "that the idle control holds", 40.0, 200.0)
    inertia: float = quantity("kg·m²", "with the converter's impeller", 0.005, 10.0)
    drag: float = quantity("N·m", "friction and pumping, extended to zero speed", 0.0, 300.0)
    drag_slope: float = quantity("N·m·s", "their growth with speed", 0.0, 1.0)
    lag: float = quantity("s", "time constant from throttle to torque", 0.0, 0.3)
    efficiency: float = quantity("", "combustion work over fuel energy", 0.1, 0.6)
    enrichment: float = quantity("", "share of fuel added at full load", 0.0, 0.5)

    @model_validator(mode="after")
    def _has_a_speed_range(self) -> Self:
        if not 2.0 * self.idle_speed < self.rated_speed <= self.max_speed:
            raise ValueError("rated_speed must lie between twice idle_speed and max_speed")
        if self.max_speed > _GOLDEN_RATIO * self.rated_speed:
            raise ValueError(f"max_speed must be at most {_GOLDEN_RATIO} times rated_speed")
        return self


class Converter(Params):
    """Torque fades linearly from the last point to zero at speed ratio 1."""

    speed_ratio: list[float] = Field(min_length=2, max_length=200)
    torque_ratio: list[Annotated[float, Field(gt=0.0, le=5.0)]]
    k_factor: list[Annotated[float, Field(ge=1.0, le=1e3)]] = Field(description="(rad/s)/√(N·m)")
    turbine_inertia: float = quantity("kg·m²", "with the lock-up piston", 0.001, 100.0)
    lockup: Plates

    @model_validator(mode="after")
    def _is_a_converter(self) -> Self:
        ratios = self.speed_ratio
        if not len(ratios) == len(self.torque_ratio) == len(self.k_factor):
            raise ValueError("speed_ratio, torque_ratio and k_factor must be equally long")
        if ratios[0] != 0.0 or any(a >= b for a, b in pairwise([*ratios, 1.0])):
            raise ValueError("speed_ratio must start at 0, rise, and stay below 1")
        points = [*zip(ratios, self.torque_ratio, strict=True)]
        for (s0, t0), (s1, t1) in pairwise(points):
            if max((s0 + p * (s1 - s0) / 8) * (t0 + p * (t1 - t0) / 8) for p in range(9)) > 1.0:
                raise ValueError(f"torque_ratio makes energy between speed ratios {s0} and {s1}")
        return self


class Driveline(Params):
    engine: Engine
    converter: Converter
    gearbox: Gearbox
    converter_scale: float = quantity("", "factor on the converter's k_factor", 0.2, 5.0)
    clutch_scale: float = quantity("", "factor on each friction element's force", 0.1, 10.0)
    driven: Literal["front", "rear"] = Field(description="the driven axle")
    final_drive: float = quantity("", "gearbox output speed over wheel speed", 1.0, 12.0)
    efficiency: float = quantity("", "of the gears and the final drive under load", 0.7, 1.0)
    spin_loss: float = quantity("N·m·s", "oil drag on the gearbox output", 0.0, 1.0)
    shaft_stiffness: float = quantity("N·m/rad", "of one half-shaft", 500.0, 1e6)
    shaft_damping: float = quantity("N·m·s/rad", "of one half-shaft", 0.0, 1e4)

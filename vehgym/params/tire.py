"""Tire parameters."""

from typing import Annotated, Any, Literal, Self

from pydantic import ValidationError, model_validator

from vehgym.params.assets import quantity, read_asset
from vehgym.params.files import UNPACKED, Params, validate
from vehgym.params.surface import load_surface
from vehgym.params.tir import MagicFormula
from vehgym.physics.common import clamp
from vehgym.physics.magic import peak_x, peak_y, slope_x, slope_y
from vehgym.physics.tire import braking_peak
from vehgym.storage import PathLike

TEST_SURFACE = "dry"  # on which a .tir file or a measurement describes its tire
_TYPICAL = {"relaxation_length": 0.2, "rolling_resistance": 0.01, "vertical_damping": 200.0}


class Tire(Params):
    """With another model than Dugoff, cx, cy, grip and their sensitivities are nominal values."""

    radius: float = quantity("m", "rolling radius", 0.15, 0.8)
    nominal_load: float = quantity("N", "load at which cx, cy and grip hold", 300.0, 5e4)
    cx: float = quantity("N", "longitudinal slip stiffness", 2e3, 2e6)
    cy: float = quantity("N/rad", "cornering stiffness", 2e3, 2e6)
    grip: float = quantity("", "factor on the surface's friction", 0.3, 2.0)
    cx_load_sensitivity: float = quantity("", "fall of cx/load per nominal load added", 0.0, 0.5)
    cy_load_sensitivity: float = quantity("", "fall of cy/load per nominal load added", 0.0, 0.5)
    grip_load_sensitivity: float = quantity("", "fall of μ per nominal load added", 0.0, 0.25)
    speed_sensitivity: float = quantity("s/m", "fall of sliding friction with speed, ε", 0.0, 0.01)
    relaxation_length: float = quantity("m", "distance over which force builds, σ", 0.02, 1.5)
    rolling_resistance: float = quantity("", "rolling resistance over load", 0.0, 0.1)
    vertical_stiffness: float = quantity("N/m", "radial stiffness", 2e4, 1e7)
    vertical_damping: float = quantity("N·s/m", "radial damping", 0.0, 2e4)
    model: Literal["dugoff", "magic", "table"] = "dugoff"
    magic: Annotated[MagicFormula | None, UNPACKED] = None  # what a file's `tir` names

    @model_validator(mode="before")
    @classmethod
    def _fill_from_magic(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.get("magic") is None:
            return data
        try:
            formula = MagicFormula.model_validate(data["magic"])
        except ValidationError:
            return data  # the field's own check names the fault
        return {"model": "magic", **_closest_dugoff(formula), **data}

    @model_validator(mode="after")
    def _has_its_source(self) -> Self:
        if self.model == "magic" and self.magic is None:
            raise ValueError('model "magic" needs a property file, as in tir = "my-tire.tir"')
        return self


def load_tire(source: PathLike | Tire) -> Tire:
    """A shipped tire by name, a TOML file or a .tir file."""
    if isinstance(source, Tire):
        return source
    return validate(Tire, *read_asset("tire", source))


def nearest_allowed(name: str, value: float) -> float:
    """The closest value within the range of one of a tire's fields."""
    low, high = Tire.model_fields[name].metadata
    return clamp(value, low.ge, high.le)


def grip_for_peak(peak: float, load: float, cx: float) -> float:
    """The `grip` with which the Dugoff tire brakes with at most `peak` [N] on the test surface."""
    surface, grip = load_surface(TEST_SURFACE), 1.0
    for _ in range(8):  # the peak is nearly in proportion to grip
        grip *= peak / braking_peak(grip * surface.friction * load, cx, surface.falloff, 0.0)[0]
    return grip


def _closest_dugoff(formula: MagicFormula) -> dict[str, float]:
    """The same stiffnesses and braking peak at the nominal load, and the same trend around it."""
    load = formula.nominal_load
    cx = slope_x(formula, 0.0) * load

    def fall(*laws: Any) -> float:
        light, nominal, heavy = (sum(law(formula, dfz) for law in laws) for dfz in (-0.5, 0.0, 0.5))
        return (light - heavy) / nominal

    nominal = {
        "cx": cx,
        "cy": slope_y(formula, 0.0) * load,
        "grip": grip_for_peak(formula.pdx1 * load, load, cx),
        "cx_load_sensitivity": fall(slope_x),
        "cy_load_sensitivity": fall(slope_y),
        "grip_load_sensitivity": fall(peak_x, peak_y),
        "speed_sensitivity": 0.0,
    }
    stated = formula.model_dump(include=set(Tire.model_fields))
    return {
        **_TYPICAL,
        **{name: nearest_allowed(name, value) for name, value in nominal.items()},
        **{name: value for name, value in stated.items() if value},
    }

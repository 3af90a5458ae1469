"""Any tire's steady forces in given conditions, and families of such curves."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vehgym.params.files import unknown
from vehgym.params.surface import Surface, load_surface
from vehgym.params.tire import TEST_SURFACE, Tire, load_tire
from vehgym.physics.tire import temperature_factor
from vehgym.sim.conditions import CAR_CONDITIONS, find
from vehgym.sim.tire_arrays import Forces, evaluate_dugoff, evaluate_magic, evaluate_table
from vehgym.sim.tire_model import describe_table
from vehgym.storage import PathLike

SLIPS = np.sinh(np.linspace(-4.0, 4.0, 801)) / np.sinh(4.0)  # closest around the peaks
ANGLES = np.radians(np.linspace(-20.0, 20.0, 401))
ELLIPSE_ANGLES = np.radians([1.0, 2.0, 4.0, 8.0, 16.0])
_LABELS = {"load": "{:.0f} N", "surface": "{}", "temperature": "{:g} °C", "wetness": "wetness {:g}"}
_FAMILIES: dict[str, Sequence[Any]] = {
    "surface": ("dry", "wet", "snow", "ice"),
    "temperature": (-10.0, 25.0, 60.0),
    "wetness": (0.0, 5.0, 10.0),
}


def checked_arrays(**given: ArrayLike) -> list[np.ndarray]:
    """Arguments as arrays. All must be finite, and only the slips may be negative."""
    arrays = {name: np.asarray(value, float) for name, value in given.items()}
    for name, values in arrays.items():
        if not np.isfinite(values).all():
            raise ValueError(f"{name} must be finite")
        if not name.startswith("slip") and (values < 0.0).any():
            raise ValueError(f"{name} must not be negative")
    if (np.abs(arrays["slip_angle"]) > np.pi / 2).any():
        raise ValueError("slip_angle is in radians, and must lie within ±π/2")
    return list(arrays.values())


def forces(
    tire: PathLike | Tire,
    slip: ArrayLike,
    slip_angle: ArrayLike,
    load: ArrayLike | None = None,
    surface: PathLike | Surface = TEST_SURFACE,
    temperature: float = 25.0,
    wetness: float = 0.0,
) -> Forces:
    """Steady fx and fy [N] of a tire as the car runs it, forward at 20 m/s. Arrays broadcast.

    `tire` is a name, a TOML file or a .tir file. `load` [N] defaults to its nominal load.
    """
    tire, road = load_tire(tire), load_surface(surface)
    load = tire.nominal_load if load is None else load
    slip, slip_angle, load = checked_arrays(slip=slip, slip_angle=slip_angle, load=load)
    for name, value in (("temperature", temperature), ("wetness", wetness)):
        limits = find(CAR_CONDITIONS, name)
        if not limits.low <= value <= limits.high:
            raise ValueError(f"{name} must be from {limits.low:g} to {limits.high:g}, not {value}")
    dryness, warmth = 1.0 - road.wetness_loss * wetness, temperature_factor(temperature)
    if tire.model == "dugoff":
        warm = tire.model_copy(update={"cx": tire.cx * warmth})
        return evaluate_dugoff(warm, road, slip, np.tan(slip_angle), load, dryness)
    friction = dryness * road.friction / load_surface(TEST_SURFACE).friction
    inputs = slip, np.tan(slip_angle) / warmth, load, friction, warmth  # warmth is for cx alone
    if tire.model == "magic" and tire.magic:
        return evaluate_magic(tire.magic.symmetric(), *inputs)
    return evaluate_table(describe_table(tire), *inputs)


class Curves(NamedTuple):
    """One tire in one condition."""

    tire: str
    condition: str
    fx: np.ndarray  # over SLIPS
    fy: np.ndarray  # over ANGLES
    ellipse: Forces  # over SLIPS and ELLIPSE_ANGLES

    def figures(self) -> dict[str, float]:
        return {
            "peak_braking_force": float(-self.fx.min()),
            "peak_slip": float(SLIPS[len(SLIPS) - 1 - self.fx[::-1].argmin()]),
            "locked_force": float(-self.fx[0]),
            "peak_side_force": float(self.fy.max()),
        }


def families(
    sources: Sequence[str], over: str | None, values: Sequence[Any], fixed: Mapping[str, Any]
) -> list[Curves]:
    """Each tire at each of the `values` of the condition `over`; without values, at usual ones.

    All tires carry the same load, which defaults to the first one's nominal load.
    """
    tires = [load_tire(source) for source in sources]
    stems = [Path(source).stem for source in sources]
    names = stems if len(set(stems)) == len(stems) else sources
    load = tires[0].nominal_load
    if over is None:
        if values:
            raise ValueError("--value needs --over, to say what it is a value of")
        members: dict[str, dict[str, Any]] = {"": {}}
    else:
        if over not in _LABELS:
            raise unknown("condition", over, _LABELS)
        if over in fixed:
            raise ValueError(f"--{over} fixes what --over varies; give its values with --value")
        values = values or _FAMILIES.get(over, (0.5 * load, load, 1.5 * load))
        values = values if over == "surface" else [_number(value, over) for value in values]
        members = {_LABELS[over].format(value): {over: value} for value in values}
    return [
        _curves(name, label, tire, {"load": load, **fixed, **member})
        for name, tire in zip(names, tires, strict=True)
        for label, member in members.items()
    ]


def _number(value: Any, name: str) -> float:
    try:
        return float(value)
    except ValueError:
        raise ValueError(f"{name} must be a number, not {value!r}") from None


def _curves(name: str, label: str, tire: Tire, conditions: Mapping[str, Any]) -> Curves:
    return Curves(
        name,
        label,
        forces(tire, SLIPS, 0.0, **conditions)[0],
        forces(tire, 0.0, ANGLES, **conditions)[1],
        forces(tire, SLIPS[:, None], -ELLIPSE_ANGLES, **conditions),
    )

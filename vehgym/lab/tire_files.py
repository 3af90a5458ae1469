"""A fitted tire as files that a vehicle and a scenario can name."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vehgym.lab.tire_curves import forces
from vehgym.lab.tire_fit import TireFit
from vehgym.params.files import FORMAT, Params, validate
from vehgym.params.surface import Surface, load_surface
from vehgym.params.tire import TEST_SURFACE, Tire, grip_for_peak, nearest_allowed
from vehgym.physics.tire import braking_peak

_UNDETERMINED = "not determined by the data: the base tire's"
OWN_SURFACE = "its surface"
_NOTABLE = 0.01  # RMS error over load


class Written(NamedTuple):
    texts: dict[str, str]  # of the tire's file and the surface's
    forces: dict[str, np.ndarray]  # by road: what that tire gives in each row of the data


def fitted_tire(fit: TireFit, base: Tire) -> tuple[Tire, dict[str, str]]:
    """The Dugoff tire with `base`'s values where the fit has none, and where each comes from.

    In the car, the surface sets the fall-off. So grip is what gives the fitted peak on dry.
    """
    load = fit.nominal_load
    fields = base.model_dump(exclude={"model", "magic"}) | {"nominal_load": load}
    origins = {"nominal_load": "chosen for the fit"}
    for name in ("cx", "cy"):
        fields[name] = fit.get(name) or fields[name] * load / base.nominal_load
        origins[name] = "fitted" if fit.get(name) else f"{_UNDETERMINED}, scaled by load"
    origins["grip"] = _UNDETERMINED
    if fit.mu:
        falloff = max(fit.get("falloff") or 0.0, 0.0)
        peak = braking_peak(fit.mu * load, fields["cx"], falloff, 0.0)[0]
        fields["grip"] = grip_for_peak(peak, load, fields["cx"])
        origins["grip"] = f"gives the fitted braking peak, {peak / load:.3f}, on {TEST_SURFACE}"
    for owner in ("cx", "cy", "grip"):
        name = f"{owner}_load_sensitivity"
        # A stiffness that is the same at all loads has no slope there, which takes a value of 1.
        constant = fit.constant_stiffness and owner != "grip" and fit.get(owner)
        value = 1.0 if constant else fit.get(name)
        origins[name] = _UNDETERMINED
        if value is not None:
            fields[name] = nearest_allowed(name, value)
            origins[name] = "fitted" if fields[name] == value else f"the nearest to {value:.3g}"
    return validate(Tire, fields, "the fitted tire does not suit a car"), origins


def fitted_surface(fit: TireFit, tire: Tire) -> Surface:
    """The road on which the fitted tire gives the fitted curves, their fall-off included."""
    falloff = fit.get("falloff")
    if fit.mu is None or falloff is None:
        raise ValueError(f"a surface takes mu and falloff; falloff {fit.undetermined['falloff']}")
    fields = load_surface(TEST_SURFACE).model_dump()
    fields |= {"friction": fit.mu / tire.grip, "falloff": max(falloff, 0.0)}
    return validate(Surface, fields, "the fitted surface does not suit a car")


def write_up(fit: TireFit, base: Tire, source: str, need_surface: bool = False) -> Written:
    """The tire's file, and its surface's if the data give one."""
    tire, origins = fitted_tire(fit, base)
    texts = {"tire": _toml(tire, f"A Dugoff tire, fitted to {json.dumps(source)}.", origins)}
    roads = {TEST_SURFACE: load_surface(TEST_SURFACE)}
    try:
        surface = roads[OWN_SURFACE] = fitted_surface(fit, tire)
    except ValueError:
        if need_surface:
            raise
    else:
        origins = {"friction": "the fitted mu over the tire's grip", "falloff": "fitted"}
        texts["surface"] = _toml(surface, f"The test surface of {json.dumps(source)}.", origins)
    rows = fit.data.slip, fit.data.slip_angle, fit.data.load
    return Written(
        texts, {name: np.array(forces(tire, *rows, road)) for name, road in roads.items()}
    )


def advise(fit: TireFit, errors: Mapping[str, float], surface_file: Path | None) -> list[str]:
    """What to do where the written tire, with these RMS `errors` by road, is not the fit."""
    margin, advice = _NOTABLE * fit.nominal_load, []
    if errors[TEST_SURFACE] > errors.get(OWN_SURFACE, np.inf) + margin:
        advice.append(
            f"On {TEST_SURFACE}, the tire departs from the data, because a car takes friction's"
            f" fall-off from the surface. For the fitted one, run with --set surface={surface_file}"
        )
    if min(errors.values()) > fit.rms_error + margin:
        advice.append(
            "A car cannot run this fit exactly: its load sensitivities are bounded, and what the"
            " data leave open comes from --base and the surface. See the plot and the file's"
            " remarks, and set --nominal-load to the load that matters most."
        )
    return advice


def _toml(params: Params, title: str, origins: Mapping[str, str]) -> str:
    lines = [f"# {title} Values without a remark were not fitted.", f"format = {FORMAT}"]
    for name, field in type(params).model_fields.items():
        if isinstance(extra := field.json_schema_extra, dict):
            remark = ", ".join(filter(None, (str(extra["unit"]), origins.get(name))))
            lines.append(f"{name} = {getattr(params, name):.6g}" + (remark and f"  # {remark}"))
    return "\n".join(lines) + "\n"

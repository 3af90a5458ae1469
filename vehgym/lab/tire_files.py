"""A fitted tire as files that a vehicle and a scenario can name."""

import json
from collections.abc import Mapping

from vehgym.lab.tire_fit import TireFit
from vehgym.params.files import FORMAT, Params, validate
from vehgym.params.surface import Surface, load_surface
from vehgym.params.tire import TEST_SURFACE, Tire, grip_for_peak, nearest_allowed
from vehgym.physics.tire import braking_peak

_UNDETERMINED = "not determined by the data: the base tire's"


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


def tire_toml(fit: TireFit, base: Tire, source: str) -> str:
    tire, origins = fitted_tire(fit, base)
    return _toml(tire, f"A Dugoff tire, fitted to {json.dumps(source)}.", origins)


def surface_toml(fit: TireFit, base: Tire, source: str) -> str:
    """The road on which the fitted tire gives the fitted curves, their fall-off included."""
    falloff = fit.get("falloff")
    if fit.mu is None or falloff is None:
        raise ValueError(f"a surface takes mu and falloff; falloff {fit.undetermined['falloff']}")
    fields = load_surface(TEST_SURFACE).model_dump()
    fields |= {"friction": fit.mu / fitted_tire(fit, base)[0].grip, "falloff": max(falloff, 0.0)}
    surface = validate(Surface, fields, "the fitted surface does not suit a car")
    origins = {"friction": "the fitted mu over the tire's grip", "falloff": "fitted"}
    return _toml(surface, f"The test surface of {json.dumps(source)}.", origins)


def _toml(params: Params, title: str, origins: Mapping[str, str]) -> str:
    lines = [f"# {title} Values without a remark were not fitted.", f"format = {FORMAT}"]
    for name, field in type(params).model_fields.items():
        if isinstance(extra := field.json_schema_extra, dict):
            remark = ", ".join(filter(None, (str(extra["unit"]), origins.get(name))))
            lines.append(f"{name} = {getattr(params, name):.6g}" + (remark and f"  # {remark}"))
    return "\n".join(lines) + "\n"

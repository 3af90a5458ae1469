"""The car's tire, of whichever model. The `model` record's fields choose it at compile time."""

from typing import Any

import numpy as np

from vehgym.params.surface import load_surface
from vehgym.params.tire import TEST_SURFACE, Tire
from vehgym.physics import tire
from vehgym.physics.common import at_most, clamp
from vehgym.physics.compiler import BULK, by_fields, law
from vehgym.physics.magic import magic_forces
from vehgym.physics.tire_table import table_forces
from vehgym.sim.layout import Record, Tile, axle_of
from vehgym.sim.tire_model import describe_magic, describe_table, table_load, table_source

Pair = tuple[float, float]


def describe_tire(params: Tire) -> dict[str, Any]:
    """What the `model` record needs beyond the Dugoff tire's fields. They must come last in it."""
    if params.model == "dugoff":
        return {}
    top, slips = table_load(params), np.geomspace(0.01, 1.0, 400)
    loads = np.linspace(0.02, 1.0, 20)[:, None] * top
    braking = -table_source(params)(-slips, 0.0, loads)[0] / loads
    curves = {
        "per_friction": 1.0 / (load_surface(TEST_SURFACE).friction * params.grip),
        "top_load": top,
        "peak": np.polyfit(loads[:, 0], braking.max(axis=1), 2),
        "peak_slip": np.polyfit(loads[:, 0], slips[braking.argmax(axis=1)], 2),
    }
    if params.model == "magic":
        return {"curves": curves, "magic": describe_magic(params)}
    grid, entries = describe_table(params)
    return {"curves": curves, "grid": grid, BULK: entries}


@law
def _capacity(wheel: int, car: Tile, lane: int, model: Record, load: float) -> tuple[float, ...]:
    """Grip before any sliding [N], cx and cy, at this load on the surface under the wheel."""
    ratio, params = load * model.per_nominal_load, model.tire
    grip = car.friction[wheel, lane] * params.nominal_load
    cy = params.cy * model.cornering_share[axle_of(wheel)] * car.stiffness[lane]
    return (
        grip * tire.degressive(ratio, params.grip_load_sensitivity),
        car.cx[lane] * tire.degressive(ratio, params.cx_load_sensitivity),
        cy * tire.degressive(ratio, params.cy_load_sensitivity),
    )


def _dugoff(
    model: Record, wheel: int, car: Tile, lane: int, slips: Pair, load: float, vx: float
) -> Pair:
    slip, tan_alpha = slips
    grip, cx, cy = _capacity(wheel, car, lane, model, load)
    grip *= tire.friction_left(slip, tan_alpha, car.falloff[wheel, lane], car.fade[lane])
    direction = clamp(vx * (1.0 / tire.CRAWL_SPEED), -1.0, 1.0)
    return tire.dugoff(slip, tan_alpha, grip, cx, cy, direction)


def _measured(
    model: Record, wheel: int, car: Tile, lane: int, slips: Pair, load: float, vx: float
) -> Pair:
    """Such a tire brings its own fall-off. A surface scales its friction, and so does speed."""
    slip, tan_alpha = slips
    forward = 1.0 if vx >= 0.0 else -1.0
    fading = tire.friction_left(slip, tan_alpha, 0.0, car.fade[lane])
    tan_alpha *= model.cornering_share[axle_of(wheel)] * car.cy_over_cx[lane]
    friction = car.friction[wheel, lane] * model.curves.per_friction
    stiffness = car.cx[lane] * (1.0 / model.tire.cx)
    fx, fy = _curves(model, forward * slip, tan_alpha, load, friction, stiffness)
    return forward * fading * fx, fading * fy


def _from_formula(model: Record, *inputs: float) -> Pair:
    return magic_forces(model.magic, *inputs)


def _from_table(model: Record, *inputs: float) -> Pair:
    return table_forces(model.grid, model.bulk, *inputs)


def _dugoff_peak(model: Record, wheel: int, car: Tile, lane: int, load: float) -> Pair:
    grip, cx, _ = _capacity(wheel, car, lane, model, load)
    return tire.braking_peak(grip, cx, car.falloff[wheel, lane], car.fade[lane])


def _measured_peak(model: Record, wheel: int, car: Tile, lane: int, load: float) -> Pair:
    curves = model.curves
    held, friction = at_most(load, curves.top_load), car.friction[wheel, lane] * curves.per_friction
    peak = (curves.peak[0] * held + curves.peak[1]) * held + curves.peak[2]
    slip = (curves.peak_slip[0] * held + curves.peak_slip[1]) * held + curves.peak_slip[2]
    slip = at_most(slip * friction * model.tire.cx / car.cx[lane], 1.0)
    return peak * friction * load * tire.friction_left(slip, 0.0, 0.0, car.fade[lane]), slip


_curves = by_fields(_from_table, magic=_from_formula)
# (model, wheel, car, lane, (slip, tan α), load, the patch's forward speed) to fx and fy [N]
tire_forces = by_fields(_dugoff, curves=_measured)
# (model, wheel, car, lane, load) to the most braking force [N], and its slip, counted positive
best_braking = by_fields(_dugoff_peak, curves=_measured_peak)

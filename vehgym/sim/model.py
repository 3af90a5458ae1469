"""What all cars of a batch share: the nominal vehicle, its constants and the time step."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from vehgym.params.vehicle import Vehicle
from vehgym.physics.common import AIR_DENSITY, GRAVITY, lag_share
from vehgym.physics.tire import temperature_factor
from vehgym.sim.conditions import CAR_CONDITIONS, find
from vehgym.sim.layout import TICK
from vehgym.sim.tires import describe_tire

DEFAULT_STEP = 0.001  # s
MAX_SUBSTEPS = 1000
MAX_FORCED_SUBSTEPS = 100
TREAD_DAMPING_RATE = 300.0  # 1/s at which the tread damps a free wheel at rest
_PEAK_LOAD = 2.0  # times a laden wheel's static load
_MAX_PHASE = 0.6  # rad of the fastest mode per step; the method is stable up to 2


def describe_model(
    vehicle: Vehicle, dt: float = DEFAULT_STEP, other_rates: Mapping[str, float] | None = None
) -> dict[str, Any]:
    """The fields of the `model` record. Its step is `dt` or less, as the vehicle demands."""
    substeps = count_substeps(vehicle, dt, other_rates or {})
    step = TICK / substeps
    axles = (vehicle.front, vehicle.rear)

    def both(name: str) -> np.ndarray:
        return np.array([getattr(axle, name) for axle in axles])

    return {
        **{name: getattr(vehicle, name) for name in ("body", "tire", "steering", "brakes")},
        "sensors": vehicle.sensors,
        **{name: both(name) for name in type(vehicle.front).model_fields},
        "substeps": substeps,
        "dt": step,
        "wheelbase": vehicle.wheelbase,
        "half_track": both("track") / 2.0,
        "anti_roll_rate": both("anti_roll") / both("track") ** 2,
        "link_y": 2.0 * both("roll_center") / both("track"),
        "dt_per_wheel_inertia": step / both("wheel_inertia"),
        "dt_per_unsprung_mass": step / both("unsprung_mass"),
        "per_nominal_load": 1.0 / vehicle.tire.nominal_load,
        "relaxation_rate": step / vehicle.tire.relaxation_length,
        "rolling_lever": vehicle.tire.rolling_resistance * vehicle.tire.radius,
        "half_density_area": 0.5 * AIR_DENSITY * vehicle.body.drag_area,
        "line_lag_share": lag_share(vehicle.brakes.lag, step),
        **describe_tire(vehicle.tire),
    }


def count_substeps(vehicle: Vehicle, dt: float, other_rates: Mapping[str, float]) -> int:
    """Steps per tick: enough for `dt`, and for the vehicle's fastest mode in any scenario."""
    if not isinstance(dt, int | float) or not TICK / MAX_SUBSTEPS <= dt <= TICK:
        raise ValueError(f"dt must be from {TICK / MAX_SUBSTEPS:g} to {TICK:g} s, not {dt!r}")
    rate, cause = max(
        (rate, cause) for cause, rate in {**_mode_rates(vehicle), **other_rates}.items()
    )
    needed = math.ceil(TICK * rate / _MAX_PHASE)
    if needed > MAX_FORCED_SUBSTEPS:
        raise ValueError(
            f"vehicle {vehicle.name} is too stiff: it needs steps of {TICK / needed * 1e6:.0f} µs,"
            f" and the limit is {TICK / MAX_FORCED_SUBSTEPS * 1e6:.0f} µs; check {cause}"
        )
    return max(needed, math.ceil(TICK / dt - 1e-9))


def _mode_rates(vehicle: Vehicle) -> dict[str, float]:
    """Upper estimates of each mode's rate [1/s], keyed by the parameters that set it."""
    tire, body = vehicle.tire, vehicle.body
    load = _PEAK_LOAD * (vehicle.mass + body.payload) * GRAVITY / 4.0 / tire.nominal_load
    scale = load * find(CAR_CONDITIONS, "tire_stiffness").high / tire.relaxation_length
    tread_x = scale * tire.cx * temperature_factor(find(CAR_CONDITIONS, "temperature").low)
    tread_y = scale * tire.cy
    lightest = min(vehicle.front.wheel_inertia, vehicle.rear.wheel_inertia) / tire.radius**2
    rates: dict[str, float] = {}
    for name, axle in (("front", vehicle.front), ("rear", vehicle.rear)):
        # The inverse mass that a force at one of four contact patches meets in the body.
        mobility = 4.0 * (
            1.0 / body.mass
            + (axle.distance**2 + body.height**2) / min(body.pitch_inertia, body.yaw_inertia)
            + (axle.track**2 / 4.0 + body.height**2) / body.roll_inertia
        )
        links = (2.0 * axle.roll_center / axle.track) ** 2 + (
            axle.pitch_center / axle.distance
        ) ** 2
        corner = 1.0 / axle.unsprung_mass + mobility
        spring = axle.spring + 2.0 * axle.anti_roll / axle.track**2 + tire.vertical_stiffness
        patch = mobility + links / axle.unsprung_mass
        tread = max(tread_x, tread_y * axle.cornering_share)
        rates |= {
            f"{name}.wheel_inertia, tire.cx and tire.relaxation_length": math.sqrt(
                tread_x * tire.radius**2 / axle.wheel_inertia
            ),
            f"{name}.unsprung_mass, its springs and tire.vertical_stiffness": math.sqrt(
                spring * corner
            ),
            f"{name}.unsprung_mass, {name}.damper and tire.vertical_damping": (
                (axle.damper + tire.vertical_damping) * corner
            ),
            f"the body's inertias, {name}.cornering_share, tire.cx and tire.cy": math.sqrt(
                tread * patch
            ),
            f"the body's inertias, {name}.wheel_inertia and tire.radius": (
                0.5 * TREAD_DAMPING_RATE * load * (1.0 + lightest * patch * tread / tread_x)
            ),
        }
    return rates

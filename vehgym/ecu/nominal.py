"""The nominal figures that a control unit is programmed with: the car at half its payload."""

from typing import Any

import numpy as np

from vehgym.params.vehicle import Vehicle
from vehgym.physics.common import AIR_DENSITY, GRAVITY
from vehgym.physics.tire import degressive
from vehgym.sim.layout import TICK

_MOST_YAW_ACCELERATION = 2.0  # rad/s² that a full request asks for


def describe_unit(vehicle: Vehicle) -> dict[str, Any]:
    """The fields of the `unit` record. Pairs are front and rear, and per wheel."""
    body, tire, brakes, mass = vehicle.body, vehicle.tire, vehicle.brakes, vehicle.nominal_mass

    def both(name: str) -> np.ndarray:
        return np.array([getattr(vehicle.front, name), getattr(vehicle.rear, name)])

    payload, wheelbase = 0.5 * body.payload, vehicle.wheelbase
    ahead = vehicle.front.distance + payload * body.payload_position / mass
    shares = np.array([wheelbase - ahead, ahead]) / wheelbase
    loads = 0.5 * shares * mass * GRAVITY
    growth = [degressive(load / tire.nominal_load, tire.cy_load_sensitivity) for load in loads]
    cy = tire.cy * both("cornering_share")
    compliance = loads / (GRAVITY * cy * growth)
    yaw_inertia = body.yaw_inertia + payload * body.payload_position**2

    transfer = mass * body.height / (2.0 * wheelbase)
    brake_shares = both("brake_gain") / both("brake_gain").sum()
    links = 0.5 * mass * brake_shares * both("pitch_center") / both("distance")
    pitch = np.sum((transfer - links) / both("spring") + transfer / tire.vertical_stiffness)
    lever = 0.5 * both("track") ** 2
    springs = lever * both("spring") + both("anti_roll")
    roll_stiffness = 1.0 / (1.0 / springs + 1.0 / (lever * tire.vertical_stiffness))
    roll_links = shares * mass * both("roll_center")
    roll = mass * body.height - np.sum(roll_links * roll_stiffness / springs)
    roll /= roll_stiffness.sum() - GRAVITY * (mass * body.height - roll_links.sum())
    roll_moments = roll_stiffness * (roll + roll_links / springs)
    driven = vehicle.driveline.driven if vehicle.driveline else None
    latency = brakes.delay + brakes.lag
    return {
        "tire": tire,
        "radius": tire.radius,
        "wheelbase": wheelbase,
        "half_track": both("track") / 2.0,
        "axle_x": [ahead, ahead - wheelbase],
        "per_mass": 1.0 / mass,
        "per_yaw_inertia": 1.0 / yaw_inertia,
        "drag": 0.5 * AIR_DENSITY * body.drag_area / mass,
        "driven": [float(driven == axle) for axle in ("front", "rear")],
        "load": loads,
        "load_per_ax": [-transfer, transfer],
        "load_per_ay": roll_moments / both("track"),
        "transfer": [-transfer, transfer] / loads,
        "per_corner_mass": GRAVITY / loads,
        "per_nominal_load": 1.0 / tire.nominal_load,
        "per_cx": 1.0 / tire.cx,
        "cy": cy,
        "rear_compliance": compliance[1],
        "understeer": max(compliance[0] - compliance[1], 0.0),
        "wheel_mass": both("wheel_inertia") / tire.radius**2,
        "brake_share": brake_shares,
        "force_per_pressure": both("brake_gain") / tire.radius,
        "pressure_per_force": tire.radius / both("brake_gain"),
        "max_pressure": brakes.max_pressure,
        "build": brakes.build_rate * TICK,
        "dump": brakes.dump_rate * TICK,
        "pump": brakes.pump_rate * TICK,
        "still_under_way": latency / (latency + TICK),
        "most_moment": _MOST_YAW_ACCELERATION * yaw_inertia,
        "ax_gain": 1.0 / (1.0 + GRAVITY * pitch / wheelbase),
        "ay_gain": 1.0 / (1.0 + GRAVITY * roll),
    }

"""The tire alone as an FMU.

It holds one wheel of a car in the given state and takes one physics step. So its forces are the
car's own, whichever tire model the vehicle has.
"""

import math
from dataclasses import replace

import numpy as np

from vehgym.export.fmu.model import Model, variables
from vehgym.params.surface import Surface
from vehgym.params.vehicle import Vehicle
from vehgym.physics.tire import CALIBRATION_SPEED
from vehgym.sim.car import CAR
from vehgym.sim.conditions import CAR_CONDITIONS, condition
from vehgym.sim.layout import Layout, Record, Tile, axle_of, pack
from vehgym.sim.model import describe_model
from vehgym.sim.road import ROAD, describe_surfaces
from vehgym.sim.simulate import start_declutched
from vehgym.sim.tick import start_tick, step_cars

_WHEEL = 2  # a rear wheel, which does not steer
_MOST_LOAD = 10.0  # nominal loads
_PARAMETERS = ("falloff", "tire_stiffness", "temperature", "wetness")


def describe_tire(vehicle: Vehicle, surface: Surface) -> Model:
    nominal = vehicle.tire.nominal_load
    given = (
        condition("slip", "", "(ωR − v)/|v|, negative in braking", 0.0, -100.0, 100.0),
        condition(
            "slip_angle", "rad", "positive gives a negative fy", 0, -math.pi / 2, math.pi / 2
        ),
        condition("load", "N", "on the tire", nominal, 0.0, _MOST_LOAD * nominal),
        condition("speed", "m/s", "over the road; sliding friction falls with it", 20.0, 0, 100.0),
    )
    forces = [replace(signal, per=()) for signal in CAR if signal.name in ("fx", "fy")]
    layout = Layout(car=CAR, road=ROAD, conditions=CAR_CONDITIONS, given=given, task=forces)
    # The suspension's compliance belongs to the host's car.
    rigid = vehicle.rear.model_copy(update={"cornering_share": 1.0})
    setup = {
        "model": describe_model(vehicle.model_copy(update={"rear": rigid})),
        "surfaces": describe_surfaces(surface, surface),
        "speed": CALIBRATION_SPEED,
        "seed": np.uint64(0),
    }
    return Model(
        "vehgym_tire",
        f"Steady forces of the tire of vehicle {vehicle.name} on surface {surface.name}",
        layout,
        pack(setup),
        variables(layout, "input", [*layout.group("given"), "conditions.grip"], {})
        + variables(layout, "parameter", [f"conditions.{name}" for name in _PARAMETERS], {})
        + variables(layout, "output", layout.group("task"), {}),
        _find_forces,
    )


def _find_forces(tile: Tile, setup: Record) -> None:
    car, given, model = tile.car, tile.given, setup.model
    start_declutched(tile, setup, given)
    slip, tan_alpha = given.slip[0], math.tan(given.slip_angle[0])
    # The wheel always travels at one speed, at which the tread is neither damped nor stuck.
    car.speed[0], car.vy[0] = given.speed[0], tan_alpha * setup.speed
    car.wheel_speed[_WHEEL, 0] = (1.0 + slip) * setup.speed / model.tire.radius
    car.tread_slip[_WHEEL, 0], car.lateral_slip[_WHEEL, 0] = slip, tan_alpha
    car.static_load[axle_of(_WHEEL), 0] = given.load[0]
    start_tick(tile, 1, model)
    step_cars(tile, 1, model, 0)
    tile.task.fx[0], tile.task.fy[0] = car.fx[_WHEEL, 0], car.fy[_WHEEL, 0]

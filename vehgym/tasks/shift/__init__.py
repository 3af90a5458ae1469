"""Shift scheduling: a driver follows a speed trace, the agent picks the gear and the lock-up."""

from dataclasses import replace

from vehgym.params.cycle import MAX_DURATION
from vehgym.params.files import ENVS
from vehgym.params.vehicle import Vehicle
from vehgym.physics.common import BAR
from vehgym.sim.car import CAR
from vehgym.sim.conditions import CAR_CONDITIONS
from vehgym.sim.driveline_model import require_driveline
from vehgym.sim.driver import DRIVER, DRIVER_CONDITIONS
from vehgym.sim.pedals import PEDALS
from vehgym.sim.powertrain import POWERTRAIN
from vehgym.sim.road import ROAD
from vehgym.sim.sensors import SENSED, SENSOR_CONDITIONS, SENSOR_FAULTS
from vehgym.sim.trip import TRIP, TRIP_CONDITIONS
from vehgym.tasks.shift.episode import CONTROL_UNIT, REQUESTS, begin, describe, tick
from vehgym.tasks.shift.preview import preview_trip
from vehgym.tasks.shift.scoring import COSTS, METRICS, SCORING
from vehgym.tasks.task import TIME_LIMIT, Actions, Entry, Task, task_layout

_SENSORS = (
    Entry("speed", "unit.speed", 15.0),
    Entry("acceleration", "unit.acceleration", 1.0),
    Entry("throttle", "engine.throttle", 0.5),
    Entry("demand", "unit.demand", 1.0),
    Entry("demand_trend", "unit.demand_trend", 0.5),
    Entry("master_pressure", "sensed.master_pressure", 10.0 * BAR),
    Entry("ax", "sensed.ax", 1.0),
    Entry("engine_speed", "driveline.engine_speed", 150.0),
    Entry("turbine_speed", "driveline.turbine_speed", 150.0),
    Entry("input_speed", "unit.input_speed", 100.0),
    Entry("gear", "shifting.gear_request", 2.0),
    Entry("lockup", "shifting.lockup", 1.0),
    Entry("shifting", "unit.shifting", 1.0),
    Entry("settled", "unit.settled", 5.0),
)

_TRUTH = (
    Entry("target_speed", "pedals.target_speed", 15.0),
    Entry("missed_speed", "task.missed_speed", 0.5),
    Entry("target_slope", "task.target_slope", 1.0),
    Entry("coming_speed", "task.coming_speed", 2.0),
    Entry("grade", "car.grade", 0.05),
    Entry("load", "conditions.load", 1.0),
    Entry("shaft_torque", "driveline.shaft_torque", 300.0),
)


def _gear_levels(vehicle: Vehicle) -> tuple[int, ...]:
    return require_driveline(vehicle).gearbox.top_gear, 2


TASK = Task(
    name="shift",
    env_id="vehgym/Shift-v0",
    description="Follow a trip on little fuel by choosing the gear and the lock-up",
    folder=ENVS / "shift",
    layout=task_layout(
        (
            *TRIP_CONDITIONS,
            *CAR_CONDITIONS,
            *SENSOR_CONDITIONS,
            *DRIVER_CONDITIONS,
            replace(TIME_LIMIT, default=MAX_DURATION),
        ),
        COSTS,
        road=ROAD,
        driver=DRIVER,
        car=CAR,
        **POWERTRAIN,
        trip=TRIP,
        pedals=PEDALS,
        faults=SENSOR_FAULTS,
        sensed=SENSED,
        request=REQUESTS,
        unit=CONTROL_UNIT,
        task=SCORING,
        metrics=METRICS,
    ),
    actions={
        "step": Actions(
            "0 shifts down, 1 holds, 2 shifts up; then 1 for lock-up",
            ("request.step", "shifting.lockup_request"),
            (1, 0),
            (3, 2),
            (-1, 0),
        ),
        "gear": Actions(
            "the gear, counted from 0 for first; then 1 for lock-up",
            ("request.gear", "shifting.lockup_request"),
            (0, 0),
            _gear_levels,
            (1, 0),
        ),
    },
    observations={"sensors": _SENSORS, "state": _SENSORS + _TRUTH},
    begin=begin,
    tick=tick,
    describe=describe,
    failures={"rolled": 1.0},
    period=0.5,
    longest_period=5.0,
    episodes=32,
    preview=preview_trip,
)

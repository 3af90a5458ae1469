"""Emergency stops: the driver stands on the pedal and steers, the agent works the valves."""

from vehgym.ecu.speed import ESTIMATE
from vehgym.params.files import ENVS
from vehgym.physics.common import BAR
from vehgym.sim.car import CAR
from vehgym.sim.conditions import CAR_CONDITIONS
from vehgym.sim.driver import DRIVER, DRIVER_CONDITIONS
from vehgym.sim.road import ROAD
from vehgym.sim.sensors import SENSED, SENSOR_CONDITIONS, SENSOR_FAULTS
from vehgym.tasks.abs.episode import STOP_CONDITIONS, begin, describe, tick
from vehgym.tasks.abs.scoring import COSTS, METRICS, SCORING
from vehgym.tasks.task import TIME_LIMIT, Actions, Entry, Task, task_layout

_SENSORS = (
    Entry("wheel_speed", "sensed.wheel_speed", 100.0),
    Entry("wheel_acceleration", "estimate.wheel_acceleration", 30.0),
    Entry("slip", "estimate.slip", 0.15),
    Entry("pressure", "sensed.pressure", 50.0 * BAR),
    Entry("valve", "car.valve", 1.0),
    Entry("master_pressure", "sensed.master_pressure", 150.0 * BAR),
    Entry("speed", "estimate.speed", 20.0),
    Entry("braking_time", "estimate.braking_time", 1.0),
    Entry("vy", "estimate.vy", 0.5, sided=True),
    Entry("ax", "estimate.ax", 5.0),
    Entry("ay", "sensed.ay", 3.0, sided=True),
    Entry("yaw_rate", "sensed.yaw_rate", 0.2, sided=True),
    Entry("steer", "sensed.steer", 0.1, sided=True),
)

_TRUTH = (
    Entry("true_slip", "car.slip", 0.15),
    Entry("best_slip", "task.best_slip", 0.15),
    Entry("fx", "car.fx", 4000.0),
    Entry("fz", "car.fz", 4000.0),
    Entry("friction", "car.friction", 1.0),
    Entry("true_vx", "car.vx", 20.0),
    Entry("true_vy", "car.vy", 1.0, sided=True),
    Entry("path_offset", "driver.path_offset", 1.0, sided=True),
    Entry("heading_error", "driver.heading_error", 0.1, sided=True),
    Entry("per_ideal_distance", "task.per_ideal_distance", 0.03),
    Entry("per_ideal_time", "task.per_ideal_time", 0.3),
)

TASK = Task(
    name="abs",
    env_id="vehgym/ABS-v0",
    description="Stop short, straight and steerable by working four brake valves",
    folder=ENVS / "abs",
    layout=task_layout(
        (*STOP_CONDITIONS, *CAR_CONDITIONS, *SENSOR_CONDITIONS, *DRIVER_CONDITIONS, TIME_LIMIT),
        COSTS,
        road=ROAD,
        driver=DRIVER,
        car=CAR,
        faults=SENSOR_FAULTS,
        sensed=SENSED,
        estimate=ESTIMATE,
        task=SCORING,
        metrics=METRICS,
    ),
    actions={
        "rate": Actions(
            "each valve's duty in the tick: 1 builds, −1 dumps", ("car.valve",), (1,) * 4
        ),
        "valves": Actions(
            "each valve: 0 dumps, 1 holds, 2 builds", ("car.valve",), (2,) * 4, (3,) * 4, (-1,) * 4
        ),
    },
    observations={"sensors": _SENSORS, "state": _SENSORS + _TRUTH},
    begin=begin,
    tick=tick,
    describe=describe,
    patches={"split": 0.5, "jump": 1e-9},
    failures={"stopped": 0.0, "spun": 1.0},
)

"""Stability control: a driver or a robot steers; the agent asks for yaw moment and torque cut."""

from vehgym.ecu.stability import ACTUATOR, ESTIMATOR
from vehgym.params.files import ENVS
from vehgym.physics.common import BAR
from vehgym.sim.car import CAR
from vehgym.sim.conditions import CAR_CONDITIONS
from vehgym.sim.course import COURSE, COURSE_CONDITIONS
from vehgym.sim.driver import DRIVER, DRIVER_CONDITIONS
from vehgym.sim.maneuver import MANEUVER, MANEUVER_CONDITIONS
from vehgym.sim.powertrain import POWERTRAIN
from vehgym.sim.road import ROAD
from vehgym.sim.sensors import SENSOR_CONDITIONS, SENSOR_FAULTS
from vehgym.tasks.esp.episode import START_CONDITIONS, begin, describe, tick
from vehgym.tasks.esp.scoring import COSTS, METRICS, SCORING
from vehgym.tasks.task import TIME_LIMIT, Actions, Entry, Task, task_layout

_SENSORS = (
    Entry("speed", "estimate.speed", 20.0),
    Entry("steer", "sensed.steer", 0.1, sided=True),
    Entry("steer_rate", "estimate.steer_rate", 0.5, sided=True),
    Entry("yaw_rate", "sensed.yaw_rate", 0.3, sided=True),
    Entry("yaw_acceleration", "estimate.yaw_acceleration", 1.5, sided=True),
    Entry("reference_yaw_rate", "estimate.reference_yaw_rate", 0.3, sided=True),
    Entry("yaw_error", "estimate.yaw_error", 0.1, sided=True),
    Entry("sideslip", "estimate.sideslip", 0.06, sided=True),
    Entry("vy_rate", "estimate.vy_rate", 2.0, sided=True),
    Entry("friction", "estimate.friction", 0.5),
    Entry("ax", "estimate.ax", 3.0),
    Entry("ay", "estimate.ay", 5.0, sided=True),
    Entry("slip", "estimate.slip", 0.15),
    Entry("pressure", "sensed.pressure", 40.0 * BAR),
    Entry("master_pressure", "sensed.master_pressure", 50.0 * BAR),
    Entry("accelerator", "pedals.accelerator", 0.5),
    Entry("moment", "request.moment", 1.0, sided=True),
    Entry("wheels", "request.wheels", 1.0),
    Entry("cut", "request.cut", 1.0),
)

_TRUTH = (
    Entry("true_speed", "car.speed", 20.0),
    Entry("true_sideslip", "task.sideslip", 0.06, sided=True),
    Entry("true_yaw_error", "task.yaw_error", 0.1, sided=True),
    Entry("true_friction", "car.friction", 0.5),
    Entry("roll", "car.roll", 0.1, sided=True),
    Entry("path_offset", "driver.path_offset", 3.0, sided=True),
    Entry("heading_error", "driver.heading_error", 0.2, sided=True),
    Entry("robot", "conditions.robot", 1.0),
    Entry("spun", "metrics.spun", 1.0),
    Entry("time_left", "task.time_left", 3.0),
)

TASK = Task(
    name="esp",
    env_id="vehgym/ESP-v0",
    description="Keep the car following its driver by braking single wheels and cutting torque",
    folder=ENVS / "esp",
    layout=task_layout(
        (
            *START_CONDITIONS,
            *MANEUVER_CONDITIONS,
            *COURSE_CONDITIONS,
            *CAR_CONDITIONS,
            *SENSOR_CONDITIONS,
            *DRIVER_CONDITIONS,
            TIME_LIMIT,
        ),
        COSTS,
        road=ROAD,
        course=COURSE,
        driver=DRIVER,
        pedals=MANEUVER,
        car=CAR,
        **POWERTRAIN,
        faults=SENSOR_FAULTS,
        **ESTIMATOR,
        **ACTUATOR,
        task=SCORING,
        metrics=METRICS,
    ),
    actions={
        "moment": Actions(
            "a yaw moment, positive to the left; then the torque cut, above 0",
            ("request.moment", "request.cut"),
            (0, 0),
            sided=("request.moment",),
        ),
        "wheels": Actions(
            "four pressures: above 0 adds, below 0 holds the pedal's back; then the torque cut",
            ("request.wheels", "request.cut"),
            (0,) * 5,
        ),
    },
    observations={"sensors": _SENSORS, "state": _SENSORS + _TRUTH},
    begin=begin,
    tick=tick,
    describe=describe,
    patches={"patch_time": 1e-9},
    failures={"spun": 1.0, "rolled": 1.0},
)

"""The `longitudinal` rig: m dv/dt = T·i·η/r − f·m·g − ½ρ·Cd·A·v² − m·g·sin β."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import model_validator

from vehgym.lab.definition import Measure, Outcome, Rig, RigParams
from vehgym.lab.gears import check_gear
from vehgym.lab.schedule import Schedule, ramps, within
from vehgym.params.assets import quantity
from vehgym.params.driveline import Engine
from vehgym.params.gearbox import Gearbox
from vehgym.physics.body import drag
from vehgym.physics.common import AIR_DENSITY, GRAVITY
from vehgym.physics.engine import crank_torque
from vehgym.physics.wheel import spin
from vehgym.sim.layout import TICK


class LongitudinalParams(RigParams):
    dt: float = quantity("s", "the longest physics step", 1e-3, TICK)
    engine: Engine
    gearbox: Gearbox
    gear: int
    final_drive: float = quantity("", "gearbox output speed over wheel speed", 1.0, 12.0)
    efficiency: float = quantity("", "of the gears and the final drive", 0.1, 1.0)
    mass: float = quantity("kg", "with the equivalent of all that turns", 100.0, 1e5)
    wheel_radius: float = quantity("m", "rolling radius", 0.1, 1.0)
    rolling_resistance: float = quantity("", "force over weight", 0.0, 0.5)
    drag_area: float = quantity("m²", "drag coefficient times frontal area", 0.0, 10.0)
    grade: float = quantity("", "rise over run", -1.0, 1.0)
    speed: float = quantity("m/s", "at the start", -100.0, 100.0)
    throttle: Annotated[Schedule, within(0.0, 1.0)]

    @model_validator(mode="after")
    def _has_the_gear(self) -> Self:
        check_gear(self.gear, list(self.gearbox.closed))
        return self


def run_longitudinal(given: LongitudinalParams) -> Outcome:
    """One state, so the laws run as plain Python, with nothing to compile."""
    gearing = given.gearbox.ratios[given.gear] * given.final_drive / given.wheel_radius
    weight, dt = given.mass * GRAVITY, TICK / given.substeps
    rolling, climbing = given.rolling_resistance * weight, weight * math.sin(math.atan(given.grade))
    half_density_area = 0.5 * AIR_DENSITY * given.drag_area
    throttles = ramps(given.throttle, np.arange(given.ticks * given.substeps + 1) * dt)
    speed, rows = given.speed, []
    for throttle in throttles.tolist():
        drive = crank_torque(given.engine, speed * gearing, throttle) * gearing * given.efficiency
        resisting = climbing - drag(speed, abs(speed), half_density_area)
        rows.append((speed, drive, resisting))
        speed = spin(speed, drive - resisting, rolling, dt / given.mass)

    vx, drives, resistings = np.array(rows[:: given.substeps]).T
    road_load = resistings + rolling * np.sign(vx)
    return Outcome(
        {
            "vx": Measure(vx, "km/h"),
            "gear": Measure(np.full(len(vx), float(given.gear))),
            "engine_speed": Measure(vx * gearing, "rpm"),
            "drive_force": Measure(drives, "N"),
            "road_load": Measure(road_load, "N"),
        },
        {
            "final_speed": Measure(vx[-1], "km/h"),
            "final_engine_speed": Measure(vx[-1] * gearing, "rpm"),
            "final_acceleration": Measure((vx[-1] - vx[-2]) / TICK, "m/s²"),
        },
    )


LONGITUDINAL = Rig(
    "longitudinal",
    "A point mass in a fixed gear, up to top speed",
    LongitudinalParams,
    run_longitudinal,
    {
        "vehicle speed": ("vx",),
        "engine speed": ("engine_speed",),
        "force": ("drive_force", "road_load"),
    },
)

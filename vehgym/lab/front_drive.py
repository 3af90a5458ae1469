"""The `front-drive` rig: an engine, one gear, an open differential and Magic Formula tires."""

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
from vehgym.params.tire import Tire
from vehgym.physics.body import drag
from vehgym.physics.common import AIR_DENSITY, GRAVITY, at_least
from vehgym.physics.compiler import kernel, law
from vehgym.physics.engine import crank_torque
from vehgym.physics.magic import magic_forces
from vehgym.physics.tire import low_speed_share, relax
from vehgym.physics.wheel import spin
from vehgym.sim.layout import TICK, WHEELS, Record, axle_of, pack
from vehgym.sim.model import TREAD_DAMPING_RATE
from vehgym.sim.tire_model import describe_magic

_STICK_SLIP = 0.1  # the most that a tread holds at rest, on dry
_MAX_PHASE = 0.6  # rad of a wheel's swing on its tread per step
_PER_WHEEL = {"wheel_speed": "rad/s", "slip": "", "fx": "N", "fz": "N"}
_STATE = np.dtype([("vx", "f8"), ("ax", "f8"), *((name, "f8", 4) for name in _PER_WHEEL)])


class FrontDriveParams(RigParams):
    dt: float = quantity("s", "the longest physics step", 1e-4, 2e-3)
    engine: Engine
    gearbox: Gearbox
    tire: Tire
    gear: int
    final_drive: float = quantity("", "gearbox output speed over wheel speed", 1.0, 12.0)
    efficiency: float = quantity("", "of the gears and the final drive", 0.1, 1.0)
    mass: float = quantity("kg", "of the whole car", 100.0, 1e5)
    front_distance: float = quantity("m", "from the center of mass, a", 0.3, 5.0)
    rear_distance: float = quantity("m", "from the center of mass, b", 0.3, 5.0)
    height: float = quantity("m", "of the center of mass, h", 0.0, 2.0)
    wheel_inertia: float = quantity("kg·m²", "per wheel", 0.05, 50.0)
    drag_area: float = quantity("m²", "drag coefficient times frontal area", 0.0, 10.0)
    grade: float = quantity("", "rise over run", -1.0, 1.0)
    friction_left: float = quantity("", "of the road, over that of dry", 0.01, 1.5)
    friction_right: float = quantity("", "of the road, over that of dry", 0.01, 1.5)
    speed: float = quantity("m/s", "at the start", -100.0, 100.0)
    throttle: Annotated[Schedule, within(0.0, 1.0)]

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        check_gear(self.gear, list(self.gearbox.closed))
        if self.tire.model != "magic":
            raise ValueError('tire must be a .tir file, or have model = "magic"')
        heaviest = 0.5 * self.mass * GRAVITY / self.tire.nominal_load
        tread = self.tire.cx * heaviest / self.tire.relaxation_length
        swing = self.tire.radius * math.sqrt(tread / self.wheel_inertia)
        if max(swing, 0.5 * TREAD_DAMPING_RATE * heaviest) * TICK / self.substeps > _MAX_PHASE:
            raise ValueError("dt is too long for this mass, wheel_inertia and tire")
        return self


def run_front_drive(given: FrontDriveParams) -> Outcome:
    tire, slope, dt = given.tire, math.atan(given.grade), TICK / given.substeps
    ratio = given.gearbox.ratios[given.gear] * given.final_drive
    wheelbase = given.front_distance + given.rear_distance
    shares = np.array([given.rear_distance, given.front_distance]) / (2.0 * wheelbase)
    setup = {
        **given.model_dump(include={"mass", "efficiency", "wheel_inertia"}),
        "engine": given.engine,
        "tire": tire,
        "magic": describe_magic(tire),
        "dt": dt,
        "ratio": ratio,
        "friction": [given.friction_left, given.friction_right] * 2,
        "static_load": shares * given.mass * GRAVITY * math.cos(slope),
        "transfer": np.array([-0.5, 0.5]) * given.height / wheelbase,
        "downhill": GRAVITY * math.sin(slope),
        "half_density_area": 0.5 * AIR_DENSITY * given.drag_area,
        "tread_damping": TREAD_DAMPING_RATE * given.wheel_inertia / tire.radius**2 / tire.cx,
    }
    throttles = ramps(given.throttle, np.arange(given.ticks * given.substeps + 1) * dt)
    states = np.zeros(given.ticks + 2, _STATE)
    states["vx"], states["wheel_speed"] = given.speed, given.speed / tire.radius
    _run(pack(setup), throttles, given.substeps, states)

    run = {name: states[name][:-1].copy() for name in ("vx", "ax", *_PER_WHEEL)}
    engine_speed = ratio * run["wheel_speed"][:, :2].mean(axis=1)
    return Outcome(
        {
            "vx": Measure(run["vx"], "km/h"),
            "ax": Measure(run["ax"], "m/s²"),
            "gear": Measure(np.full(len(engine_speed), float(given.gear))),
            "throttle": Measure(throttles[:: given.substeps]),
            "engine_speed": Measure(engine_speed, "rpm"),
            **{name: Measure(run[name], unit) for name, unit in _PER_WHEEL.items()},
        },
        {
            "top_speed": Measure(run["vx"].max(), "km/h"),
            "peak_acceleration": Measure(run["ax"].max(), "m/s²"),
            "peak_slip": Measure(np.abs(run["slip"]).max()),
            "least_front_load": Measure(run["fz"][:, :2].sum(axis=1).min(), "N"),
            "most_rear_load": Measure(run["fz"][:, 2:].sum(axis=1).max(), "N"),
        },
        {name: list(WHEELS) for name in _PER_WHEEL},
    )


@kernel
def _run(setups: np.ndarray, throttles: np.ndarray, substeps: int, states: np.ndarray) -> None:
    """The last of `states` is the running one; the others receive it once a tick."""
    rig, car = setups[0], states[-1]
    for step in range(len(throttles)):
        _load_tires(rig, car)
        if step % substeps == 0:
            states[step // substeps] = car
        _spin_wheels(rig, car, throttles[step])
        car.vx += rig.dt * car.ax


@law
def _load_tires(rig: Record, car: Record) -> None:
    """Load follows the last step's forces, which avoids an algebraic loop."""
    earlier, total = car.fx[0] + car.fx[1] + car.fx[2] + car.fx[3], 0.0
    rate = rig.dt / rig.tire.relaxation_length
    keep = 1.0 / (1.0 + abs(car.vx) * rate)
    damping = rig.tread_damping * low_speed_share(abs(car.vx))
    for wheel in range(4):
        axle, friction = axle_of(wheel), rig.friction[wheel]
        slide = car.wheel_speed[wheel] * rig.tire.radius - car.vx
        car.slip[wheel] = relax(car.slip[wheel], slide, rate, keep, _STICK_SLIP * friction)
        car.fz[wheel] = at_least(rig.static_load[axle] + rig.transfer[axle] * earlier, 0.0)
        slip = car.slip[wheel] + damping * slide
        car.fx[wheel] = magic_forces(rig.magic, slip, 0.0, car.fz[wheel], friction, 1.0)[0]
        total += car.fx[wheel]
    car.ax = (total + drag(car.vx, abs(car.vx), rig.half_density_area)) / rig.mass - rig.downhill


@law
def _spin_wheels(rig: Record, car: Record, throttle: float) -> None:
    """The differential gives both front wheels the same torque, and the engine their mean speed."""
    radius, mean = rig.tire.radius, 0.5 * (car.wheel_speed[0] + car.wheel_speed[1])
    drive = crank_torque(rig.engine, mean * rig.ratio, throttle) * rig.ratio * rig.efficiency
    for wheel in range(4):
        torque = (0.5 * drive if wheel < 2 else 0.0) - car.fx[wheel] * radius
        rolling = car.fz[wheel] * rig.tire.rolling_resistance * radius
        speed = car.wheel_speed[wheel]
        car.wheel_speed[wheel] = spin(speed, torque, rolling, rig.dt / rig.wheel_inertia)
    # The engine must follow, and takes its share of the wheels' new momentum.
    engine = rig.engine.inertia * rig.ratio * rig.ratio
    gained = 0.5 * (car.wheel_speed[0] + car.wheel_speed[1]) - mean
    for wheel in range(2):
        car.wheel_speed[wheel] -= gained * engine / (engine + 2.0 * rig.wheel_inertia)


FRONT_DRIVE = Rig(
    "front-drive",
    "A front-driven car in a fixed gear, on Magic Formula tires",
    FrontDriveParams,
    run_front_drive,
    {
        "throttle": ("throttle",),
        "vehicle speed": ("vx",),
        "slip": ("slip",),
        "tire force": ("fx",),
        "tire load": ("fz",),
    },
)

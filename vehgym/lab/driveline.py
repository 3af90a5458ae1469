"""The `driveline` rig: engine, converter and gearbox turn a vehicle's inertia, to a timetable.

Both clutches of a shift get their command at once, so they briefly tie the gearbox up. The car's
shift logic avoids that.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import model_validator

from vehgym.lab.definition import Measure, Outcome, Rig, RigParams
from vehgym.lab.gears import check_gear, gear_commands
from vehgym.lab.schedule import Schedule, ramps, steps, within
from vehgym.lab.stand import Stand
from vehgym.params.assets import quantity
from vehgym.params.driveline import Converter, Engine
from vehgym.params.gearbox import INPUT, NEUTRAL, OUTPUT, Gearbox
from vehgym.physics.common import STANDSTILL
from vehgym.sim.driveline import LOCKUP
from vehgym.sim.driveline_model import (
    CRANK,
    LOCKUP_SLIP,
    arrange_ports,
    converter_table,
    steady_converter,
)
from vehgym.sim.layout import TICK

_AT_REST = 1e-4  # m/s


class DrivelineParams(RigParams):
    engine: Engine
    converter: Converter
    gearbox: Gearbox
    engine_speed: float = quantity("rad/s", "at the start", 0.0, 1500.0)
    speed: float = quantity("m/s", "of the vehicle at the start", -100.0, 100.0)
    final_drive: float = quantity("", "gearbox output speed over wheel speed", 1.0, 12.0)
    inertia: float = quantity("kg·m²", "of the vehicle, at the wheel", 1.0, 1e5)
    wheel_radius: float = quantity("m", "rolling radius", 0.1, 1.0)
    rolling_torque: float = quantity("N·m", "at the wheel", 0.0, 1e4)
    drag_torque: float = quantity("N·m·s²/m²", "at the wheel, per speed squared", 0.0, 10.0)
    gear: Schedule
    lockup: Annotated[Schedule, within(0.0, 1.0)]
    throttle: Annotated[Schedule, within(0.0, 1.0)]
    brake_torque: Annotated[Schedule, within(0.0, 1e6)]

    @model_validator(mode="after")
    def _has_the_gears(self) -> Self:
        for _, gear in self.gear:
            check_gear(gear, [NEUTRAL, *self.gearbox.closed])
        return self


def run_driveline(given: DrivelineParams) -> Outcome:
    middles = (np.arange(given.ticks) + 0.5) * TICK
    gear = steps(given.gear, middles)
    run = _build_stand(given, middles, gear.astype(int).tolist()).run(given)

    speed = run["output_speed"] * given.wheel_radius / given.final_drive
    stop = _find_stop(np.abs(speed))
    names = ["lockup", *given.gearbox.clutches]
    clutch_units = {"pressure": "", "slip": "rpm", "torque": "N·m", "heat": "kJ"}
    clutches = {
        f"clutch_{name}": Measure(run[f"clutch_{name}"][:, : len(names)], unit)
        for name, unit in clutch_units.items()
    }
    channels = {
        "vx": Measure(speed, "km/h"),
        "gear": Measure(np.insert(gear, 0, gear[0])),
        "throttle": Measure(ramps(given.throttle, run["time"])),
        **{
            f"{n}_speed": Measure(run[f"{n}_speed"], "rpm") for n in ("engine", "turbine", "output")
        },
        **{f"{n}_torque": Measure(run[f"{n}_torque"], "N·m") for n in ("engine", "turbine")},
        **clutches,
    }
    shifts = [time for time, _ in given.gear[1:] if time <= given.duration]
    figures = {
        **{f"speed_at_{t:g}_s": Measure(np.interp(t, run["time"], speed), "km/h") for t in shifts},
        "peak_speed": Measure(speed.max(), "km/h"),
        "stop_time": Measure(None if stop is None else stop * TICK, "s"),
        "clutch_heat": Measure(run["clutch_heat"][-1].sum(), "kJ"),
    }
    kept = slice(None if stop is None else stop + 1)
    return Outcome(
        {name: Measure(values[kept], unit) for name, (values, unit) in channels.items()},
        figures,
        dict.fromkeys(clutches, names),
    )


def _find_stop(speed: np.ndarray) -> int | None:
    """The sample from which a vehicle that has driven stays at rest."""
    if speed.max() < STANDSTILL or speed[-1] > _AT_REST:
        return None
    return int(np.flatnonzero(speed > _AT_REST)[-1]) + 1


def _build_stand(given: DrivelineParams, times: np.ndarray, gears: list[int]) -> Stand:
    box, lever = given.gearbox, given.wheel_radius / given.final_drive
    train = box.train(
        {
            "engine": given.engine.inertia,
            "input": given.converter.turbine_inertia,
            "output": given.inertia / given.final_drive**2,
        }
    )
    ports = arrange_ports([LOCKUP_SLIP, *box.slips], CRANK, INPUT, OUTPUT)
    follow = train.follow(ports, [CRANK, OUTPUT], box.stuck(gears[0]))
    table = converter_table(given.converter, 1.0)
    steady_converter(train, table, given.engine.max_speed, TICK / given.substeps)
    by_gear = {gear: gear_commands(box, gear) for gear in set(gears)}
    commands = np.array([by_gear[gear] for gear in gears])
    commands[:, LOCKUP] = steps(given.lockup, times)
    return Stand(
        train,
        ports,
        follow @ [given.engine_speed, given.speed / lever],
        table,
        plates=[given.converter.lockup, *box.clutches.values()],
        lining=box.lining,
        commands=commands,
        engine=given.engine,
        throttle=ramps(given.throttle, times),
        drag=given.drag_torque * lever**2 / given.final_drive,
        friction=(given.rolling_torque + ramps(given.brake_torque, times)) / given.final_drive,
    )


DRIVELINE = Rig(
    "driveline",
    "An automatic through its gears, to a timetable",
    DrivelineParams,
    run_driveline,
    {
        "vehicle speed": ("vx",),
        "gear, throttle": ("gear", "throttle"),
        "shaft speed": ("engine_speed", "turbine_speed", "output_speed"),
        "clutch pressure": ("clutch_pressure",),
        "clutch heat": ("clutch_heat",),
    },
)

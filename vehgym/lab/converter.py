"""The `converter` rig."""

import numpy as np
from pydantic import Field

from vehgym.lab.definition import Measure, Outcome, Rig
from vehgym.lab.gears import Driven
from vehgym.lab.stand import Stand
from vehgym.params.assets import quantity
from vehgym.params.driveline import Converter
from vehgym.params.gear_train import GearTrain
from vehgym.params.gearbox import INPUT, Inertia
from vehgym.sim.driveline_model import (
    CRANK,
    LOCKUP_SLIP,
    arrange_ports,
    converter_table,
    steady_converter,
)
from vehgym.sim.layout import TICK


class ConverterParams(Driven):
    converter: Converter
    impeller_inertia: Inertia
    turbine_inertia: Inertia = Field(description="in place of the converter's own")
    turbine_speed: float = quantity("rad/s", "at the start", 0.0, 2000.0)
    torque: float = quantity("N·m", "mean of the drive", 0.0, 1e4)


def run_converter(given: ConverterParams) -> Outcome:
    inertias = {"engine": given.impeller_inertia, "input": given.turbine_inertia}
    train, table = GearTrain(inertias, ()), converter_table(given.converter, 1.0)
    # No limiter bounds the speed here, so the most that the torques can add up to does.
    most = given.torque + given.ripple
    push = most * max(given.converter.torque_ratio) + abs(given.load)
    top_speed = max(given.speed, given.turbine_speed, max(given.converter.k_factor) * most**0.5)
    top_speed += push * given.duration / sum(inertias.values())
    steady_converter(train, table, top_speed, TICK / given.substeps)
    ports = arrange_ports([LOCKUP_SLIP], CRANK, INPUT, INPUT)
    speeds = train.rows(ports) @ [given.speed, given.turbine_speed]
    run = Stand(train, ports, speeds, table, load=given.load, **given.drive).run(given)

    impeller, turbine = run["engine_speed"], run["turbine_speed"]
    torques = {name: run[name] for name in ("engine_torque", "impeller_torque", "turbine_torque")}
    ratios = {
        "speed_ratio": _quotient(turbine, impeller),
        "torque_ratio": _quotient(run["turbine_torque"], run["impeller_torque"]),
    }
    ratios["efficiency"] = ratios["speed_ratio"] * ratios["torque_ratio"]
    return Outcome(
        {
            "engine_speed": Measure(impeller, "rpm"),
            "turbine_speed": Measure(turbine, "rpm"),
            **{name: Measure(torque, "N·m") for name, torque in torques.items()},
            **{name: Measure(ratio) for name, ratio in ratios.items()},
        },
        {
            "final_engine_speed": Measure(impeller[-1], "rpm"),
            "final_turbine_speed": Measure(turbine[-1], "rpm"),
            **{f"final_{name}": Measure(ratio[-1]) for name, ratio in ratios.items()},
        },
    )


def _quotient(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom != 0.0)


CONVERTER = Rig(
    "converter",
    "A torque converter spins up a flywheel",
    ConverterParams,
    run_converter,
    {
        "speed": ("engine_speed", "turbine_speed"),
        "torque": ("engine_torque", "impeller_torque", "turbine_torque"),
        "ratio": ("speed_ratio", "torque_ratio", "efficiency"),
    },
)

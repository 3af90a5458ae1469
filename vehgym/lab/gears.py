"""Rigs that drive gears with a given torque."""

import math
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from vehgym.lab.definition import Measure, Outcome, Rig, RigParams
from vehgym.lab.stand import Stand
from vehgym.params.assets import quantity
from vehgym.params.gear_train import GearTrain
from vehgym.params.gearbox import INPUT, OUTPUT, Gearbox, Inertia, Mesh
from vehgym.sim.driveline import CLUTCH_COUNT
from vehgym.sim.driveline_model import arrange_ports
from vehgym.sim.recording import Recording


class Driven(RigParams):
    """The drive is torque + ripple · sin(ripple_rate · t)."""

    speed: float = quantity("rad/s", "of the driven shaft at the start", 0.0, 2000.0)
    torque: float = quantity("N·m", "mean of the drive", -1e4, 1e4)
    ripple: float = quantity("N·m", "its amplitude", 0.0, 1e4)
    ripple_rate: float = quantity("rad/s", "its angular frequency", 0.0, 1e4)
    load: float = quantity("N·m", "against the way that the output is driven", -1e5, 1e5)

    @property
    def drive(self) -> dict[str, Any]:
        return self.model_dump(include={"torque", "ripple", "ripple_rate"})

    @model_validator(mode="after")
    def _resolves_the_ripple(self) -> Self:
        if self.ripple_rate * self.dt > 2.0:
            raise ValueError("dt is too long for ripple_rate: their product must be at most 2")
        return self


class GearPairParams(Driven):
    ratio: float = quantity("", "input speed over output speed; negative if opposed", -20.0, 20.0)
    input_inertia: Inertia
    output_inertia: Inertia

    @model_validator(mode="after")
    def _has_teeth(self) -> Self:
        if abs(self.ratio) < 0.05:
            raise ValueError("ratio must be at least 0.05 in size")
        return self


class PlanetaryParams(Driven):
    gearbox: Gearbox
    gear: int
    inertia: Inertia = Field(description="of each member, in place of the gearbox's own")

    @model_validator(mode="after")
    def _has_the_gear(self) -> Self:
        check_gear(self.gear, list(self.gearbox.closed))
        return self


def check_gear(gear: float, gears: list[int]) -> None:
    if gear not in gears:
        raise ValueError(f"gear must be one of {', '.join(map(str, sorted(gears)))}, not {gear:g}")


def gear_commands(box: Gearbox, gear: int) -> np.ndarray:
    """Full pressure on the gear's clutches, after a zero for the lock-up clutch."""
    closed = [float(name in box.closed.get(gear, ())) for name in box.clutches]
    return np.pad(closed, (1, CLUTCH_COUNT - 1 - len(closed)))


def run_gear_pair(given: GearPairParams) -> Outcome:
    mesh = Mesh(driver="input", driven="output", ratio=given.ratio)
    inertias = {"input": given.input_inertia, "output": given.output_inertia}
    train, ports = GearTrain(inertias, [mesh.constraint]), arrange_ports([], INPUT, {}, OUTPUT)
    speeds = train.follow(ports, [INPUT]) @ [given.speed]
    load = given.load * math.copysign(1.0, given.ratio)
    run = Stand(train, ports, speeds, load=load, **given.drive).run(given)
    return Outcome(_shafts(run), _shaft_figures(run, train.mobility([INPUT]).item()))


def run_planetary(given: PlanetaryParams) -> Outcome:
    members = dict.fromkeys(given.gearbox.members, given.inertia)
    box = given.gearbox.model_copy(update={"members": members})
    train, stuck = box.train(), box.stuck(given.gear)
    ports = arrange_ports([{}, *box.slips], INPUT, {}, OUTPUT)
    plates = list(box.clutches.values())
    run = Stand(
        train,
        ports,
        train.follow(ports, [INPUT], stuck) @ [given.speed],
        plates=[plates[0], *plates],  # the first is in the lock-up clutch's place, and stays open
        lining=box.lining,
        commands=gear_commands(box, given.gear),
        load=given.load * math.copysign(1.0, box.ratios[given.gear]),
        **given.drive,
    ).run(given)
    own = slice(1, 1 + len(plates))
    clutches = {
        "clutch_slip": Measure(run["clutch_slip"][:, own], "rpm"),
        "clutch_torque": Measure(run["clutch_torque"][:, own], "N·m"),
    }
    return Outcome(
        _shafts(run) | clutches,
        _shaft_figures(run, train.mobility([INPUT], stuck).item()),
        {name: list(box.clutches) for name in clutches},
    )


def _shafts(run: Recording) -> dict[str, Measure]:
    return {
        "input_speed": Measure(run["engine_speed"], "rpm"),
        "output_speed": Measure(run["output_speed"], "rpm"),
        "input_torque": Measure(run["engine_torque"], "N·m"),
        "output_torque": Measure(run["output_torque"], "N·m"),
    }


def _shaft_figures(run: Recording, mobility: float) -> dict[str, Measure]:
    speed, output = run["engine_speed"], run["output_speed"]
    return {
        "ratio": Measure(speed @ output / (output @ output) if output.any() else None),
        "inertia_at_input": Measure(1.0 / mobility, "kg·m²"),
        "peak_input_speed": Measure(speed.max(), "rpm"),
        "final_input_speed": Measure(speed[-1], "rpm"),
        "final_output_speed": Measure(output[-1], "rpm"),
    }


_SHAFT_PANELS = {
    "speed": ("input_speed", "output_speed"),
    "torque": ("input_torque", "output_torque"),
}
GEAR_PAIR = Rig(
    "gear-pair", "Two meshing wheels under load", GearPairParams, run_gear_pair, _SHAFT_PANELS
)
PLANETARY = Rig(
    "planetary",
    "A gearbox held in one gear",
    PlanetaryParams,
    run_planetary,
    {**_SHAFT_PANELS, "clutch slip": ("clutch_slip",), "clutch torque": ("clutch_torque",)},
)

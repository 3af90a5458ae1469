"""The test stand: the car's driveline step between a drive and a load, with no car around it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vehgym.lab.definition import RigParams
from vehgym.params.driveline import Engine
from vehgym.params.gear_train import GearTrain, Port
from vehgym.params.gearbox import Lining, Plates
from vehgym.physics.body import drag
from vehgym.physics.compiler import kernel, law
from vehgym.physics.converter import CELLS
from vehgym.physics.engine import crank_torque
from vehgym.physics.wheel import spin
from vehgym.sim import driveline
from vehgym.sim import driveline_model as model
from vehgym.sim.driveline import CLUTCH_COUNT, CLUTCHES, DRIVELINE, OUTPUT
from vehgym.sim.layout import TICK, Layout, Record, Signal, Tile, as_rows, pack
from vehgym.sim.recording import Recording, from_table

_MOST_SWEEPS = 5000
_SETTLED = 1e-4  # N·m by which a sweep changes the clutches' torques
_LAYOUT = Layout(driveline=(*DRIVELINE, Signal("swept", "N·m", "after the last sweep", CLUTCHES)))
_INPUTS = np.dtype([("throttle", "f8"), ("friction", "f8"), ("commands", "f8", CLUTCH_COUNT)])

# Parts that do nothing stand in for those that a rig lacks, so that one kernel serves all.
_NO_ENGINE = Engine.model_construct(
    None, **dict.fromkeys(Engine.model_fields, 1.0) | {"power": 0.0, "drag": 0.0, "drag_slope": 0.0}
)
_NO_LINING = Lining(
    slip=[0.0], friction=[1.0], static_factor=1.0, preload=0.0, lag=0.0, cooling_time=1.0
)


@dataclass(frozen=True)
class Stand:
    """The drive acts on the engine's port. Each array has one row per tick."""

    train: GearTrain
    ports: Sequence[Port]  # from `arrange_ports`
    speeds: np.ndarray  # of the ports at the start [rad/s]
    converter: np.ndarray = field(default_factory=lambda: np.zeros((CELLS + 1, 2)))
    plates: Sequence[Plates] = ()
    lining: Lining = _NO_LINING
    commands: np.ndarray | float = 0.0  # pressure for each clutch
    engine: Engine = _NO_ENGINE
    throttle: np.ndarray | float = 0.0
    torque: float = 0.0  # N·m, added to the engine's
    ripple: float = 0.0  # N·m, amplitude of a sine on top
    ripple_rate: float = 0.0  # rad/s
    load: float = 0.0  # N·m against the output's forward direction
    drag: float = 0.0  # N·m per (rad/s)² against its motion
    friction: np.ndarray | float = 0.0  # N·m against its motion; it can hold the output

    def run(self, timing: RigParams) -> Recording:
        inputs = np.zeros(timing.ticks, _INPUTS)
        for name in ("throttle", "friction", "commands"):
            inputs[name] = getattr(self, name)
        tiles = _LAYOUT.allocate(1)
        line = tiles["driveline"][0]
        line["clutch_slip"][:, 0] = self.speeds[:CLUTCH_COUNT]
        line["clutch_pressure"][:, 0] = inputs["commands"][0]
        line["engine_load"] = inputs["throttle"][0]
        for name, speed in zip(
            ("engine", "turbine", "output"), self.speeds[CLUTCH_COUNT:], strict=True
        ):
            line[f"{name}_speed"] = speed
        setup = {
            "parts": {
                **model.describe_engine(self.engine),
                **model.describe_response(self.train, self.ports, TICK / timing.substeps),
                **model.describe_clutches(self.plates, self.lining, 1.0),
            },
            "converter": self.converter,
            "substeps": timing.substeps,
            "channel_rows": _LAYOUT.rows(_LAYOUT.channels),
            **{n: getattr(self, n) for n in ("torque", "ripple", "ripple_rate", "load", "drag")},
        }
        table = np.empty((timing.ticks + 1, len(_LAYOUT.rows(_LAYOUT.channels))))
        _run(tiles, as_rows(tiles), pack(setup), inputs, table)
        run = from_table(_LAYOUT, table, {})
        for name in run:
            if name.endswith("_torque"):
                run[name][0] = run[name][1]  # torques come out of a step, so the start has none
        return run


@law
def _settle_clutches(line: Tile, parts: Record) -> None:
    """Sweep until the torques stand. In a tied-up gearbox, the car's few sweeps would not do."""
    for _ in range(_MOST_SWEEPS):
        driveline.solve_clutches(line, 0, parts)
        change = 0.0
        for index in range(CLUTCH_COUNT):
            change += abs(line.clutch_torque[index, 0] - line.swept[index, 0])
            line.swept[index, 0] = line.clutch_torque[index, 0]
        if change < _SETTLED:
            break


@law
def _step(line: Tile, setup: Record, time: float, friction: float, pull: float) -> float:
    """`pull` is the torque [N·m] that reached the output in the last step. Returns the next."""
    parts, speed = setup.parts, line.output_speed[0]
    drive = setup.torque + setup.ripple * math.sin(setup.ripple_rate * time)
    drive += crank_torque(parts.engine, line.engine_speed[0], line.engine_load[0])
    line.engine_torque[0] = drive
    mobility = parts.response[OUTPUT, OUTPUT]
    free = pull - setup.load + drag(speed, abs(speed), setup.drag)
    line.output_torque[0] = pull - (spin(speed, free, friction, mobility) - speed) / mobility
    driveline.load_gears(line, 1, parts, setup.converter)
    _settle_clutches(line, parts)
    driveline.move_gears(line, 1, parts)
    return line.output_torque[0] + (line.output_speed[0] - speed) / mobility


@kernel
def _run(tiles: Any, rows: np.ndarray, setups: Any, inputs: Any, table: np.ndarray) -> None:
    line, setup, pull = tiles[0].driveline, setups[0], 0.0
    for sample in range(len(table)):
        if sample:
            now, parts = inputs[sample - 1], setup.parts
            line.engine_load[0] += parts.load_share * (now.throttle - line.engine_load[0])
            for index in range(CLUTCH_COUNT):
                line.clutch_command[index, 0] = now.commands[index]
            driveline.press_clutches(line, 0, parts)
            for substep in range(setup.substeps):
                time = (sample - 1) * TICK + (substep + 0.5) * parts.dt
                pull = _step(line, setup, time, now.friction, pull)
        for column, row in enumerate(setup.channel_rows):
            table[sample, column] = rows[0, row, 0]

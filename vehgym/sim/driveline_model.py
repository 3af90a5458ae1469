"""A driveline reduced to the constants that its step and its shift logic read."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from vehgym.params.driveline import Converter, Driveline, Engine
from vehgym.params.gear_train import GearTrain, Port
from vehgym.params.gearbox import INPUT, MAX_FORWARD_GEARS, NEUTRAL, OUTPUT, Lining, Plates
from vehgym.params.vehicle import Vehicle
from vehgym.physics.clutch import FRICTION_POINTS
from vehgym.physics.common import lag_share
from vehgym.physics.converter import CELLS
from vehgym.physics.engine import full_torque
from vehgym.sim import driveline as ports
from vehgym.sim.layout import TICK

GEAR_ROWS = MAX_FORWARD_GEARS + 2  # a gear's row in a table is its number plus one
CRANK, LOCKUP_SLIP = {"engine": 1.0}, {"engine": 1.0, "input": -1.0}
_EXPLICIT_LIMIT = 1.5  # of the converter's rate times the step; explicit Euler is stable up to 2


def require_driveline(vehicle: Vehicle) -> Driveline:
    if vehicle.driveline is None:
        raise ValueError(f"vehicle {vehicle.name} has no [driveline] table, and this needs one")
    return vehicle.driveline


def describe_driveline(line: Driveline, dt: float) -> dict[str, Any]:
    """The fields of the `drive` record, for physics steps of `dt` [s]."""
    box, table = line.gearbox, converter_table(line.converter, line.converter_scale)
    train = _train(line)
    steady_converter(train, table, line.engine.max_speed, dt)
    plates = [line.converter.lockup, *box.clutches.values()]
    return {
        "parts": {
            **describe_engine(line.engine),
            **describe_response(train, _ports(line), dt),
            **describe_clutches(plates, box.lining, line.clutch_scale),
            "driven": [float(line.driven == axle) for axle in ("front", "rear")],
            "per_final_drive": 1.0 / line.final_drive,
            "loss_share": 1.0 / line.efficiency - 1.0,
            **line.model_dump(include={"spin_loss", "shaft_stiffness", "shaft_damping"}),
        },
        "converter": {"table": table},
        "gears": _describe_gears(line),
    }


def describe_engine(engine: Engine) -> dict[str, Any]:
    return {"engine": engine, "load_share": lag_share(engine.lag, TICK)}


def arrange_ports(slips: Sequence[Port], engine: Port, turbine: Port, output: Port) -> list[Port]:
    """In the step's order, with the lock-up clutch's slip first. An empty port stays at rest."""
    unused: list[Port] = [{}] * (ports.CLUTCH_COUNT - len(slips))
    return [*slips, *unused, engine, turbine, output]


def describe_response(train: GearTrain, all_ports: Sequence[Port], dt: float) -> dict[str, Any]:
    """How each port answers a torque within one step, and what stops each clutch's slip."""
    response = dt * train.mobility(all_ports)
    count = ports.CLUTCH_COUNT if all_ports[ports.USUAL_CLUTCHES] else ports.USUAL_CLUTCHES
    between = response[:count, :count].copy()
    own = np.where(between.diagonal() > 0.0, between.diagonal(), np.inf)
    np.fill_diagonal(between, 1.0)
    return {"dt": dt, "response": response, "stopping": -between / own[:, None]}


def describe_clutches(plates: Sequence[Plates], lining: Lining, scale: float) -> dict[str, Any]:
    return {
        "lining": _describe_lining(lining),
        "size": _per_clutch([p.size * scale for p in plates]),
        "per_heat_capacity": _per_clutch([1.0 / p.heat_capacity for p in plates]),
    }


def steady_converter(train: GearTrain, table: np.ndarray, top_speed: float, dt: float) -> None:
    """Make the converter linearly implicit, with a constant Jacobian: an inertia on its slip.

    Only as much is added to `train` as stability up to `top_speed` [rad/s] needs.
    """
    stiffest = np.abs(np.diff(table, axis=0)[:, 0]).max() * CELLS * top_speed
    implicit = dt * stiffest / _EXPLICIT_LIMIT - 1.0 / train.mobility([LOCKUP_SLIP]).item()
    slip = train.rows([LOCKUP_SLIP])
    train.inertia += max(implicit, 0.0) * slip.T @ slip


def converter_table(converter: Converter, scale: float) -> np.ndarray:
    """1/K² and the torque ratio at evenly spaced speed ratios."""
    ratio, last = np.linspace(0.0, 1.0, CELLS + 1), converter.speed_ratio[-1]
    k_factor = scale * np.interp(ratio, converter.speed_ratio, converter.k_factor)
    fade = np.minimum((1.0 - ratio) / (1.0 - last), 1.0)
    gain = np.interp(ratio, converter.speed_ratio, converter.torque_ratio)
    return np.column_stack([fade / k_factor**2, np.minimum(gain, 1.0 / np.maximum(ratio, 1e-9))])


def driveline_rates(vehicle: Vehicle) -> dict[str, float]:
    """Upper estimates of each mode's rate [1/s], keyed by the parameters that set it."""
    line = require_driveline(vehicle)
    engine, output = line.engine, _train(line).mobility([OUTPUT]).item()
    shaft = 2.0 * output / line.final_drive**2 + 1.0 / getattr(vehicle, line.driven).wheel_inertia
    peak = full_torque(engine, 0.5 * engine.rated_speed)
    carried = peak * max(line.converter.torque_ratio) * max(map(abs, line.gearbox.ratios.values()))
    friction = (1.0 / line.efficiency - 1.0) * carried / ports.LOSS_SPEED + line.spin_loss
    inertias = "the inertias at both ends of the half-shafts"
    return {
        f"driveline.shaft_stiffness and {inertias}": math.sqrt(line.shaft_stiffness * shaft),
        f"driveline.shaft_damping and {inertias}": line.shaft_damping * shaft,
        # First-order modes are stable up to a faster rate than oscillations are accurate.
        "driveline.efficiency and driveline.gearbox.members.output": 0.4 * friction * output,
        "driveline.engine.inertia": 20.0 * peak / (engine.max_speed * engine.inertia),
    }


def _train(line: Driveline) -> GearTrain:
    return line.gearbox.train(
        {"input": line.converter.turbine_inertia, "engine": line.engine.inertia}
    )


def _ports(line: Driveline) -> list[Port]:
    return arrange_ports([LOCKUP_SLIP, *line.gearbox.slips], CRANK, INPUT, OUTPUT)


def _per_clutch(values: list[float]) -> np.ndarray:
    return np.pad(values, (0, ports.CLUTCH_COUNT - len(values)))


def _describe_lining(lining: Lining) -> dict[str, Any]:
    span = np.diff(lining.slip)
    slope = np.diff(lining.friction) / span
    pieces = {"start": np.array(lining.slip[:-1]), "span": span, "slope": slope}
    return {
        **{k: np.pad(v, (0, FRICTION_POINTS - 1 - len(span))) for k, v in pieces.items()},
        **lining.model_dump(include={"static_factor", "preload", "cooling_time"}),
        "friction": lining.friction[0],
        "lag_share": lag_share(lining.lag, TICK),
    }


def _describe_gears(line: Driveline) -> dict[str, Any]:
    box, train, all_ports = line.gearbox, _train(line), _ports(line)
    names, ratio = ["", *box.clutches], np.zeros(GEAR_ROWS)
    carried = np.zeros((GEAR_ROWS, ports.CLUTCH_COUNT))
    slips = np.zeros((GEAR_ROWS, ports.CLUTCH_COUNT, 2))
    for gear, gear_ratio in {NEUTRAL: 0.0, **box.ratios}.items():
        ratio[gear + 1] = gear_ratio
        slips[gear + 1] = train.follow(
            all_ports[: ports.CLUTCH_COUNT], [INPUT, OUTPUT], box.stuck(gear)
        )
        if gear != NEUTRAL:
            # The clutch torques that balance a unit torque on the input.
            motions = train.motions()
            drive = train.rows([INPUT])[0] - gear_ratio * train.rows([OUTPUT])[0]
            torques = np.linalg.lstsq((train.rows(box.stuck(gear)) @ motions).T, drive @ motions)[0]
            closed = [names.index(name) for name in box.closed[gear]]
            carried[gear + 1, closed] = np.maximum(np.abs(torques), 1e-3)
    return {
        "top": box.top_gear,
        "ratio": ratio,
        "carried": carried,  # each closed clutch's torque per input torque; zero if open
        "slips": slips,  # per turbine speed and per output speed
        "via": _routes(box.closed),
        "input_inertia": 1.0 / train.mobility([INPUT]).item(),
    }


def _routes(closed: dict[int, list[str]]) -> np.ndarray:
    """The next gear on the way from one to another, such that each shift swaps one clutch.

    Where there is no such way, it is neutral.
    """

    def swaps(one: int, other: int) -> bool:
        return len(set(closed[one]) ^ set(closed[other])) == 2

    via = np.zeros((GEAR_ROWS, GEAR_ROWS), np.int64)
    via[NEUTRAL + 1] = np.arange(GEAR_ROWS) - 1
    for goal in (gear for gear in closed if gear > 0):
        for way in (range(goal - 1, 0, -1), range(goal + 1, max(closed) + 1)):
            reaching = [goal]
            for gear in way:
                if steps := [other for other in reaching if swaps(gear, other)]:
                    via[gear + 1, goal + 1] = steps[0]
                    reaching.append(gear)
    return via

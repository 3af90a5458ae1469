"""The driveline's signals and its physics step: engine, converter, gear train and half-shafts.

The gear train's state is its ports' speeds: engine, turbine, output, and each clutch's slip. Their
mobility comes from the constraints, so every impulse keeps the gears meshed. A clutch's impulse is
clamped to its capacity, so it slips and sticks with no switching of modes.
"""

from collections.abc import Callable
from typing import Any

from vehgym.params.gearbox import MAX_ELEMENTS
from vehgym.physics import clutch
from vehgym.physics.common import clamp, flush
from vehgym.physics.compiler import law
from vehgym.physics.converter import converter_torques
from vehgym.physics.engine import crank_torque
from vehgym.sim.layout import TICK, Record, Signal, Tile, channel, slots

CLUTCH_COUNT = MAX_ELEMENTS + 1
USUAL_CLUTCHES = 6  # all gearboxes up to this size share one compiled step
assert CLUTCH_COUNT == USUAL_CLUTCHES + 1, "each_clutch spells out this many"
LOCKUP = 0  # the gearbox's elements follow, in the order of its file
ENGINE, TURBINE, OUTPUT = range(CLUTCH_COUNT, CLUTCH_COUNT + 3)  # ports after the clutches'
CLUTCHES = ("lockup", *slots(CLUTCH_COUNT)[1:])
SWEEPS = 4
LOSS_SPEED = 5.0  # rad/s at the output below which the gears' friction fades

DRIVELINE = (
    channel("engine_load", "", "share of full combustion torque"),
    channel("engine_speed", "rad/s", "of the crank and the impeller"),
    channel("turbine_speed", "rad/s", "of the gearbox input"),
    channel("output_speed", "rad/s", "of the gearbox output"),
    channel("engine_torque", "N·m", "at the crank, less the engine's own drag"),
    channel("impeller_torque", "N·m", "that the converter's fluid takes from the engine"),
    channel("turbine_torque", "N·m", "that the fluid gives to the gearbox"),
    channel("output_torque", "N·m", "that the gearbox output gives, losses included"),
    channel("shaft_torque", "N·m", "in each half-shaft; the open differential evens them"),
    channel("shaft_twist", "rad", "of each half-shaft"),
    channel("clutch_pressure", "", "share of line pressure", CLUTCHES),
    channel("clutch_slip", "rad/s", "first member's speed less the second's", CLUTCHES),
    channel("clutch_torque", "N·m", "on the first member", CLUTCHES),
    channel("clutch_heat", "J", "made so far", CLUTCHES),
    channel("clutch_warming", "K", "of the plates above the oil", CLUTCHES),
    Signal("clutch_command", "", "pressure that the valve aims at", CLUTCHES),
    Signal("capacity", "N·m", "in this tick", CLUTCHES),
    Signal("free_slip", "rad/s", "after this step, if all clutches were open", CLUTCHES),
    Signal("tick_heat", "J", "made in this tick, by all clutches"),
    Signal("earlier_heat", "J", "made before this tick", CLUTCHES),
)


@law
def _clutches(parts: Record) -> int:
    """How many the step solves. It is part of the record's type, and so known when compiling."""
    return len(parts.stopping)


def each_clutch(stage: Callable[..., None]) -> Callable[..., None]:
    """Like `each_wheel`, for a stage whose last argument is `parts`."""
    law(stage)

    def all_clutches(*arguments: Any) -> None:
        stage(0, *arguments)
        stage(1, *arguments)
        stage(2, *arguments)
        stage(3, *arguments)
        stage(4, *arguments)
        stage(5, *arguments)
        if _clutches(arguments[-1]) > USUAL_CLUTCHES:
            stage(6, *arguments)

    return law(all_clutches)


@each_clutch
def press_clutches(index: int, line: Tile, lane: int, parts: Record) -> None:
    """Once a tick: let the pressure follow its command, and find the capacity."""
    lining, pressure = parts.lining, line.clutch_pressure[index, lane]
    pressure = flush(pressure + lining.lag_share * (line.clutch_command[index, lane] - pressure))
    friction = clutch.lining_friction(lining, line.clutch_slip[index, lane])
    line.clutch_pressure[index, lane] = pressure
    line.capacity[index, lane] = clutch.capacity(
        pressure, lining.preload, parts.size[index], friction
    )


@law
def turn_driveline(line: Tile, lanes: int, parts: Record, converter: Any) -> None:
    """One step against `output_torque`. `parts` must be hoisted."""
    for lane in range(lanes):
        speed, load = line.engine_speed[lane], line.engine_load[lane]
        line.engine_torque[lane] = crank_torque(parts.engine, speed, load)
    load_gears(line, lanes, parts, converter)
    for _ in range(SWEEPS):
        for lane in range(lanes):
            solve_clutches(line, lane, parts)
    move_gears(line, lanes, parts)


@law
def load_gears(line: Tile, lanes: int, parts: Record, converter: Any) -> None:
    for lane in range(lanes):  # a loop of its own, since table look-ups do not vectorize
        line.impeller_torque[lane], line.turbine_torque[lane] = converter_torques(
            converter, line.engine_speed[lane], line.turbine_speed[lane]
        )
    for lane in range(lanes):
        _free_slips(line, lane, parts)


@law
def move_gears(line: Tile, lanes: int, parts: Record) -> None:
    for lane in range(lanes):
        _slip_clutches(line, lane, parts)
        line.engine_speed[lane] += _change(ENGINE, line, lane, parts)
        line.turbine_speed[lane] += _change(TURBINE, line, lane, parts)
        line.output_speed[lane] += _change(OUTPUT, line, lane, parts)


@law
def _by_shafts(port: int, line: Tile, lane: int, parts: Record) -> float:
    """The change of a port's speed in one step, from the torques on the three shafts."""
    engine = line.engine_torque[lane] - line.impeller_torque[lane]
    change = parts.response[port, ENGINE] * engine
    change += parts.response[port, TURBINE] * line.turbine_torque[lane]
    return change - parts.response[port, OUTPUT] * line.output_torque[lane]


@law
def _by_clutches(port: int, line: Tile, lane: int, parts: Record) -> float:
    change = 0.0
    for other in range(_clutches(parts)):
        change += parts.response[port, other] * line.clutch_torque[other, lane]
    return change


@law
def _change(port: int, line: Tile, lane: int, parts: Record) -> float:
    return _by_shafts(port, line, lane, parts) + _by_clutches(port, line, lane, parts)


@each_clutch
def _free_slips(index: int, line: Tile, lane: int, parts: Record) -> None:
    slip = line.clutch_slip[index, lane]
    line.free_slip[index, lane] = slip + _by_shafts(index, line, lane, parts)


@each_clutch
def solve_clutches(index: int, line: Tile, lane: int, parts: Record) -> None:
    """One Gauss-Seidel sweep, from the last step's torques: the torque that would stop the slip."""
    torque = parts.stopping[index, index] * line.free_slip[index, lane]
    for turn in range(1, _clutches(parts)):  # the newest torque comes last, so less must wait
        other = (index + turn) % _clutches(parts)
        torque += parts.stopping[index, other] * line.clutch_torque[other, lane]
    most = line.capacity[index, lane]
    line.clutch_torque[index, lane] = clamp(torque, -most, most)


@each_clutch
def _slip_clutches(index: int, line: Tile, lane: int, parts: Record) -> None:
    slip = line.free_slip[index, lane] + _by_clutches(index, line, lane, parts)
    angle = 0.5 * parts.dt * (line.clutch_slip[index, lane] + slip)
    line.clutch_heat[index, lane] -= line.clutch_torque[index, lane] * angle
    line.clutch_slip[index, lane] = slip


@law
def twist_shafts(line: Tile, car: Tile, lane: int, parts: Record) -> None:
    """Couple the gearbox output to the driven wheels for one step."""
    front = car.wheel_speed[0, lane] + car.wheel_speed[1, lane]
    rear = car.wheel_speed[2, lane] + car.wheel_speed[3, lane]
    wheels = 0.5 * (parts.driven[0] * front + parts.driven[1] * rear)
    rate = line.output_speed[lane] * parts.per_final_drive - wheels
    line.shaft_twist[lane] += parts.dt * rate
    torque = parts.shaft_stiffness * line.shaft_twist[lane] + parts.shaft_damping * rate
    line.shaft_torque[lane] = torque
    for wheel in range(4):
        car.drive_torque[wheel, lane] = parts.driven[wheel >> 1] * torque
    line.output_torque[lane] = with_losses(
        2.0 * torque * parts.per_final_drive, line.output_speed[lane], parts
    )


@law
def with_losses(torque: float, speed: float, parts: Record) -> float:
    """What the gearbox output must give [N·m] for `torque` to reach the final drive."""
    turning = clamp(speed * (1.0 / LOSS_SPEED), -1.0, 1.0)
    return torque + parts.loss_share * abs(torque) * turning + parts.spin_loss * speed


@law
def warm_clutches(line: Tile, lane: int, parts: Record) -> None:
    line.tick_heat[lane] = 0.0
    _warm(line, lane, parts)


@each_clutch
def _warm(index: int, line: Tile, lane: int, parts: Record) -> None:
    heat = line.clutch_heat[index, lane] - line.earlier_heat[index, lane]
    kept = line.clutch_warming[index, lane] * (1.0 - TICK / parts.lining.cooling_time)
    line.clutch_warming[index, lane] = flush(kept + heat * parts.per_heat_capacity[index])
    line.earlier_heat[index, lane] = line.clutch_heat[index, lane]
    line.tick_heat[lane] += heat

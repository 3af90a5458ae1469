"""A car with its driveline: how it starts, its engine control, and its tick."""

from typing import Any

from vehgym.params.gearbox import NEUTRAL
from vehgym.params.vehicle import Vehicle
from vehgym.physics.common import at_least, clamp, flush
from vehgym.physics.compiler import hoisted, law, routine
from vehgym.physics.converter import converter_torques
from vehgym.physics.engine import crank_torque, fuel_rate, full_torque, load_for
from vehgym.sim import driveline
from vehgym.sim.driveline import CLUTCH_COUNT, DRIVELINE, LOCKUP
from vehgym.sim.driveline_model import describe_driveline, driveline_rates, require_driveline
from vehgym.sim.layout import TICK, Record, Signal, Tile, channel
from vehgym.sim.model import describe_model
from vehgym.sim.shifting import SHIFTING, control_gearbox, hold_gear, may_engage
from vehgym.sim.tick import finish_tick, start_tick, step_cars

_IDLE_BANDWIDTH = 6.0  # rad/s
_IDLE_TRIM_RATE = 2.0  # 1/s, of the integral part
_MOST_IDLE_LOAD = 0.6

_ENGINE_CONTROL = (
    channel("throttle", "", "from 0 to 1"),
    channel("fuel_rate", "L/s", "zero on overrun"),
    channel("fuel", "L", "burned so far"),
    Signal("idle_load", "", "that the idle control asks for"),
    Signal("torque_gain", "", "size of the gearbox's output torque per crank torque; 1 in neutral"),
    Signal("idle_trim", "", "the idle control's integral part"),
)

POWERTRAIN = {"driveline": DRIVELINE, "shifting": SHIFTING, "engine": _ENGINE_CONTROL}


def describe_powertrain(vehicle: Vehicle, dt: float) -> dict[str, Any]:
    """The `model` and `drive` records."""
    model = describe_model(vehicle, dt, driveline_rates(vehicle))
    return {"model": model, "drive": describe_driveline(require_driveline(vehicle), model["dt"])}


@routine
def start_powertrain(tile: Tile, lane: int, drive: Record, gear: int) -> None:
    """Turn with the wheels in `gear`, or in neutral if that gear may not engage."""
    line, parts, wheels = tile.driveline, drive.parts, tile.car.wheel_speed
    engine, driven = parts.engine, 2 if parts.driven[1] else 0
    output = 0.5 * (wheels[driven, lane] + wheels[driven + 1, lane]) / parts.per_final_drive
    gear = gear if may_engage(gear, output, drive) else NEUTRAL
    turbine = drive.gears.ratio[gear + 1] * output if gear != NEUTRAL else engine.idle_speed
    speed = max(turbine, engine.idle_speed)
    line.engine_speed[lane], line.turbine_speed[lane] = speed, turbine
    line.output_speed[lane] = output
    tile.shifting.gear_request[lane] = gear
    hold_gear(line, tile.shifting, lane, gear, drive)
    for index in range(1, CLUTCH_COUNT):
        slips = drive.gears.slips[gear + 1, index]
        line.clutch_slip[index, lane] = slips[0] * turbine + slips[1] * output
        line.clutch_pressure[index, lane] = line.clutch_command[index, lane]
    line.clutch_slip[LOCKUP, lane] = speed - turbine

    absorbed, line.turbine_torque[lane] = converter_torques(drive.converter.table, speed, turbine)
    line.engine_load[lane] = tile.engine.idle_trim[lane] = load_for(engine, speed, absorbed)
    line.impeller_torque[lane] = absorbed
    line.engine_torque[lane] = crank_torque(engine, speed, line.engine_load[lane])
    tile.engine.idle_load[lane] = line.engine_load[lane]
    _find_torque_gain(tile, lane)


@law
def _find_torque_gain(tile: Tile, lane: int) -> None:
    line, ratio = tile.driveline, abs(tile.shifting.ratio[lane])
    multiplied = line.turbine_torque[lane] / at_least(line.impeller_torque[lane], 1e-3)
    tile.engine.torque_gain[lane] = at_least(multiplied, 1.0) * ratio if ratio else 1.0


@routine
def run_driven_tick(tile: Tile, lanes: int, model: Record, drive: Record) -> None:
    control_gearbox(tile, lanes, drive)
    start_tick(tile, lanes, model)
    line, chassis, parts = tile.driveline, hoisted(model), hoisted(drive.parts)
    converter = hoisted(drive.converter)
    for lane in range(lanes):
        _control_engine(tile.engine, line, lane, parts)
        driveline.press_clutches(line, lane, parts)
    for substep in range(chassis.substeps):
        for lane in range(lanes):
            driveline.twist_shafts(line, tile.car, lane, parts)
        driveline.turn_driveline(line, lanes, parts, converter.table)
        step_cars(tile, lanes, chassis, substep)
    for lane in range(lanes):
        driveline.warm_clutches(line, lane, parts)
        _find_torque_gain(tile, lane)
        rate = fuel_rate(parts.engine, line.engine_speed[lane], line.engine_load[lane])
        tile.engine.fuel_rate[lane] = rate
        tile.engine.fuel[lane] += TICK * rate
    finish_tick(tile, lanes, model)


@law
def _control_engine(control: Tile, line: Tile, lane: int, parts: Record) -> None:
    """The throttle or the idle control, whichever asks for more. Far above idle that is none."""
    engine, trim, throttle = parts.engine, control.idle_trim[lane], control.throttle[lane]
    gain = _IDLE_BANDWIDTH * engine.inertia / full_torque(engine, engine.idle_speed)
    push = gain * (engine.idle_speed - line.engine_speed[lane])
    idle = clamp(trim + push, 0.0, _MOST_IDLE_LOAD)
    unloaded = load_for(engine, engine.idle_speed, 0.0)
    learned = clamp(trim + _IDLE_TRIM_RATE * TICK * push, unloaded, _MOST_IDLE_LOAD)
    control.idle_load[lane] = idle
    control.idle_trim[lane] = learned if idle > throttle else trim
    load = line.engine_load[lane]
    line.engine_load[lane] = flush(load + parts.load_share * (at_least(idle, throttle) - load))

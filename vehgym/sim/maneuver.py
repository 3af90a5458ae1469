"""A handling test's inputs: a driver or a steering robot, and one move of the pedals."""

import math

from vehgym.physics.common import GRAVITY, at_least, clamp, sine_cosine
from vehgym.physics.compiler import law
from vehgym.physics.engine import load_for
from vehgym.sim.conditions import condition
from vehgym.sim.course import line_at
from vehgym.sim.driveline import with_losses
from vehgym.sim.driver import follow_line
from vehgym.sim.layout import TICK, Record, Tile, channel

_HOLDING_GAIN = 1.0  # 1/s, of the speed that the driver holds

MANEUVER_CONDITIONS = (
    condition("robot", "", "from 0.5 up, a robot steers in place of the driver", 0.0, 0.0, 1.0),
    condition("amplitude", "rad", "of the robot's steering, at the handwheel", 0.0, 0.0, 12.0),
    condition("frequency", "Hz", "of its one sine wave; 0 for a ramp that is held", 0.0, 0.0, 3.0),
    condition("dwell", "s", "at the sine's second peak", 0.0, 0.0, 5.0),
    condition("steer_time", "s", "that the ramp takes", 0.2, TICK, 100.0),
    condition("steer_start", "s", "when the robot starts, or the course is reached", 1, 0, 1e4),
    condition("pedal_start", "s", "until which the driver holds the speed", 0.0, 0.0, 1e4),
    condition("pedal_time", "s", "that the pedals then take to move", 0.2, TICK, 5.0),
    condition("throttle", "", "pedal from then on", 0.0, 0.0, 1.0),
    condition("brake", "", "pedal from then on", 0.0, 0.0, 1.0),
)

MANEUVER = (
    channel("accelerator", "", "the driver's throttle pedal, from 0 to 1"),
    channel("brake", "", "brake pedal, from 0 to 1"),
)


@law
def sine_with_dwell(time: float, frequency: float, dwell: float) -> float:
    """One wave of amplitude 1 from time 0, which rests at its second peak."""
    cycles = time * frequency
    cycles = clamp(cycles - clamp(cycles - 0.75, 0.0, dwell * frequency), 0.0, 1.0)
    folded = cycles if cycles < 0.25 else 0.5 - cycles if cycles < 0.75 else cycles - 1.0
    return sine_cosine(2.0 * math.pi * folded)[0]


@law
def turn_handwheel(tile: Tile, lane: int, model: Record, time: float) -> None:
    car, plan, curvature = tile.car, tile.conditions, tile.road.curvature[lane]
    lead = car.vx[lane] * (plan.driver_delay[lane] + plan.anticipation[lane])
    here, coming = line_at(tile, lane, car.x[lane])[2], line_at(tile, lane, car.x[lane] + lead)[2]
    coming *= plan.steer_gain[lane]
    follow_line(tile.driver, car, lane, model, curvature + here, curvature + coming)

    since = time - plan.steer_start[lane]
    wave = sine_with_dwell(since, plan.frequency[lane], plan.dwell[lane])
    shape = wave if plan.frequency[lane] else clamp(since / plan.steer_time[lane], 0.0, 1.0)
    angle = math.copysign(plan.amplitude[lane], plan.side[lane]) * shape / model.steering.ratio
    angle = clamp(angle, -model.steering.max_angle, model.steering.max_angle)
    steered = car.steer[lane]
    car.steer[lane] = angle if plan.robot[lane] >= 0.5 else steered


@law
def press_pedals(tile: Tile, lane: int, model: Record, parts: Record, time: float) -> None:
    plan, holding = tile.conditions, holding_throttle(tile, lane, model, parts)
    share = clamp((time - plan.pedal_start[lane]) / plan.pedal_time[lane], 0.0, 1.0)
    tile.pedals.accelerator[lane] = holding + share * (plan.throttle[lane] - holding)
    tile.pedals.brake[lane] = share * plan.brake[lane]
    tile.car.master_pressure[lane] = tile.pedals.brake[lane] * model.brakes.max_pressure


@law
def holding_throttle(tile: Tile, lane: int, model: Record, parts: Record) -> float:
    """What keeps the starting speed."""
    car, line, speed = tile.car, tile.driveline, tile.car.speed[lane]
    pull = clamp(_HOLDING_GAIN * (tile.conditions.speed[lane] - speed), -0.5, 0.5)
    pull += GRAVITY * model.tire.rolling_resistance - car.gravity_x[lane]
    force = pull / car.per_mass[lane] + model.half_density_area * speed * speed
    torque = force * model.tire.radius * parts.per_final_drive
    torque = with_losses(torque, line.output_speed[lane], parts)
    torque /= at_least(tile.engine.torque_gain[lane], 1e-3)
    return clamp(load_for(parts.engine, line.engine_speed[lane], torque), 0.0, 1.0)

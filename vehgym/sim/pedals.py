"""A driver who follows a speed trace with throttle and brake.

The driver looks ahead on the trace, knows by feel what the pedals do in the present gear, notices
a speed error only after a reaction time, and eases off when a wheel slides.
"""

from vehgym.physics.common import GRAVITY, at_least, at_most, clamp, flush, lag_share
from vehgym.physics.compiler import law
from vehgym.physics.engine import load_for
from vehgym.sim.driveline import with_losses
from vehgym.sim.driver import REACTION_SLOTS, react
from vehgym.sim.layout import TICK, Record, Signal, Tile, channel, slots

LOOK_AHEAD = 0.6  # s
_GAIN, _TRIM_GAIN, _MOST_TRIM = 0.9, 0.1, 0.5  # 1/s, 1/s², m/s²
_FOOT_SHARE, _FEEL_SHARE = lag_share(0.12, TICK), lag_share(0.15, TICK)
_HOLDING = 0.6  # m/s² of braking at a stop
_ROTATING = 1.04  # mass with that of the turning parts, over mass
_SLIDE_SPEED, _SLIDE_SHARE = 1.0, 0.15  # a wheel slides past this [m/s], plus a share of speed
_EASE_RATE, _RESUME_RATE = 2.0, 1.0  # pedal travel per second

PEDALS = (
    channel("target_speed", "m/s", "of the speed trace"),
    channel("brake", "", "brake pedal, from 0 to 1"),
    Signal("trim", "m/s²", "learned correction"),
    Signal("felt_force", "N", "the drive force, as the driver feels it"),
    Signal("easing", "", "share of the pedal that is held back from sliding wheels"),
    Signal("errors", "m/s", "speed errors that are yet to be noticed", slots(REACTION_SLOTS)),
)


@law
def work_pedals(
    tile: Tile, lane: int, model: Record, parts: Record, target: float, ahead: float
) -> None:
    """`target` and `ahead` are the trace's speeds [m/s] now and LOOK_AHEAD later."""
    car, pedals, control, line = tile.car, tile.pedals, tile.engine, tile.driveline
    speed, radius = car.vx[lane], model.tire.radius
    reaction = tile.driver.reaction_ticks[lane]
    error = react(pedals.errors, lane, 0, reaction, target - speed)
    wanted = (ahead - target) * (1.0 / LOOK_AHEAD) + _GAIN * error + pedals.trim[lane]
    stopping = (ahead <= 0.0) & (target < 0.3)
    wanted = at_most(wanted, -_HOLDING - abs(car.gravity_x[lane])) if stopping else wanted
    force = _ROTATING * wanted - car.gravity_x[lane] + GRAVITY * model.tire.rolling_resistance
    force = force / car.per_mass[lane] + model.half_density_area * speed * speed

    output = with_losses(force * radius * parts.per_final_drive, line.output_speed[lane], parts)
    load = load_for(parts.engine, line.engine_speed[lane], output / control.torque_gain[lane])
    driving = (load > control.idle_load[lane]) & (not stopping)
    felt = pedals.felt_force[lane]
    felt += _FEEL_SHARE * (2.0 * line.shaft_torque[lane] / radius - felt)
    full_brake = 2.0 * (car.brake_gain[0, lane] + car.brake_gain[1, lane]) / radius
    full_brake *= model.brakes.max_pressure

    sliding = False
    for wheel in range(4):
        slide = abs(car.wheel_speed[wheel, lane] * radius - speed)
        sliding |= slide > _SLIDE_SPEED + _SLIDE_SHARE * speed
    easing = pedals.easing[lane] + TICK * (_EASE_RATE if sliding else -_RESUME_RATE)
    pedals.easing[lane] = easing = clamp(easing, 0.0, 1.0)
    throttle = at_most(load, 1.0) * (1.0 - easing) if driving else 0.0
    brake = 0.0 if driving else at_least(felt - force, 0.0) / full_brake
    brake = at_most(brake, 1.0) * (1.0 - easing)

    control.throttle[lane] = _move_foot(control.throttle[lane], throttle)
    pedals.brake[lane] = _move_foot(pedals.brake[lane], brake)
    car.master_pressure[lane] = pedals.brake[lane] * model.brakes.max_pressure
    trim = pedals.trim[lane] + (_TRIM_GAIN * TICK * error if load < 1.0 else 0.0)
    pedals.trim[lane] = 0.0 if stopping else clamp(trim, -_MOST_TRIM, _MOST_TRIM)
    pedals.felt_force[lane] = felt


@law
def _move_foot(pedal: float, wanted: float) -> float:
    return flush(pedal + _FOOT_SHARE * (wanted - pedal))

"""One tick of a tile's cars: take the inputs, run the physics steps, move on the road."""

import math

from vehgym.physics.brake import pump_supply, valve_rate
from vehgym.physics.common import at_least, flush, rotate, sine_cosine
from vehgym.physics.compiler import hoisted, law, prefetch_after, routine, size_of
from vehgym.physics.tire import speed_fade
from vehgym.physics.wheel import ackermann
from vehgym.sim.car import VALVE_SLOTS
from vehgym.sim.delay import delay_line
from vehgym.sim.layout import CACHE_LINE, LANES, TICK, Record, Tile, each_wheel, side_of
from vehgym.sim.road import sample_road
from vehgym.sim.step import advance, patch_velocity

_SLIP_FLOOR = 0.1  # m/s: the least speed by which reported slip is divided
_PREFETCH_STEPS = 10
_TIPPED = math.radians(20.0)
_delay_valve = delay_line(VALVE_SLOTS)


@routine
def run_tick(tile: Tile, lanes: int, model: Record) -> None:
    """For a declutched car."""
    start_tick(tile, lanes, model)
    chassis = hoisted(model)
    for substep in range(chassis.substeps):
        step_cars(tile, lanes, chassis, substep)
    finish_tick(tile, lanes, model)


@routine
def start_tick(tile: Tile, lanes: int, model: Record) -> None:
    sample_road(tile, lanes, model)
    model = hoisted(model)
    for lane in range(lanes):
        take_inputs(tile.car, lane, model)


@law
def step_cars(tile: Tile, lanes: int, model: Record, substep: int) -> None:
    """`model` must be hoisted."""
    if lanes == LANES:  # a large batch outgrows the cache: fetch the next tile while this one runs
        share = size_of(tile) // _PREFETCH_STEPS
        first = substep * share
        for offset in range(first, first + share if substep < _PREFETCH_STEPS else 0, CACHE_LINE):
            prefetch_after(tile, offset)
    for lane in range(lanes):
        advance(tile.car, lane, model, substep)


@routine
def finish_tick(tile: Tile, lanes: int, model: Record) -> None:
    model = hoisted(model)
    for lane in range(lanes):
        move_on_road(tile.car, lane)
        finish_wheels(tile.car, lane, model)


@law
def has_overturned(car: Tile, lane: int) -> bool:
    """Past 20° of roll or pitch. The model holds no further, so a run must end here."""
    return at_least(abs(car.roll[lane]), abs(car.pitch[lane])) > _TIPPED


@law
def take_inputs(car: Tile, lane: int, model: Record) -> None:
    sine, cosine = sine_cosine(car.steer[lane])
    prepare_wheels(car, lane, model, sine, cosine)
    car.fade[lane] = speed_fade(model.tire.speed_sensitivity, car.speed[lane])
    car.previous_vx[lane], car.previous_vy[lane] = car.vx[lane], car.vy[lane]
    car.previous_yaw_rate[lane] = car.yaw_rate[lane]


@each_wheel
def prepare_wheels(
    wheel: int, car: Tile, lane: int, model: Record, sine: float, cosine: float
) -> None:
    if wheel < 2:
        offset = side_of(wheel) * model.half_track[0] / model.wheelbase
        car.steer_sine[wheel, lane], car.steer_cosine[wheel, lane] = ackermann(sine, cosine, offset)
    brakes, master, first = model.brakes, car.master_pressure[lane], wheel * VALVE_SLOTS
    rise = TICK * brakes.pump_rate
    pumped = pump_supply(car.line_pressure[wheel, lane], master, rise, brakes.max_pressure)
    car.supply[wheel, lane] = pumped if car.pump[wheel, lane] else master
    rate = valve_rate(car.valve[wheel, lane], brakes.build_rate, brakes.dump_rate)
    car.earlier_rate[wheel, lane] = car.valve_queue[first, lane]
    _delay_valve(car.valve_queue, lane, first, car.valve_ticks[lane], rate)
    car.fx_sum[wheel, lane] = car.fz_sum[wheel, lane] = 0.0


@law
def move_on_road(car: Tile, lane: int) -> None:
    """Position and heading by the trapezoid rule; nothing within a tick depends on them."""
    sine, cosine = car.yaw_sine[lane], car.yaw_cosine[lane]
    start_x, start_y = rotate(car.previous_vx[lane], car.previous_vy[lane], sine, cosine)
    turn = 0.5 * TICK * (car.previous_yaw_rate[lane] + car.yaw_rate[lane])
    turn_sine, turn_cosine = sine_cosine(turn)
    cosine, sine = rotate(cosine, sine, turn_sine, turn_cosine)
    vx, vy = car.vx[lane], car.vy[lane]
    end_x, end_y = rotate(vx, vy, sine, cosine)
    speed = math.sqrt(vx * vx + vy * vy)

    car.x[lane] += 0.5 * TICK * (start_x + end_x)
    car.y[lane] += 0.5 * TICK * (start_y + end_y)
    car.distance[lane] += 0.5 * TICK * (car.speed[lane] + speed)
    car.yaw[lane] += turn
    car.yaw_sine[lane], car.yaw_cosine[lane], car.speed[lane] = sine, cosine, speed


@each_wheel
def finish_wheels(wheel: int, car: Tile, lane: int, model: Record) -> None:
    vx, _ = patch_velocity(wheel, car, lane, model)
    slide = car.wheel_speed[wheel, lane] * model.tire.radius - vx
    car.slip[wheel, lane] = slide / at_least(abs(vx), _SLIP_FLOOR)
    car.pressure[wheel, lane] = flush(car.pressure[wheel, lane])

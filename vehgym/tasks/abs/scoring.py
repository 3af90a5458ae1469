"""Judging a stop against what its own tires could have done.

Costs are in units of the ideal stop, so that a long stop on snow counts as much as a short one on
asphalt. A spin does not end an episode: the car slides on, and pays until it is at rest.
"""

import math

from vehgym.physics.common import (
    GRAVITY,
    LEAST_LOCK_SPEED,
    LOCKED_SLIP,
    STANDSTILL,
    at_least,
    at_most,
    clamp,
)
from vehgym.physics.compiler import law, routine
from vehgym.physics.tire import speed_fade
from vehgym.sim.layout import (
    TICK,
    WHEELS,
    Record,
    Signal,
    Tile,
    axle_of,
    channel,
    each_wheel,
    total,
)
from vehgym.sim.tick import has_overturned
from vehgym.sim.tires import best_braking

SETTLING_TIME = 0.3  # s after the pedal at which efficiency starts to count
_STILL_YAW_RATE = 0.25  # rad/s
_STEERABLE_SLIP, _PER_SLIP_SPAN = 0.3, 1.0 / 0.5  # steering fades over that span of slip
_WORST_OFFSET = 3.0  # m
_WORST_HEADING = 0.25  # rad
_EASY_STEERING = 0.5 * math.pi  # rad at the handwheel; twice that once the driver has had time

COSTS = (
    Signal("distance", "", "distance beyond the ideal stop's"),
    Signal("time", "", "time beyond the ideal stop's"),
    Signal("deviation", "", "the squared distance from the line, in m², up to 9"),
    Signal("heading", "", "the squared angle to the line, in units of 0.25 rad, up to 1"),
    Signal("steering", "", "correction at the handwheel beyond 90° (180° after 3 s), up to 1 rad"),
    Signal("lock", "", "the share of wheels too deep in slip to steer, from 0.3 to 0.8"),
    Signal("overbraking", "", "brake force beyond the peak at such wheels, over the car's weight"),
    Signal("chatter", "", "the mean change of valve duty"),
    Signal("rollover", "", "rolling over"),
)

METRICS = (
    Signal("stopping_distance", "m", "path length from pedal to standstill; none on a time-out"),
    Signal("efficiency", "", "braking impulse over the most that the tires could have given"),
    Signal("lock_time", "s", "time above 2 m/s with any wheel beyond 90% slip"),
    Signal("lateral_deviation", "m", "greatest distance from the line"),
    Signal("stopped", "", "1 if the car came to rest in time"),
    Signal("spun", "", "1 if the car turned more than 90° from the line"),
    Signal("rolled", "", "1 if roll or pitch passed 20°, which ends the episode"),
)

SCORING = (
    channel("peak_force", "N", "the most braking force that the tire could give", WHEELS),
    channel("best_slip", "", "the slip that would give it", WHEELS),
    Signal("last_valve", "", "valve duty one tick earlier", WHEELS),
    Signal("first_steer", "rad", "before the stop"),
    Signal("per_ideal_distance", "1/m", "of a stop at peak grip"),
    Signal("per_ideal_time", "1/s", "of a stop at peak grip"),
    Signal("impulse", "N·s", "braking delivered while efficiency counts"),
    Signal("peak_impulse", "N·s", "the most that could have been"),
)


@routine
def start_scoring(tile: Tile, lane: int, model: Record, distance: float, time: float) -> None:
    car = tile.car
    tile.task.per_ideal_distance[lane], tile.task.per_ideal_time[lane] = 1.0 / distance, 1.0 / time
    car.fade[lane] = speed_fade(model.tire.speed_sensitivity, car.speed[lane])
    tile.task.first_steer[lane] = car.steer[lane]
    for wheel in range(4):
        tile.task.last_valve[wheel, lane] = car.valve[wheel, lane]
        car.fz_sum[wheel, lane] = car.fz[wheel, lane] * model.substeps
    _find_peaks(car, tile.task, lane, model)


@law
def score(tile: Tile, lane: int, model: Record) -> None:
    car, task, driver, cost, metrics = tile.car, tile.task, tile.driver, tile.cost, tile.metrics
    _find_peaks(car, task, lane, model)
    peak, speed = total(task.peak_force, lane), car.speed[lane]
    braking = total(car.fx_sum, lane) * (math.copysign(1.0, -car.vx[lane]) / model.substeps)
    moving = 1.0 if speed > LEAST_LOCK_SPEED else 0.0
    per_radius = 1.0 / model.tire.radius
    deepest = sliding = surplus = chatter = 0.0
    for wheel in range(4):
        slip, valve = abs(car.slip[wheel, lane]), car.valve[wheel, lane]
        deepest = at_least(deepest, slip)
        depth = clamp((slip - _STEERABLE_SLIP) * _PER_SLIP_SPAN, 0.0, 1.0)
        force = car.pressure[wheel, lane] * car.brake_gain[axle_of(wheel), lane] * per_radius
        sliding += depth
        surplus += depth * at_least(force - task.peak_force[wheel, lane], 0.0)
        chatter += abs(valve - task.last_valve[wheel, lane])
        task.last_valve[wheel, lane] = valve

    lost = TICK * (1.0 - braking / at_least(peak, 1.0))
    share, offset = TICK * task.per_ideal_time[lane], abs(driver.path_offset[lane])
    askew = (1.0 - driver.alignment[lane]) * (2.0 / _WORST_HEADING**2)
    cost.distance[lane] = lost * speed * task.per_ideal_distance[lane]
    cost.time[lane] = lost * task.per_ideal_time[lane]
    cost.deviation[lane] = share * at_most(offset * offset, _WORST_OFFSET**2)
    cost.heading[lane] = share * clamp(askew, 0.0, 1.0)
    correction = abs(car.steer[lane] - task.first_steer[lane]) * model.steering.ratio
    allowed = _EASY_STEERING * clamp(tile.episode.ticks[lane] * TICK - 1.0, 1.0, 2.0)
    cost.steering[lane] = share * clamp(correction - allowed, 0.0, 1.0)
    cost.lock[lane] = share * moving * 0.25 * sliding
    cost.overbraking[lane] = share * moving * surplus * car.per_mass[lane] * (1.0 / GRAVITY)
    cost.chatter[lane] = share * 0.25 * chatter

    counting = TICK * moving * ((tile.episode.ticks[lane] + 0.5) * TICK > SETTLING_TIME)
    task.impulse[lane] += counting * braking
    task.peak_impulse[lane] += counting * peak
    # After a hard stop the body rocks back, and may pass through rest between two ticks.
    rocking = (speed < 4.0 * STANDSTILL) & (car.vx[lane] * car.previous_vx[lane] < 0.0)
    stopped = ((speed < STANDSTILL) | rocking) & (abs(car.yaw_rate[lane]) < _STILL_YAW_RATE)
    distance, spun = car.distance[lane], metrics.spun[lane]
    metrics.stopping_distance[lane] = distance if stopped else math.nan
    metrics.efficiency[lane] = task.impulse[lane] / at_least(task.peak_impulse[lane], 1e-9)
    metrics.lock_time[lane] += TICK * moving * (deepest > LOCKED_SLIP)
    metrics.lateral_deviation[lane] = at_least(metrics.lateral_deviation[lane], offset)
    metrics.spun[lane] = at_least(spun, 1.0 if driver.alignment[lane] < 0.0 else 0.0)
    metrics.stopped[lane] = 1.0 if stopped else 0.0
    metrics.rolled[lane] = cost.rollover[lane] = 1.0 if has_overturned(car, lane) else 0.0
    tile.episode.ended[lane] = at_least(metrics.stopped[lane], metrics.rolled[lane])


@each_wheel
def _find_peaks(wheel: int, car: Tile, task: Tile, lane: int, model: Record) -> None:
    """At the tick's mean load. Peak force is concave in load, so this bounds the mean force."""
    load = car.fz_sum[wheel, lane] * (1.0 / model.substeps)
    force, slip = best_braking(model, wheel, car, lane, load)
    task.peak_force[wheel, lane], task.best_slip[wheel, lane] = force, -slip

"""Judging how well the car follows its driver, from true values that no controller sees.

A spin does not end an episode: the car slides on, and pays. Rolling over ends it, at a price above
all that a spin can cost.
"""

import math

from vehgym.ecu.reference import respond, sideslip_limit, steady_yaw_rate
from vehgym.physics.common import GRAVITY, SPIN_ANGLE, arctangent, at_least, at_most, clamp
from vehgym.physics.compiler import law, routine
from vehgym.physics.tire import braking_peak
from vehgym.sim.layout import (
    TICK,
    WHEELS,
    Record,
    Signal,
    Tile,
    axle_of,
    channel,
    side_of,
    total,
)
from vehgym.sim.tick import has_overturned

_MOVING = 3.0  # m/s below which sideslip means nothing
_STOPPED = 1.0  # m/s
_YAW_TOLERANCE, _YAW_UNIT, _WORST_YAW = 0.02, 0.1, 4.0  # rad/s, rad/s, units
_LEAST_SIDESLIP_LIMIT, _WORST_SIDESLIP = 0.06, 4.0  # rad, limits
_OFFSET_TOLERANCE, _WORST_OFFSET = 0.3, 4.0  # m
_BRAKING_TOLERANCE = 1.0  # m/s², for drag and the engine

COSTS = (
    Signal("yaw", "", "seconds at a yaw-rate error of 0.1 rad/s, beyond 0.02 and up to 0.42"),
    Signal("sideslip", "", "seconds at the sideslip limit; squared below it, and up to 7"),
    Signal("deviation", "", "seconds at 1 m from the driver's line, beyond 0.3 m and up to 4.3"),
    Signal("speed", "", "speed lost in m/s; while the driver brakes, speed missed either way"),
    Signal("braking", "", "m/s of braking beyond the pedal's while the car is stable"),
    Signal("chatter", "", "each change of the request, from −1 to 1"),
    Signal("spin", "", "a spin"),
    Signal("rollover", "", "rolling over"),
)

METRICS = (
    Signal("peak_sideslip", "rad", "greatest angle between heading and velocity, above 3 m/s"),
    Signal("yaw_rate_error", "rad/s", "root mean square, against the true reference"),
    Signal("speed_loss", "m/s", "speed at the start less that at the end"),
    Signal("spun", "", "1 if the sideslip passed 30°"),
    Signal("rolled", "", "1 if roll or pitch passed 20°, which ends the episode"),
    Signal("lift_time", "s", "with both wheels of one side off the road"),
    Signal("lateral_deviation", "m", "greatest distance from the driver's line; 0 with a robot"),
    Signal("cone_hit", "", "1 if the body crossed a line of cones"),
    Signal("added_pressure", "Pa", "the most that any caliper had beyond the pedal's"),
)

SCORING = (
    channel("sideslip", "rad", "angle from the heading to the velocity, positive to the left"),
    channel("reference_yaw_rate", "rad/s", "what the driver asks for, within the true grip"),
    channel("peak_friction", "", "of the road under the car"),
    channel("brake_moment", "N·m", "yaw moment of the brake forces"),
    Signal("yaw_error", "rad/s", "yaw rate less the reference"),
    Signal("error_sum", "rad²/s", "integral of its square"),
    Signal("speed", "m/s", "one tick earlier"),
    Signal("last_moment", "", "request one tick earlier"),
    Signal("last_cut", "", "request one tick earlier"),
    Signal("last_wheels", "", "request one tick earlier", WHEELS),
    Signal("time_left", "s", "in the episode"),
)


@routine
def start_scoring(tile: Tile, lane: int, model: Record) -> None:
    car, task = tile.car, tile.task
    task.speed[lane], task.reference_yaw_rate[lane] = car.speed[lane], car.yaw_rate[lane]
    _watch_car(tile, lane, model)


@law
def _watch_car(tile: Tile, lane: int, model: Record) -> None:
    car, task, load = tile.car, tile.task, model.tire.nominal_load
    grip, falloff = 0.25 * load * total(car.friction, lane), 0.25 * total(car.falloff, lane)
    peak = braking_peak(grip, model.tire.cx, falloff, 0.0)[0]
    task.peak_friction[lane] = peak * model.per_nominal_load
    sideslip = arctangent(car.vy[lane], car.vx[lane])
    task.sideslip[lane] = sideslip if car.speed[lane] > _MOVING else 0.0
    task.time_left[lane] = tile.conditions.time_limit[lane] - tile.episode.ticks[lane] * TICK


@law
def score(tile: Tile, lane: int, model: Record) -> None:
    car, task, cost, metrics = tile.car, tile.task, tile.cost, tile.metrics
    _watch_car(tile, lane, model)
    speed, friction, sideslip = car.speed[lane], task.peak_friction[lane], abs(task.sideslip[lane])
    understeer = at_least(tile.driver.understeer[lane], 0.0)
    steady = steady_yaw_rate(car.steer[lane], speed, model.wheelbase, understeer, friction)
    task.reference_yaw_rate[lane] = reference = respond(task.reference_yaw_rate[lane], steady)
    task.yaw_error[lane] = error = car.yaw_rate[lane] - reference
    offset = abs(tile.driver.path_offset[lane])
    offset = 0.0 if tile.conditions.robot[lane] >= 0.5 else offset

    yawing = clamp((abs(error) - _YAW_TOLERANCE) * (1.0 / _YAW_UNIT), 0.0, _WORST_YAW)
    sliding = sideslip / at_least(sideslip_limit(friction), _LEAST_SIDESLIP_LIMIT)
    sliding = sliding * sliding if sliding < 1.0 else 2.0 * at_most(sliding, _WORST_SIDESLIP) - 1.0
    spun, rolled = metrics.spun[lane], 1.0 if has_overturned(car, lane) else 0.0
    metrics.spun[lane] = at_least(spun, 1.0 if sideslip > SPIN_ANGLE else 0.0)
    cost.yaw[lane], cost.sideslip[lane] = TICK * yawing, TICK * sliding
    cost.deviation[lane] = TICK * clamp(offset - _OFFSET_TOLERANCE, 0.0, _WORST_OFFSET)
    cost.spin[lane], cost.rollover[lane] = metrics.spun[lane] - spun, rolled
    _score_brakes(tile, lane, model, at_least(1.0 - yawing - sliding, 0.0))
    _score_chatter(tile, lane)

    task.error_sum[lane] += TICK * error * error
    duration = (tile.episode.ticks[lane] + 1.0) * TICK
    left, right = car.fz[0, lane] + car.fz[2, lane], car.fz[1, lane] + car.fz[3, lane]
    metrics.peak_sideslip[lane] = at_least(metrics.peak_sideslip[lane], sideslip)
    metrics.yaw_rate_error[lane] = math.sqrt(task.error_sum[lane] / duration)
    metrics.speed_loss[lane] = tile.conditions.speed[lane] - speed
    metrics.lift_time[lane] += TICK if at_most(left, right) <= 0.0 else 0.0
    metrics.lateral_deviation[lane] = at_least(metrics.lateral_deviation[lane], offset)
    metrics.cone_hit[lane] = 1.0 if tile.course.clearance[lane] < 0.0 else 0.0
    metrics.rolled[lane] = rolled
    tile.episode.ended[lane] = 1.0 if speed < _STOPPED else rolled


@law
def _score_brakes(tile: Tile, lane: int, model: Record, stable: float) -> None:
    car, task, master = tile.car, tile.task, tile.car.master_pressure[lane]
    asked = added = moment = most = 0.0
    for wheel in range(4):
        axle, pressure = axle_of(wheel), car.pressure[wheel, lane]
        gain = car.brake_gain[axle, lane] * (1.0 / model.tire.radius)
        asked += gain * master
        added += gain * at_least(pressure - master, 0.0)
        moment += gain * pressure * side_of(wheel) * model.half_track[axle]
        most = at_least(most, pressure - master)
    lost = task.speed[lane] - car.speed[lane]
    wanted = at_most(asked * car.per_mass[lane], GRAVITY * task.peak_friction[lane])
    missed = at_least(abs(lost - TICK * wanted) - TICK * _BRAKING_TOLERANCE, 0.0)
    tile.cost.speed[lane] = missed if master > 0.0 else lost
    tile.cost.braking[lane] = TICK * stable * added * car.per_mass[lane]
    tile.metrics.added_pressure[lane] = at_least(tile.metrics.added_pressure[lane], most)
    task.speed[lane], task.brake_moment[lane] = car.speed[lane], moment


@law
def _score_chatter(tile: Tile, lane: int) -> None:
    request, task = tile.request, tile.task
    change = abs(request.moment[lane] - task.last_moment[lane])
    change += abs(request.cut[lane] - task.last_cut[lane])
    task.last_moment[lane], task.last_cut[lane] = request.moment[lane], request.cut[lane]
    for wheel in range(4):
        change += abs(request.wheels[wheel, lane] - task.last_wheels[wheel, lane])
        task.last_wheels[wheel, lane] = request.wheels[wheel, lane]
    tile.cost.chatter[lane] = change

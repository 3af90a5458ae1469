"""Judging a trip by fuel, missed speed, shifts, jerk and clutch heat."""

import math

from vehgym.physics.common import GRAVITY, at_least, clamp, lag_share
from vehgym.physics.compiler import law
from vehgym.physics.engine import FUEL_ENERGY
from vehgym.sim.layout import TICK, Record, Signal, Tile
from vehgym.sim.tick import has_overturned
from vehgym.sim.trip import AHEAD

_BODY_SHARE = lag_share(0.05, TICK)  # the seat filters what a passenger feels
_LEAST_DISTANCE = 1.0  # m over which fuel per distance has a value

COSTS = (
    Signal("fuel", "", "fuel in mL, beyond what the trace's own work takes at best"),
    Signal("speed", "", "the missed speed, integrated to m"),
    Signal("shifts", "", "each shift"),
    Signal("jerk", "", "the squared jerk, integrated to m²/s⁵"),
    Signal("heat", "", "clutch heat in kJ"),
    Signal("rollover", "", "rolling over"),
)

METRICS = (
    Signal("fuel_l_per_100km", "L/100 km", "over the distance driven; none if under 1 m"),
    Signal("speed_error", "m/s", "root mean square of the missed speed"),
    Signal("shifts", "", "how many"),
    Signal("jerk", "m/s³", "root mean square"),
    Signal("clutch_heat", "J", "in all clutches"),
    Signal("distance", "m", "driven"),
    Signal("rolled", "", "1 if roll or pitch passed 20°, which ends the episode"),
)

SCORING = (
    Signal("target_slope", "m/s²", "of the speed trace"),
    Signal("missed_speed", "m/s", "the trace's speed less the car's"),
    Signal("coming_speed", "m/s", "how much faster the trace is at the next knot in view"),
    Signal("felt_ax", "m/s²", "filtered acceleration"),
    Signal("error_sum", "m²/s", "integral of the squared missed speed"),
    Signal("jerk_sum", "m²/s⁵", "integral of the squared jerk"),
)


@law
def score(tile: Tile, lane: int, model: Record, parts: Record) -> None:
    car, task, cost, metrics = tile.car, tile.task, tile.cost, tile.metrics
    target, shifts = tile.pedals.target_speed[lane], tile.shifting.shifts[lane]
    error, distance = target - car.vx[lane], car.distance[lane]
    change = _BODY_SHARE * (car.ax[lane] - task.felt_ax[lane])
    task.felt_ax[lane] += change
    task.missed_speed[lane] = error
    task.coming_speed[lane] = tile.trip.after_speed[AHEAD, lane] - target

    # No action changes this part of the fuel, and without it the reward is far easier to learn.
    pull = task.target_slope[lane] + tile.road.downhill[lane]
    pull = (pull + GRAVITY * model.tire.rolling_resistance) / car.per_mass[lane]
    power = (pull + model.half_density_area * target * target) * target
    least = clamp(power, 0.0, parts.engine.power) / (parts.engine.efficiency * FUEL_ENERGY)
    cost.fuel[lane] = 1e3 * TICK * (tile.engine.fuel_rate[lane] - least)
    cost.speed[lane] = TICK * abs(error)
    cost.shifts[lane] = shifts - metrics.shifts[lane]
    cost.jerk[lane] = change * change * (1.0 / TICK)
    cost.heat[lane] = 1e-3 * tile.driveline.tick_heat[lane]

    task.error_sum[lane] += TICK * error * error
    task.jerk_sum[lane] += cost.jerk[lane]
    per_time = 1.0 / ((tile.episode.ticks[lane] + 1.0) * TICK)
    economy = 1e5 * tile.engine.fuel[lane] / at_least(distance, _LEAST_DISTANCE)
    metrics.fuel_l_per_100km[lane] = economy if distance >= _LEAST_DISTANCE else math.nan
    metrics.speed_error[lane] = math.sqrt(task.error_sum[lane] * per_time)
    metrics.jerk[lane] = math.sqrt(task.jerk_sum[lane] * per_time)
    metrics.clutch_heat[lane] += tile.driveline.tick_heat[lane]
    metrics.shifts[lane], metrics.distance[lane] = shifts, distance
    rolled = at_least(metrics.rolled[lane], 1.0 if has_overturned(car, lane) else 0.0)
    cost.rollover[lane] = rolled - metrics.rolled[lane]
    metrics.rolled[lane] = tile.episode.ended[lane] = rolled

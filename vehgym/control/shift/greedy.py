"""The gear and lock-up that burn least now, among those that keep a reserve of drive force."""

import math

from vehgym.control.shift.common import ShiftRule, compile_rule
from vehgym.control.shift.steady import can_lock, most_force, steady_fuel
from vehgym.physics.compiler import law, routine
from vehgym.sim.layout import Record
from vehgym.sim.shifting import may_engage


@law
def burn_least(seen: Record, gear: int, car: Record, gains: Record) -> tuple[int, bool]:
    speed = max(seen.speed, 0.0)
    force = car.mass * seen.demand / (1.0 + car.drive.parts.loss_share)
    reserve = car.mass * gains.reserve * gains.reserve_speed / (gains.reserve_speed + speed)
    # A driver at full throttle wants more than this gear gives.
    reserve += car.mass * gains.kickdown * max(seen.throttle - 0.9, 0.0) * 10.0
    rested = not seen.shifting and (seen.settled >= gains.dwell or seen.throttle > 0.9)
    best, best_gear, best_lockup = math.inf, gear, False
    for other in range(1, car.drive.gears.top + 1):
        if other != gear and not (rested and may_engage(other, speed / car.lever, car.drive)):
            continue
        for locked in (False, True):
            if locked and not can_lock(car, other, speed):
                continue
            cost = _cost(car, other, locked, speed, force, reserve, gains)
            if other != gear:
                cost += gains.up_margin if other > gear else gains.down_margin
            if locked != (seen.lockup > 0.0):
                cost += gains.lock_margin
            if cost < best:
                best, best_gear, best_lockup = cost, other, locked
    return best_gear, best_lockup


@routine
def _cost(
    car: Record, gear: int, locked: bool, speed: float, force: float, reserve: float, gains: Record
) -> float:
    """In mL/s. At rest all gears burn alike, so what the reserve would burn counts a little too."""
    lacking = max(force + reserve - most_force(car, gear, locked, speed), 0.0) / car.mass
    cost = steady_fuel(car, gear, locked, speed, force) + gains.shortfall * lacking
    return cost + gains.caution * steady_fuel(car, gear, locked, speed, max(force, 0.0) + reserve)


class GreedyShifts(ShiftRule):
    name = "greedy"
    run = compile_rule(burn_least)

"""Dynamic programming over the whole known trip, on the steady-state driveline.

The plan is a table of the best next gear and lock-up for every decision and every present one, so
it still applies after the car has refused a shift. No real car has this preview: it is a yardstick.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from vehgym.control.interface import Context
from vehgym.control.shift.common import ShiftBaseline, encode
from vehgym.control.shift.steady import can_lock, most_force, steady_fuel
from vehgym.physics.common import GRAVITY
from vehgym.physics.compiler import kernel, law, routine
from vehgym.sim.layout import Record
from vehgym.sim.shifting import may_engage

_OPEN, _LOCKED = 0, 1
_SHIFT_TIME = 0.6  # s for which a shift keeps the lock-up open
_REFUSED = 1e6  # mL
_MOTION = np.dtype([("speed", "f8"), ("effort", "f8")], align=True)  # m/s, and m/s² of drive


class PreviewShifts(ShiftBaseline):
    name = "preview"
    has_preview = True

    def __init__(self, context: Context, gains: Mapping[str, float] | None = None) -> None:
        super().__init__(context, gains)
        self._plans = np.zeros((context.size, 0, self.car["drive"]["gears"]["top"][0], 2, 2), "i1")
        self._steps = np.zeros(context.size, np.int64)
        self._unplanned = list(range(context.size))

    def forget(self, envs: np.ndarray) -> None:
        self._unplanned += envs.tolist()

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        while self._unplanned:
            self._plan(self._unplanned.pop())
        actions = np.empty((len(observations), 2), np.float32)
        _follow(self.read(observations), self.car, self._plans, self._steps, actions)
        return actions

    def _plan(self, env: int) -> None:
        trip, vehicle = self.context.trip(env), self.context.vehicle
        steps, top = len(trip.time) - 1, self._plans.shape[2]
        if (more := steps - self._plans.shape[1]) > 0:
            self._plans = np.pad(self._plans, [(0, 0), (0, more), (0, 0), (0, 0), (0, 0)])
        mass = vehicle.mass + trip.load * vehicle.body.payload
        costs, motion = np.empty((steps, top, 2)), np.empty(steps, _MOTION)
        _price_steps(self.car, self.gains, mass, trip.speed, trip.grade, costs, motion)
        _plan_backward(self.car, self.gains, costs, motion, np.zeros((2, top, 2)), self._plans[env])
        self._steps[env] = 0


@kernel
def _price_steps(
    cars: Any, all_gains: Any, mass: float, target: Any, grade: Any, costs: Any, motion: Any
) -> None:
    """Each step's cost in each gear [mL], along the trace or as near to it as the car can stay."""
    car, gains, speed = cars[0], all_gains[0], target[0]
    inertia, dt = gains.inertia * mass, car.period
    for step in range(len(costs)):
        rise = 0.5 * (grade[step] + grade[step + 1])
        middle = 0.5 * (speed + min(target[step + 1], speed + dt))
        road = mass * (GRAVITY * rise + car.rolling) / math.sqrt(1.0 + rise * rise)
        road += car.half_density_area * middle * middle
        force, strongest = road + inertia * (target[step + 1] - speed) / dt, 0.0
        for gear in range(1, costs.shape[1] + 1):
            strongest = max(strongest, most_force(car, gear, can_lock(car, gear, middle), middle))
            strongest = max(strongest, most_force(car, gear, False, middle))
        force = min(force, strongest, mass * gains.traction)
        for gear in range(1, costs.shape[1] + 1):
            for locked in (_OPEN, _LOCKED):
                rate = _cost_rate(car, gains, gear, locked == _LOCKED, middle, force, mass)
                costs[step, gear - 1, locked] = dt * rate
        motion[step].speed, motion[step].effort = middle, max(force, 0.0) / mass
        speed = max(speed + dt * (force - road) / inertia, 0.0)


@routine
def _cost_rate(
    car: Record, gains: Record, gear: int, locked: bool, speed: float, force: float, mass: float
) -> float:
    if not may_engage(gear, speed / car.lever, car.drive):
        return _REFUSED
    if locked and not can_lock(car, gear, speed * gains.lock_speed):
        return _REFUSED
    lacking = max(force * gains.reserve - most_force(car, gear, locked, speed), 0.0) / mass
    fuel = steady_fuel(car, gear, locked, speed, force)
    return fuel * (1.0 if locked else gains.open_fuel) + gains.shortfall * lacking


@kernel
def _plan_backward(cars: Any, gains: Any, costs: Any, motion: Any, values: Any, plan: Any) -> None:
    top, reach = costs.shape[1], 1 if cars[0].stepwise else costs.shape[1]
    for step in range(len(costs) - 1, -1, -1):
        now, later = values[step & 1], values[1 - (step & 1)]
        for gear in range(top):
            for locked in (_OPEN, _LOCKED):
                now[gear, locked] = math.inf
                for other in range(max(gear - reach, 0), min(gear + reach + 1, top)):
                    for lock in (_OPEN, _LOCKED):
                        cost, ends_locked = _price_move(
                            cars[0], gains[0], costs[step], motion[step], gear, locked, other, lock
                        )
                        cost += later[other, ends_locked]
                        if cost < now[gear, locked]:
                            now[gear, locked] = cost
                            plan[step, gear, locked, 0] = other + 1
                            plan[step, gear, locked, 1] = lock


@law
def _price_move(
    car: Record,
    gains: Record,
    costs: np.ndarray,
    motion: Record,
    gear: int,
    locked: int,
    other: int,
    lock: int,
) -> tuple[float, int]:
    """What a decision costs [mL], and whether it ends locked up."""
    effort = motion.effort
    if other == gear:
        closing = gains.lock + gains.lock_effort * effort * car.drive.gears.ratio[gear + 2] ** 2
        return costs[gear, lock] + closing * (lock > locked), lock
    lock = lock if car.period > _SHIFT_TIME else _OPEN
    cost = costs[other, lock] + gains.unlock * locked
    if max(cost, costs[gear, _OPEN]) < 0.5 * _REFUSED * car.period:  # the old gear drives at first
        share = gains.overlap * min(_SHIFT_TIME / car.period, 1.0)
        cost += share * (costs[gear, _OPEN] - costs[other, lock])
    # Changing the engine's speed jolts the car, and the more so in a low gear.
    old, new = car.drive.gears.ratio[gear + 2], car.drive.gears.ratio[other + 2]
    jolt = ((new - old) * new * motion.speed * 0.1) ** 2
    if other > gear:
        return cost + gains.up + gains.up_effort * effort + gains.up_jolt * jolt, lock
    return cost + gains.down + gains.down_effort * effort + gains.down_jolt * jolt, lock


@kernel
def _follow(inputs: Any, cars: Any, plans: Any, steps: Any, actions: np.ndarray) -> None:
    for env, seen in enumerate(inputs):
        gear = round(seen.gear)
        wanted, lockup = plans[env, steps[env], gear - 1, int(seen.lockup > 0.0)]
        actions[env, 0], actions[env, 1] = encode(gear, wanted, cars[0].stepwise), lockup
        steps[env] = min(steps[env] + 1, plans.shape[1] - 1)

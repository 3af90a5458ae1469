"""The valve cycle of a production ABS, switched by thresholds on wheel deceleration and slip.

Build until the wheel decelerates past −a; hold until slip passes its limit; dump until the wheel
recovers; hold; build fast, then in steps. The rear axle follows its weaker wheel (select-low).
"""

from vehgym.control.abs.common import RuleAbs, compile_rule
from vehgym.physics.common import GRAVITY
from vehgym.physics.compiler import law
from vehgym.sim.layout import Record, axle_of

APPLY, HOLD_HIGH, DUMP, HOLD_LOW, BUILD_FAST, BUILD_IN_STEPS = range(6)
_STEP_TICKS = 3  # from one pulse to the next
_PATIENCE = 3  # ticks that a hold waits for the wheel to answer


@law
def cycle_valves(seen: Record, memory: Record, unit: Record, gains: Record) -> None:
    weaker_rear = 2 if seen.slip[2] < seen.slip[3] else 3
    for wheel in range(4):
        watched = weaker_rear if wheel > 1 else wheel
        phase = _next_phase(wheel, watched, seen, memory, gains)
        if phase == memory.phase[wheel]:
            memory.age[wheel] += 1
        else:
            if phase == DUMP and memory.phase[wheel] != HOLD_LOW:
                memory.lock_level[wheel] = memory.grip[watched]
            memory.phase[wheel], memory.age[wheel] = phase, 0
        memory.request[wheel] = _pulse(wheel, watched, seen, memory, unit, gains)


@law
def _next_phase(wheel: int, watched: int, seen: Record, memory: Record, gains: Record) -> int:
    phase, age, slip = memory.phase[wheel], memory.age[wheel], -seen.slip[watched]
    surplus = seen.wheel_acceleration[watched] - seen.ax
    limit = gains.slip_limit + gains.slip_per_g * memory.grip[watched] / GRAVITY
    limit = limit * (gains.rear_limit if wheel > 1 else 1.0)
    limit += gains.speed_margin / max(seen.speed, 1.0)
    diving = surplus < -(gains.first_dive if phase == APPLY else gains.dive)

    if slip > gains.deep_slip and surplus < gains.deep_spin_up:  # a locked wheel no longer dives
        return DUMP
    if phase == DUMP:
        return HOLD_LOW if surplus > -gains.recovery or slip < limit else DUMP
    if phase == HOLD_LOW:
        if slip < gains.recovered_share * limit or surplus > gains.surge:
            return BUILD_FAST
        return DUMP if age >= _PATIENCE and surplus < gains.spin_up and slip > limit else HOLD_LOW
    if slip > limit and surplus < gains.spin_up:
        return DUMP
    if phase == HOLD_HIGH:
        return HOLD_HIGH if diving else BUILD_IN_STEPS
    if diving:
        return HOLD_HIGH
    if (
        phase == BUILD_FAST
        and memory.brake[watched] > 0.95 * gains.refill * memory.lock_level[wheel]
    ):
        return BUILD_IN_STEPS
    return phase


@law
def _pulse(
    wheel: int, watched: int, seen: Record, memory: Record, unit: Record, gains: Record
) -> float:
    """Pulses are sized to the pressure at hand, so that they stay fine on snow."""
    phase, age, brake = memory.phase[wheel], memory.age[wheel], memory.brake[watched]
    if phase == APPLY:
        return GRAVITY
    if phase == DUMP:
        dive = (
            max(seen.ax - seen.wheel_acceleration[watched], 0.0) * unit.wheel_share[axle_of(wheel)]
        )
        share = gains.dump_share + gains.dump_per_slip * seen.slip[watched] ** 2
        return -(gains.dump + share * brake + gains.dump_per_dive * dive)
    if phase == BUILD_FAST:
        return max(gains.refill * memory.lock_level[wheel] - memory.brake[wheel], 0.0)
    if phase == BUILD_IN_STEPS and age % _STEP_TICKS == 0:
        # Steps grow while the wheel stays calm: the road may have become better.
        return (gains.step + gains.step_share * brake) * (1.0 + gains.step_growth * age)
    return 0.0


class ThresholdAbs(RuleAbs):
    name = "threshold"
    memory = [("phase", "i8", 4), ("age", "i8", 4), ("lock_level", "f8", 4)]  # noqa: RUF012
    run = compile_rule(cycle_valves)

"""A throttle-speed shift map with hysteresis, dwell and kick-down.

Each line is the gearbox's input speed in the higher of its two gears, as a share of the engine's
rated speed, and rises with the throttle.
"""

from vehgym.control.shift.common import ShiftRule, compile_rule
from vehgym.physics.compiler import law
from vehgym.sim.layout import Record


@law
def follow_map(seen: Record, gear: int, car: Record, gains: Record) -> tuple[int, bool]:
    ratios, throttle = car.drive.gears.ratio, seen.throttle
    speed = seen.speed / (car.lever * car.drive.parts.engine.rated_speed)
    ratio = ratios[gear + 1]
    lockup = speed * ratio > gains.lock_low + gains.lock_high * throttle * throttle
    if seen.shifting:
        return gear, lockup
    rested = seen.settled >= gains.dwell
    if gear > 1 and (rested or throttle > gains.kickdown):
        fits = speed * ratios[gear] < gains.kickdown_speed
        if fits and speed * ratio < _down_line(throttle, ratio, gains):
            return gear - 1, lockup
    if gear < car.drive.gears.top:
        higher = ratios[gear + 2]
        up_line = gains.up_low + gains.up_high * throttle**gains.up_bend
        up_line *= higher ** (gains.up_tilt - 1.0)
        # The driver will press harder in the higher gear, which must not call this one back.
        later = min(throttle * ratio / higher * gains.pressing, 1.0)
        clear = speed * higher > max(up_line, _down_line(later, higher, gains) + gains.hysteresis)
        if (rested and clear) or speed * ratio > gains.red_line:
            return gear + 1, lockup
    return gear, lockup


@law
def _down_line(throttle: float, ratio: float, gains: Record) -> float:
    line = gains.down_low + gains.down_high * throttle**gains.down_bend
    return line * ratio ** (gains.down_tilt - 1.0)


class ShiftMap(ShiftRule):
    name = "map"
    run = compile_rule(follow_map)

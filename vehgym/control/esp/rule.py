"""A PID law on the yaw-rate error and a PD law on the rear slip angle, each past a dead band."""

from vehgym.control.esp.common import YawControl, beyond, compile_rule, rear_slip_angle
from vehgym.physics.compiler import law
from vehgym.sim.layout import TICK, Record


@law
def correct_errors(seen: Record, memory: Record, unit: Record, gains: Record) -> float:
    change = (seen.yaw_error - memory.error) / TICK
    memory.error = seen.yaw_error
    memory.rate += min(gains.rate_filter, 1.0) * (change - memory.rate)
    band = gains.yaw_band + gains.band_per_friction * seen.friction
    band += gains.band_per_steer_rate * abs(seen.steer_rate)
    error = beyond(seen.yaw_error + gains.yaw_lead * memory.rate, band)
    memory.integral += TICK * (error - gains.leak * memory.integral)

    slip = rear_slip_angle(seen, unit) + gains.slip_lead * seen.vy_rate / seen.speed
    slip = beyond(slip, gains.slip_band + gains.slip_per_friction * seen.friction)
    return gains.slip_gain * slip - gains.yaw_gain * error - gains.integral_gain * memory.integral


class RuleEsp(YawControl):
    name = "rule"
    run = compile_rule(correct_errors)

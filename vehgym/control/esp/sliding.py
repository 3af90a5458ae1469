"""Sliding-mode control on s = yaw-rate error − ξ · excess rear slip angle.

The equivalent control cancels the drift of s. The measured yaw acceleration, less what the brakes
were asked for, stands in for the tires' own moment. A boundary layer takes the place of switching.
"""

from vehgym.control.esp.common import YawControl, beyond, compile_rule, rear_slip_angle
from vehgym.physics.common import clamp
from vehgym.physics.compiler import law
from vehgym.sim.layout import TICK, Record


@law
def reach_surface(seen: Record, memory: Record, unit: Record, gains: Record) -> float:
    slip = beyond(
        rear_slip_angle(seen, unit), gains.slip_band + gains.slip_per_friction * seen.friction
    )
    surface = seen.yaw_error - gains.slip_weight * slip
    reference_rate = (seen.reference_yaw_rate - memory.error) / TICK if memory.error else 0.0
    memory.error = seen.reference_yaw_rate
    slip_rate = seen.vy_rate / seen.speed if slip else 0.0
    drift = seen.yaw_acceleration - reference_rate - gains.slip_weight * slip_rate
    drift -= gains.delivered * memory.wish
    memory.rate += min(gains.rate_filter, 1.0) * (drift - memory.rate)

    band = gains.yaw_band + gains.band_per_friction * seen.friction
    band += gains.band_per_steer_rate * abs(seen.steer_rate)
    outside = beyond(surface + gains.lead * memory.rate, band)
    switch = clamp(outside / gains.boundary_layer, -1.0, 1.0)
    reaching = (gains.reach + gains.reach_per_friction * seen.friction) * switch
    return -gains.equivalent * abs(switch) * memory.rate - reaching - gains.decay * outside


class SlidingEsp(YawControl):
    name = "sliding"
    run = compile_rule(reach_surface)

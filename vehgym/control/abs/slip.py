"""A continuous slip controller.

Each wheel tracks the slip at which a tire that transmits its present force would peak. The law is
proportional and derivative on slip speed; the valve integrates it. Pressure that is still under
way is counted in, which makes up for the modulator's delay.
"""

import math

from vehgym.control.abs.common import RuleAbs, compile_rule
from vehgym.physics.common import clamp
from vehgym.physics.compiler import law
from vehgym.sim.layout import Record, axle_of


@law
def track_slip(seen: Record, memory: Record, unit: Record, gains: Record) -> None:
    speed = seen.speed
    for wheel in range(4):
        axle, slip, grip = axle_of(wheel), -seen.slip[wheel], memory.grip[wheel]
        elastic = grip * unit.elastic_slip[axle]
        target = (gains.rear_target if axle else gains.front_target) * math.sqrt(elastic)
        target /= 1.0 + gains.cornering_relief * abs(seen.ay) / (1.0 - min(seen.ax, 0.0))
        target += gains.least_slip + gains.speed_margin / max(speed, 1.0)
        error = (target - slip) * (speed + gains.speed_offset)
        # Where slip is still nearly elastic, the tire is stiff and the peak is far off.
        reserve = clamp(1.0 - (slip - elastic) / (gains.reserve_span * target), 0.0, 1.0)

        surplus = seen.wheel_acceleration[wheel] - seen.ax * (1.0 - slip)
        wanted = (gains.build_gain if error > 0.0 else gains.dump_gain) * error
        wanted += gains.damping * surplus + gains.lead * (surplus - memory.surplus[wheel])
        memory.surplus[wheel] = surplus
        request = unit.wheel_share[axle] * wanted - gains.anticipation * memory.under_way[wheel]
        boost = gains.boost + gains.boost_share * grip
        boost += gains.first_boost * max(1.0 - memory.time / gains.first_time, 0.0)
        memory.request[wheel] = request + boost * reserve * reserve


class SlipAbs(RuleAbs):
    name = "slip"
    memory = [("surplus", "f8", 4)]  # noqa: RUF012
    run = compile_rule(track_slip)

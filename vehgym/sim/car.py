"""The signals of one car: inputs, state, forces and parameters.

Axes follow ISO 8855: x forward, y left, z up. Heights and angles count from static equilibrium.
"""

from vehgym.sim.layout import AXLES, WHEELS, Signal, channel, slots

VALVE_SLOTS = 4  # whole ticks of valve delay that fit, plus one

_INPUTS = (
    channel("steer", "rad", "road-wheel angle, positive turning left"),
    channel("master_pressure", "Pa", "pressure from the driver's pedal"),
    channel("valve", "", "valve duty: 1 builds, 0 holds, −1 dumps", WHEELS),
    Signal("pump", "", "1 cuts the wheel off from the pedal, and feeds it by the pump", WHEELS),
    Signal("drive_torque", "N·m", "from the half-shaft; zero when declutched", WHEELS),
)

_BODY = (
    channel("x", "m", "center of mass, along the starting direction"),
    channel("y", "m", "center of mass, left of the start"),
    channel("yaw", "rad", "heading, positive to the left"),
    channel("vx", "m/s", "forward velocity"),
    channel("vy", "m/s", "leftward velocity"),
    channel("yaw_rate", "rad/s", "positive turning left"),
    channel("ax", "m/s²", "forward acceleration"),
    channel("ay", "m/s²", "leftward acceleration"),
    channel("heave", "m", "rise of the body"),
    channel("roll", "rad", "positive with the left side up"),
    channel("pitch", "rad", "positive with the nose down"),
    channel("distance", "m", "length of the path so far"),
    channel("heave_rate", "m/s", "rate of heave"),
    channel("roll_rate", "rad/s", "rate of roll"),
    channel("pitch_rate", "rad/s", "rate of pitch"),
    Signal("speed", "m/s", "magnitude of the velocity"),
    Signal("yaw_sine", "", "sine of yaw"),
    Signal("yaw_cosine", "", "cosine of yaw"),
    Signal("previous_vx", "m/s", "at the start of the tick"),
    Signal("previous_vy", "m/s", "at the start of the tick"),
    Signal("previous_yaw_rate", "rad/s", "at the start of the tick"),
)

_WHEELS = (
    channel("wheel_speed", "rad/s", "positive rolling forward", WHEELS),
    channel("slip", "", "(ωR − v)/|v|, negative in braking", WHEELS),
    channel("lateral_slip", "", "tangent of the slip angle, after relaxation", WHEELS),
    channel("fx", "N", "tire force along the wheel", WHEELS),
    channel("fy", "N", "tire force to the wheel's left", WHEELS),
    channel("fz", "N", "tire load", WHEELS),
    channel("pressure", "Pa", "in the caliper", WHEELS),
    channel("hop", "m", "rise of the wheel", WHEELS),
    channel("hop_rate", "m/s", "rate of hop", WHEELS),
    Signal("tread_slip", "", "slip after relaxation", WHEELS),
    Signal("fx_sum", "N", "fx, summed over the steps of this tick", WHEELS),
    Signal("fz_sum", "N", "fz, summed over the steps of this tick", WHEELS),
    Signal("line_pressure", "Pa", "behind the valves", WHEELS),
    Signal("supply", "Pa", "the most that pedal or pump can give in this tick", WHEELS),
    Signal("earlier_rate", "Pa/s", "pressure rate until the valves switch", WHEELS),
    Signal("valve_queue", "Pa/s", "commands under way, by wheel", slots(4 * VALVE_SLOTS)),
    Signal("steer_sine", "", "of each front wheel", WHEELS[:2]),
    Signal("steer_cosine", "", "of each front wheel", WHEELS[:2]),
)

_GROUND = (
    channel("friction", "", "friction coefficient under the wheel, before sliding", WHEELS),
    channel("falloff", "", "share of that friction lost at full slip", WHEELS),
    channel("road_height", "m", "under the wheel", WHEELS),
    channel("grade", "", "rise over run, along the starting direction"),
    Signal("road_rate", "m/s", "rate of the road's height", WHEELS),
    Signal("slope_per_rate", "s/m", "turns the road's rate into its slope"),
    Signal("fade", "", "share of sliding friction lost at this speed"),
    Signal("gravity_x", "m/s²", "gravity along the car, from the grade"),
    Signal("gravity_y", "m/s²", "gravity across the car, from the grade"),
)

_PARAMETERS = (
    Signal("per_mass", "1/kg", "of the whole car"),
    Signal("per_sprung_mass", "1/kg", "of the body"),
    Signal("per_roll_inertia", "1/(kg·m²)", "of the body"),
    Signal("per_pitch_inertia", "1/(kg·m²)", "of the body"),
    Signal("per_yaw_inertia", "1/(kg·m²)", "of the whole car"),
    Signal("height", "m", "of the whole car's center of mass"),
    Signal("roll_toppling", "N·m/rad", "gravity's moment on the rolled body"),
    Signal("pitch_toppling", "N·m/rad", "gravity's moment on the pitched body"),
    Signal("axle_x", "m", "ahead of the whole car's center of mass", AXLES),
    Signal("spring_x", "m", "ahead of the body's center of mass", AXLES),
    Signal("static_load", "N", "on one tire", AXLES),
    Signal("link_x", "", "forward motion of the contact patch per travel", AXLES),
    Signal("stiffness", "", "factor on the tire's cx and cy"),
    Signal("cx", "N", "slip stiffness at the nominal load"),
    Signal("cy_over_cx", "", "the factor on cy over that on cx"),
    Signal("tread_damping", "s/m", "slip added per slide speed, at rest"),
    Signal("stick_slip", "", "most slip that a tread holds at rest, per friction"),
    Signal("brake_gain", "N·m/Pa", "per wheel", AXLES),
    Signal("valve_ticks", "", "whole ticks of valve delay"),
    Signal("valve_switch", "", "step within the tick at which the valves switch"),
)

CAR = (*_INPUTS, *_BODY, *_WHEELS, *_GROUND, *_PARAMETERS)

"""From a controller's request to the pressure that each wheel should have."""

import math

from vehgym.physics.common import at_least, at_most, clamp
from vehgym.physics.compiler import law
from vehgym.sim.layout import WHEELS, Record, Signal, Tile, axle_of, channel, each_wheel, side_of

DEAD_ZONE = 0.15  # of each request: below it the pump does not start, and the engine is left alone
_HELPING_GRIP, _HURTING_GRIP = 1.25, 0.95  # shares of the estimated grip that may be used
_HELD_BACK = 0.8  # share of the pedal's pressure below which a wheel is at its slip limit

REQUEST = (
    Signal("moment", "", "yaw moment from −1 to 1, positive to the left"),
    Signal("wheels", "", "above 0 adds pressure, below 0 holds the pedal's back", WHEELS),
    Signal("cut", "", "above 0 takes that share off the throttle"),
)

ALLOCATION = (
    channel("moment", "N·m", "yaw moment that the controller asks for"),
    channel("cut", "", "share of the throttle that is taken off"),
    channel("pressure", "Pa", "that the wheel should have, before slip is limited", WHEELS),
    Signal("room", "N", "braking that the wheel's grip allows beyond the pedal's", WHEELS),
    Signal("lever", "m", "yaw moment per braking force, in the sense asked for", WHEELS),
    Signal("helps", "", "1 if losing side force here turns the car as asked", WHEELS),
)


@law
def past_dead_zone(request: float) -> float:
    return (request - clamp(request, -DEAD_ZONE, DEAD_ZONE)) * (1.0 / (1.0 - DEAD_ZONE))


@law
def allocate(tile: Tile, lane: int, unit: Record) -> None:
    """Brake one side in proportion to each tire's room, and release the other for the rest.

    Braking costs a tire side force. Where that helps, its whole grip is room; elsewhere only what
    the side force leaves. So oversteer brakes the outer front wheel, and understeer the inner rear.
    """
    control, request = tile.control, tile.request
    control.moment[lane] = moment = unit.most_moment * past_dead_zone(request.moment[lane])
    control.cut[lane] = at_least(past_dead_zone(request.cut[lane]), 0.0)
    _find_room(tile, lane, unit, math.copysign(1.0, moment))
    by_braking = by_releasing = 1e-9
    for wheel in range(4):
        lever, pedal = control.lever[wheel, lane], _pedal_force(wheel, tile, lane, unit)
        by_braking += at_least(lever, 0.0) * control.room[wheel, lane]
        by_releasing -= at_most(lever, 0.0) * pedal
    braking = at_most(abs(moment) / by_braking, 1.0)
    releasing = clamp((abs(moment) - by_braking) / by_releasing, 0.0, 1.0)
    _set_pressures(tile, lane, unit, braking, releasing)


@law
def _pedal_force(wheel: int, tile: Tile, lane: int, unit: Record) -> float:
    """The braking [N] that the driver's pedal gives, within the tire's grip."""
    force = pedal_pressure(tile, lane) * unit.force_per_pressure[axle_of(wheel)]
    return at_most(force, tile.estimate.friction[lane] * tile.observed.fz[wheel, lane])


@law
def pedal_pressure(tile: Tile, lane: int) -> float:
    """Zero while the pedal is up, whatever the sensor's noise."""
    return tile.sensed.master_pressure[lane] if tile.estimate.braking_time[lane] > 0.0 else 0.0


@each_wheel
def _find_room(wheel: int, tile: Tile, lane: int, unit: Record, sense: float) -> None:
    tires, axle = tile.observed, axle_of(wheel)
    x, fy = unit.axle_x[axle], tires.fy[wheel, lane]
    lever = side_of(wheel) * unit.half_track[axle] * tires.cosine[wheel, lane]
    helps = (sense * x * fy < 0.0) & (tile.control.moment[lane] != 0.0)
    grip = tile.estimate.friction[lane] * tires.fz[wheel, lane]
    left = math.sqrt(at_least((_HURTING_GRIP * grip) ** 2 - fy * fy, 0.0))
    room = (_HELPING_GRIP * grip if helps else left) - _pedal_force(wheel, tile, lane, unit)
    tile.control.room[wheel, lane] = at_least(room, 0.0)
    tile.control.lever[wheel, lane] = sense * (lever - x * tires.sine[wheel, lane])
    tile.control.helps[wheel, lane] = 1.0 if helps else 0.0


@each_wheel
def _set_pressures(
    wheel: int, tile: Tile, lane: int, unit: Record, braking: float, releasing: float
) -> None:
    control, per_force = tile.control, unit.pressure_per_force[axle_of(wheel)]
    pedal, direct = pedal_pressure(tile, lane), past_dead_zone(tile.request.wheels[wheel, lane])
    added = pedal + braking * control.room[wheel, lane] * per_force
    # Under a hard pedal, the other side's slip limit shows the grip better than the estimate does.
    loads, other = tile.observed.fz, tile.sensed.pressure[wheel ^ 1, lane]
    held = at_least(other, 0.0) * loads[wheel, lane] / at_least(loads[wheel ^ 1, lane], 1.0)
    level = _pedal_force(wheel, tile, lane, unit) * per_force
    level = at_most(level, held) if other < _HELD_BACK * pedal else level
    released = (1.0 - releasing) * level if releasing > 0.0 else pedal
    pressure = added if control.lever[wheel, lane] > 0.0 else released
    pressure += direct * (unit.max_pressure if direct > 0.0 else pedal)
    control.pressure[wheel, lane] = at_most(pressure, unit.max_pressure)

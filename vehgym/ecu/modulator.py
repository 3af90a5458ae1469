"""Working the valves and the pump toward each wheel's pressure, with its slip held in bounds."""

from vehgym.ecu.allocator import pedal_pressure
from vehgym.physics.common import BAR, at_least, at_most, clamp, flush
from vehgym.physics.compiler import law
from vehgym.sim.layout import WHEELS, Record, Signal, Tile, axle_of, each_wheel

_LEAST_SLIP, _SLIP_PER_FRICTION = 0.03, 0.1  # the limit at a front wheel
_REAR_SHARE = 0.6  # of that limit: the rear axle must keep its side force
_HELPING_FACTOR = 2.0  # on the limit of a wheel that is meant to lose side force
_SLIP_BANDWIDTH = 25.0  # 1/s
_SPEED_OFFSET = 5.0  # m/s
_HANDOVER_SPEED = 1.5  # m/s below which slip is not limited
_DEAD_BAND = 0.5 * BAR
_CLOSING_SHARE = 0.7  # of a pressure gap, per tick

MODULATOR = (
    Signal("limits_slip", "", "1, unless the slip limit is switched off"),
    Signal("under_way", "Pa", "commanded, and not yet at the caliper", WHEELS),
    Signal("valve", "", "duty for the coming tick", WHEELS),
    Signal("pump", "", "1 while the pump feeds this wheel", WHEELS),
)


@each_wheel
def modulate(wheel: int, tile: Tile, lane: int, unit: Record) -> None:
    modulator, pedal = tile.modulator, pedal_pressure(tile, lane)
    wanted = tile.control.pressure[wheel, lane]
    limited = (modulator.limits_slip[lane] > 0.0) & (tile.estimate.speed[lane] > _HANDOVER_SPEED)
    wanted = at_most(wanted, _slip_ceiling(wheel, tile, lane, unit)) if limited else wanted
    under_way = modulator.under_way[wheel, lane] * unit.still_under_way
    coming = tile.sensed.pressure[wheel, lane] + under_way

    draining = (modulator.pump[wheel, lane] > 0.0) & (coming > pedal + 4.0 * _DEAD_BAND)
    pumping = (wanted > pedal + _DEAD_BAND) | draining
    change = _CLOSING_SHARE * (wanted - coming)
    most = unit.pump if coming > pedal else unit.build
    change = clamp(change, -unit.dump, most)
    duty = change * (1.0 / unit.build if change > 0.0 else 1.0 / unit.dump)
    modulator.valve[wheel, lane] = duty if pumping | (wanted < pedal) else 1.0
    modulator.pump[wheel, lane] = 1.0 if pumping else 0.0
    modulator.under_way[wheel, lane] = flush(under_way + change)


@law
def _slip_ceiling(wheel: int, tile: Tile, lane: int, unit: Record) -> float:
    """The pressure [Pa] that balances the tire's force, plus what drives slip to its limit."""
    estimate, axle = tile.estimate, axle_of(wheel)
    limit = _LEAST_SLIP + _SLIP_PER_FRICTION * estimate.friction[lane]
    limit *= _REAR_SHARE if axle else 1.0
    limit *= _HELPING_FACTOR if tile.control.helps[wheel, lane] else 1.0
    reserve = (limit + estimate.slip[wheel, lane]) * (estimate.speed[lane] + _SPEED_OFFSET)
    surplus = estimate.wheel_acceleration[wheel, lane] - estimate.ax[lane]
    force = unit.wheel_mass[axle] * (surplus + _SLIP_BANDWIDTH * reserve)
    return at_least(tile.sensed.pressure[wheel, lane] + force * unit.pressure_per_force[axle], 0.0)

"""The driveline in steady state, on the same laws as the car: what a gear would burn and give."""

from vehgym.physics.common import clamp
from vehgym.physics.compiler import law, routine
from vehgym.physics.converter import converter_torques
from vehgym.physics.engine import crank_torque, drag_torque, fuel_rate, load_for
from vehgym.sim.driveline import with_losses
from vehgym.sim.layout import Record
from vehgym.sim.shifting import LEAST_LOCKED

_HALVINGS = 14


@law
def input_speed(car: Record, gear: int, speed: float) -> float:
    return car.drive.gears.ratio[gear + 1] * speed / car.lever


@law
def can_lock(car: Record, gear: int, speed: float) -> bool:
    return input_speed(car, gear, speed) > LEAST_LOCKED * car.drive.parts.engine.idle_speed


@routine
def steady_fuel(car: Record, gear: int, locked: bool, speed: float, force: float) -> float:
    """mL/s to give this force [N] at this speed [m/s], or as much of it as the engine can."""
    parts, turbine = car.drive.parts, input_speed(car, gear, speed)
    engine, crank = parts.engine, turbine
    torque = with_losses(force * car.lever, speed / car.lever, parts)
    torque = max(torque / car.drive.gears.ratio[gear + 1], -drag_torque(engine, turbine))
    if not locked:
        crank = _crank_speed(car, turbine, torque)
        torque = converter_torques(car.drive.converter.table, crank, turbine)[0]
    return 1e3 * fuel_rate(engine, crank, clamp(load_for(engine, crank, torque), 0.0, 1.0))


@routine
def most_force(car: Record, gear: int, locked: bool, speed: float) -> float:
    """At full throttle [N]."""
    parts, turbine = car.drive.parts, input_speed(car, gear, speed)
    torque = crank_torque(parts.engine, turbine, 1.0)
    if not locked:
        torque = converter_torques(
            car.drive.converter.table, _crank_speed(car, turbine, 1e9), turbine
        )[1]
    output = torque * car.drive.gears.ratio[gear + 1] - parts.spin_loss * speed / car.lever
    return output / ((1.0 + parts.loss_share) * car.lever)


@routine
def _crank_speed(car: Record, turbine: float, torque: float) -> float:
    """At which the open converter gives this torque, between idling and full throttle."""
    engine = car.drive.parts.engine
    low, high = engine.idle_speed, engine.max_speed
    for _ in range(_HALVINGS):
        crank = 0.5 * (low + high)
        taken, given = converter_torques(car.drive.converter.table, crank, turbine)
        enough = given > torque or taken > crank_torque(engine, crank, 1.0)
        low, high = (low, crank) if enough else (crank, high)
    return 0.5 * (low + high)

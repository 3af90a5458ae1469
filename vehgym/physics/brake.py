"""One channel of a hydraulic brake modulator."""

from vehgym.physics.common import at_least, at_most, clamp
from vehgym.physics.compiler import law


@law
def valve_rate(duty: float, build_rate: float, dump_rate: float) -> float:
    """Pressure rate [Pa/s]. Duty 1 opens the inlet for the whole tick, −1 the outlet."""
    return duty * (build_rate if duty > 0.0 else dump_rate)


@law
def pump_supply(pressure: float, master: float, rise: float, most: float) -> float:
    """The supply [Pa] while the pump runs: it adds `rise`, and the pedal can still push through."""
    return at_least(master, at_most(pressure + rise, most))


@law
def modulate(pressure: float, rate: float, supply: float, dt: float) -> float:
    """Pressure behind the valves [Pa]. A check valve keeps it at or below the supply."""
    return clamp(pressure + rate * dt, 0.0, supply)

"""A mean-value gasoline engine. `load` is the share of full combustion torque, from 0 to 1."""

from typing import Any

from vehgym.physics.common import at_least, clamp
from vehgym.physics.compiler import law

FUEL_ENERGY = 32.0e6  # J per liter of gasoline
RICH_LOAD = 0.75  # above which the mixture is enriched
_CUT_BAND = 0.02  # share of the highest speed over which the limiter closes

Engine = Any  # anything with the fields of `params.driveline.Engine`


@law
def full_torque(engine: Engine, speed: float) -> float:
    """At the crank with the throttle wide open [N·m]: (P/ω0)(1 + w − w²), w = ω/ω0."""
    share = speed * (1.0 / engine.rated_speed)
    return engine.power / engine.rated_speed * at_least(1.0 + share - share * share, 0.0)


@law
def drag_torque(engine: Engine, speed: float) -> float:
    """Friction and pumping [N·m], which is the engine braking. It fades out toward standstill."""
    turning = clamp(speed * (4.0 / engine.idle_speed), -1.0, 1.0)
    return turning * engine.drag + speed * engine.drag_slope


@law
def combustion_torque(engine: Engine, speed: float, load: float) -> float:
    allowed = clamp((engine.max_speed - speed) * (1.0 / (_CUT_BAND * engine.max_speed)), 0.0, 1.0)
    return load * allowed * (full_torque(engine, speed) + drag_torque(engine, speed))


@law
def crank_torque(engine: Engine, speed: float, load: float) -> float:
    return combustion_torque(engine, speed, load) - drag_torque(engine, speed)


@law
def load_for(engine: Engine, speed: float, torque: float) -> float:
    """The load that gives this crank torque; outside 0 to 1 if none does."""
    drag = drag_torque(engine, speed)
    return (torque + drag) / at_least(full_torque(engine, speed) + drag, 1e-3)


@law
def fuel_rate(engine: Engine, speed: float, load: float) -> float:
    """Liters per second, on a Willans line that bends up at high load. Zero load burns none."""
    rich = 1.0 + engine.enrichment * at_least(load - RICH_LOAD, 0.0) * (1.0 / (1.0 - RICH_LOAD))
    power = at_least(combustion_torque(engine, speed, load) * speed, 0.0)
    return power * rich * (1.0 / (engine.efficiency * FUEL_ENERGY))

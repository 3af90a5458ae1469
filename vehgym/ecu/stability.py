"""The stability control unit: its memory, and the order of its stages."""

from vehgym.ecu.allocator import ALLOCATION, REQUEST, allocate
from vehgym.ecu.forces import OBSERVED, observe_tires
from vehgym.ecu.modulator import MODULATOR, modulate
from vehgym.ecu.motion import FILTER, MOTION, compare_with_tires, correct_motion, predict_motion
from vehgym.ecu.reference import REFERENCE, find_reference
from vehgym.ecu.speed import ESTIMATE
from vehgym.physics.compiler import hoisted, routine
from vehgym.sim.layout import Record, Tile
from vehgym.sim.sensors import SENSED

ESTIMATOR = {
    "sensed": SENSED,
    "estimate": (*ESTIMATE, *MOTION, *REFERENCE),
    "observed": OBSERVED,
    "filter": FILTER,
}
ACTUATOR = {"request": REQUEST, "control": ALLOCATION, "modulator": MODULATOR}


@routine
def estimate_motion(tile: Tile, lanes: int, unit: Record, tuning: Record) -> None:
    """One tick, after the forward speed and the slips have been estimated."""
    unit, tuning = hoisted(unit), hoisted(tuning)
    for lane in range(lanes):
        predict_motion(tile, lane, unit, tuning)
        observe_tires(tile, lane, unit)
    for lane in range(lanes):
        compare_with_tires(tile, lane, unit, tuning)
    for lane in range(lanes):
        correct_motion(tile, lane, unit, tuning)
        find_reference(tile.estimate, tile.sensed, lane, unit)


@routine
def actuate(tile: Tile, lanes: int, unit: Record) -> None:
    """Turn the request into valve duties, the pump and the torque cut."""
    unit = hoisted(unit)
    for lane in range(lanes):
        allocate(tile, lane, unit)
    for lane in range(lanes):
        modulate(tile, lane, unit)

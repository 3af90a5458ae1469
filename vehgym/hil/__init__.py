"""Hardware in the loop: a task's car and its control unit as two nodes on a CAN bus."""

from vehgym.hil.bus import open_bus
from vehgym.hil.ecu import Ecu
from vehgym.hil.plant import Plant
from vehgym.hil.protocol import write_dbc

__all__ = ["Ecu", "Plant", "open_bus", "write_dbc"]

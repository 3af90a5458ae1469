"""The rule-based shift controllers."""

from vehgym.control.shift.greedy import GreedyShifts
from vehgym.control.shift.map import ShiftMap
from vehgym.control.shift.preview import PreviewShifts

BASELINES = {"map": ShiftMap, "greedy": GreedyShifts, "preview": PreviewShifts}

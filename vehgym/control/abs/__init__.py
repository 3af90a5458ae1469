"""The rule-based ABS controllers."""

from vehgym.control.abs.common import NoAbs
from vehgym.control.abs.slip import SlipAbs
from vehgym.control.abs.threshold import ThresholdAbs

BASELINES = {"none": NoAbs, "threshold": ThresholdAbs, "slip": SlipAbs}

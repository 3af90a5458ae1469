"""The rule-based stability controllers."""

from vehgym.control.esp.common import NoEsp
from vehgym.control.esp.rule import RuleEsp
from vehgym.control.esp.sliding import SlidingEsp

BASELINES = {"none": NoEsp, "rule": RuleEsp, "sliding": SlidingEsp}

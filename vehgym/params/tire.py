"""Tire parameters."""

from vehgym.params.assets import quantity
from vehgym.params.files import Params


class Tire(Params):
    radius: float = quantity("m", "rolling radius", 0.15, 0.8)
    nominal_load: float = quantity("N", "load at which cx, cy and grip hold", 300.0, 5e4)
    cx: float = quantity("N", "longitudinal slip stiffness", 2e3, 2e6)
    cy: float = quantity("N/rad", "cornering stiffness", 2e3, 2e6)
    grip: float = quantity("", "factor on the surface's friction", 0.3, 2.0)
    cx_load_sensitivity: float = quantity("", "fall of cx/load per nominal load added", 0.0, 0.5)
    cy_load_sensitivity: float = quantity("", "fall of cy/load per nominal load added", 0.0, 0.5)
    grip_load_sensitivity: float = quantity("", "fall of μ per nominal load added", 0.0, 0.25)
    speed_sensitivity: float = quantity("s/m", "fall of sliding friction with speed, ε", 0.0, 0.01)
    relaxation_length: float = quantity("m", "distance over which force builds, σ", 0.02, 1.5)
    rolling_resistance: float = quantity("", "rolling resistance over load", 0.0, 0.1)
    vertical_stiffness: float = quantity("N/m", "radial stiffness", 2e4, 1e7)
    vertical_damping: float = quantity("N·s/m", "radial damping", 0.0, 2e4)

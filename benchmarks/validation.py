"""The figures behind the tests' tolerances, from the tests' own functions: make results"""

import runpy
import sys
from pathlib import Path
from typing import Any

from pages import publish, table

import vehgym
from vehgym.lab.energy import energy_balance

TESTS = Path(__file__).parents[1] / "tests"
VEHICLES = ("sedan", "hatchback", "suv")
SURFACES = ("dry", "wet", "concrete", "snow", "ice")


def main() -> None:
    sys.path.append(str(TESTS))
    of: dict[str, Any] = {}
    for name in (
        "physics/test_tire",
        "sim/test_braking",
        "sim/test_handling",
        "ecu/test_stability",
    ):
        of |= runpy.run_path(str(TESTS / f"{name}.py"))
    estimates = [
        of["estimation_errors"](c, car, 1000) for c in ("none", "rule") for car in VEHICLES
    ]
    balances = (energy_balance(vehgym.record("shift", "map", cycle=c)) for c in ("udds", "us06"))
    shares = {
        ("Tire on five surfaces", "Burckhardt's curves, RMS over peak", 0.03): map(
            of["burckhardt_error"], SURFACES
        ),
        ("Tire on wet cobble", "the same", 0.06): [of["burckhardt_error"]("wet-cobble")],
        ("Locked-wheel stop", "v²/(2μg)", 0.02): map(of["locked_stop_error"], SURFACES),
        ("Steady cornering at 0.1 g", "the linear bicycle model", 0.02): (
            of["bicycle_error"](car, speed) for car in VEHICLES for speed in (10.0, 30.0)
        ),
        ("Step-steer yaw rate up to 0.6 g", "CommonRoad's multi-body BMW 320i, RMS", 0.03): (
            of["step_steer_error"](angle)[0] for angle in (0.01, 0.025, 0.04)
        ),
        ("Stopping distance", "a ten times smaller step", 0.005): (
            of["stop_step_error"](brake, 10) for brake in (0.1, 0.4, 1.0)
        ),
        ("Peak yaw rate", "a ten times smaller step", 0.005): map(of["yaw_step_error"], VEHICLES),
        ("Engine work over UDDS and US06", "stored energy plus named losses", 0.01): (
            balance.mismatch for balance in balances
        ),
        **{
            (f"Observed {axle} axle force", "the true one, RMS over its peak", 0.1): [
                each[axle] for each in estimates
            ]
            for axle in ("front", "rear")
        },
    }
    rows = [(a, b, f"{max(map(abs, e)):.2%}", f"{most:.1%}") for (a, b, most), e in shares.items()]
    for surface, most in (("dry", 1), ("snow", 2)):
        worst = max(each[surface] for each in estimates)
        rows.append(
            (f"Estimated sideslip on {surface}", "the true one, RMS", f"{worst:.2f}°", f"{most}°")
        )
    text = table(("What", "Against", "Worst error", "Limit"), rows)
    publish("validation.md", "errors", text, "--write" in sys.argv)


if __name__ == "__main__":
    main()

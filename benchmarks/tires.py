"""Cost and error of the three tire models, ABS on each, and the accuracy of a fit.

Run it on an idle machine: python benchmarks/tires.py [FILE.tir]
"""

import sys
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

import vehgym
from vehgym.params.files import ASSETS
from vehgym.params.surface import load_surface
from vehgym.params.tire import TEST_SURFACE, Tire
from vehgym.sim import tire_arrays, tire_model
from vehgym.sim.layout import pack

POINTS, EPISODES = 2048, 1000
FIT_TRIALS, TRIAL_ROWS = 400, 1000
TRUTH = {"cx": 1e5, "cy": 8e4, "mu": 1.0}


def costs(tire: Tire) -> dict[str, float]:
    """Nanoseconds for both forces, in a vectorized loop, on inputs like those of an ABS stop."""
    low, high = (-0.3, -0.1, 0.5, 0.15, 0.8), (0.0, 0.1, 1.5, 1.0, 1.2)
    inputs = np.random.default_rng(0).uniform(low, high, (POINTS, 5)).T
    inputs[2] *= tire.nominal_load
    blocks, (grid, entries) = tire_arrays.as_blocks(*inputs), tire_model.describe_table(tire)
    setups = {
        "Dugoff": (
            tire_arrays.dugoff_in_place,
            {"tire": tire, "surface": load_surface(TEST_SURFACE)},
        ),
        "Magic Formula": (tire_arrays.magic_in_place, tire_model.describe_magic(tire)),
        "Table": (tire_arrays.table_in_place, {"grid": grid, "entries": entries}),
    }
    return {
        name: min(timeit.repeat(partial(run, pack(setup), blocks), number=20, repeat=200))
        / 20
        / POINTS
        * 1e9
        for name, (run, setup) in setups.items()
    }


def compare_models(path: Path) -> Table:
    """Errors are against the Magic Formula, over its peak force, on the runs of the fit."""
    tire, fit = vehgym.tire.load_tire(path), vehgym.tire.fit(path)
    data, cost = fit.data, costs(tire)
    tabled = vehgym.tire.forces(
        tire.model_copy(update={"model": "table"}), data.slip, data.slip_angle, data.load
    )
    slips = np.linspace(-0.5, 0.0, 200)[:, None]
    peak = -vehgym.tire.forces(tire, slips, 0.0, data.load)[0].min(axis=0)
    table = Table("Model", "ns", "RMS error", "Largest error", box=box.MARKDOWN)
    for name, forces in zip(cost, (fit.fitted, data.forces, tabled), strict=True):
        gaps = np.hypot(*(forces - data.forces)) / peak
        table.add_row(
            name, f"{cost[name]:.1f}", f"{np.sqrt(np.mean(gaps**2)):.2%}", f"{gaps.max():.2%}"
        )
    return table


def compare_controllers(path: Path) -> Table:
    """The sedan on the tire that its controllers were made for, and on one they never saw."""
    sedan, magic = vehgym.load_vehicle("sedan"), vehgym.tire.load_tire(path)
    tires = (sedan.tire, magic, magic.model_copy(update={"model": "table"}))
    cars = [sedan.model_copy(update={"tire": tire}) for tire in tires]
    table = Table("Controller", "Dugoff (touring)", "Magic Formula", "Table", box=box.MARKDOWN)
    for name in ("none", "threshold", "slip", "agent"):
        runs = [vehgym.evaluate("abs", name, vehicle=car, episodes=EPISODES) for car in cars]
        table.add_row(name, *(f"{np.mean(run['efficiency']):.3f}" for run in runs))
    return table


def measurements(rows: int, seed: int) -> dict[str, np.ndarray]:
    """A third each of pure slip, pure cornering and both, at three loads, with 2% noise."""
    rng, kind = np.random.default_rng(seed), np.arange(rows) % 3
    slip = rng.uniform(-0.3, 0.3, rows) * (kind != 1)
    angle = rng.uniform(-0.2, 0.2, rows) * (kind != 0)
    load = rng.choice([2e3, 4e3, 6e3], rows)
    fx, fy = vehgym.tire.dugoff(slip, angle, load, **TRUTH) * rng.normal(1.0, 0.02, (2, rows))
    return {"slip": slip, "slip_angle": angle, "fz": load, "fx": fx, "fy": fy}


def repeat_fits() -> Table:
    fits = [vehgym.tire.fit(measurements(TRIAL_ROWS, seed)) for seed in range(FIT_TRIALS)]
    table = Table("Parameter", "Largest error", "95% interval covers", box=box.MARKDOWN)
    for name, truth in TRUTH.items():
        value, low, high = np.transpose([fit.estimates[name] for fit in fits]) / truth
        table.add_row(
            name, f"{np.abs(value - 1).max():.2%}", f"{np.mean((low < 1) & (high > 1)):.1%}"
        )
    return table


def main() -> None:
    console = Console()
    path = Path(sys.argv[1]) if sys.argv[1:] else ASSETS / "tires" / "magic.tir"
    console.print(compare_models(path))
    console.print(f"Mean braking efficiency in {EPISODES} stops:", compare_controllers(path))
    console.print(f"{FIT_TRIALS} fits of {TRIAL_ROWS} rows:", repeat_fits())


if __name__ == "__main__":
    main()

"""CMA-ES, seeded without touching NumPy's global generator."""

import warnings
from typing import Any

import numpy as np


def new_search(size: int, spread: float, seed: int, population: int | None = None) -> Any:
    """A minimizer that starts at the origin. Use its `ask`, `tell` and `mean`."""
    with warnings.catch_warnings():  # it warns on import where it cannot plot
        warnings.simplefilter("ignore")
        import cma

    normal = np.random.default_rng(seed).standard_normal
    settings = {"randn": lambda *shape: normal(shape), "seed": np.nan, "verbose": -9}
    if population is not None:
        settings["popsize"] = population
    return cma.CMAEvolutionStrategy(np.zeros(size), spread, settings)

"""Writing one case as a scenario file that needs nothing but the files beside it."""

from pathlib import Path
from typing import Any

import numpy as np

from vehgym.params.cycle import CYCLES, Cycle, load_cycle
from vehgym.params.files import ASSETS, shipped, write_toml
from vehgym.params.surface import Surface, load_surface
from vehgym.storage import replacing
from vehgym.tasks.scenario import Case
from vehgym.tasks.task import Task


def save_case(path: Path, task: Task, case: Case, description: str) -> None:
    table: dict[str, Any] = {"task": task.name, "description": description}
    for key, surface in {"surface": case.surface, "other_surface": case.other_surface}.items():
        if surface is not None:
            table[key] = _name_surface(surface, path.with_name(f"{path.stem}-{key}.toml"))
    if case.cycle is not None:
        table["cycle"] = _name_cycle(case.cycle, path.with_name(f"{path.stem}-cycle.csv"))
    table |= {
        name: low if low == high else [low, high] for name, (low, high) in case.ranges.items()
    }
    write_toml(path, table)


def _name_surface(surface: Surface, path: Path) -> str:
    if surface.name in shipped(ASSETS / "surfaces") and load_surface(surface.name) == surface:
        return surface.name
    write_toml(path, surface.model_dump(exclude={"name"}))
    return path.name


def _name_cycle(cycle: Cycle, path: Path) -> str:
    if cycle.name in shipped(CYCLES, ".csv") and repr(load_cycle(cycle.name)) == repr(cycle):
        return cycle.name
    with replacing(path) as scratch:
        rows, header = (
            np.c_[cycle.time, cycle.speed, cycle.grade],
            "time (s),speed (m/s),grade (ratio)",
        )
        np.savetxt(scratch, rows, "%.17g", ",", header=header, comments="")
    return path.name

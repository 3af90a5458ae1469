"""Loading vehicles and their parts, shipped or the user's own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from vehgym.params.files import ASSETS, locate, merge, read_toml
from vehgym.storage import PathLike

# Keys whose value may name another file in place of a table, and the shipped folder for each.
FOLDERS = {"vehicle": "vehicles", "tire": "tires", "sensors": "sensors", "surface": "surfaces"}
_MAX_DEPTH = 8


def quantity(unit: str, meaning: str, low: float, high: float) -> Any:
    """A required number with its unit and the range that the model is meant for."""
    return Field(ge=low, le=high, description=meaning, json_schema_extra={"unit": unit})


def read_asset(
    kind: str, source: PathLike, beside: Path | None = None, depth: int = 0
) -> tuple[dict[str, Any], Path]:
    """A file's tables with its `base` and the parts that it names filled in, and its path."""
    path = locate(kind, source, ASSETS / FOLDERS[kind], beside)
    if depth > _MAX_DEPTH:
        raise ValueError(f"{path}: base files refer to each other in a circle")
    data = _with_parts(read_toml(path), path, depth)
    if "base" in data:
        data = merge(read_asset(kind, data.pop("base"), path, depth + 1)[0], data)
    return data, path


def _with_parts(table: Mapping[str, Any], path: Path, depth: int) -> dict[str, Any]:
    filled = dict(table)
    for key, value in table.items():
        if key in FOLDERS and isinstance(value, str):
            filled[key] = read_asset(key, value, path, depth + 1)[0]
        elif isinstance(value, Mapping):
            filled[key] = _with_parts(value, path, depth)
    return filled

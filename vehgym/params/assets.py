"""Loading vehicles and their parts, shipped or the user's own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from vehgym.params.files import ASSETS, locate, merge, read_toml
from vehgym.params.tir import read_tir
from vehgym.storage import PathLike

# Keys whose value may name another file in place of a table, and the shipped folder for each.
FOLDERS = {
    **{kind: f"{kind}s" for kind in ("vehicle", "tire", "surface", "engine", "converter")},
    "rig": "rigs",
    "sensors": "sensors",
    "gearbox": "gearboxes",
}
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
    if kind == "tire" and path.suffix.lower() == ".tir":
        return {"magic": read_tir(path).model_dump()}, path
    own = read_toml(path)
    data = _with_parts(_with_tir(own, path) if kind == "tire" else own, path, depth)
    if "base" in data:
        base = read_asset(kind, data.pop("base"), path, depth + 1)[0]
        data = merge(_without_named_parts(base, own), data)
    return data, path


def _without_named_parts(base: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """A part that a file names takes the place of its base's, and is not laid over it."""
    return {
        key: _without_named_parts(value, own[key])
        if isinstance(value, Mapping) and isinstance(own.get(key), Mapping)
        else value
        for key, value in base.items()
        if not (key in FOLDERS and _names_a_file(own.get(key)))
    }


def _names_a_file(part: Any) -> bool:
    return isinstance(part, str) or (isinstance(part, Mapping) and "tir" in part)


def _with_tir(tire: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """A tire holds the coefficients themselves, so that a recording needs no other file."""
    filled = dict(tire)
    if "tir" in filled:
        source = locate("tir", filled.pop("tir"), ASSETS / FOLDERS["tire"], path, ".tir")
        filled["magic"] = read_tir(source).model_dump()
    return filled


def _with_parts(table: Mapping[str, Any], path: Path, depth: int) -> dict[str, Any]:
    filled = dict(table)
    for key, value in table.items():
        if key in FOLDERS and isinstance(value, str):
            filled[key] = read_asset(key, value, path, depth + 1)[0]
        elif key == "tire" and isinstance(value, Mapping):
            filled[key] = _with_tir(value, path)
        elif isinstance(value, Mapping) and key not in FOLDERS:
            filled[key] = _with_parts(value, path, depth)
    return filled

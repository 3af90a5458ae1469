"""Finding, reading and validating TOML files."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar, get_args

import tomli_w
from pydantic import BaseModel, ConfigDict, ValidationError

from vehgym.storage import PathLike, replacing

FORMAT = 1
MAX_TOML_BYTES = 1 << 20
UNPACKED = "unpacked"  # annotates a field that stays out of compiled code's record of its owner

ASSETS, ENVS, AGENTS = (
    Path(str(resources.files(f"vehgym._{name}"))) for name in ("assets", "envs", "agents")
)


class Params(BaseModel):
    """Immutable parameters that refuse unknown keys, NaN, and text in place of a number."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, strict=True, defer_build=True
    )


Model = TypeVar("Model", bound=BaseModel)


def unknown(what: str, name: object, known: Iterable[str]) -> ValueError:
    """The error for a name that is not one of `known`."""
    known = list(known)
    close = difflib.get_close_matches(str(name).lower(), known, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return ValueError(f"unknown {what} {name!r}{hint}; choose from {', '.join(known)}")


def shipped(folder: Path, suffix: str = ".toml") -> list[str]:
    return sorted(path.stem for path in folder.glob(f"*{suffix}"))


def locate(
    what: str, source: PathLike, folder: Path, beside: Path | None = None, suffix: str = ".toml"
) -> Path:
    """The file that a shipped name or a path means. A path in a file starts `beside` that file."""
    names = shipped(folder, suffix)
    if isinstance(source, str) and source.lower() in names:
        return folder / f"{source.lower()}{suffix}"
    try:
        path = (Path() if beside is None else beside.parent) / Path(source).expanduser()
        if path.is_file():
            return path
    except (TypeError, RuntimeError, OSError):
        raise ValueError(f"{what} must be a name or a path, not {source!r:.80}") from None
    if Path(source).suffix or len(Path(source).parts) > 1:
        raise ValueError(f"{what} file not found: {path}")
    raise unknown(what, source, names)


def read_toml(path: Path) -> dict[str, Any]:
    """The file's tables, less its `format` key. A file without one has format 1."""
    try:
        if path.stat().st_size > MAX_TOML_BYTES:
            raise ValueError(f"larger than the limit of {MAX_TOML_BYTES >> 20} MiB")
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: a TOML file must be saved as UTF-8") from error
    except (OSError, ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from error
    if not data:
        raise ValueError(f"{path}: it is empty")
    version = data.pop("format", 1)
    if not isinstance(version, int):
        raise ValueError(f"{path}: format must be a whole number, not {version!r}")
    if version not in range(1, FORMAT + 1):
        raise ValueError(f"{path}: format is {version!r}, and this vehgym reads up to {FORMAT}")
    return data


def write_toml(path: PathLike, table: Mapping[str, Any]) -> None:
    with replacing(path) as scratch:
        scratch.write_text(tomli_w.dumps({"format": FORMAT, **table}), encoding="utf-8")


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, table by table."""
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if nested else value
    return merged


def validate(model: type[Model], data: Any, origin: object) -> Model:
    """Build `model`, or raise one ValueError that names each faulty field."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise ValueError(f"{origin}: {'; '.join(_faults(model, error))}") from None


def _faults(model: type[BaseModel], error: ValidationError) -> Iterable[str]:
    for fault in error.errors():
        field = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            close = difflib.get_close_matches(
                str(fault["loc"][-1]).lower(), _keys(model, fault["loc"][:-1]), n=1
            )
            yield f"unknown key {field}" + (f" (did you mean {close[0]}?)" if close else "")
        elif fault["type"] == "missing":
            yield f"{field} is missing"
        elif fault["type"] == "value_error":
            yield (f"{field}: " if field else "") + str(fault["ctx"]["error"])
        elif fault["type"] == "too_long":
            yield f"{field} has {len(fault['input'])} entries; at most {fault['ctx']['max_length']}"
        else:
            yield f"{field} = {fault['input']!r:.80}: {fault['msg'].removeprefix('Input ')}"


def _keys(model: Any, location: tuple[int | str, ...]) -> list[str]:
    for name in location:
        if field := getattr(model, "model_fields", {}).get(name):
            # Looks through `X | None`, `list[X]` and `dict[str, X]`.
            kinds = (field.annotation, *get_args(field.annotation))
            model = next((kind for kind in kinds if hasattr(kind, "model_fields")), None)
    return list(getattr(model, "model_fields", ()))

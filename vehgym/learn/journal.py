"""A training run's progress: its budget, its curve, its best policy, and its checkpoint."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from vehgym.storage import read_archive, write_archive

CHECKPOINT_FILE = "checkpoint.npz"
FORMAT = 1
_KIND = "checkpoint"

Steps = Annotated[int, Field(ge=0, le=10**13)]
Seconds = Annotated[float, Field(ge=0.0, le=1e9)]


class Point(TypedDict):
    steps: Steps
    seconds: Seconds
    training_score: FiniteFloat | None
    validation_score: FiniteFloat


@dataclass
class Journal:
    settings: dict[str, Any]  # what must not change when the run is resumed
    most_seconds: Seconds | None
    most_steps: Steps | None
    seconds: Seconds = 0.0
    env_seconds: Seconds = 0.0
    steps: Steps = 0
    resumptions: Annotated[int, Field(ge=0, le=10**6)] = 0
    curve: list[Point] = field(default_factory=list)  # one point per checkpoint

    @property
    def share(self) -> float:
        """Of the budget that is used."""
        by_time = self.seconds / self.most_seconds if self.most_seconds else 0.0
        return min(max(by_time, self.steps / self.most_steps if self.most_steps else 0.0), 1.0)

    @property
    def best(self) -> Point:
        return max(reversed(self.curve), key=lambda point: point["validation_score"])

    def save(self, folder: Path, arrays: Mapping[str, np.ndarray]) -> None:
        write_archive(folder / CHECKPOINT_FILE, _KIND, FORMAT, {"journal": asdict(self)}, arrays)


def load_checkpoint(folder: Path) -> tuple[Journal, dict[str, np.ndarray]]:
    path = folder / CHECKPOINT_FILE
    manifest, arrays = read_archive(path, _KIND, FORMAT)
    try:
        return TypeAdapter(Journal).validate_python(manifest.get("journal")), dict(arrays)
    except ValidationError:
        raise ValueError(f"{path} is damaged: its manifest has no valid journal") from None


def check_same(found: Mapping[str, Any], wanted: Mapping[str, Any], folder: Path) -> None:
    # The hash last, since a name says more about what differs.
    for name, value in sorted(wanted.items(), key=lambda item: item[0] == "fingerprint"):
        if isinstance(value, Mapping) and isinstance(found.get(name), Mapping):
            check_same(found[name], value, folder)
        elif found.get(name) != value:
            raise ValueError(
                f"cannot resume {folder}: it was begun with {name} = {found.get(name)!r},"
                f" not {value!r}"
            )

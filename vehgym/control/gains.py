"""A baseline's gains, and their file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vehgym.params.files import AGENTS, Params, read_toml, unknown, validate, write_toml
from vehgym.storage import PathLike


class _File(Params):
    task: str
    controller: str
    gains: dict[str, float]


@dataclass(frozen=True)
class Gains:
    task: str
    controller: str
    values: Mapping[str, float]

    def changed(self, changes: Mapping[str, float] | None) -> "Gains":
        for name in (changes or {}).keys() - self.values.keys():
            raise unknown(f"gain of {self.controller}", name, self.values)
        return Gains(self.task, self.controller, {**self.values, **(changes or {})})

    def save(self, path: PathLike) -> None:
        write_toml(path, {"task": self.task, "controller": self.controller, "gains": self.values})


def read_gains(path: Path) -> Gains:
    file = validate(_File, read_toml(path), path)
    return Gains(file.task, file.controller, file.gains)


def load_gains(task: str, controller: str) -> Gains:
    """The shipped gains."""
    return read_gains(AGENTS / task / f"{controller}.toml")

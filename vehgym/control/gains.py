"""A baseline's gains, and their file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vehgym.params.files import AGENTS, FORMAT, Params, read_toml, unknown, validate
from vehgym.storage import PathLike, replacing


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
        head = {"format": FORMAT, "task": self.task, "controller": self.controller}
        tables = (
            "\n".join(f"{k} = {json.dumps(v)}" for k, v in t.items()) for t in (head, self.values)
        )
        with replacing(path) as scratch:
            scratch.write_text("\n\n[gains]\n".join(tables) + "\n")


def read_gains(path: Path) -> Gains:
    file = validate(_File, read_toml(path), path)
    return Gains(file.task, file.controller, file.gains)


def load_gains(task: str, controller: str) -> Gains:
    """The shipped gains."""
    return read_gains(AGENTS / task / f"{controller}.toml")

"""Rebuild the clips of the README and the tasks' pages: make clips"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import vehgym
from vehgym.storage import replacing
from vehgym.viewer import write_clip

SIZE = (1024, 576)
MOST_BYTES = 2_000_000
HOLD = 2.0  # s on the last frame, to read the result


@dataclass(frozen=True)
class Clip:
    episode: dict[str, Any]
    ghosts: tuple[str, ...]
    playback: dict[str, float]


CLIPS = {
    "abs": Clip(
        {"scenario": "wet", "seed": 3},
        ("threshold", "none"),
        {},
    ),
    "esp": Clip(
        {"scenario": "lane-change", "seed": 3},
        ("rule", "none"),
        {"start": 1.0, "end": 5.5},
    ),
    "shift": Clip(
        {"scenario": "udds", "seed": 0},
        ("map",),
        {"start": 160.0, "end": 205.0, "speed": 4.0},
    ),
}


def build(task: str, controller: str, folder: Path) -> None:
    clip, path = CLIPS[task], folder / f"{task}.gif"
    lead, *ghosts = (
        vehgym.record(task, name, **clip.episode) for name in (controller, *clip.ghosts)
    )
    with replacing(path) as scratch:
        write_clip(lead, scratch, ghosts, size=SIZE, hold=HOLD, **clip.playback)
        size = scratch.stat().st_size
        if size >= MOST_BYTES:
            raise ValueError(f"{path} would take {size / 1e6:.2f} MB; shorten its clip")
    print(f"{path}: {size / 1e6:.2f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=list(CLIPS), help="default: all")
    parser.add_argument("--controller", default="agent", help="the one that the camera follows")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent, help="a folder")
    arguments = parser.parse_args()
    try:
        for task in [arguments.task] if arguments.task else CLIPS:
            build(task, arguments.controller, arguments.out)
    except ValueError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()

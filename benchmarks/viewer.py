"""How fast the viewer opens and draws: python benchmarks/viewer.py [--window]

Frames go through the player's own loop at 1280×720, with one ghost. Without --window they are
drawn to memory, which leaves out only the display's own copy.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import vehgym
from vehgym.tasks import TASK_NAMES
from vehgym.viewer.display import FOOTER, open_window
from vehgym.viewer.picture import HEIGHT, WIDTH, Picture
from vehgym.viewer.playback import Playback
from vehgym.viewer.player import Player
from vehgym.viewer.run import read_runs

EPISODES = {
    "abs": ("split", "slip", "none"),
    "esp": ("lane-change", "sliding", "none"),
    "shift": ("wltc", "map", "greedy"),
}
FRAMES = 600
REPEATS = 5
OPENING = """
import sys, time
began = time.perf_counter()
import vehgym.cli, vehgym.viewer.picture as picture, vehgym.viewer.run as run
imported = time.perf_counter()
lead, *ghosts = map(vehgym.load_recording, sys.argv[1:])
picture.Picture(run.read_runs(lead, ghosts)).draw(0.0)
print(imported - began, time.perf_counter() - imported)
"""


def opening(paths: list[Path]) -> tuple[float, float]:
    """Seconds for the imports, and from the files to the first frame, in a new process."""
    command = [sys.executable, "-c", OPENING, *map(str, paths)]
    times = [subprocess.check_output(command, text=True).split() for _ in range(REPEATS)]
    imports, first_frame = np.median(np.array(times, float), axis=0)
    return imports, first_frame


def frame_times(paths: list[Path], speed: float, start: float) -> np.ndarray:
    """`start` is a share of the run."""
    lead, *ghosts = map(vehgym.load_recording, paths)
    picture = Picture(read_runs(lead, ghosts))
    playback = Playback(picture.lead.time, speed)
    playback.looping = True
    playback.seek(start * playback.end)
    player, stamps = Player(picture, playback), []
    for _ in range(FRAMES + 1):
        player.frame([], 1.0 / 60.0)
        stamps.append(time.perf_counter())
    return np.diff(stamps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--window", action="store_true", help="draw to a real window")
    if not parser.parse_args().window:
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    open_window((WIDTH, HEIGHT + FOOTER), "leave --window out")
    with tempfile.TemporaryDirectory() as folder:
        for task in TASK_NAMES:
            scenario, *controllers = EPISODES[task]
            paths = [Path(folder, f"{name}.npz") for name in controllers]
            for name, path in zip(controllers, paths, strict=True):
                vehgym.record(task, name, seed=3, scenario=scenario).save(path)
            print(f"{task}, {scenario}")
            for label, files in (("alone", paths[:1]), ("with a ghost", paths)):
                imports, first = opening(files)
                print(f"  opens {label} in {first:.2f} s, after {imports:.2f} s of imports")
            for speed in (1.0, 64.0) if task == "shift" else (1.0,):
                times = frame_times(paths, speed, 0.5)
                slow = 1e3 * np.percentile(times, 99)
                print(f"  {1 / times.mean():.0f} frames/s at {speed:g}×; 99% within {slow:.1f} ms")


if __name__ == "__main__":
    main()

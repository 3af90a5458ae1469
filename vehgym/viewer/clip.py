"""A replay as a file, with no display."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pygame
from PIL import Image

from vehgym.sim.recording import Recording
from vehgym.storage import PathLike, replacing
from vehgym.viewer import theme
from vehgym.viewer.gif import choose_palette, write_gif
from vehgym.viewer.picture import SIZE, Picture
from vehgym.viewer.playback import check_speed
from vehgym.viewer.run import read_runs

Progress = Callable[[int, int], None]  # told how many frames are done, and of how many

LONGEST_CLIP = 300.0  # s
_GIF_TICK = 10  # ms: the unit of a GIF's delays
_FRAME_TICKS = 5
_LEAST_FRAME_TICKS = 2  # browsers slow shorter frames down to 100 ms
_PALETTE_SAMPLES = 4


def write_clip(
    recording: Recording,
    path: PathLike,
    ghosts: Iterable[Recording] = (),
    speed: float = 1.0,
    progress: Progress | None = None,
) -> None:
    """Write a .gif of the whole replay, or a .png of its last frame.

    Ghosts are other runs of the same episode. A GIF lasts as long as the longest run, over `speed`.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (".gif", ".png"):
        raise ValueError(f"cannot write {path}: a clip's name must end in .gif or .png")
    picture, speed = Picture(read_runs(recording, ghosts)), check_speed(speed)
    report = progress or (lambda done, total: None)
    if suffix == ".png":
        with replacing(path) as scratch:
            _image(picture, picture.duration).save(scratch)
        report(1, 1)
        return
    delays = _delays(picture.duration / speed)
    with replacing(path) as scratch, scratch.open("wb") as file:
        samples = [_image(picture, time) for time in _times(picture, _PALETTE_SAMPLES)]
        palette = choose_palette(samples, theme.FLAT_COLORS)
        write_gif(file, _frames(picture, delays, report), palette)


def _delays(seconds: float) -> list[int]:
    """Each frame's duration [ms]. They differ by a tick where that makes the sum come out right."""
    if seconds > LONGEST_CLIP:
        raise ValueError(
            f"the clip would last {seconds:.6g} s, and the limit is {LONGEST_CLIP:g} s;"
            " raise the playback speed"
        )
    ticks = max(round(seconds * 1000.0 / _GIF_TICK), 2 * _LEAST_FRAME_TICKS)
    ends = np.linspace(0, ticks, max(round(ticks / _FRAME_TICKS), 2) + 1).round()
    return [_GIF_TICK * int(length) for length in np.diff(ends)]


def _frames(
    picture: Picture, delays: list[int], report: Progress
) -> Iterator[tuple[Image.Image, int]]:
    for done, (time, delay) in enumerate(zip(_times(picture, len(delays)), delays, strict=True), 1):
        yield _image(picture, time), delay
        report(done, len(delays))


def _times(picture: Picture, count: int) -> list[float]:
    return np.linspace(0.0, picture.duration, count).tolist()


def _image(picture: Picture, time: float) -> Image.Image:
    return Image.frombytes("RGB", SIZE, pygame.image.tobytes(picture.draw(time), "RGB"))

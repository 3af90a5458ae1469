"""A replay as a file, with no display."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Real
from pathlib import Path

import pygame
from PIL import Image

from vehgym.sim.recording import Recording
from vehgym.storage import PathLike, check_name, replacing
from vehgym.viewer import theme, video
from vehgym.viewer.gif import choose_palette, frame_delays, write_gif
from vehgym.viewer.picture import SIZE, Picture, Size, check_size
from vehgym.viewer.playback import check_speed, check_stretch
from vehgym.viewer.run import read_runs

Progress = Callable[[int, int], None]  # told how many frames are done, and of how many

LONGEST = {".gif": 300.0, ".mp4": 4 * 3600.0, ".png": math.inf}  # s
_PALETTE_SAMPLES = 4


def check_clip_name(path: PathLike) -> str:
    """Returns its suffix."""
    check_name(path, "a clip", *LONGEST)
    return Path(path).suffix.lower()


def write_clip(
    recording: Recording,
    path: PathLike,
    ghosts: Iterable[Recording] = (),
    speed: float = 1.0,
    progress: Progress | None = None,
    *,
    size: Size = SIZE,
    start: float = 0.0,
    end: float | None = None,
    channels: Sequence[str] = (),
    hold: float = 0.0,
) -> None:
    """Write a .gif or an .mp4 of the replay from `start` to `end` [s], or a .png of its end.

    Ghosts are other runs of the same episode. A clip lasts as long as what it shows, over `speed`,
    and then stays on its last frame for `hold` [s].
    """
    suffix, size, speed = check_clip_name(path), check_size(size), check_speed(speed)
    picture = Picture(read_runs(recording, ghosts), size, channels)
    start, end = picture.stretch = check_stretch(start, end, picture.duration)
    seconds = (end - start) / speed
    _check_length(suffix, seconds, hold)
    if suffix == ".mp4" and (size[0] % 2 or size[1] % 2):
        raise ValueError(f"an MP4's width and height must be even, not {size[0]}x{size[1]}")
    if speed > 1.0:  # pages turn no more often than at full speed
        picture.look.span = picture.span * speed
    note = "" if speed == 1.0 or suffix == ".png" else f"  {speed:g}×"

    def frames(count: int, report: Progress | None = None) -> Iterator[bytes]:
        for done in range(count):
            time = end - (end - start) * (count - 1 - done) / max(count - 1, 1)
            yield pygame.image.tobytes(picture.draw(max(time, start), note), "RGB")
            if report is not None:
                report(done + 1, count)

    def images(count: int, report: Progress | None = None) -> Iterator[Image.Image]:
        return (Image.frombytes("RGB", size, frame) for frame in frames(count, report))

    with replacing(path) as scratch:
        if suffix == ".png":
            [image] = images(1, progress)
            image.save(scratch)
        elif suffix == ".mp4":
            count, held = (round(each * video.FRAME_RATE) for each in (seconds, hold))
            video.write_mp4(scratch, size, _holding(frames(max(count, 2), progress), held))
        else:
            delays = frame_delays(seconds, hold)
            palette = choose_palette(list(images(_PALETTE_SAMPLES)), theme.FLAT_COLORS)
            with scratch.open("wb") as file:
                write_gif(file, zip(images(len(delays), progress), delays, strict=True), palette)


def _check_length(suffix: str, seconds: float, hold: float) -> None:
    if not isinstance(hold, Real) or not 0.0 <= hold <= 60.0:
        raise ValueError(f"hold must be from 0 to 60 s, not {hold!r}")
    if seconds > LONGEST[suffix]:
        raise ValueError(
            f"the clip would last {seconds:.6g} s, and the limit for a {suffix} is"
            f" {LONGEST[suffix]:g} s; raise the playback speed, or give a start and an end"
        )


def _holding(frames: Iterable[bytes], count: int) -> Iterator[bytes]:
    frame = b""
    for frame in frames:
        yield frame
    yield from [frame] * count

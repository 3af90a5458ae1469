"""A GIF written frame by frame, so that memory does not grow with its length."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

_UNCHANGED = 255  # the palette's transparent entry
_FITTED_COLORS = 96  # enough for smooth edges; more only make the file larger
_KEEP_PREVIOUS = 1  # GIF's disposal method
_TRAILER = b";"
_TICK = 10  # ms: the unit of a GIF's delays
_FRAME_TICKS = 5
_LEAST_FRAME_TICKS = 2  # browsers slow shorter frames down to 100 ms


def frame_delays(seconds: float, hold: float) -> list[int]:
    """Each frame's duration [ms]. They differ by a tick where that makes the sum come out right."""
    ticks = max(round(seconds * 1000.0 / _TICK), 2 * _LEAST_FRAME_TICKS)
    ends = np.linspace(0, ticks, max(round(ticks / _FRAME_TICKS), 2) + 1).round()
    ends[-1] += round(hold * 1000.0 / _TICK)
    return [_TICK * int(length) for length in np.diff(ends)]


def choose_palette(samples: Sequence[Image.Image], exact: Sequence[tuple[int, ...]]) -> Image.Image:
    """One palette for all frames, or still areas would flicker. It includes the `exact` colors."""
    sheet = Image.fromarray(np.concatenate([np.asarray(sample) for sample in samples]))
    fitted = sheet.quantize(_FITTED_COLORS, Image.Quantize.FASTOCTREE).getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette([level for color in exact for level in color] + fitted)
    return palette


def write_gif(
    file: BinaryIO, frames: Iterable[tuple[Image.Image, int]], palette: Image.Image
) -> None:
    """Write a looping GIF of frames, each with its duration [ms]. Only changes are stored."""
    previous = None
    for frame, duration in frames:
        indexed = frame.quantize(palette=palette, dither=Image.Dither.NONE)
        pixels = np.asarray(indexed)
        if previous is None:
            indexed.putpalette(bytes(palette.getpalette() or []).ljust(3 * 256, b"\0"))
            file.writelines(GifImagePlugin.getheader(indexed, info={"loop": 0})[0])
        else:
            indexed = Image.fromarray(np.where(pixels == previous, np.uint8(_UNCHANGED), pixels))
        file.writelines(
            GifImagePlugin.getdata(
                indexed, duration=duration, transparency=_UNCHANGED, disposal=_KEEP_PREVIOUS
            )
        )
        previous = pixels
    file.write(_TRAILER)

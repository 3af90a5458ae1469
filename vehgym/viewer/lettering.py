"""Words as small images."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import pygame

from vehgym.viewer.theme import TEXT, Color

_OVERSAMPLING = 3  # small type is badly spaced when it is hinted to whole pixels
_NARROWING = 0.9  # the proportions of DejaVu's condensed cut
_LONGEST = 200  # letters


@lru_cache(maxsize=2048)
def render(words: str, size: float, color: Color, bold: bool) -> pygame.Surface:
    """`size` is in pixels."""
    words = "".join(letter for letter in words[:_LONGEST] if letter.isprintable()) or " "
    points = round(size * _OVERSAMPLING)
    try:
        large = _font(points, bold).render(words, True, color)
    except pygame.error:  # any pygame.quit() in the process spoils the open fonts
        _font.cache_clear()
        large = _font(points, bold).render(words, True, color)
    width, height = large.get_size()
    small = round(width * _NARROWING / _OVERSAMPLING), round(height / _OVERSAMPLING)
    return pygame.transform.smoothscale(large, small)


def width(words: str, size: float, bold: bool = False) -> int:
    return render(words, size, TEXT, bold).get_width()


@lru_cache(maxsize=256)
def shorten(words: str, size: float, room: float, bold: bool = False) -> str:
    """Cut out the middle until the words fit: paths differ at their ends."""
    short, kept = words, min(len(words) // 2, int(max(room, 0.0) / size * 2))
    while kept and width(short, size, bold) > room:
        short, kept = f"{words[:kept]}…{words[-kept:]}", kept - 1
    return short


def figure(value: float, digits: int = 0, sign: str = "") -> str:
    """With a true minus sign, and never "−0"."""
    return f"{value:{sign}z.{digits}f}".replace("-", "−")


@cache
def _font(points: int, bold: bool) -> pygame.font.Font:
    """Matplotlib's typeface, which has Greek and digits of one width. Found without an import."""
    pygame.font.init()
    spec = find_spec("matplotlib")
    folder = Path(spec.origin if spec and spec.origin else "").parent / "mpl-data/fonts/ttf"
    path = folder / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    return pygame.font.Font(path if path.is_file() else pygame.font.get_default_font(), points)

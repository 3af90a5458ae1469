"""Smooth shapes and type. Points are complex numbers in pixels, with y down."""

from functools import cache, lru_cache

import numpy as np
import pygame

from vehgym.viewer.theme import BACKGROUND, TEXT, Color

_TYPE_OVERSAMPLING = 3  # small type is badly spaced when it is hinted to whole pixels
_TAG_PADDING = (14, 6)


def pairs(points: np.ndarray) -> list[list[float]]:
    return np.ascontiguousarray(points, complex).view(float).reshape(-1, 2).tolist()


def polygon(surface: pygame.Surface, color: Color, points: np.ndarray) -> None:
    # pygame fills to truncated coordinates, which would leave a gap inside the smooth outline.
    pygame.draw.polygon(surface, color, pairs(np.round(points)))
    pygame.draw.aalines(surface, color, True, pairs(points))


def line(surface: pygame.Surface, color: Color, points: np.ndarray, bold: bool = False) -> None:
    if len(points) > 1:
        for shift in (-0.5j, 0.5j, 0.5) if bold else (0.0,):
            pygame.draw.aalines(surface, color, False, pairs(points + shift))


def ribbon(surface: pygame.Surface, color: Color, points: np.ndarray, width: float) -> None:
    """A wide line through at least two points."""
    edge = 0.5j * (width - 1.0) * np.exp(1j * np.angle(np.gradient(points)))
    polygon(surface, color, np.concatenate([points + edge, (points - edge)[::-1]]))


def text(
    surface: pygame.Surface, words: str, size: int, color: Color, **anchor: tuple[float, float]
) -> pygame.Rect:
    """Write at an anchor named as in a Rect, such as `midleft=(x, y)`."""
    image = _lettering(words, size, color)
    place = image.get_rect(**anchor)
    surface.blit(image, place)
    return place


def tag(
    surface: pygame.Surface,
    words: str,
    size: int,
    color: Color = TEXT,
    plate: Color = BACKGROUND,
    **anchor: tuple[float, float],
) -> pygame.Rect:
    """Text on a plate, legible on any ground."""
    place = _lettering(words, size, color).get_rect().inflate(_TAG_PADDING).move_to(**anchor)
    pygame.draw.rect(surface, plate, place, border_radius=4)
    text(surface, words, size, color, center=place.center)
    return place


@lru_cache(maxsize=64)
def shorten(words: str, size: int, width: int) -> str:
    """Cut out the middle until the words fit: paths differ at their ends."""
    words = "".join(letter for letter in words if letter.isprintable())
    short, kept = words, min(len(words) // 2, width // size * 2)
    while kept and _lettering(short, size, TEXT).get_width() > width:
        short, kept = f"{words[:kept]}…{words[-kept:]}", kept - 1
    return short


@lru_cache(maxsize=1024)
def _lettering(words: str, size: int, color: Color) -> pygame.Surface:
    try:
        large = _font(size).render(words, True, color)
    except pygame.error:  # any pygame.quit() in the process spoils the open fonts
        _font.cache_clear()
        large = _font(size).render(words, True, color)
    return pygame.transform.smoothscale_by(large, 1.0 / _TYPE_OVERSAMPLING)


@cache
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(pygame.font.get_default_font(), size * _TYPE_OVERSAMPLING)

"""Smooth shapes and type at any scale.

A point is a complex number with y down. Lengths are in units that are pixels at 1280×720.
"""

import math
from typing import Any

import numpy as np
import pygame
from pygame import FRect

from vehgym.viewer import lettering
from vehgym.viewer.theme import BACKGROUND, TEXT, Color

_TAG_PADDING = (12, 5)
_DASH = 4.0
_FEW_POINTS = 48
_TOLERANCE = 0.08  # pixels by which a line may be straightened in one go
_FAR = 20_000.0  # pixels; pygame takes time in proportion to a shape's size, seen or not


class Canvas:
    def __init__(self, surface: pygame.Surface, scale: float) -> None:
        self.surface, self.scale = surface, scale
        self.width, self.height = surface.get_width() / scale, surface.get_height() / scale
        self.box = FRect(0.0, 0.0, self.width, self.height)

    def part(self, box: FRect) -> "Canvas":
        return Canvas(self.surface.subsurface(self.pixels(box)), self.scale)

    def pixels(self, box: FRect) -> pygame.Rect:
        """The pixels that a box covers; at least one across, unless it is out of view."""
        left, top = round(box.left * self.scale), round(box.top * self.scale)
        width, height = (max(round(side * self.scale), 1) for side in box.size)
        covered = pygame.Rect(left, top, width, height)
        return covered.clip(self.surface.get_rect())

    def fill(self, color: Color, box: FRect | None = None, radius: float = 0.0) -> None:
        place = self.pixels(self.box if box is None else box)
        if radius:
            pygame.draw.rect(self.surface, color, place, border_radius=round(radius * self.scale))
        else:
            self.surface.fill(color, place)

    def line(self, color: Color, points: Any, width: float = 1.0) -> None:
        """pygame's smooth lines are one pixel wide, so a wider one is several side by side."""
        if len(points) < 2:
            return
        scaled, spread = _simplify(np.asarray(points) * self.scale), width * self.scale - 1.0
        shifts = [0j]
        if spread > 0.2:
            steps = math.ceil(spread)
            across = [spread * (step / steps - 0.5) for step in range(steps + 1)]
            shifts = [*(1j * shift for shift in across), *(shift for shift in across if shift)]
        for shift in shifts:
            pygame.draw.aalines(self.surface, color, False, _pairs(scaled + shift))

    def dashes(self, color: Color, points: np.ndarray) -> None:
        """A dashed line through points whose x rises."""
        if len(points) < 2:
            return
        edges = np.arange(math.ceil(points[0].real / _DASH), points[-1].real / _DASH) * _DASH
        cuts = np.searchsorted(points.real, edges)
        joined = np.insert(points, cuts, edges + 1j * np.interp(edges, points.real, points.imag))
        pairs, ends = _pairs(joined * self.scale), (cuts + np.arange(len(cuts))).tolist()
        for start, end in zip(ends[::2], ends[1::2], strict=False):
            pygame.draw.aalines(self.surface, color, False, pairs[start : end + 1])

    def polygon(self, color: Color, points: np.ndarray) -> None:
        scaled = points * self.scale
        # pygame fills to truncated coordinates, which would leave a gap inside the smooth outline.
        pygame.draw.polygon(self.surface, color, _pairs(np.round(scaled)))
        pygame.draw.aalines(self.surface, color, True, _pairs(scaled))

    def wash(self, color: Color, opacity: float, shapes: list[np.ndarray]) -> None:
        """Tint what lies under these polygons."""
        if not shapes:
            return
        corners = np.concatenate(shapes)
        left, top = corners.real.min() - 1.0, corners.imag.min() - 1.0
        extent = FRect(left, top, np.ptp(corners.real) + 3.0, np.ptp(corners.imag) + 3.0)
        place = self.pixels(extent.clip(self.box))
        if not (place and extent.colliderect(self.box)):
            return
        layer = Canvas(self.surface.subsurface(place).copy(), self.scale)
        for shape in shapes:
            layer.polygon(color, shape - complex(*place.topleft) / self.scale)
        layer.surface.set_alpha(round(255 * opacity))
        self.surface.blit(layer.surface, place)

    def circle(self, color: Color, center: complex, radius: float, width: float = 0.0) -> None:
        """A disc, or with `width` a ring."""
        middle, rim = center * self.scale, max(round(width * self.scale), 1) if width else 0
        size = max(radius * self.scale, 1.0)
        if abs(middle) < _FAR:
            pygame.draw.aacircle(self.surface, color, (middle.real, middle.imag), size, rim)

    def arrow(self, color: Color, start: complex, end: complex, width: float = 2.0) -> None:
        length = abs(end - start)
        if length > 1.0:
            head = min(3.5 * width, length)
            half = np.array(
                [0.5j * width, length - head + 0.5j * width, length - head + 0.55j * head]
            )
            shape = np.concatenate([half, [length], half[::-1].conj()])
            self.polygon(color, start + shape * (end - start) / length)

    def text(
        self, words: str, size: float, color: Color, bold: bool = False, **anchor: Any
    ) -> FRect:
        """Write at an anchor named as in a Rect, such as `midleft=(x, y)`."""
        image, scale = lettering.render(words, size * self.scale, color, bold), self.scale
        place = FRect(0, 0, image.get_width() / scale, image.get_height() / scale).move_to(**anchor)
        self.surface.blit(image, (round(place.left * scale), round(place.top * scale)))
        return place

    def tag(
        self, words: str, size: float, color: Color = TEXT, plate: Color = BACKGROUND, **anchor: Any
    ) -> FRect:
        """Bold text on a plate, legible on any ground."""
        place = FRect(0, 0, lettering.width(words, size, True), 1.15 * size)
        place = place.inflate(_TAG_PADDING).move_to(**anchor)
        self.fill(plate, place, radius=4)
        self.text(words, size, color, True, center=place.center)
        return place


def ribbon(points: np.ndarray, width: float) -> np.ndarray:
    """The outline of a wide line through at least two points."""
    edge = 0.5j * width * np.exp(1j * np.angle(np.gradient(points)))
    return np.concatenate([points + edge, (points - edge)[::-1]])


def xy(point: Any) -> tuple[float, float]:
    return float(point.real), float(point.imag)


def _simplify(points: np.ndarray) -> np.ndarray:
    """Without every second point that its neighbors' line passes through, again and again."""
    while len(points) > _FEW_POINTS:
        kept = np.ones(len(points), bool)
        before, middle, after = points[:-2:2], points[1:-1:2], points[2::2]
        detour = np.abs(middle - before) + np.abs(after - middle) - np.abs(after - before)
        kept[1:-1:2] = detour * np.abs(after - before) > 2.0 * _TOLERANCE**2
        if kept.mean() > 0.9:
            break
        points = points[kept]
    return points


def _pairs(points: np.ndarray) -> list[list[float]]:
    flat = np.ascontiguousarray(points, complex).view(float)
    return flat.clip(-_FAR, _FAR).reshape(-1, 2).tolist()

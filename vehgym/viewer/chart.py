"""Stacked plots over one time axis, revealed up to a cursor."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import pygame

from vehgym.viewer import paint, theme
from vehgym.viewer.traces import Plot

Times = TypeVar("Times", float, np.ndarray)

_LEFT, _LEGEND_WIDTH, _TITLE_HEIGHT, _AXIS_HEIGHT = 52, 140, 24, 22
_LEGEND_ROW = 14
_PADDING = 4  # pixels between a plot's limits and its frame
_MOST_TICKS = 12


class Chart:
    """The plots from `start` to `start + span` [s]. Curves are drawn once, not once a frame."""

    def __init__(
        self, size: tuple[int, int], plots: Sequence[Plot], start: float, span: float
    ) -> None:
        self.start, self._span = start, span
        pitch = (size[1] - _AXIS_HEIGHT) // len(plots)
        self._width = size[0] - _LEFT - _LEGEND_WIDTH
        self._panels = [
            (
                plot,
                pygame.Rect(_LEFT, row * pitch + _TITLE_HEIGHT, self._width, pitch - _TITLE_HEIGHT),
            )
            for row, plot in enumerate(plots)
        ]
        self._empty = pygame.Surface(size)
        self._empty.fill(theme.BACKGROUND)
        limits = [plot.limits() for plot in plots]
        for (plot, box), ends in zip(self._panels, limits, strict=True):
            self._draw_axes(plot, box, ends)
        for tick in self._ticks():
            place = (self._x(tick), size[1] - _AXIS_HEIGHT // 2)
            paint.text(self._empty, f"{tick:g} s", 11, theme.FAINT_TEXT, center=place)
        self._full = self._empty.copy()
        for (plot, box), ends in zip(self._panels, limits, strict=True):
            self._draw_curves(plot, box, ends)

    def draw(self, surface: pygame.Surface, time: float) -> None:
        surface.blit(self._empty, (0, 0))
        cursor = round(self._x(time))
        for plot, box in self._panels:
            surface.blit(self._full, box, (box.topleft, (cursor - box.left, box.height)))
            surface.fill(theme.TEXT, (cursor, box.top, 1, box.height))
            _draw_legend(surface, plot, box, time)

    def _x(self, time: Times) -> Times:
        return _LEFT + (time - self.start) * self._width / self._span

    def _ticks(self) -> list[float]:
        step = next(s for s in (0.1, 0.2, 0.5, 1.0, 2.0, 5.0) if self._span <= s * _MOST_TICKS)
        first, last = math.ceil(self.start / step), math.floor((self.start + self._span) / step)
        return [step * count for count in range(first, last + 1)]

    def _draw_axes(self, plot: Plot, box: pygame.Rect, limits: tuple[float, float]) -> None:
        surface = self._empty
        surface.fill(theme.PANEL, box)
        title = paint.text(surface, plot.title, 12, theme.TEXT, bottomleft=(box.left, box.top - 4))
        paint.text(surface, plot.unit, 12, theme.FAINT_TEXT, topleft=(title.right + 8, title.top))
        for tick in self._ticks():
            surface.fill(theme.GRID, (round(self._x(tick)), box.top, 1, box.height))
        levels = np.linspace(*limits, 3)
        for level, y in zip(levels, _heights(levels, box, limits).round(), strict=True):
            surface.fill(theme.GRID, (box.left, y, box.width, 1))
            paint.text(surface, f"{level:g}", 11, theme.FAINT_TEXT, midright=(box.left - 6, y))

    def _draw_curves(self, plot: Plot, box: pygame.Rect, limits: tuple[float, float]) -> None:
        self._full.set_clip(box)
        for curve in reversed(plot.curves):  # the first ends up on top
            first, last = (
                curve.run.at(self.start).index,
                curve.run.at(self.start + self._span).index,
            )
            shown = slice(first, last + 2)
            points = self._x(curve.run.time[shown]) + 1j * _heights(
                curve.values[shown], box, limits
            )
            paint.line(self._full, curve.color, points, curve.bold)


def _heights(values: np.ndarray, box: pygame.Rect, limits: tuple[float, float]) -> np.ndarray:
    return np.interp(values, limits, (box.bottom - 1 - _PADDING, box.top + _PADDING))


def _draw_legend(surface: pygame.Surface, plot: Plot, box: pygame.Rect, time: float) -> None:
    """Each curve's name, and its value at the cursor."""
    y = box.top + _LEGEND_ROW // 2
    for curve in plot.curves:
        if curve.label is not None:
            label = paint.shorten(curve.label, 12, _LEGEND_WIDTH - 62)
            value = round(curve.values[curve.run.at(time).index])
            paint.text(surface, label, 12, curve.color, midleft=(box.right + 12, y))
            paint.text(surface, str(value), 12, theme.TEXT, midright=(surface.get_width() - 16, y))
            y += _LEGEND_ROW

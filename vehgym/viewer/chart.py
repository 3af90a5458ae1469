"""Stacked plots over one time axis, dim ahead of a cursor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame
from pygame import FRect

from vehgym.viewer import lettering, theme
from vehgym.viewer.axes import Axis, multiples, round_step, tick_label
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.lettering import figure
from vehgym.viewer.plots import Curve, Plot

LEFT, RIGHT = 44, 10  # margins beside the plots
_TITLE_HEIGHT, _AXIS_HEIGHT = 22, 20
_PADDING = 5  # between a plot's ends and its frame
_LABEL_GAP = 11
_AHEAD_OPACITY = 64
LEAST_ROW = _TITLE_HEIGHT + 26


class Chart:
    """The plots from `start` to `start + span` [s]. Curves are drawn once, not once a frame."""

    def __init__(self, like: Canvas, plots: Sequence[Plot], start: float, span: float) -> None:
        self.start, self.span = start, span
        self._width = like.width - LEFT - RIGHT
        pitch = (like.height - _AXIS_HEIGHT) / len(plots)
        first = FRect(LEFT, _TITLE_HEIGHT, self._width, pitch - _TITLE_HEIGHT)
        self._panels = [
            (plot, plot.axis(start, start + span), first.move(0, row * pitch))
            for row, plot in enumerate(plots)
        ]
        self._ahead = Canvas(pygame.Surface(like.surface.get_size()), like.scale)
        self._readouts: list[tuple[Curve, int, tuple[float, float]]] = []
        self._draw_frames(self._ahead)
        self._behind = Canvas(self._ahead.surface.copy(), like.scale)
        for plot, axis, box in self._panels:
            self._draw_curves(self._behind, plot, axis, box)
        self._behind.surface.set_alpha(_AHEAD_OPACITY)
        self._ahead.surface.blit(self._behind.surface, (0, 0))
        self._behind.surface.set_alpha(None)

    def draw(self, canvas: Canvas, time: float) -> None:
        cursor = self._x(time)
        behind = canvas.pixels(FRect(0, 0, cursor, canvas.height))
        canvas.surface.blit(self._ahead.surface, (0, 0))
        canvas.surface.blit(self._behind.surface, behind, behind)
        for plot, axis, box in self._panels:
            canvas.fill(theme.FAINT_TEXT, FRect(cursor, box.top, 1, box.height))
            for curve in reversed(plot.curves):
                value = curve.values[curve.run.at(time).index]
                running = time <= curve.run.duration + 1e-6
                if curve.style == "bold" and running and np.isfinite(value):
                    canvas.circle(curve.color, complex(cursor, _y(value, axis, box)), 3)
        for curve, digits, place in self._readouts:
            value = curve.values[curve.run.at(time).index]
            words = figure(value, digits) if np.isfinite(value) else "–"
            canvas.text(words, 12, theme.TEXT, True, midleft=place)

    def time_at(self, x: float) -> float:
        """The time under a point; never one of the next page."""
        return self.start + self.span * min(max((x - LEFT) / self._width, 1e-9), 1.0 - 1e-9)

    def _x(self, time: Any) -> Any:
        return LEFT + (time - self.start) * self._width / self.span

    def _draw_frames(self, canvas: Canvas) -> None:
        canvas.fill(theme.BACKGROUND)
        step = round_step(self.span, self._width / 70.0)
        times = multiples(step, self.start, self.start + self.span).tolist()
        for plot, axis, box in self._panels:
            canvas.fill(theme.PANEL, box, radius=4)
            for time in times:
                if box.left + 2 < self._x(time) < box.right - 2:
                    canvas.fill(theme.GRID, FRect(self._x(time), box.top, 1, box.height))
            _draw_levels(canvas, plot, axis, box)
            self._draw_legend(canvas, plot, axis, box)
        for time in times:
            words = f"{tick_label(time)} s"
            x = min(self._x(time), canvas.width - lettering.width(words, 11) / 2 - 1)
            canvas.text(words, 11, theme.FAINT_TEXT, center=(x, canvas.height - _AXIS_HEIGHT / 2))

    def _draw_legend(self, canvas: Canvas, plot: Plot, axis: Axis, box: FRect) -> None:
        """The title, and each curve's name with room for its value."""
        y, digits = box.top - 10, axis.digits if plot.digits is None else plot.digits
        title = lettering.shorten(plot.title, 12, 220, True)
        x = canvas.text(title, 12, theme.TEXT, True, midleft=(box.left, y)).right
        x = canvas.text(plot.unit, 12, theme.FAINT_TEXT, midleft=(x + 6, y)).right
        x = max(x + 20, box.left + 0.27 * box.width)
        room = max(lettering.width(figure(end, digits), 12, True) for end in (axis.low, axis.high))
        for curve in (curve for curve in plot.curves if curve.label is not None):
            label = lettering.shorten(curve.label or "", 12, 90)
            value_x = x + 20 + lettering.width(label, 12) + 5 * bool(label)
            if value_x + room > box.right:
                break
            _stroke(canvas, curve, np.array([x, x + 17]) + 1j * y)
            canvas.text(label, 12, theme.FAINT_TEXT, midleft=(x + 21, y))
            self._readouts.append((curve, digits, (value_x, y)))
            x = value_x + max(room, 34) + 14

    def _draw_curves(self, canvas: Canvas, plot: Plot, axis: Axis, box: FRect) -> None:
        canvas.surface.set_clip(canvas.pixels(box))
        # The first curve ends up on top of the others, and references on top of all.
        curves = sorted(plot.curves, key=lambda curve: curve.style != "dashed")
        for curve in reversed(curves):
            times, values = curve.between(self.start, self.start + self.span, round(box.width))
            for part in np.ma.clump_unmasked(np.ma.masked_invalid(values)) if len(values) else ():
                _stroke(canvas, curve, self._x(times[part]) + 1j * _y(values[part], axis, box))
        canvas.surface.set_clip(None)


def _y(values: Any, axis: Axis, box: FRect) -> Any:
    return box.bottom - _PADDING - axis.share(values) * (box.height - 2 * _PADDING)


def _stroke(canvas: Canvas, curve: Curve, points: np.ndarray) -> None:
    if curve.style == "dashed":
        canvas.dashes(curve.color, points[np.abs(points.real) < 4 * canvas.width])
    else:
        canvas.line(curve.color, points, 1.7 if curve.style == "bold" else 1.0)


def _draw_levels(canvas: Canvas, plot: Plot, axis: Axis, box: FRect) -> None:
    labeled = np.inf
    for level in axis.ticks:
        y = round(_y(level, axis, box))
        canvas.fill(theme.GRID, FRect(box.left, y, box.width, 1))
        if labeled - y >= _LABEL_GAP:
            canvas.text(tick_label(level), 10, theme.FAINT_TEXT, midright=(box.left - 6, y))
            labeled = y
    for name, level in plot.limits_on(axis).items():
        y = round(_y(level, axis, box))
        canvas.dashes(theme.ALARM, np.array([box.left, box.right]) + 1j * y)
        canvas.text(name, 10, theme.ALARM, topright=(box.right - 4, y + 1))

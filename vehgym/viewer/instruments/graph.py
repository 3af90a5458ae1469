"""Two axes in a panel, with live points on them."""

from typing import Any

from pygame import FRect

from vehgym.viewer import theme
from vehgym.viewer.axes import Axis, tick_label
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.instruments import TITLE_HEIGHT


class Graph:
    def __init__(self, canvas: Canvas, x: Axis, y: Axis) -> None:
        self._canvas, self._x, self._y = canvas, x, y
        top = TITLE_HEIGHT + 6
        self.box = FRect(42, top, canvas.width - 60, canvas.height - top - 24)

    def place(self, x: Any, y: Any) -> Any:
        box = self.box
        height = box.bottom - self._y.share(y) * box.height
        return box.left + self._x.share(x) * box.width + 1j * height

    def draw_grid(self) -> None:
        canvas, box = self._canvas, self.box
        for tick in self._x.ticks:
            x = self.place(tick, 0.0).real
            canvas.fill(theme.GRID, FRect(x, box.top, 1, box.height))
            canvas.text(tick_label(tick), 10, theme.FAINT_TEXT, midtop=(x, box.bottom + 5))
        for tick in self._y.ticks:
            y = self.place(0.0, tick).imag
            canvas.fill(theme.GRID, FRect(box.left, y, box.width, 1))
            canvas.text(tick_label(tick), 10, theme.FAINT_TEXT, midright=(box.left - 6, y))

    def draw_point(self, color: theme.Color, x: float, y: float, ghost: bool) -> None:
        """A ghost's is a ring, which shows around the followed run's disc."""
        point = complex(self.place(x, y))
        if ghost:
            self._canvas.circle(color, point, 8.0, 2.0)
        else:
            self._canvas.circle(theme.BACKGROUND, point, 6.0)
            self._canvas.circle(color, point, 4.5)

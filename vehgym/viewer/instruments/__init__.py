"""The panels beside the scene. Each is one function that draws a moment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vehgym.viewer import theme
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.lettering import shorten
from vehgym.viewer.run import Moment

TITLE_HEIGHT = 28


@dataclass(frozen=True)
class Reading:
    moments: Sequence[Moment]  # the followed run's first
    wheels: Sequence[int]  # those that the traces show

    @property
    def lead(self) -> Moment:
        return self.moments[0]


Instrument = Callable[[Canvas, Reading], None]


def draw_title(canvas: Canvas, title: str, note: str = "") -> None:
    left = canvas.text(title, 12, theme.TEXT, True, midleft=(12, 16)).right
    note = shorten(note, 11, canvas.width - left - 24)
    canvas.text(note, 11, theme.FAINT_TEXT, midright=(canvas.width - 12, 16))

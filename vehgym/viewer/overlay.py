"""The help, laid over a window."""

from collections.abc import Sequence

from pygame import BLEND_RGB_MULT, FRect

from vehgym.viewer import theme
from vehgym.viewer.canvas import Canvas

_WIDTH, _ROW, _KEYS_WIDTH = 520, 27, 210
_DIMMING = (90, 90, 90)


def draw_help(canvas: Canvas, rows: Sequence[tuple[str, str]]) -> None:
    box = FRect(0, 0, _WIDTH, _ROW * len(rows) + 80).move_to(center=canvas.box.center)
    canvas.surface.fill(_DIMMING, special_flags=BLEND_RGB_MULT)
    canvas.fill(theme.GRID, box.inflate(2, 2), radius=10)
    canvas.fill(theme.PANEL, box, radius=10)
    canvas.text("Keys and mouse", 18, theme.TEXT, True, midtop=(box.centerx, box.top + 18))
    for row, (keys, meaning) in enumerate(rows):
        x, y = box.left + _KEYS_WIDTH, box.top + 72 + row * _ROW
        canvas.tag(keys, 12, plate=theme.GRID, midright=(x - 8, y))
        canvas.text(meaning, 14, theme.FAINT_TEXT, midleft=(x + 8, y))

"""The strip that says what is shown, and how each run is doing."""

from collections.abc import Sequence

import pygame

from vehgym.viewer import paint, theme
from vehgym.viewer.meta import Meta
from vehgym.viewer.run import Moment
from vehgym.viewer.traces import KMH

_MARGIN = 16
_TITLE_WIDTH = 220
_WIDEST_CARD = 220
_TOP_ROW, _BOTTOM_ROW = 21, 44


def draw_header(surface: pygame.Surface, moments: Sequence[Moment], time: float) -> None:
    surface.fill(theme.BACKGROUND)
    title, details = _describe(moments[0].run.meta)
    room = _TITLE_WIDTH - 2 * _MARGIN
    paint.text(surface, paint.shorten(title, 18, room), 18, theme.TEXT, midleft=(_MARGIN, _TOP_ROW))
    clock = _MARGIN + 48
    paint.text(surface, f"{time:.2f} s", 13, theme.TEXT, midright=(clock, _BOTTOM_ROW))
    details = paint.shorten(details, 12, _TITLE_WIDTH - clock - 20)
    paint.text(surface, details, 12, theme.FAINT_TEXT, midleft=(clock + 12, _BOTTOM_ROW))
    width = min((surface.get_width() - _TITLE_WIDTH) // len(moments), _WIDEST_CARD)
    first = surface.get_width() - width * len(moments)
    for column, moment in enumerate(moments):
        _draw_card(
            surface.subsurface(first + column * width, 0, width, surface.get_height()), moment
        )


def _describe(meta: Meta) -> tuple[str, str]:
    if meta.task is None:
        return "Open loop", meta.vehicle.name
    title = " · ".join(filter(None, (meta.task.upper(), meta.scenario)))
    return title, meta.vehicle.name + ("" if meta.seed is None else f", seed {meta.seed}")


def _draw_card(surface: pygame.Surface, moment: Moment) -> None:
    card, color = surface.get_rect(), moment.run.color
    card.update(0, 8, card.width - 8, card.height - 16)
    surface.fill(theme.PANEL, card)
    surface.fill(color, (card.topleft, (4, card.height)))
    name = paint.shorten(moment.run.name, 14, card.width - 60)
    paint.text(surface, name, 14, color, midleft=(12, _TOP_ROW))
    if moment.locked.any():
        paint.tag(surface, "LOCK", 9, plate=theme.LOCK, midright=(card.right - 5, _TOP_ROW))
    distance = f"{float(moment['distance']):.1f} m"
    if moment.stopped:
        paint.text(surface, "stopped", 12, theme.FAINT_TEXT, midleft=(12, _BOTTOM_ROW))
        paint.text(surface, distance, 18, theme.TEXT, midright=(card.right - 6, _BOTTOM_ROW - 1))
    else:
        paint.text(
            surface, f"{moment.speed * KMH:.0f} km/h", 14, theme.TEXT, midright=(76, _BOTTOM_ROW)
        )
        paint.text(surface, distance, 12, theme.FAINT_TEXT, midright=(card.right - 6, _BOTTOM_ROW))

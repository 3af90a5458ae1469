"""The strip that says what is shown, and how each run is doing."""

import math
from collections.abc import Sequence

from pygame import FRect

from vehgym.formats import KMH
from vehgym.physics.common import SPIN_ANGLE
from vehgym.viewer import theme
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.instruments.gearbox import gear_name
from vehgym.viewer.lettering import figure, shorten
from vehgym.viewer.run import Moment
from vehgym.viewer.views import OTHER_EPISODE, Headline, View, describe

_TITLE_WIDTH, _WIDEST_CARD, _GAP = 230, 290, 8
_ROOMY_CARD = 215  # from which the small print fits


def draw_header(
    canvas: Canvas, view: View, moments: Sequence[Moment], lead: Moment, clock: str
) -> None:
    title, details = describe(view, lead.run)
    width = min((canvas.width - _TITLE_WIDTH) / len(moments), _WIDEST_CARD)
    first = canvas.width - width * len(moments)
    canvas.text(shorten(title, 20, first - 10, True), 20, theme.TEXT, True, midleft=(2, 13))
    details = shorten(details, 13, first - 110)
    after = canvas.text(details, 13, theme.FAINT_TEXT, midleft=(2, 38)).right
    canvas.text(clock, 13, theme.TEXT, True, midleft=(after + 12 if details else 2, 38))
    for column, moment in enumerate(moments if view.setting or moments[1:] else ()):
        box = FRect(first + column * width + _GAP, 0, width - _GAP, canvas.height)
        _draw_card(canvas.part(box), view, moment, lead)


def _draw_card(card: Canvas, view: View, moment: Moment, lead: Moment) -> None:
    run = moment.run
    card.fill(theme.PANEL, radius=6)
    card.fill(run.color, FRect(0, 0, 4, card.height), radius=2)
    taken = _draw_headline(card, view.headline, moment, lead) if view.headline else 0.0
    name = shorten(run.name, 15, card.width - taken - 30, True)
    card.text(name, 15, run.color, True, midleft=(14, 15))
    if view.setting is None:
        return
    card.text(f"{figure(moment.speed / KMH)} km/h", 12, theme.TEXT, midleft=(14, 37))
    if view.setting.traffic:
        card.text(f"gear {gear_name(moment['gear'])}", 12, theme.FAINT_TEXT, midleft=(76, 37))
    elif alarm := _alarm(moment):
        card.tag(alarm, 9, plate=theme.ALARM, midleft=(76, 37))


def _draw_headline(card: Canvas, headline: Headline, moment: Moment, lead: Moment) -> float:
    """Returns the width that the figure takes."""
    right, final, best = card.width - 12, headline.final(moment.run), headline.final(lead.run)
    value = headline.so_far(moment) * headline.factor if final is None else final
    unit = f" {headline.unit}" if headline.unit.isalpha() else headline.unit
    words = "–" if math.isnan(value) else figure(value, headline.digits) + unit
    place = card.text(words, 20, theme.TEXT, True, midright=(right, 16))
    note = headline.title
    if moment.run.episode != lead.run.episode:
        note = OTHER_EPISODE
    elif final is None and headline.metric != "distance":
        note = "so far" if headline.unit else f"{note} so far"
    elif final is not None and best and moment.run is not lead.run:
        ratio = final / best
        gap = f"{ratio:.1f}×" if ratio >= 2.0 else f"{figure(100.0 * (ratio - 1.0), 1, '+')}%"
        note = f"{gap} against {lead.run.name}"
    if card.width > _ROOMY_CARD:
        note = shorten(note, 11, card.width - 135)
        card.text(note, 11, theme.FAINT_TEXT, midright=(right, 37))
    return place.width


def _alarm(moment: Moment) -> str | None:
    if moment.ended_as("rolled"):
        return "ROLLED"
    if abs(moment.run.sideslip[moment.index]) > SPIN_ANGLE:
        return "SPIN"
    if moment.ended_as("spun"):
        return "SPUN"
    return "LOCK" if moment.locked.any() else None

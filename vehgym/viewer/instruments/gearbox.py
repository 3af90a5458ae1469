"""The gearbox as a wiring diagram: a rail for each member, and a rung for what joins them.

It is laid out from the gearbox's own description, so it fits a user's as well.
"""

from collections.abc import Mapping

import numpy as np
from pygame import FRect

from vehgym.params.gear_train import HOUSING
from vehgym.viewer import theme
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.instruments import TITLE_HEIGHT, Reading, draw_title
from vehgym.viewer.lettering import shorten
from vehgym.viewer.meta import Gearbox
from vehgym.viewer.run import Moment

_ENGINE = "engine"
_RAILS_LEFT = 88
_PRESSED = 0.12  # share of line pressure from which the plates touch
_SLIPPING = 1.0  # rad/s
_FOOT = 46  # for the clutches' names and pressures, and the key


def gear_name(gear: float | np.ndarray) -> str:
    return {-1: "R", 0: "N"}.get(round(float(gear)), str(round(float(gear))))


def draw_gearbox(canvas: Canvas, reading: Reading) -> None:
    moment, run = reading.lead, reading.lead.run
    box = run.driveline.gearbox
    draw_title(canvas, "Gearbox" + (f" · {shorten(run.name, 12, 110)}" * bool(reading.moments[1:])))
    gears = dict.fromkeys(map(gear_name, (moment["gear"], moment["next_gear"])))
    canvas.text(" → ".join(gears), 18, run.color, True, midright=(canvas.width - 12, 17))

    fixed = [(list(dict(part).values()), "SRC") for part in box.planetary]
    fixed += [([mesh.driver, mesh.driven], "••") for mesh in box.mesh]
    clutches = [("lock", (_ENGINE, "input")), *((n, c.joins) for n, c in box.clutches.items())]
    clutches = clutches[: len(moment["clutch_pressure"])]
    rails = _lay_rails(canvas, box, [*(j for _, j in clutches), *(j for j, _ in fixed)])
    rungs = np.linspace(_RAILS_LEFT + 12, canvas.width - 22, 1 + len(clutches) + len(fixed))

    _draw_converter(canvas, rungs[0], rails)
    for index, (name, joins) in enumerate(clutches):
        _draw_clutch(canvas, moment, index, name, rungs[1 + index], [rails[m] for m in joins])
    for x, (members, letters) in zip(rungs[1 + len(clutches) :], fixed, strict=True):
        _draw_gearing(canvas, x, [rails[member] for member in members], letters)
    x = 12.0
    for words, color in (("open", theme.OUTLINE), ("slipping", theme.FORCE), ("held", run.color)):
        canvas.fill(color, FRect(x, canvas.height - 14, 8, 4))
        x = (
            canvas.text(words, 10, theme.FAINT_TEXT, midleft=(x + 12, canvas.height - 12)).right
            + 10
        )
    if box.planetary:
        place = (canvas.width - 12, canvas.height - 12)
        canvas.text("S sun, R ring, C carrier", 10, theme.FAINT_TEXT, midright=place)


def _lay_rails(canvas: Canvas, box: Gearbox, joints: list) -> dict[str, float]:
    """Draws them, and returns each one's height."""
    used = [member for members in joints for member in members]
    inner = [m for m in dict.fromkeys([*box.members, *used]) if m not in ("output", HOUSING)]
    names = list(
        dict.fromkeys([_ENGINE, "input", *inner, "output", *[HOUSING] * (HOUSING in used)])
    )
    heights = np.linspace(TITLE_HEIGHT + 12, canvas.height - _FOOT - 8, len(names)).round()
    for name, y in zip(names, heights.tolist(), strict=True):
        label = shorten(name.replace("_", " "), 10, _RAILS_LEFT - 16)
        canvas.text(label, 10, theme.FAINT_TEXT, midleft=(12, y))
        canvas.fill(theme.GRID, FRect(_RAILS_LEFT, y - 1, canvas.width - _RAILS_LEFT - 12, 2))
        for x in np.arange(_RAILS_LEFT + 4, canvas.width - 12, 8.0) if name == HOUSING else ():
            canvas.line(theme.GRID, [complex(x, y), complex(x - 4, y + 5)])
    return dict(zip(names, heights.tolist(), strict=True))


def _draw_converter(canvas: Canvas, x: float, rails: Mapping[str, float]) -> None:
    top, bottom = rails[_ENGINE], rails["input"]
    middle, radius = complex(x, (top + bottom) / 2), min((bottom - top) / 2 - 3, 8.0)
    canvas.fill(theme.FAINT_TEXT, FRect(x - 1, top, 2, bottom - top))
    canvas.circle(theme.PANEL, middle, radius)
    canvas.circle(theme.FAINT_TEXT, middle, radius, 1.5)
    canvas.line(theme.FAINT_TEXT, [middle - radius, middle + radius])
    canvas.text("TC", 11, theme.FAINT_TEXT, center=(x, canvas.height - _FOOT + 8))


def _draw_clutch(
    canvas: Canvas, moment: Moment, index: int, name: str, x: float, ends: list[float]
) -> None:
    pressure = min(max(float(moment["clutch_pressure"][index]), 0.0), 1.0)
    pressed, slipping = pressure > _PRESSED, abs(moment["clutch_slip"][index]) > _SLIPPING
    color = theme.OUTLINE if not pressed else theme.FORCE if slipping else moment.run.color
    top, bottom = sorted(ends)
    plates = top + min((bottom - top) / 2, 11.0)
    gap = (
        0.0 if pressed and not slipping else 1.0 if pressed else 2.5
    )  # the state shows in shape too
    canvas.fill(color, FRect(x - 1, top, 2, plates - gap - top))
    canvas.fill(color, FRect(x - 1, plates + gap, 2, bottom - plates - gap))
    for y in (plates - gap - 3, plates + gap):
        canvas.fill(color, FRect(x - 8, y, 16, 3))
    for y in ends:
        canvas.circle(color, complex(x, y), 3.0)
    y = canvas.height - _FOOT + 8
    label = shorten(name, 11, 28, True) if index else "LU"
    canvas.text(label, 11, color if pressed else theme.FAINT_TEXT, pressed, center=(x, y))
    canvas.fill(theme.GRID, FRect(x - 9, y + 10, 18, 3))
    if pressure > 0.02:
        canvas.fill(color, FRect(x - 9, y + 10, 18 * pressure, 3))


def _draw_gearing(canvas: Canvas, x: float, ends: list[float], letters: str) -> None:
    canvas.fill(theme.FAINT_TEXT, FRect(x - 1, min(ends), 2, max(ends) - min(ends)))
    for y, letter in zip(ends, letters, strict=True):
        canvas.circle(theme.FAINT_TEXT, complex(x, y), 7.0)
        canvas.text(letter, 9, theme.BACKGROUND, True, center=(x, y))

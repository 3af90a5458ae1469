"""What each reward term has cost so far: the reason why one run scores above another."""

from pygame import FRect

from vehgym.viewer import theme
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.instruments import TITLE_HEIGHT, Reading, draw_title
from vehgym.viewer.lettering import figure, shorten

_BARS_LEFT, _COLUMN = 88, 50
_MOST_COLUMNS = 3  # of figures; further runs have bars only
_LEAST_ROW = 12


def draw_rewards(canvas: Canvas, reading: Reading) -> None:
    draw_title(canvas, "Reward so far")
    moments, room = reading.moments, canvas.height - TITLE_HEIGHT - 8
    totals = [{term: sums[m.index] for term, sums in m.run.rewards.items()} for m in moments]
    terms = list(totals[0])[: int(room // _LEAST_ROW) - 1]
    row = min(room / (len(terms) + 1), 24.0)
    columns = min(len(moments), _MOST_COLUMNS)
    right = canvas.width - 12
    longest = right - columns * _COLUMN - _BARS_LEFT
    largest = max([1.0, *(abs(value) for each in totals for value in each.values())])
    thickness = min((row - 5) / len(moments), 8.0)

    def write(name: str, values: list[float], y: float, bold: bool) -> None:
        color = theme.TEXT if bold else theme.FAINT_TEXT
        canvas.text(shorten(name, 11, _BARS_LEFT - 16), 11, color, bold, midleft=(12, y))
        for column, (moment, value) in enumerate(zip(moments[:columns], values, strict=False)):
            x = right - (columns - 1 - column) * _COLUMN
            words = figure(value, int(abs(value) < 999.95)) if moment.run.rewards else "none"
            canvas.text(words, 11, moment.run.color, bold, midright=(x, y))

    for number, term in enumerate(terms):
        y, values = TITLE_HEIGHT + (number + 0.5) * row, [each.get(term, 0.0) for each in totals]
        write(term.replace("_", " "), values, y, False)
        for place, (moment, value) in enumerate(zip(moments, values, strict=True)):
            top = y + (place - len(moments) / 2) * thickness
            length = longest * abs(value) / largest
            if length > 0.3:
                canvas.fill(moment.run.color, FRect(_BARS_LEFT, top, length, thickness - 1))
    y = TITLE_HEIGHT + len(terms) * row + 1
    canvas.fill(theme.GRID, FRect(12, y, right - 12, 1))
    write("score", [sum(each.values()) for each in totals], y + row / 2 + 1, True)

"""Finding a table's header, and the wanted columns in it."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from vehgym.params.table_numbers import NUMBER
from vehgym.params.table_rows import COMMENT, Row
from vehgym.params.units import Unit, find_unit, squash

HEAD_LINES = 200  # how far down the header may be
_MAX_HEADING = 100  # longer text is prose
_MAX_SPACED_HEADER = 5000
_BRACKETS = re.compile(r"(.*)[(\[{]([^()\[\]{}]*)[)\]}](.*)")


@dataclass(frozen=True)
class Column:
    """A column to look for. Aliases and implied headings are written squashed."""

    name: str
    units: tuple[Unit, ...]
    aliases: tuple[str, ...] = ()
    implied: Mapping[str, str] = field(default_factory=dict)  # whole heading: its unit
    default_unit: str = ""  # what the bare name or an alias means
    required: bool = True

    @cached_property
    def names(self) -> tuple[str, ...]:
        return squash(self.name), *self.aliases


class Heading(NamedTuple):
    """A header cell that may be a wanted column."""

    position: int
    text: str
    unit: str  # as written, perhaps unknown or empty
    exact: bool  # a name of the column, not a phrase with that name in it
    rank: int  # the lowest wins


class Header(NamedTuple):
    """A row that may be the header."""

    line: int
    width: int
    headings: dict[str, list[Heading]]  # by column name; several if they are equally good
    units: Row | None
    data_line: int | None
    numbers: int  # how many of its columns hold a number on the data line
    standing: int  # 2 for an ordinary row, 1 for a comment, 0 for no header at all

    @property
    def merit(self) -> tuple[int, ...]:
        """Highest for the real header: the fullest one right above the earliest numbers."""
        if self.data_line and self.numbers:
            # One number alone may be a stray one, in the details under a title.
            return min(self.numbers, 2), -self.data_line, self.numbers, self.standing, self.line
        return 0, self.standing, -self.line


def find_headers(
    rows: Sequence[Row], separator: str, columns: Sequence[Column], headerless: bool
) -> Iterator[Header]:
    """Each row that names the required columns. A title may do so too."""
    required = [column.name for column in columns if column.required]
    content = [row for row in rows if not COMMENT.match(row[1][0])]
    if headerless and content:
        line, cells = content[0]
        filled = [position for position, cell in enumerate(cells) if cell.strip()]
        if len(filled) == len(required) and all(_is_number(cells, at) for at in filled):
            headings = {
                name: [Heading(at, name, "", True, 0)]
                for name, at in zip(required, filled, strict=True)
            }
            yield Header(line, len(cells), headings, None, line, len(filled), 0)

    for line, cells in rows:
        if _is_data(cells):
            continue
        comment = COMMENT.match(cells[0])
        cells = [cells[0][comment.end() if comment else 0 :], *cells[1:]]
        # EPA files have tabs between the numbers, but both headings in one cell.
        if separator == " " or not "".join(cells[1:]).strip():
            cells = _split_at_spaces(" ".join(cells), columns)
        headings = _match_row(cells, columns)
        needed = {headings[name][0].position for name in required if name in headings}
        if len(needed) < len(required):  # one is missing, or a wrong separator left them joined
            continue
        below = [row for row in content if row[0] > line]
        units = None
        if below and not any(_is_number(below[0][1], at) for at in needed):
            units = below.pop(0)
        data_line, data = below[0] if below else (None, [])
        numbers = sum(_is_number(data, at) for at in {f[0].position for f in headings.values()})
        yield Header(line, len(cells), headings, units, data_line, numbers, 1 if comment else 2)


def _is_data(cells: Sequence[str]) -> bool:
    text = "".join(cells)
    return _is_number(cells, 0) or sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))


def _is_number(cells: Sequence[str], position: int) -> bool:
    return position < len(cells) and bool(NUMBER.fullmatch(cells[position]))


def _split_at_spaces(text: str, columns: Sequence[Column]) -> list[str]:
    """Headings, where spaces stand both between and inside them."""
    words = re.findall(r"[^\s(\[]+(?:\s*[(\[][^)\]]{0,40}[)\]])*", text[:_MAX_SPACED_HEADER])
    names = [name for column in columns for name in column.names]
    headings = []
    while words:
        first = squash(words[0])
        longest = min(6, len(words)) if any(name.startswith(first) for name in names) else 1
        count = next((n for n in range(longest, 1, -1) if _is_exact(words[:n], columns)), 1)
        headings.append(" ".join(words[:count]))
        del words[:count]
    return headings


def _is_exact(words: Sequence[str], columns: Sequence[Column]) -> bool:
    return any(_exact_unit(" ".join(words), column) is not None for column in columns)


def _match_row(cells: Sequence[str], columns: Sequence[Column]) -> dict[str, list[Heading]]:
    matches = {
        column.name: [
            heading for at, cell in enumerate(cells) if (heading := _match(at, cell, column))
        ]
        for column in columns
    }
    # `slip angle` has the word `slip` in it, but is another column's own name.
    taken = {heading.position for found in matches.values() for heading in found if heading.exact}
    best = {}
    for name, found in matches.items():
        if free := [heading for heading in found if heading.exact or heading.position not in taken]:
            rank = min(heading.rank for heading in free)
            best[name] = [heading for heading in free if heading.rank == rank]
    return best


def _match(position: int, cell: str, column: Column) -> Heading | None:
    if len(cell) > _MAX_HEADING:
        return None
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    unit = _exact_unit(text, column)
    exact = unit is not None
    if unit is None:
        unit = _phrase_unit(text, column)
    if unit is None:
        return None
    known = find_unit(unit, column.units) is not None
    if exact and (known or not unit):
        rank = 0 if known else 1 if len(text) > 1 else 2  # a lone T or V may be anything
    else:
        rank = 3 if known else 4 if exact else 5
    return Heading(position, text, unit, exact, rank)


def _exact_unit(text: str, column: Column) -> str | None:
    """The unit, or "", in a heading that has only a name of `column` besides; else None."""
    names = column.names
    if brackets := _BRACKETS.fullmatch(text):
        name = squash(brackets[1] + brackets[3])
        return brackets[2].strip() if name in names or name in column.implied else None
    squashed = squash(text)
    if squashed in column.implied:
        return column.implied[squashed]
    if squashed in names:
        return ""
    for name in names:
        if squashed.startswith(name) and (len(name) > 1 or not text[1:2].isalpha()):  # t/s, not Ts
            rest = squashed.removeprefix(name).removeprefix("in")
            if not rest.isdigit() and (unit := find_unit(rest, column.units)):
                return unit.name
    return None


def _phrase_unit(text: str, column: Column) -> str | None:
    """The unit, or "", in a heading such as `GPS speed (km/h)`; None if it lacks the name."""
    words = re.findall(r"[^\W_]+|[%°]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    names = tuple(name for name in column.names if len(name) > 1)
    if not any(word.startswith(names) for word in words):
        return None
    if brackets := _BRACKETS.fullmatch(text):
        return brackets[2].strip()
    endings = (" ".join(words[start:]) for start in range(1, len(words)))
    return next((end for end in endings if not end.isdigit() and find_unit(end, column.units)), "")

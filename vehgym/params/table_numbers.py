"""Turning a table's cells into numbers."""

import math
import re
from collections.abc import Sequence

import numpy as np

from vehgym.params.units import Unit, find_unit

_GAP = re.compile(r"[\xa0\u202f'’]")  # between thousands, in French and Swiss spreadsheets
NUMBER = re.compile(
    rf"\s*([-+−]?[.,]?\d+(?:{_GAP.pattern}\d{{3}})*(?:[.,]\d+)*\.?(?:[eE][-+]?\d+)?)"  # either mark
    r"\s*((?:[^\W\d_]|[%°])[^\s,;|]*)?\s*"  # perhaps its unit
)
_OTHER = {".": ",", ",": "."}
_THOUSANDS = {
    mark: re.compile(rf"\s*[-+−]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?(?![\d.,eE])")
    for mark, other in _OTHER.items()
}


def decimal_mark(columns: Sequence[Sequence[str]], lines: Sequence[int], semicolons: bool) -> str:
    """The file's decimal mark, shown by any number in which it cannot group thousands."""
    if not any("," in "".join(cells) for cells in columns):
        return "."
    point, comma = (_first_with(mark, columns, lines, decimal=True) for mark in ".,")
    if point and comma:
        (line, cell), (earlier_line, earlier) = sorted((point, comma), reverse=True)
        raise ValueError(
            f"line {line}: {cell!r} has another decimal mark than {earlier!r} on line"
            f" {earlier_line}; use one throughout"
        )
    if point:
        return "."
    if comma or semicolons:
        return ","
    if doubtful := _first_with(",", columns, lines, decimal=False):
        raise ValueError(
            f"line {doubtful[0]}: the comma in {doubtful[1]!r} may mark decimals or thousands;"
            " save the file with decimal points and no thousands separators"
        )
    return "."


def _first_with(
    mark: str, columns: Sequence[Sequence[str]], lines: Sequence[int], decimal: bool
) -> tuple[int, str] | None:
    """The first line and number with `mark`; if `decimal`, where it cannot group thousands."""
    columns = [cells for cells in columns if mark in "".join(cells)]
    for line, *cells in zip(lines, *columns, strict=False):
        for cell in cells:
            if mark not in cell or (decimal and _THOUSANDS[mark].match(cell)):
                continue
            if NUMBER.fullmatch(cell):
                return line, cell.strip()
    return None


def parse_numbers(
    name: str, cells: Sequence[str], lines: Sequence[int], mark: str, unit: Unit | None
) -> np.ndarray:
    """One finite number for each cell, as written. A cell may repeat its column's `unit`."""
    numbers = _plain_numbers(cells, mark)
    if numbers is None:
        numbers = np.array([_dressed_number(cell, mark, unit) for cell in cells])
    for row in np.flatnonzero(~np.isfinite(numbers))[:1]:
        cell = cells[row].strip()
        cause = f"is {cell[:40]!r}, not a finite number" if cell else "is empty"
        raise ValueError(f"line {lines[row]}: {name} {cause}")
    return numbers


def _plain_numbers(cells: Sequence[str], mark: str) -> np.ndarray | None:
    """The fast way, for a column with nothing but bare numbers."""
    text = "".join(cells)
    if _OTHER[mark] in text or "_" in text:  # float() would take 1_0 for 10
        return None
    try:
        return np.array([float(cell.replace(mark, ".")) for cell in cells])
    except ValueError:
        return None


def _dressed_number(cell: str, mark: str, unit: Unit | None) -> float:
    """A number with thousands separators, a typographic minus or a unit; NaN if it is none."""
    match = NUMBER.fullmatch(cell)
    if not match or (match[2] and not (unit and find_unit(match[2], [unit]))):
        return math.nan
    digits, grouping = _GAP.sub("", match[1]), _OTHER[mark]
    if grouping in digits and not _THOUSANDS[grouping].fullmatch(digits):
        return math.nan
    try:
        return float(digits.replace(grouping, "").replace(mark, ".").replace("−", "-"))
    except ValueError:
        return math.nan

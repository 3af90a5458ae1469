"""The one reader of users' tables: named columns of numbers from text files and workbooks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vehgym.params.table_header import HEAD_LINES, Column, Header, Heading, find_headers
from vehgym.params.table_numbers import NUMBER, decimal_mark, parse_numbers
from vehgym.params.table_rows import COMMENT, SEPARATORS, Row, read_lines, read_sheets, split_lines
from vehgym.params.units import Unit, find_unit, squash
from vehgym.storage import PathLike

__all__ = ["Column", "Series", "Table", "read_table"]


@dataclass(frozen=True, eq=False)
class Series:
    """One column. With no `unit`, `values` are as written; with one, they are in SI."""

    heading: str
    unit: Unit | None
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    columns: dict[str, Series]  # an optional column is left out if it is absent or unused
    header_line: int
    lines: list[int]  # each row's line in the file, or row in the sheet

    def error(self, cause: str, row: int | None = None) -> ValueError:
        """The error for a fault in a row of values or, with no `row`, in the header."""
        line = self.header_line if row is None else self.lines[row]
        return ValueError(f"{self.path}: line {line}: {cause}")


def read_table(
    path: PathLike,
    columns: Sequence[Column],
    units: Mapping[str, Unit] | None = None,
    headerless: bool = False,
) -> Table:
    """Read `columns` from a CSV, TSV, text or xlsx file.

    `units` are the user's own word, by column name, and must not contradict the file. If
    `headerless`, a file of bare numbers may hold just the required columns, in order.
    """
    path = Path(path)
    try:
        if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
            raise ValueError(f"{path.suffix} files are not read; save it as xlsx or CSV")
        read = _read_workbook if path.suffix.lower() in (".xlsx", ".xlsm") else _read_text
        header, rows, separator = read(path, columns, headerless)
        rows = [row for row in rows if not COMMENT.match(row[1][0])]
        if not rows:
            raise ValueError(f"line {header.line}: no rows of numbers follow the header")
        _check_widths(rows, header, separator)
        lines = [line for line, _ in rows]
        series = _read_columns(columns, units or {}, header, rows, lines, separator)
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror or error}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return Table(path, series, header.line, lines)


def _read_text(
    path: Path, columns: Sequence[Column], headerless: bool
) -> tuple[Header, list[Row], str]:
    lines = read_lines(path)
    heads = {each: split_lines(lines[:HEAD_LINES], each, trial=True) for each in SEPARATORS}
    found = [
        (header, separator)
        for separator, head in heads.items()
        for header in find_headers(head, separator, columns, headerless)
    ]
    if not found:
        raise _no_header(columns, heads["\t"], "UTF-8 text")
    header, separator = max(found, key=lambda pair: pair[0].merit)
    skip = header.data_line - 1 if header.data_line else HEAD_LINES
    return header, split_lines(lines, separator, skip), separator


def _read_workbook(
    path: Path, columns: Sequence[Column], headerless: bool
) -> tuple[Header, list[Row], str]:
    sheets = read_sheets(path)
    found = {}
    for title, rows in sheets.items():
        headers = find_headers(rows[:HEAD_LINES], "", columns, headerless)
        if header := max(headers, key=lambda header: header.merit, default=None):
            found[title] = header
    if not found:
        raise _no_header(columns, next(filter(None, sheets.values()), []), "a workbook")
    # A cover sheet may name the columns too, but has no numbers under them.
    filled = [title for title, header in found.items() if header.numbers]
    if len(filled) > 1:
        raise ValueError(f"sheets {' and '.join(map(repr, filled))} each hold a table; keep one")
    title = (filled or list(found))[0]
    header = found[title]
    return header, [row for row in sheets[title] if row[0] >= (header.data_line or np.inf)], ""


def _no_header(columns: Sequence[Column], head: Sequence[Row], kind: str) -> ValueError:
    if not head:
        return ValueError("it is empty")
    required = [column for column in columns if column.required]
    example = ", ".join(f"{column.name} ({column.units[0].name})" for column in required)
    line, cells = head[0]
    return ValueError(
        f"no header names the columns {' and '.join(column.name for column in required)},"
        f" as in {example!r}; read as {kind}, line {line} is {' '.join(cells)[:60]!r}"
    )


def _check_widths(rows: Sequence[Row], header: Header, separator: str) -> None:
    """Refuse a row whose cells may have slid into other columns. In a sheet they cannot."""
    for line, cells in rows if separator else ():
        if len(cells) == header.width:
            continue
        if separator == " " or "".join(cells[header.width :]).strip():
            hint = {
                ",": "; decimal commas need semicolons or tabs between the cells",
                " ": "; with spaces between cells, none may be empty or have spaces in it",
            }.get(separator, "")
            raise ValueError(
                f"line {line}: {len(cells)} cells, but line {header.line} has {header.width}{hint}"
            )


def _read_columns(
    columns: Sequence[Column],
    units: Mapping[str, Unit],
    header: Header,
    rows: Sequence[Row],
    lines: Sequence[int],
    separator: str,
) -> dict[str, Series]:
    used = []
    for column in columns:
        if column.name in header.headings:
            heading = _choose(column, header, units.get(column.name))
            at = heading.position
            cells = [row[at] if at < len(row) else "" for _, row in rows]
            # Some of FASTSim's files start an unused column with zeros, then leave it empty.
            if column.required or cells[-1].strip() or "".join(cells).strip("0 "):
                used.append((column, heading, cells))
    mark = decimal_mark([cells for *_, cells in used], lines, semicolons=separator == ";")
    series = {}
    for column, heading, cells in used:
        unit = _settle_unit(column, heading, header, (lines[0], cells), units.get(column.name))
        numbers = parse_numbers(column.name, cells, lines, mark, unit)
        with np.errstate(over="ignore"):
            series[column.name] = Series(heading.text, unit, numbers * (unit.scale if unit else 1))
    return series


def _choose(column: Column, header: Header, given: Unit | None) -> Heading:
    found = header.headings[column.name]
    found = [each for each in found if given and find_unit(each.unit, [given])] or found
    if len(found) > 1:
        raise ValueError(
            f"line {header.line}: {found[0].text!r} and {found[1].text!r} could each be"
            f" the {column.name}; keep one, or name the right one"
            f" '{column.name} ({column.units[0].name})' with its own unit"
        )
    return found[0]


def _settle_unit(
    column: Column, heading: Heading, header: Header, data: Row, given: Unit | None
) -> Unit | None:
    """The unit on which the heading, the units row, the first cell and the user agree."""
    written = [(header.line, heading.unit)]
    if header.units and heading.position < len(header.units[1]):
        written.append((header.units[0], header.units[1][heading.position].strip(" ()[]")))
    first = NUMBER.fullmatch(data[1][0])
    if first and first[2] and find_unit(first[2], column.units):
        written.append((data[0], first[2]))

    unit, origin = given, "was given"
    for line, text in written:
        found = find_unit(text, column.units)
        if found is None and squash(text) not in ("", "-"):
            raise ValueError(
                f"line {line}: unknown unit {text[:40]!r} for {heading.text!r};"
                f" use one of {', '.join(each.name for each in column.units)}"
            )
        if found and unit and found != unit:
            raise ValueError(
                f"line {line}: {column.name} is in {found.name}, but {unit.name} {origin}"
            )
        if found:
            unit, origin = found, f"is named on line {line}"
    return unit or (find_unit(column.default_unit, column.units) if heading.exact else None)

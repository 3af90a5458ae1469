"""Splitting a text file or a workbook into numbered rows of text cells."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MAX_BYTES = 64 << 20
MAX_LINES = 1 << 20  # as many as a sheet holds
SEPARATORS = ("\t", ";", ",", "|", " ")  # those that are rarest inside a cell come first

# The look-ahead keeps a spreadsheet's #N/A or #DIV/0! from passing as a comment.
COMMENT = re.compile(r"\s*(#(?!N/A|NV\b|[A-Z/0]+[!?])|//|%(?= \w))")

Row = tuple[int, list[str]]  # line number from 1, cells


def read_lines(path: Path) -> list[str]:
    _check_size(path.stat().st_size)
    # Numbers are ASCII, so a stray byte in a title or a note need not stop the reading.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    _check_length(text.count("\n"))
    return text.split("\n")


def split_lines(lines: list[str], separator: str, skip: int = 0, trial: bool = False) -> list[Row]:
    """The rows that hold something. A `trial` of a separator overlooks faulty quotes."""
    lines = lines[skip:]
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, done = [], 0
    try:
        for cells in reader:
            if reader.line_num > done + 1 and not trial:  # an open quote would swallow rows
                list(csv.reader(lines[done : reader.line_num], reader.dialect, strict=True))
            if "".join(cells).strip():
                rows.append((skip + done + 1, cells))
            done = reader.line_num
    except csv.Error:
        if not trial:
            raise ValueError(
                f"line {skip + done + 1}: a quote is not closed, or a cell is far too long"
            ) from None
    return rows


def read_sheets(path: Path) -> dict[str, list[Row]]:
    """The rows that hold something, for each visible sheet."""
    import openpyxl  # type: ignore[import-untyped]

    _check_size(path.stat().st_size)
    # openpyxl warns of styles that it drops, and has no one exception for a damaged file.
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            _check_size(sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: list(_sheet_rows(sheet)) for sheet in visible}
        except Exception as error:
            raise ValueError(f"cannot be read as an xlsx workbook: {error}") from error


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record too small a range
    for number, row in enumerate(sheet.iter_rows(), 1):
        _check_length(number)
        cells = [_cell_text(cell) for cell in row]
        if "".join(cells).strip():
            yield number, cells


def _cell_text(cell: Any) -> str:
    # A cell that shows 5% holds 0.05, unless its format has the sign as quoted or escaped text.
    if type(cell.value) in (int, float) and re.search(r'(?<![\\"])%(?!")', cell.number_format):
        return f"{cell.value * 100:.15g}%"
    return "" if cell.value is None else str(cell.value)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"it holds more than the limit of {MAX_BYTES >> 20} MiB")


def _check_length(lines: int) -> None:
    if lines > MAX_LINES:
        raise ValueError(f"it has more than the limit of {MAX_LINES:,} lines")

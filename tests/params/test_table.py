import re
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from vehgym.params.table import Column, read_table
from vehgym.params.table_rows import MAX_BYTES, MAX_LINES
from vehgym.params.units import ANGLE, RATIO, SPEED, TIME, find_unit

COLUMNS = (Column("time", TIME), Column("speed", SPEED), Column("grade", RATIO, required=False))
HEADER = "time (s),speed (m/s)\n"
SEMICOLONS = "time (s);speed (m/s)\n"


@pytest.fixture
def read(tmp_path):
    def read(content, columns=COLUMNS, name="log.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, columns, **options)

    return read


def workbook(path, formats=(), **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell, number_format in formats:
            sheet[cell].number_format = number_format
    book.save(path)
    return path


LAYOUTS = {
    "clean": HEADER + "0,1.5\n2,-3\n",
    "decimal commas": "time [s];speed [m/s]\n0;1,5\n2;-3\n",
    "quoted decimal commas": HEADER + '0,"1,5"\n2,-3\n',
    "tabs": "Time, s\tSpeed, m/s\n0\t1,5\n2\t-3\n",
    "aligned with tabs": "time_s\t\tspeed_mps\n0\t1.5\n2\t\t-3\n",
    "spaces": "  time (s)   speed in m/s  note\n  0   1.5  a\n  2    -3  b\n",
    "windows": "\ufeffTIME_S,SPEED_MPS,\r\n0,1.5,\r\n\r\n2,-3,\r\n,,\r\n",
    "old mac": "time/s,speed/(m/s)\r0,1.5\r2,-3",
    "titles": "Speed vs time\nmass,1500,1200\n\n" + HEADER + "0,1.5\n2,-3\n",
    "title with the names": "Speed over time\ntime_s speed_mps\n0 1.5\n2 -3\n",
    "units row": "time,speed\n[s],[m/s]\n0,1.5\n2,-3\n",
    "units in cells": "time,speed\n0 s,1.5 m/s\n2 s,−3 m/s\n",
    "quotes": '"time (s)", "speed\n(m/s)", "note"\n"0", "1.5", "a,\nb"\n"2", "-3", ""\n',
    "comments": "# by hand\n" + HEADER + "# time and speed\n0,1.5\n// turn\n2,-3\n",
    "numpy": "# time_s speed_mps\n0.0e+00 1.5e+00\n2.0e+00 -3.0e+00\n",
    "pandas": ",time_s,speed_mps\n0,0,1.5\n1,2,-3\n",
    "others": "note,engine speed (rpm),GPS speed (m/s),time_s\nidle,800,1.5,0\n,n/a,-3,2\n",
    "empty optional column": "time_s,speed_mps,grade\n0,1.5,\n2,-3,\n",
    "abandoned optional column": "time_s,speed_mps,grade\n0,1.5,0\n2,-3,\n",
    "other units": "time (ms),speed (km/h)\n0,5.4\n2000,-10.8\n",
    "windows-1252 note": b"time_s,speed_mps,note\n0,1.5,Stra\xdfe\n2,-3,\n",
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_a_layout_reads_like_a_clean_file(read, content):
    columns = read(content).columns
    assert list(columns) == ["time", "speed"]
    assert columns["time"].values == approx([0, 2])
    assert columns["speed"].values == approx([1.5, -3])


@pytest.mark.parametrize(
    ("content", "time", "speed"),
    [
        (HEADER + '"1,000",2.5\n', 1000, 2.5),
        (SEMICOLONS + "1.000;2,5\n", 1000, 2.5),
        (SEMICOLONS + "1.000,5;2\n", 1000.5, 2),
        (SEMICOLONS + "1\xa0000,5;2\n", 1000.5, 2),
        (SEMICOLONS + "1;2,500\n", 1, 2.5),
        (HEADER + "1.000,2.500\n", 1, 2.5),
    ],
)
def test_the_rest_of_the_file_tells_thousands_from_decimals(read, content, time, speed):
    assert [series.values[0] for series in read(content).columns.values()] == [time, speed]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        (HEADER, "line 1: no rows of numbers"),
        ("a,b\n0,1\n", "no header names the columns time and speed"),
        ("0,1\n1,2\n", "no header names"),
        (HEADER.encode("utf-16"), "read as UTF-8 text"),
        ("title\n\n" + HEADER + "0,1\n\n1,fast\n", "line 6: speed is 'fast'"),
        (HEADER + "0,n/a\n1,2\n", "line 2: speed is 'n/a'"),
        (HEADER + "0,1\n1,NaN\n", "line 3: speed is 'NaN'"),
        (HEADER + "0,1\n1,1_0\n", "line 3: speed is '1_0'"),
        (HEADER + "0,1\n#N/A,2\n", "line 3: time is '#N/A'"),
        (HEADER + "0,1\n1,2 mph\n", "line 3: speed is '2 mph'"),
        ("time,speed,grade\n0,1,2\n1,1,\n", "line 3: grade is empty"),
        (HEADER + "0,\n1,2\n", "line 2: speed is empty"),
        (HEADER + "0,1\n1\n", "line 3: speed is empty"),
        (HEADER + "0,1\n1,2,5\n", "line 3: 3 cells, but line 1 has 2; decimal commas"),
        ("time_s speed_mps rpm\n0 1 800\n1 900\n", "line 3: 2 cells, but line 1 has 3"),
        ('time_s,speed_mps,note\n0,1,"a\nb"\n1,,c\n', "line 4: speed is empty"),
        ('time_s,speed_mps,note\n0,1,a\n1,2,"b\n2,3,c\n', "line 3: a quote is not closed"),
        (HEADER + '0,1\n"1,000",2\n', "line 3: the comma in '1,000' may mark decimals or"),
        (SEMICOLONS + "0;1,5\n1;2.5\n", "line 3: '2.5' has another decimal mark"),
        ("time_s,speed (knots)\n0,1\n", "line 1: unknown unit 'knots'"),
        ("time_s,speed [0.1 km/h]\n0,1\n", "line 1: unknown unit '0.1 km/h'"),
        (HEADER + "s,mph\n0,1\n", "line 2: speed is in mph, but m/s is named on line 1"),
        ("time_s,speed_mph,speed_kph\n0,1,2\n", "'speed_mph' and 'speed_kph' could each be"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_cause(read, content, message):
    with pytest.raises(ValueError, match=r"log\.csv: .*" + re.escape(message)):
        read(content)


def test_a_unit_is_never_guessed(read):
    speed = read("time,speed\n0,36\n").columns["speed"]
    assert (speed.unit, speed.values[0]) == (None, 36)


def test_a_given_unit_picks_among_columns(read):
    table = read("time,speed_mph,speed_kph\n0,22,36\n", units={"speed": find_unit("kph", SPEED)})
    assert table.columns["speed"].values == approx([10])


def test_one_name_may_contain_another(read):
    columns = [Column("slip", RATIO), Column("slip angle", ANGLE)]
    table = read("Slip Angle (°),Wheel slip (%)\n180,5\n", columns)
    assert table.columns["slip"].values == approx([0.05])
    assert table.columns["slip angle"].values == approx([np.pi])


def test_a_workbook_gives_the_sheet_with_the_table(tmp_path):
    rows = [["Trip"], [], [None, "Time", "Speed"], [None, "s", "m/s"], [None, 0, "1.5", "a"]]
    path = workbook(tmp_path / "log.XLSX", Cover=[["time", "speed"], ["a", "b"]], Data=rows)
    table = read_table(path, COLUMNS)
    assert (table.lines, table.columns["speed"].values[0]) == ([5], 1.5)


@pytest.mark.parametrize(
    ("heading", "value", "number_format"),
    [("grade", 0.05, "0.0%"), ("grade (%)", 0.05, "0%"), ("grade (%)", 5, '0" %"')],
)
def test_a_percent_cell_means_what_it_shows(tmp_path, heading, value, number_format):
    rows = [["time", "speed", heading], [0, 0, value]]
    path = workbook(tmp_path / "log.xlsx", [("C2", number_format)], Data=rows)
    assert read_table(path, COLUMNS).columns["grade"].values == approx([0.05])


def test_faulty_workbooks(tmp_path, read):
    rows = [["time", "speed"], [0, 1], [], [1, "#DIV/0!"]]
    with pytest.raises(ValueError, match="line 4: speed is '#DIV/0!'"):
        read_table(workbook(tmp_path / "one.xlsx", A=rows), COLUMNS)
    with pytest.raises(ValueError, match="sheets 'A' and 'B' each hold a table"):
        read_table(workbook(tmp_path / "two.xlsx", A=rows, B=rows), COLUMNS)
    with pytest.raises(ValueError, match="cannot be read as an xlsx workbook"):
        read(HEADER, name="log.xlsx")
    with pytest.raises(ValueError, match="save it as xlsx or CSV"):
        read(HEADER, name="log.xls")


def test_size_limits(tmp_path, read):
    with pytest.raises(ValueError, match="limit of 1,048,576 lines"):
        read("\n" * (MAX_LINES + 1))
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.write(tmp_path / "big.csv", "sheet.xml")
    for name in ("big.csv", "big.xlsx"):
        with pytest.raises(ValueError, match="limit of 64 MiB"):
            read_table(tmp_path / name, COLUMNS)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    rows=st.lists(st.tuples(*[st.floats(-1e6, 1e6)] * 2), min_size=1, max_size=6),
    style=st.sampled_from([",.", ";.", ";,", "\t.", " .", "|."]),
    title=st.sampled_from(["", "Speed; time, and more\n\n", "# run 3\n"]),
    quote=st.sampled_from(["", '"']),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_numbers_survive_any_dialect(tmp_path_factory, rows, style, title, quote, newline):
    separator, mark = style
    cells = [("time (s)", "speed (m/s)"), *([repr(x).replace(".", mark) for x in r] for r in rows)]
    text = newline.join(separator.join(quote + cell + quote for cell in row) for row in cells)
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    path.write_bytes((title + text).encode())
    columns = read_table(path, COLUMNS).columns
    assert list(zip(columns["time"].values, columns["speed"].values, strict=True)) == rows

import dataclasses
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from vehgym.params.cycle import Cycle, load_cycle

MPH, KMH = 0.44704, 1 / 3.6
HEADER = "time (s),speed (m/s)\n"


@pytest.fixture
def load(tmp_path):
    def load(text, unit=None):
        path = tmp_path / "trip.csv"
        path.write_bytes(text.encode())
        return load_cycle(path, unit)

    return load


@pytest.mark.parametrize(
    ("name", "duration", "distance", "top_speed"),
    [
        ("udds", 1369, 11990, 56.7 * MPH),
        ("hwfet", 765, 16507, 59.9 * MPH),
        ("us06", 600, 12888, 80.3 * MPH),
        ("wltc", 1800, 23266, 131.3 * KMH),
    ],
)
def test_shipped_cycles_have_their_published_figures(name, duration, distance, top_speed):
    cycle = load_cycle(name.upper())
    assert cycle.name == name
    assert np.array_equal(cycle.time, np.arange(duration + 1))
    assert (cycle.duration, round(cycle.distance)) == (duration, distance)
    assert cycle.speed.max() == approx(top_speed)
    assert not cycle.grade.any()


@pytest.mark.parametrize(
    ("text", "unit", "speed"),
    [
        ("A.TXT\tA Schedule\r\nTest Time, secs Target Speed, mph\r\n0\t0\r\n1\t9", None, 9 * MPH),
        ('A.TXT\tA Schedule\n"Test Time, secs Target Speed, mph"\t\n0\t0\n1\t9', "MPH", 9 * MPH),
        ("A Schedule\nTest Time, secs\tTarget Speed, mph\n0\t0\n1\t9", None, 9 * MPH),
        ("seconds\tmph\n0\t0\n1\t9", None, 9 * MPH),
        ("Zeit [s];Geschwindigkeit [km/h]\n0;0\n1;4,5\n", None, 4.5 * KMH),
        ("t/s,v/(km h⁻¹)\n0,0\n1,9\n", None, 9 * KMH),
        ("timestamp,cycle_sec,timestep,speed_mph\n11:07,0,1,0\n11:08,1,1,9\n", None, 9 * MPH),
        ("time,speed\n1700000000,0\n1700000001,9\n", "kph", 9 * KMH),
        ("0 0\n1 9\n", "miles per hour", 9 * MPH),
    ],
)
def test_layouts_and_speed_units(load, text, unit, speed):
    cycle = load(text, unit)
    assert (cycle.name, list(cycle.time)) == ("trip", [0, 1])
    assert cycle.speed == approx([0, speed])


@pytest.mark.parametrize(
    ("header", "value", "grade"),
    [
        ("cycSecs,cycMps,cycGrade,cycRoadType", 0.05, 0.05),
        ("time_seconds,speed_meters_per_second,grade", 0.05, 0.05),
        ("time_s,mps,grade", -0.05, -0.05),
        ("time,speed_kmh,grade", 0, 0),
        ("time,speed_kmh,Grade (%)", 40, 0.4),
        ("time,speed_kmh,road_slope_percent", 5, 0.05),
        ("time,speed_kmh,gradient [-]", 0.05, 0.05),
        ("time,speed_kmh,slope (°)", 10, math.tan(math.radians(10))),
    ],
)
def test_grade(load, header, value, grade):
    assert load(f"{header}\n0,0,0\n1,2,{value}\n").grade == approx([0, grade])


@pytest.mark.parametrize(
    "time", [[0, 0.1, 0.2, 0.3, 1.3, 1.4], [0, 1, 2, 5, 6, 13], [0, 10, 20, 30, 40, 7200]]
)
def test_uneven_sampling_and_corner_points_are_kept(load, time):
    cycle = load(HEADER + "".join(f"{t},5\n" for t in time))
    assert list(cycle.time) == time
    assert cycle.distance == approx(5 * time[-1])


@pytest.mark.parametrize(
    ("text", "unit", "message"),
    [
        ("time,speed\n0,0\n1,1\n", None, "line 1: 'speed' has no unit"),
        ("0,0\n1,1\n", None, "or pass unit="),
        ("0,0,0\n1,1,0\n", "mph", "no header names the columns"),
        (HEADER + "0,0\n1,1\n", "mph", "line 1: speed is in m/s, but mph was given"),
        ("time_days,mph\n0,0\n1,1\n", None, "line 1: 'time_days' has no unit"),
        ("time,mph,grade\n0,0,0\n1,1,0.3\n", None, "line 1: 'grade' has no unit"),
        (HEADER + "0,0\n", None, "line 2: a cycle needs at least two samples"),
        (HEADER + "0,0\n\n2,1\n1,1\n", None, "line 5: time runs backwards, from 2 s to 1 s"),
        (HEADER + "0,0\n1,1\n1,2\n", None, "line 4: time repeats"),
        (HEADER + "0,0\n1,0\n2,0\n60,0\n61,0\n", None, "line 5: a gap in time, from 2 s to 60 s"),
        (HEADER + "0,0\n5,1\n10,2\n600,3\n", None, "line 5: a gap in time"),
        (HEADER + "0,0\n1,\n2,0\n", None, "line 3: speed is empty"),
        (HEADER + "0,0\n1,-1\n", None, "line 3: speed is negative"),
        (HEADER + "0,0\n1,71\n", None, "line 3: speed is 71 m/s, over the limit of 70"),
        (HEADER + "0,0\n7201,0\n", None, "line 3: the cycle runs past the limit of 7200 s"),
        ("time_s,mps,grade\n0,0,0\n1,1,5\n", None, "line 3: grade is 5 rise over run"),
        ("time,mph,grade_deg\n0,0,0\n1,1,180\n", None, "line 3: grade is"),
    ],
)
def test_an_error_names_the_line_and_the_cause(load, text, unit, message):
    with pytest.raises(ValueError, match=r"trip\.csv: .*" + re.escape(message)):
        load(text, unit)


@pytest.mark.parametrize(
    ("source", "unit", "message"),
    [
        ("wltp", None, "did you mean 'wltc'"),
        ("nowhere.csv", None, "cycle file not found"),
        (3, None, "must be a name or a path"),
        ("udds", "knots", "unknown speed unit 'knots'"),
    ],
)
def test_bad_arguments(source, unit, message):
    with pytest.raises(ValueError, match=message):
        load_cycle(source, unit)


def test_a_cycle_from_arrays_is_a_frozen_copy():
    speed = np.array([0.0, 10.0, 10.0])
    cycle = Cycle("ramp", [5, 15, 35], speed, grade=0.02)
    speed[1] = 99
    assert (cycle.duration, cycle.distance, list(cycle.grade)) == (30, 250, [0.02] * 3)
    assert load_cycle(cycle) is cycle
    assert dataclasses.replace(cycle, speed=cycle.speed / 2).distance == 125
    with pytest.raises(ValueError, match="read-only"):
        cycle.speed[0] = 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        cycle.name = "other"


@pytest.mark.parametrize(
    ("time", "speed", "message"),
    [
        ([0, 1], [0, 1, 2], "equally long"),
        ([0, 1], ["a", "b"], "must be numbers"),
        ([], [], "at least two samples"),
        ([0, 1], [0, math.nan], "index 1: speed is nan"),
        ([0, 2, 1], [0, 0, 0], "index 2: time runs backwards"),
    ],
)
def test_arrays_are_validated_like_files(time, speed, message):
    with pytest.raises(ValueError, match=message):
        Cycle("trip", time, speed)


PIECES = [*'0123456789,,;\t \n\n\n".-#(%\0', "e999", "1e308", "nan", "mph", "time", "speed"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.sampled_from(["", HEADER, "t;kph;grade (deg)\n0;0;0\n", "time_h mph\n0 0\n"]),
    st.lists(st.sampled_from(PIECES), max_size=25),
)
def test_any_text_gives_a_cycle_or_an_error_naming_the_file(tmp_path_factory, header, pieces):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_text(header + "".join(pieces), encoding="utf-8")
    try:
        cycle = load_cycle(path)
    except ValueError as error:
        assert str(error).startswith(f"{path}: ")
    else:
        assert (np.diff(cycle.time) > 0).all() and math.isfinite(cycle.distance)

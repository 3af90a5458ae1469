"""The speed and grade to follow over time: a drive cycle, or a trip that is made up on the way.

Both are straight lines between knots. A cursor holds the two knots around its time, so a trip of
any length takes no memory.
"""

import math
from collections.abc import Sequence

import numpy as np

from vehgym.params.cycle import MAX_DURATION, MAX_SPEED, Cycle
from vehgym.physics.common import clamp
from vehgym.physics.compiler import law, routine
from vehgym.sim.conditions import condition
from vehgym.sim.layout import Record, Signal, Tile
from vehgym.sim.random import Word, normal, uniform, word_at

NOW, AHEAD = 0, 1
_CURSORS = ("now", "ahead")
KNOT = np.dtype([("time", "f8"), ("speed", "f8"), ("grade", "f8")], align=True)

TRIP_CONDITIONS = (
    condition("trip_time", "s", "length of a generated trip", 300.0, 1.0, MAX_DURATION),
    condition("top_speed", "m/s", "of a generated trip", 25.0, 2.0, MAX_SPEED),
    condition("pace", "m/s²", "a generated trip's hardest acceleration", 1.5, 0.1, 5.0),
    condition("hills", "", "a generated trip's steepest grade", 0.0, 0.0, 0.3),
)

TRIP = (
    *(
        Signal(f"{end}_{name}", unit, f"of the knot {end} the cursor", _CURSORS)
        for end in ("before", "after")
        for name, unit in (("time", "s"), ("speed", "m/s"), ("grade", ""))
    ),
    Signal("knot", "", "number of the knot after the cursor", _CURSORS),
    Signal("goal", "m/s", "speed that the generated leg aims at", _CURSORS),
    Signal("goal_grade", "", "grade that it tends to", _CURSORS),
    Signal("urge", "m/s²", "how hard it gets there", _CURSORS),
    Signal("stay", "s", "for how much longer it cruises there", _CURSORS),
    Signal("last_knot", "", "of the cycle; 0 for a generated trip"),
    Signal("key", "", "of a generated trip", integer=True),
)

_KNOT_TIME = 2.0  # s
_STOP_CHANCE = 0.35  # of a leg, at up to town speeds
_TOWN_SPEED = 16.0  # m/s
_FULL_PACE_SPEED = 13.0  # m/s above which power, not pace, limits acceleration
_HILL_LENGTH = 150.0  # m


def pack_knots(cycles: Sequence[Cycle | None]) -> tuple[np.ndarray, list[list[int]]]:
    """All cycles' knots in one table, and each one's first and last row in it."""
    spans: dict[Cycle | None, list[int]] = {None: [0, 0]}
    rows = np.zeros((0, 3))
    for cycle in dict.fromkeys(filter(None, cycles)):
        spans[cycle] = [len(rows), len(rows) + len(cycle.time) - 1]
        rows = np.vstack([rows, np.column_stack([cycle.time, cycle.speed, cycle.grade])])
    return rows.reshape(-1).view(KNOT), [spans[cycle] for cycle in cycles]


@routine
def start_trip(tile: Tile, lane: int, span: np.ndarray, knots: Record, key: Word) -> float:
    """Returns the trip's duration [s]."""
    trip = tile.trip
    trip.last_knot[lane], trip.key[lane] = span[1], key
    for cursor in (NOW, AHEAD):
        trip.knot[cursor, lane] = span[0]
        if span[1]:
            first = knots[span[0]]
            trip.after_speed[cursor, lane], trip.after_grade[cursor, lane] = (
                first.speed,
                first.grade,
            )
        _next_knot(tile, lane, cursor, knots)
    return knots[span[1]].time if span[1] else tile.conditions.trip_time[lane]


@law
def seek(tile: Tile, lane: int, cursor: int, knots: Record, time: float) -> None:
    while time > tile.trip.after_time[cursor, lane]:
        _next_knot(tile, lane, cursor, knots)


@law
def read_trip(trip: Tile, lane: int, cursor: int, time: float) -> tuple[float, float, float]:
    """Speed [m/s], acceleration [m/s²] and grade at the time that the cursor was moved to."""
    start = trip.before_time[cursor, lane]
    speed, grade = trip.before_speed[cursor, lane], trip.before_grade[cursor, lane]
    per_span = 1.0 / (trip.after_time[cursor, lane] - start)
    slope = (trip.after_speed[cursor, lane] - speed) * per_span
    grade += (trip.after_grade[cursor, lane] - grade) * per_span * (time - start)
    return speed + slope * (time - start), slope, grade


@routine
def _next_knot(tile: Tile, lane: int, cursor: int, knots: Record) -> None:
    trip = tile.trip
    trip.before_time[cursor, lane] = trip.after_time[cursor, lane]
    trip.before_speed[cursor, lane] = trip.after_speed[cursor, lane]
    trip.before_grade[cursor, lane] = trip.after_grade[cursor, lane]
    trip.knot[cursor, lane] += 1.0
    if not trip.last_knot[lane]:
        _make_up_knot(trip, tile.conditions, lane, cursor)
    elif trip.knot[cursor, lane] > trip.last_knot[lane]:
        trip.after_time[cursor, lane] += MAX_DURATION  # past its end, a cycle holds its speed
    else:
        knot = knots[int(trip.knot[cursor, lane])]
        trip.after_time[cursor, lane], trip.after_speed[cursor, lane] = knot.time, knot.speed
        trip.after_grade[cursor, lane] = knot.grade


@law
def _make_up_knot(trip: Tile, conditions: Tile, lane: int, cursor: int) -> None:
    """A trip is a chain of legs: change speed, then cruise with some wander, or stand."""
    key = word_at(trip.key[lane], int(trip.knot[cursor, lane]))
    speed, pace = trip.before_speed[cursor, lane], conditions.pace[lane]
    if trip.stay[cursor, lane] <= 0.0:
        stops = uniform(word_at(key, 0)) * max(speed, _TOWN_SPEED) < _STOP_CHANCE * _TOWN_SPEED
        stops &= speed > 0.0
        share = math.sqrt(0.04 + 0.96 * uniform(word_at(key, 1)))
        trip.goal[cursor, lane] = 0.0 if stops else share * conditions.top_speed[lane]
        trip.goal_grade[cursor, lane] = conditions.hills[lane] * (2 * uniform(word_at(key, 2)) - 1)
        trip.urge[cursor, lane] = pace * (0.45 + 0.55 * uniform(word_at(key, 3)))
        trip.stay[cursor, lane] = (
            2.0 + (20.0 + 2.0 * trip.goal[cursor, lane]) * uniform(word_at(key, 4)) ** 2
        )

    goal, step = trip.goal[cursor, lane], trip.urge[cursor, lane] * _KNOT_TIME
    step *= 0.7 + 0.3 * uniform(word_at(key, 5))
    gap, most = goal - speed, step * _FULL_PACE_SPEED / max(speed, _FULL_PACE_SPEED)
    if goal > 0.0:  # ease in, and wander
        gap = 0.5 * gap + 0.2 * pace * normal(word_at(key, 6))
    if -step < gap < most:
        trip.stay[cursor, lane] -= _KNOT_TIME
    trip.after_time[cursor, lane] += _KNOT_TIME
    trip.after_speed[cursor, lane] = max(speed + clamp(gap, -step, most), 0.0)
    climb = trip.goal_grade[cursor, lane] - trip.before_grade[cursor, lane]
    trip.after_grade[cursor, lane] += climb * min(speed * _KNOT_TIME / _HILL_LENGTH, 1.0)

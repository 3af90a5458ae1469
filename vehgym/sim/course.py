"""The obstacle-avoidance course of ISO 3888-2, and the line that a driver takes through it."""

import math
from typing import Any

import numpy as np

from vehgym.physics.common import at_least, at_most, clamp, sine_cosine
from vehgym.physics.compiler import law, routine
from vehgym.sim.conditions import condition
from vehgym.sim.layout import Record, Signal, Tile, slots

GATES = ((0.0, 12.0), (25.5, 36.5), (49.0, 61.0))  # m along the course: entry, side and exit lane
_GAP, _EXIT_WIDTH = 1.0, 3.0  # m
_CONES_PER_EDGE = 5
NO_CONE = 10.0  # m of clearance before any cone has been passed

COURSE_CONDITIONS = (
    condition("course", "", "length of the lane change over ISO 3888-2's; 0 for none", 0, 0, 5),
    condition("turn_in", "m", "where the line leaves the entry lane's middle", 9.0, -10.0, 15.0),
    condition("apex", "m", "where it is farthest out", 30.0, 22.0, 40.0),
    condition("turn_out", "m", "where it runs straight again", 52.0, 45.0, 75.0),
    condition("apex_offset", "m", "beyond the side lane's middle", 0.3, -2.0, 2.0),
    condition("exit_offset", "m", "of the line in the exit lane, toward the side lane", 0, -2, 2),
    condition("anticipation", "s", "by which the driver steers ahead of the line", 0.12, 0, 0.6),
    condition("steer_gain", "", "factor on the steering that the line needs", 1.0, 0.3, 3.0),
)

COURSE = (
    Signal("start", "m", "x of the first cones"),
    Signal("side", "", "1 if the side lane lies to the left, −1 to the right, 0 for no course"),
    Signal("per_stretch", "", "standard length over this course's"),
    Signal("middle", "m", "of each lane, toward the side lane", slots(3)),
    Signal("width", "m", "of each lane", slots(3)),
    Signal("clearance", "m", "least distance from the body to a lane's edge; negative if over it"),
    Signal("passed", "", "1 once the whole car has left the exit lane"),
)


@routine
def lay_out_course(tile: Tile, lane: int, model: Record, start: float, side: float) -> None:
    course, stretch, width = tile.course, tile.conditions.course[lane], model.body.width
    course.start[lane], course.clearance[lane] = start, NO_CONE
    course.side[lane] = side if stretch else 0.0
    course.per_stretch[lane] = 1.0 / stretch if stretch else 0.0
    entry, beside = 1.1 * width + 0.25, width + 1.0
    course.width[0, lane], course.width[1, lane], course.width[2, lane] = entry, beside, _EXIT_WIDTH
    course.middle[1, lane] = 0.5 * (entry + beside) + _GAP
    course.middle[2, lane] = 0.5 * (_EXIT_WIDTH - entry)  # their far edges are in line


@law
def line_at(tile: Tile, lane: int, x: float) -> tuple[float, float, float]:
    """The line's y [m], slope and curvature [1/m]: half a cosine wave out, and another back."""
    course, style, per_stretch = tile.course, tile.conditions, tile.course.per_stretch[lane]
    along, apex = (x - course.start[lane]) * per_stretch, style.apex[lane]
    farthest = course.middle[1, lane] + style.apex_offset[lane]
    back = 1.0 if along >= apex else 0.0  # a factor: a choice of two loads would not vectorize
    end = style.turn_in[lane] + back * (style.turn_out[lane] - style.turn_in[lane])
    end_y = back * (course.middle[2, lane] + style.exit_offset[lane])
    per_length = 1.0 / (end - apex)
    share = (along - apex) * per_length
    sine, cosine = sine_cosine(math.pi * (at_most(share, 1.0) - 0.5))
    rise, wave = 0.5 * (end_y - farthest) * course.side[lane], math.pi * per_length * per_stretch
    wave = wave if share < 1.0 else 0.0
    y = farthest * course.side[lane] + rise * (1.0 + sine)
    return y, rise * wave * cosine, -rise * wave * wave * sine


@law
def locate_on_line(tile: Tile, lane: int) -> None:
    """Turn the driver's view of the road's center line into that of this line."""
    driver = tile.driver
    y, slope, _ = line_at(tile, lane, tile.car.x[lane])
    sine, cosine = driver.heading_error[lane], driver.alignment[lane]
    scale = 1.0 / math.sqrt(1.0 + slope * slope)
    driver.path_offset[lane] = (driver.path_offset[lane] - y) * scale
    driver.heading_error[lane] = (sine - cosine * slope) * scale
    driver.alignment[lane] = (cosine + sine * slope) * scale


@law
def watch_cones(tile: Tile, lane: int, model: Record) -> None:
    """Each lane's edges count as unbroken lines, which is stricter than single cones."""
    course, car = tile.course, tile.car
    middle = 0.5 * (car.axle_x[0, lane] + car.axle_x[1, lane])
    reach = 0.5 * model.body.length * at_least(abs(car.yaw_cosine[lane]), 0.3)
    center = car.x[lane] + middle * car.yaw_cosine[lane] - course.start[lane]
    for_gates = (tile, lane, model, center - reach, center + reach)
    clearance = at_most(_clearance(0, GATES[0], *for_gates), _clearance(1, GATES[1], *for_gates))
    clearance = at_most(clearance, _clearance(2, GATES[2], *for_gates))
    course.clearance[lane] = at_most(course.clearance[lane], clearance)
    course.passed[lane] = 1.0 if (center - reach) * course.per_stretch[lane] > GATES[2][1] else 0.0


@law
def _clearance(
    gate: int,
    ends: tuple[float, float],
    tile: Tile,
    lane: int,
    model: Record,
    tail: float,
    nose: float,
) -> float:
    course, car, stretch = tile.course, tile.car, tile.conditions.course[lane]
    first, last = ends[0] * stretch, ends[1] * stretch
    per_cosine = 1.0 / at_least(abs(car.yaw_cosine[lane]), 0.3)
    slope, x = car.yaw_sine[lane] * per_cosine, car.x[lane] - course.start[lane]
    offset = car.y[lane] - course.side[lane] * course.middle[gate, lane]
    behind, ahead = clamp(tail, first, last) - x, clamp(nose, first, last) - x
    worst = at_least(abs(offset + slope * behind), abs(offset + slope * ahead))
    clearance = 0.5 * (course.width[gate, lane] - model.body.width * per_cosine) - worst
    return clearance if (nose > first) & (tail < last) & (stretch > 0.0) else NO_CONE


def describe_course(tile: np.ndarray, lane: int) -> dict[str, Any]:
    """The line and the cones as points, for a viewer. `tile` is an array of one tile."""
    view = tile.view(np.recarray)[0]
    course, stretch = view.course, view.conditions.course[lane]
    if not stretch:
        return {"line": [], "cones": []}
    start, side = course.start[lane], course.side[lane]
    along = np.r_[0.0, start + stretch * np.arange(-10.0, 76.0), 1000.0]
    cones = [
        [start + stretch * x, side * course.middle[gate, lane] + edge * course.width[gate, lane]]
        for gate, ends in enumerate(GATES)
        for edge in (-0.5, 0.5)
        for x in np.linspace(*ends, _CONES_PER_EDGE)
    ]
    line = [[x, line_at(view, lane, x)[0]] for x in np.unique(along)]
    return {"line": np.round(line, 3).tolist(), "cones": np.round(cones, 3).tolist()}

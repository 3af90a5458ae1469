"""The road: a surface with one rectangular patch of another, a grade, and roughness."""

import math

import numpy as np

from vehgym.params.surface import Surface
from vehgym.physics.common import GRAVITY, clamp, rotate
from vehgym.physics.compiler import hoisted, law, routine
from vehgym.physics.tire import braking_peak
from vehgym.sim.layout import TICK, Record, Signal, Tile, axle_of, each_wheel, side_of
from vehgym.sim.random import Word, normal, word_at

BASE, PATCH = 0, 1
_SURFACES, _ENDS = ("base", "patch"), ("from", "to")
FAR = 1e9  # m: a patch edge that no car reaches

ROAD = (
    Signal("friction", "", "of each surface with this tire, before sliding", _SURFACES),
    Signal("falloff", "", "of each surface", _SURFACES),
    Signal("patch_x", "m", "extent of the patch", _ENDS),
    Signal("patch_y", "m", "extent of the patch", _ENDS),
    Signal("curvature", "1/m", "of the center line, which starts along x"),
    Signal("downhill", "m/s²", "gravity along −x"),
    Signal("bump_height", "m", "standard deviation of the shortest bumps"),
    Signal("station", "m", "how far the car has rolled along the height profile"),
    Signal("profile", "", "key of the height profile", integer=True),
)

_BUMP_LENGTH = 0.5  # m between the points of the finest layer; each further layer is 4 times longer
_LEAD_IN = 3.0  # m over which bumps grow from a level start
# Bump height per √(Gd(n0)·length), which puts the layers' summed spectrum on the ISO 8608 line.
_BUMP_SCALE = 0.31


def describe_surfaces(base: Surface, patch: Surface) -> dict[str, list[float]]:
    """The fields of the `surfaces` record."""
    names = ("friction", "falloff", "wetness_loss")
    return {name: [getattr(base, name), getattr(patch, name)] for name in names}


@routine
def start_road(
    road: Tile, conditions: Tile, lane: int, model: Record, surfaces: Record, key: Word
) -> None:
    """A straight road of the base surface; the patch is empty until a task places it."""
    for index in range(2):
        dryness = 1.0 - surfaces.wetness_loss[index] * conditions.wetness[lane]
        grip = model.tire.grip * conditions.grip[lane] * dryness
        road.friction[index, lane] = surfaces.friction[index] * grip
        road.falloff[index, lane] = surfaces.falloff[index] * conditions.falloff[lane]
    grade = conditions.grade[lane]
    road.downhill[lane] = GRAVITY * grade / math.sqrt(1.0 + grade * grade)
    road.bump_height[lane] = _BUMP_SCALE * math.sqrt(conditions.roughness[lane] * _BUMP_LENGTH)
    road.profile[lane] = key


@law
def set_grade(car: Tile, road: Tile, lane: int, grade: float) -> None:
    """Tilt the road under a running car."""
    earlier, per_length = car.grade[lane], 1.0 / math.sqrt(1.0 + grade * grade)
    normal_share = math.sqrt(1.0 + earlier * earlier) * per_length
    for axle in range(2):
        car.static_load[axle, lane] *= normal_share
    car.grade[lane], road.downhill[lane] = grade, GRAVITY * grade * per_length


@routine
def peak_friction(road: Tile, lane: int, model: Record, surface: int) -> float:
    """The best braking force over load on a surface, for the nominal tire at 20 m/s."""
    load = model.tire.nominal_load
    grip = road.friction[surface, lane] * load
    return braking_peak(grip, model.tire.cx, road.falloff[surface, lane], 0.0)[0] / load


@routine
def sample_road(tile: Tile, lanes: int, model: Record) -> None:
    """Put the coming tick's ground under each wheel."""
    car, road, model = tile.car, tile.road, hoisted(model)
    rough = False
    for lane in range(lanes):
        touch_road(car, road, lane, model)
        rough |= road.bump_height[lane] > 0.0
    if rough:
        for lane in range(lanes):
            vx = car.vx[lane]
            road.station[lane] += vx * TICK
            car.slope_per_rate[lane] = vx / (vx * vx + 1e-4)
            find_heights(car, road, lane)


@law
def touch_road(car: Tile, road: Tile, lane: int, model: Record) -> None:
    find_surfaces(car, road, lane, model)
    car.gravity_x[lane] = -road.downhill[lane] * car.yaw_cosine[lane]
    car.gravity_y[lane] = road.downhill[lane] * car.yaw_sine[lane]


@each_wheel
def find_surfaces(wheel: int, car: Tile, road: Tile, lane: int, model: Record) -> None:
    axle = axle_of(wheel)
    ahead, left = car.axle_x[axle, lane], side_of(wheel) * model.half_track[axle]
    x, y = rotate(ahead, left, car.yaw_sine[lane], car.yaw_cosine[lane])
    x, y = x + car.x[lane], y + car.y[lane]
    inside = (x > road.patch_x[0, lane]) & (x < road.patch_x[1, lane])
    inside &= (y > road.patch_y[0, lane]) & (y < road.patch_y[1, lane])
    base, patch = road.friction[BASE, lane], road.friction[PATCH, lane]
    car.friction[wheel, lane] = patch if inside else base
    base, patch = road.falloff[BASE, lane], road.falloff[PATCH, lane]
    car.falloff[wheel, lane] = patch if inside else base


@each_wheel
def find_heights(wheel: int, car: Tile, road: Tile, lane: int) -> None:
    """Aim at the height where the wheel will be when the tick ends: a ramp, not a stair."""
    station = road.station[lane] + (car.axle_x[axle_of(wheel), lane] - car.axle_x[0, lane])
    behind = car.axle_x[0, lane] - car.axle_x[1, lane]
    grown = clamp(max(station, -station - behind) * (1.0 / _LEAD_IN), 0.0, 1.0)
    height = grown * road.bump_height[lane] * profile(road.profile[lane], wheel & 1, station)
    car.road_rate[wheel, lane] = (height - car.road_height[wheel, lane]) * (1.0 / TICK)


@law
def profile(key: Word, track: int, station: float) -> float:
    """Height in bump heights. The two tracks differ in all but the longest waves."""
    cells = station * (1.0 / _BUMP_LENGTH)
    fine = _layer(key, track, cells)
    medium = _layer(key, 2 + track, cells * 0.25 + 0.3)
    return fine + 2.0 * medium + 4.0 * _layer(key, 4, cells * 0.0625 + 0.7)


@law
def _layer(key: Word, layer: int, position: float) -> float:
    """Straight lines between random heights at the whole numbers."""
    cell = np.floor(position)
    index = np.int32(cell) * 8 + layer
    start, end = normal(word_at(key, index)), normal(word_at(key, index + 8))
    return start + (position - cell) * (end - start)

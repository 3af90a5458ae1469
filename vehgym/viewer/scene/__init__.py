"""The road from above, with the cars on it."""

import cmath
from collections.abc import Sequence

import numpy as np
from pygame import FRect

from vehgym.viewer import theme
from vehgym.viewer.canvas import Canvas, xy
from vehgym.viewer.lettering import figure, shorten, width
from vehgym.viewer.look import Look
from vehgym.viewer.run import Moment
from vehgym.viewer.scene import ground, marks
from vehgym.viewer.scene.camera import Camera, CenterLine
from vehgym.viewer.scene.car import draw_car, draw_forces
from vehgym.viewer.scene.setting import Setting

__all__ = ["Setting", "draw_scene"]

_ARROW = np.array([7.0, -5.0 + 6.0j, -2.0, -5.0 - 6.0j])
_ROW = 22  # between the labels of different runs
_LEAST_GRADE = 0.002


def draw_scene(canvas: Canvas, setting: Setting, moments: Sequence[Moment], look: Look) -> None:
    """The road is that of the first run; the others are ghosts on it."""
    lead, world = moments[0], moments[0].run.world
    places = [moment.position for moment in moments]
    if setting.traffic:  # a run keeps its lane whichever is followed
        lanes = (np.arange(len(moments)) + look.follow) % len(moments)
        places = [
            place + 1j * ground.LANE_WIDTH * n for place, n in zip(places, lanes, strict=True)
        ]
    line = CenterLine(0.0 if world.course and world.course.line else world.road.curvature)
    camera = Camera(complex(canvas.width, canvas.height), setting.scale, line, lead, places, look)

    ground.draw_surfaces(canvas, camera, world.road)
    if setting.open_ground and line.straight:
        ground.draw_grid(canvas, camera, world.road)
    else:
        ground.draw_road(canvas, camera, len(moments) if setting.traffic else None)
    if not setting.traffic:
        marks.draw_skid_marks(canvas, camera, moments)
    if world.course:
        ground.draw_course(canvas, camera, world.course)
    if not look.chase:
        ground.draw_distance_marks(canvas, camera)

    points = [complex(camera.project(place)) for place in places]
    seen = [canvas.box.collidepoint(xy(point)) for point in points]
    # Ghosts go underneath, or their locked wheels would seem to be the followed car's.
    for moment, place, in_view in reversed(list(zip(moments, places, seen, strict=True))):
        if setting.stops and moment.stopped:
            station = line.locate(place, moment).real
            ground.draw_cross_line(canvas, camera, station, moment.run.color)
        if not setting.traffic:
            marks.draw_trail(canvas, camera, moment)
        if in_view:
            ghost = moment is not lead and not setting.traffic
            draw_car(canvas, camera, moment, place, ghost, tires=not setting.traffic)
    if look.forces and not setting.traffic:
        draw_forces(canvas, camera, lead)

    grade = float(lead["grade"])
    slope = f", grade {figure(100.0 * grade, 1, '+')}%" if abs(grade) > _LEAST_GRADE else ""
    ground.draw_surface_names(canvas, camera, world.road, slope)
    taken: list[FRect] = []
    for row, (moment, point) in enumerate(zip(moments, points, strict=True)):
        if not seen[row]:
            _point_at(canvas, point, moment, abs(moment.position - lead.position), row)
        elif len(moments) > 1:
            taken.append(_name_car(canvas, camera, setting, moment, point, taken))


def _name_car(
    canvas: Canvas,
    camera: Camera,
    setting: Setting,
    moment: Moment,
    point: complex,
    taken: list[FRect],
) -> FRect:
    """Above and below in turn, and clear of the names in the places `taken`."""
    body, name = moment.run.world.vehicle.body, shorten(moment.run.name, 11, 140)
    if setting.traffic:
        ahead = point.real + 0.5 * body.length * camera.scale + 12
        return canvas.tag(name, 11, moment.run.color, midleft=(ahead, point.imag))
    if setting.stops and moment.stopped:
        name += f"  {figure(float(moment['distance']), 1)} m"
    nose = cmath.rect(0.5 * body.length, float(moment["yaw"])) * camera.turn
    clear = max(abs(nose.imag), 0.9 * body.width * camera.scale) + 14
    side, place = 1 if len(taken) % 2 else -1, FRect(0, 0, width(name, 11, True) + 14, _ROW - 2)
    place.center = (point.real, point.imag + side * clear)
    place.clamp_ip(canvas.box)
    while place.collidelist(taken) >= 0:
        place.y += side
    return canvas.tag(name, 11, moment.run.color, center=place.center)


def _point_at(canvas: Canvas, target: complex, ghost: Moment, gap: float, row: int) -> None:
    """Stand in for a ghost that is out of view, with its gap [m] to the followed car."""
    x = min(max(target.real, 20), canvas.width - 20)
    y = 24.0 + row * (_ROW + 2)  # a row of its own, below the surface's name
    if target.imag > canvas.height:
        y = canvas.height - y - _ROW
    color, place = ghost.run.color, complex(x, y)
    canvas.circle(theme.BACKGROUND, place, 11)
    canvas.polygon(color, place + _ARROW * cmath.rect(1.0, cmath.phase(target - place)))
    words = f"{shorten(ghost.run.name, 11, 140)}  {gap:.1f} m"
    if x > canvas.width / 2:
        canvas.tag(words, 11, color, midright=(x - 14, y))
    else:
        canvas.tag(words, 11, color, midleft=(x + 14, y))

"""The road from above, with the cars on it."""

import cmath
from collections.abc import Sequence

import numpy as np
import pygame

from vehgym.viewer import ground, paint, theme
from vehgym.viewer.camera import Camera
from vehgym.viewer.car import draw_car
from vehgym.viewer.run import Moment

_ARROW = np.array([7.0, -5.0 + 6.0j, -2.0, -5.0 - 6.0j])
_ROW = 24  # pixels between the labels of different runs


def draw_scene(surface: pygame.Surface, moments: Sequence[Moment]) -> None:
    """The road is that of the first run; the others are ghosts on it."""
    lead, camera = moments[0], Camera(surface.get_size(), moments)
    road = lead.run.meta.road
    ground.draw_surfaces(surface, camera, road)
    ground.draw_road_paint(surface, camera)
    ground.draw_skid_marks(surface, camera, moments)
    ground.draw_distance_marks(surface, camera)
    for moment in moments:
        if moment.stopped:
            station = camera.line.locate(moment).real
            ground.draw_cross_line(surface, camera, station, moment.run.color, bold=True)
    in_view = [surface.get_rect().collidepoint(_pixel(camera, moment)) for moment in moments]
    # Ghosts go underneath, or their locked wheels would seem to be the followed car's.
    for moment, seen in reversed(list(zip(moments, in_view, strict=True))):
        if seen:
            draw_car(surface, camera, moment, ghost=moment is not lead)
    ground.draw_surface_names(surface, camera, road)
    for row, (moment, seen) in enumerate(zip(moments, in_view, strict=True)):
        if not seen:
            _point_at(surface, camera, moment, lead, row)
        elif len(moments) > 1:
            _name_car(surface, camera, moment, row)


def _pixel(camera: Camera, moment: Moment) -> tuple[float, float]:
    point = complex(camera.project(moment.position))
    return point.real, point.imag


def _name_car(surface: pygame.Surface, camera: Camera, moment: Moment, row: int) -> None:
    """Above and below in turn, so that the names of cars that run together stay apart."""
    x, y = _pixel(camera, moment)
    rise = (42 + row // 2 * _ROW) * (-1) ** row
    name = paint.shorten(moment.run.name, 12, 140)
    paint.tag(surface, name, 12, moment.run.color, center=(x, y - rise))


def _point_at(
    surface: pygame.Surface, camera: Camera, ghost: Moment, lead: Moment, row: int
) -> None:
    """Stand in for a ghost that is out of view, with its gap to the followed car."""
    target = complex(*_pixel(camera, ghost))
    x = min(max(target.real, 20), surface.get_width() - 20)
    y = 54 + (row - 1) * _ROW  # a row of its own, below the surface's name
    if target.imag > surface.get_height():
        y = surface.get_height() - y - _ROW
    color, place = ghost.run.color, complex(x, y)
    pygame.draw.aacircle(surface, theme.BACKGROUND, (x, y), 11)
    paint.polygon(surface, color, place + _ARROW * cmath.rect(1.0, cmath.phase(target - place)))
    words = f"{paint.shorten(ghost.run.name, 12, 140)}  {abs(ghost.position - lead.position):.1f} m"
    if x > camera.middle.real:
        paint.tag(surface, words, 12, color, midright=(x - 14, y))
    else:
        paint.tag(surface, words, 12, color, midleft=(x + 14, y))

"""What lies flat in the scene: surfaces, road paint and skid marks."""

import math
from collections.abc import Sequence

import numpy as np
import pygame

from vehgym.viewer import paint, theme
from vehgym.viewer.camera import PIXELS_PER_METER, Camera
from vehgym.viewer.meta import Road
from vehgym.viewer.run import Moment

_LANE_WIDTH = 3.75  # m; for the eye only, since the surfaces have no edge
_DASH_SPACING, _DASH_LENGTH = 5.0, 2.0  # m; long enough not to strobe backwards in a clip
_DASH_WIDTH = 0.15  # m
_MARK_SPACING = 10.0  # m
_SKID_SLIP = 0.4  # combined slip from which a tire leaves a mark
_SKID_WIDTH = 0.2  # m
_SKID_MEMORY = 6000  # samples; bounds the cost of a frame in a long recording


def draw_surfaces(surface: pygame.Surface, camera: Camera, road: Road) -> None:
    base, patch = map(theme.surface_color, road.surfaces, road.friction)
    surface.fill(base)
    # The patch may be endless, so cut it down to what the camera can see.
    middle, radius = camera.unproject(camera.middle), abs(camera.reach) + 1.0
    left, right = np.clip(road.patch_x, middle.real - radius, middle.real + radius)
    low, high = np.clip(road.patch_y, middle.imag - radius, middle.imag + radius)
    if left < right and low < high:
        corners = np.array([left, right, right, left]) + 1j * np.array([low, low, high, high])
        paint.polygon(surface, patch, camera.project(corners))


def draw_road_paint(surface: pygame.Surface, camera: Camera) -> None:
    stations = camera.focus.real + np.linspace(-1.5, 1.5, 40) * camera.reach.real
    for offset in (-0.5j * _LANE_WIDTH, 0.5j * _LANE_WIDTH):
        paint.line(surface, theme.ROAD_PAINT, camera.project_road(stations + offset), bold=True)
    dash = np.array([-0.5, 0.5]) * _DASH_LENGTH
    rows = _multiples(_DASH_SPACING, camera.focus.imag, 2.0 * camera.reach.imag)
    dashes = _multiples(_DASH_SPACING, camera.focus.real, 1.5 * camera.reach.real)
    for ends in camera.project_road(dashes[:, None] + dash):
        paint.ribbon(surface, theme.ROAD_PAINT, ends, _DASH_WIDTH * PIXELS_PER_METER)
    # Dots show motion and scale wherever a car strays from the lane.
    for dot in paint.pairs(camera.project_road(dashes[:, None] + 1j * rows[rows != 0.0])):
        pygame.draw.aacircle(surface, theme.ROAD_PAINT, dot, 1.5)


def draw_distance_marks(surface: pygame.Surface, camera: Camera) -> None:
    for station in _multiples(_MARK_SPACING, camera.focus.real, 1.5 * camera.reach.real):
        foot = draw_cross_line(surface, camera, station, theme.ROAD_PAINT)
        paint.tag(surface, f"{round(station)} m", 12, theme.FAINT_TEXT, midbottom=foot)


def draw_cross_line(
    surface: pygame.Surface, camera: Camera, station: float, color: theme.Color, bold: bool = False
) -> tuple[float, float]:
    """A line across the road. Returns where on it a label can stand, at the foot of the view."""
    offsets = camera.focus.imag + np.array([2.0, -2.0]) * camera.reach.imag
    top, bottom = ends = camera.project_road(station + 1j * offsets)
    paint.line(surface, color, ends, bold)
    foot = surface.get_height() - 6.0
    return top.real + (foot - top.imag) * math.tan(math.pi / 2 - np.angle(bottom - top)), foot


def draw_skid_marks(surface: pygame.Surface, camera: Camera, moments: Sequence[Moment]) -> None:
    marks = [mark for moment in moments for mark in _skid_marks(camera, moment)]
    if marks:
        shade = pygame.Surface(surface.get_size())
        shade.fill("white")
        for mark in marks:
            paint.ribbon(shade, theme.SKID_SHADE, mark, _SKID_WIDTH * PIXELS_PER_METER)
        surface.blit(shade, (0, 0), special_flags=pygame.BLEND_RGB_MULT)


def draw_surface_names(surface: pygame.Surface, camera: Camera, road: Road) -> None:
    """Name each surface in view once, in a corner that it covers."""
    corners, named = surface.get_rect().inflate(-20, -20), set()
    corners.height -= 22  # the distance labels run below
    for corner in ("topleft", "bottomleft", "topright", "bottomright"):
        pixel = getattr(corners, corner)
        point = camera.unproject(complex(*pixel))
        (left, right), (low, high) = road.patch_x, road.patch_y
        name = road.surfaces[left < point.real < right and low < point.imag < high]
        if name not in named:
            named.add(name)
            paint.tag(surface, paint.shorten(name, 14, 200), 14, **{corner: pixel})


def _skid_marks(camera: Camera, moment: Moment) -> list[np.ndarray]:
    """Each stretch in view along which a tire has slid, in pixels."""
    run, past = moment.run, slice(max(moment.index - _SKID_MEMORY, 0), moment.index + 1)
    x, y, yaw, slip, lateral_slip = (
        run.channels[name][past] for name in ("x", "y", "yaw", "slip", "lateral_slip")
    )
    tracks = camera.project(x + 1j * y + run.wheels[:, None] * np.exp(1j * yaw))
    near = np.abs(tracks - camera.middle) < 1.1 * abs(camera.middle)
    sliding = near & (slip**2 + lateral_slip**2 > _SKID_SLIP**2).T
    marks = []
    for track, slides in zip(tracks, sliding, strict=True):
        edges = np.flatnonzero(np.diff(slides, prepend=False, append=False)).reshape(-1, 2)
        marks += [track[start:stop] for start, stop in edges if stop - start > 1]
    return marks


def _multiples(spacing: float, middle: float, reach: float) -> np.ndarray:
    first, last = math.ceil((middle - reach) / spacing), math.floor((middle + reach) / spacing)
    return spacing * np.arange(first, last + 1)

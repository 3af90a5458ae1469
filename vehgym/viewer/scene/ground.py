"""What lies still in the scene: surfaces, road paint, distance marks and the course."""

import numpy as np

from vehgym.viewer import theme
from vehgym.viewer.axes import multiples, round_step, tick_label
from vehgym.viewer.canvas import Canvas, ribbon, xy
from vehgym.viewer.lettering import shorten
from vehgym.viewer.meta import Course, Road
from vehgym.viewer.scene.camera import Camera

LANE_WIDTH = 3.75  # m; for the eye only, since the surfaces have no edge
_DASH_SPACING, _DASH_LENGTH = 6.0, 2.4  # m; long enough not to strobe backwards in a clip
_PAINT_WIDTH = 0.1  # m
_CONE_RADIUS = 0.2  # m
_PALE = 380  # sum of red, green and blue above which ground takes dark lines
_FOOT = 4.0  # between the labels and the bottom of the view


def draw_surfaces(canvas: Canvas, camera: Camera, road: Road) -> None:
    base, patch = map(theme.surface_color, road.surfaces, road.friction)
    canvas.fill(base)
    # The patch may be endless, so cut it down to what the camera can see.
    middle, radius = camera.center, camera.radius + 1.0
    left, right = np.clip(road.patch_x, middle.real - radius, middle.real + radius)
    low, high = np.clip(road.patch_y, middle.imag - radius, middle.imag + radius)
    if left < right and low < high:
        corners = np.array([left, right, right, left]) + 1j * np.array([low, low, high, high])
        canvas.polygon(patch, camera.project(corners))


def draw_road(canvas: Canvas, camera: Camera, lanes: int | None) -> None:
    """Lanes to the left of the center line's own; or with None, that one between shoulders."""
    dashed = [-0.5, 0.5] if lanes is None else [lane + 0.5 for lane in range(lanes - 1)]
    edges = (-0.95, 0.95) if lanes is None else (-0.5, lanes - 0.5)
    reach = 1.2 * camera.radius
    stations = camera.focus.real + np.linspace(-reach, reach, 2 if camera.line.straight else 48)
    beyond = min(reach + abs(camera.focus.imag), 1.0 / max(abs(camera.line.curvature), 1e-9))
    width, verges, lines = max(_PAINT_WIDTH * camera.scale - 1.0, 0.1), [], []
    for edge, side in zip(edges, (-1.0, 1.0), strict=True):
        rim = camera.project_road(stations + 1j * edge * LANE_WIDTH)
        outside = camera.project_road(stations + 1j * side * max(beyond, abs(edge) * LANE_WIDTH))
        verges.append(np.concatenate([rim, outside[::-1]]))
        lines.append(rim)
    for verge in verges:
        canvas.wash(theme.BACKGROUND, 0.45, [verge])
    sparse = 1.0 if lanes is None else 2.0  # a trip is mostly watched at a higher speed
    starts = multiples(sparse * _DASH_SPACING, stations[0], stations[-1])
    for offset in dashed:
        ends = starts[:, None] + np.array([0.0, sparse * _DASH_LENGTH]) + 1j * offset * LANE_WIDTH
        lines += list(camera.project_road(ends))
    for line in lines:
        canvas.polygon(theme.ROAD_PAINT, ribbon(line, width))


def draw_grid(canvas: Canvas, camera: Camera, road: Road) -> None:
    """Squares that show motion and scale on open ground."""
    step, reach = _mark_spacing(camera) / 2.0, camera.radius
    across = np.array([-reach, reach])
    x, y = xy(camera.center)
    lines = [each + 1j * (y + across) for each in multiples(step, x - reach, x + reach)]
    lines += [x + across + 1j * each for each in multiples(step, y - reach, y + reach)]
    base = theme.surface_color(road.surfaces[0], road.friction[0])
    color = theme.mix(base, theme.TIRE if sum(base) > _PALE else theme.ROAD_PAINT, 0.22)
    for line in camera.project(np.array(lines)):
        canvas.line(color, line)


def draw_course(canvas: Canvas, camera: Camera, course: Course) -> None:
    line = np.array([complex(*point) for point in course.line])
    if len(line) > 1:
        along = np.concatenate([[0.0], np.abs(np.diff(line)).cumsum()])
        starts = np.arange(0.0, along[-1], max(_DASH_SPACING / 2.0, along[-1] / 5000.0))
        dashes = np.interp(starts[:, None] + np.array([0.0, _DASH_LENGTH / 2.0]), along, line)
        for dash in dashes[np.abs(dashes[:, 0] - camera.center) < camera.radius + _DASH_LENGTH]:
            canvas.line(theme.ROAD_PAINT, camera.project(dash), 2.0)
    radius = max(_CONE_RADIUS * camera.scale, 2.5)
    for cone in (complex(*point) for point in course.cones):
        if abs(cone - camera.center) < camera.radius + 1.0:
            place = complex(camera.project(cone))
            for color, share in ((theme.CONE, 1.0), (theme.TEXT, 0.6), (theme.CONE, 0.3)):
                canvas.circle(color, place, share * radius)


def draw_distance_marks(canvas: Canvas, camera: Camera) -> None:
    station, reach = camera.focus.real, 1.1 * camera.radius
    for mark in multiples(_mark_spacing(camera), station - reach, station + reach).tolist():
        top, bottom = _across(camera, mark)
        if abs(bottom.imag - top.imag) < abs(bottom.real - top.real):
            continue  # a camera that has turned with the car
        foot = top + (bottom - top) * (canvas.height - top.imag) / (bottom.imag - top.imag)
        canvas.line(theme.ROAD_PAINT, [foot, foot - 30j], 1.5)
        place = (foot.real, canvas.height - _FOOT)
        canvas.tag(f"{tick_label(mark)} m", 10, theme.FAINT_TEXT, midbottom=place)


def draw_cross_line(canvas: Canvas, camera: Camera, station: float, color: theme.Color) -> None:
    if abs(station - camera.focus.real) < 1.1 * camera.radius:
        canvas.line(color, _across(camera, station), 2.0)


def draw_surface_names(canvas: Canvas, camera: Camera, road: Road, note: str) -> None:
    """Name each surface in view once, in a corner that it covers."""
    corners = canvas.box.inflate(-16, -16)
    named: set[str] = set()
    corners.height -= 20  # the distance labels run below
    for corner in ("topleft", "bottomleft", "topright", "bottomright"):
        point = camera.unproject(complex(*getattr(corners, corner)))
        (left, right), (low, high) = road.patch_x, road.patch_y
        name = road.surfaces[left < point.real < right and low < point.imag < high]
        if name not in named:
            words = shorten(name, 12, 200) + ("" if named else note)
            canvas.tag(words, 12, **{corner: getattr(corners, corner)})
            named.add(name)


def _mark_spacing(camera: Camera) -> float:
    """It holds while the camera backs off by itself."""
    return max(round_step(110.0 / camera.scale, 1.0), 10.0)


def _across(camera: Camera, station: float) -> np.ndarray:
    offsets = camera.focus.imag + np.array([1.0, -1.0]) * camera.radius
    return camera.project_road(station + 1j * offsets)

"""What a car leaves behind: its trail, and skid marks."""

from collections.abc import Sequence

import numpy as np

from vehgym.viewer import theme
from vehgym.viewer.canvas import Canvas, ribbon
from vehgym.viewer.run import Moment
from vehgym.viewer.scene.camera import Camera

_MEMORY = 25.0  # s; it bounds the cost of a frame in a long recording
_STRIDE = 3  # samples
_SKID_SLIP = 0.3  # combined slip from which a tire leaves a mark
_SKID_WIDTH = 0.2  # m


def draw_skid_marks(canvas: Canvas, camera: Camera, moments: Sequence[Moment]) -> None:
    marks = []
    for moment in moments:
        run, past = moment.run, moment.past(_MEMORY, _STRIDE)
        turn = np.exp(1j * run["yaw"][past])
        tracks = camera.project(_path(moment, past) + run.hubs[:, None] * turn)
        sliding = np.hypot(run["slip"][past], run["lateral_slip"][past]) > _SKID_SLIP
        for track, slides in zip(tracks, sliding.T, strict=True):
            marks += _stretches(camera, track, slides)
    width = max(_SKID_WIDTH * camera.scale - 1.0, 0.5)
    canvas.wash(theme.TIRE, 0.42, [ribbon(mark, width) for mark in marks])


def draw_trail(canvas: Canvas, camera: Camera, moment: Moment) -> None:
    path = camera.project(np.append(_path(moment, moment.past(_MEMORY, _STRIDE)), moment.position))
    for stretch in _stretches(camera, path, np.ones(len(path), bool)):
        canvas.line(moment.run.color, stretch, 1.6)


def _path(moment: Moment, past: slice) -> np.ndarray:
    return moment.run["x"][past] + 1j * moment.run["y"][past]


def _stretches(camera: Camera, points: np.ndarray, wanted: np.ndarray) -> list[np.ndarray]:
    """Each unbroken row of wanted points that is in view."""
    near = np.abs(points - camera.middle) < 1.1 * abs(camera.middle) + 2.0 * camera.scale
    edges = np.flatnonzero(np.diff(wanted & near, prepend=False, append=False)).reshape(-1, 2)
    return [points[start:stop] for start, stop in edges if stop - start > 1]

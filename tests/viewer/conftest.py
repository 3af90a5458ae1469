from functools import cache

import numpy as np
import pygame
import pytest

import vehgym
from vehgym.sim.recording import Recording
from vehgym.viewer.picture import Picture
from vehgym.viewer.run import read_runs


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    yield
    pygame.display.quit()


@pytest.fixture
def dummy_display(no_display, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


@pytest.fixture(scope="session")
def episode():
    return cache(lambda task, name, scenario: vehgym.record(task, name, 3, scenario=scenario))


@pytest.fixture(scope="session")
def stop(episode):
    return episode("abs", "slip", "dry")


@pytest.fixture(scope="session")
def locked_stop(episode):
    return episode("abs", "none", "dry")


@pytest.fixture(scope="session")
def swerve(episode):
    return episode("esp", "rule", "lane-change")


@pytest.fixture(scope="session")
def launch(episode):
    return episode("shift", "map", "launch")


@pytest.fixture(scope="session")
def edited():
    """Copy a recording with channels or meta replaced. None removes a channel."""

    def edit(recording, meta=None, samples=None, **channels):
        kept = {k: v[:samples] for k, v in {**recording, **channels}.items() if v is not None}
        meta = {**recording.meta, **(meta or {})}
        return Recording(kept, recording.units, meta, recording.labels)

    return edit


class Shot:
    """One frame of a replay, and its parts as (row, column, color) arrays."""

    def __init__(self, recording, time, ghosts=(), size=(1280, 720), channels=(), **look):
        self.picture = picture = Picture(read_runs(recording, ghosts), size, channels)
        vars(picture.look).update(look)
        self.frame = pygame.surfarray.array3d(picture.draw(time)).swapaxes(0, 1)
        self.scene, self.chart = self._cut(picture.scene_box), self._cut(picture.chart_box)
        self.panels = [self._cut(box) for box in picture.panel_boxes]

    def _cut(self, box):
        place = self.picture.canvas.pixels(box)
        return self.frame[place.top : place.bottom, place.left : place.right]


@pytest.fixture(scope="session")
def shot():
    return Shot


@pytest.fixture(scope="session")
def where():
    """The rows and columns of a frame's pixels that have a color, give or take rounding."""

    def find(frame, color):
        near = [
            np.abs(frame[..., n].astype(np.int16) - level) <= 7 for n, level in enumerate(color)
        ]
        return np.nonzero(near[0] & near[1] & near[2])

    return find

import numpy as np
import pygame
import pytest

import vehgym
from vehgym.sim.recording import Recording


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
def stop():
    return vehgym.record("abs", "slip", scenario="dry", seed=3)


@pytest.fixture(scope="session")
def locked_stop():
    return vehgym.record("abs", "none", scenario="dry", seed=3)


@pytest.fixture(scope="session")
def edited():
    """Copy a recording with channels or meta replaced. None removes a channel."""

    def edit(recording, meta=None, samples=None, **channels):
        kept = {k: v[:samples] for k, v in {**recording, **channels}.items() if v is not None}
        return Recording(kept, recording.units, {**recording.meta, **(meta or {})})

    return edit


@pytest.fixture(scope="session")
def where():
    """The rows and columns of a frame's pixels that have a color, give or take rounding."""
    return lambda frame, color: np.nonzero((np.abs(frame - np.array(color)) <= 3).all(axis=-1))

"""The bar under a replay: play button, timeline and speed."""

import numpy as np
from pygame import FRect

from vehgym.viewer import theme
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.picture import Picture
from vehgym.viewer.playback import Playback

BUTTON_WIDTH = 50
_TEXT_WIDTH = 250
_PLAY = np.array([-5 - 7j, 7, -5 + 7j])
_PROFILE_POINTS = 400


def timeline_share(canvas: Canvas, x: float) -> float:
    return (x - BUTTON_WIDTH) / _track(canvas).width


def draw_transport(canvas: Canvas, playback: Playback, picture: Picture) -> None:
    canvas.fill(theme.PANEL)
    track, middle, color = _track(canvas), canvas.height / 2, picture.lead.color
    if playback.running:
        for left in (19, 27):
            canvas.fill(theme.TEXT, FRect(left, middle - 7, 4, 14))
    else:
        canvas.polygon(theme.TEXT, complex(24, middle) + _PLAY)

    times = np.linspace(playback.start, playback.end, _PROFILE_POINTS)
    if picture.view.setting:  # the speed over the whole run, to find one's way by
        speeds = picture.lead.speed[picture.lead.time.searchsorted(times, "right") - 1]
        heights = track.bottom - 20.0 * speeds / max(speeds.max(), 1.0)
        profile = np.linspace(track.left, track.right, _PROFILE_POINTS) + 1j * heights
        corners = [complex(*track.bottomright), complex(*track.bottomleft)]
        canvas.polygon(theme.GRID, np.append(profile, corners))
    share = (playback.time - playback.start) / max(playback.end - playback.start, 1e-9)
    x = track.left + share * track.width
    canvas.fill(theme.OUTLINE, FRect(track.left, track.bottom, track.width, 3))
    canvas.fill(color, FRect(track.left, track.bottom, x - track.left, 3))
    canvas.fill(theme.TEXT, FRect(x - 1.5, 4, 3, canvas.height - 7), radius=1)

    clock = f"{playback.time:.2f} / {playback.end:.2f} s"
    canvas.text(clock, 12, theme.TEXT, midright=(track.right + 132, middle))
    speed = f"{playback.speed:g}×" + " ↻" * playback.looping
    canvas.text(speed, 12, color, True, midleft=(track.right + 144, middle))
    canvas.text("H help", 12, theme.FAINT_TEXT, midright=(canvas.width - 12, middle))


def _track(canvas: Canvas) -> FRect:
    return FRect(BUTTON_WIDTH, 0, canvas.width - BUTTON_WIDTH - _TEXT_WIDTH, canvas.height - 8)

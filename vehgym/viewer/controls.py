"""What each key does in a replay. The help overlay lists this same table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pygame

from vehgym.viewer.picture import SHORTEST_PAGE, Picture
from vehgym.viewer.playback import Playback

ZOOM_KEYS = {
    **dict.fromkeys((pygame.K_MINUS, pygame.K_KP_MINUS), -1),
    **dict.fromkeys((pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS), 1),
}

_SPAN_STEP = 2.0**0.5
_JUMP = 0.05  # share of the run


class Controls:
    def __init__(self, picture: Picture, playback: Playback) -> None:
        self.picture, self.playback, self.look = picture, playback, picture.look
        self.helping = self.done = False

    def zoom_time(self, steps: float) -> None:
        self.look.span = max(self.picture.span / _SPAN_STEP**steps, SHORTEST_PAGE)

    def reset_zoom(self) -> None:
        self.look.zoom, self.look.span = 1.0, None

    def jump(self, direction: int) -> None:
        playback = self.playback
        playback.seek(playback.time + direction * _JUMP * (playback.end - playback.start))

    def follow_next(self) -> None:
        self.look.follow = (self.look.follow + 1) % len(self.picture.runs)

    def next_wheel(self) -> None:
        self.look.wheel = {None: 0, 0: 1, 1: 2, 2: 3}.get(self.look.wheel)

    def leave(self) -> None:
        """The help first, if it is open."""
        self.done, self.helping = not self.helping, False


@dataclass(frozen=True)
class Binding:
    names: str
    meaning: str
    keys: Mapping[int, Callable[[Controls], None]]
    repeats: bool = False


def _flip(owner: object, name: str) -> None:
    setattr(owner, name, not getattr(owner, name))


def _zooming(steps: int) -> Callable[[Controls], None]:
    return lambda controls: controls.look.zoom_by(steps)


BINDINGS = (
    Binding("Space", "pause or play", {pygame.K_SPACE: lambda c: c.playback.toggle()}),
    Binding(
        "Left, Right",
        "step one sample",
        {
            pygame.K_LEFT: lambda c: c.playback.step(-1),
            pygame.K_RIGHT: lambda c: c.playback.step(1),
        },
        repeats=True,
    ),
    Binding(
        "Page Up, Page Down",
        "jump back or ahead",
        {pygame.K_PAGEUP: lambda c: c.jump(-1), pygame.K_PAGEDOWN: lambda c: c.jump(1)},
        repeats=True,
    ),
    Binding(
        "Home, End",
        "go to the start or the end",
        {
            pygame.K_HOME: lambda c: c.playback.seek(c.playback.start),
            pygame.K_END: lambda c: c.playback.seek(c.playback.end),
        },
    ),
    Binding(
        "Down, Up",
        "slow motion or fast forward",
        {pygame.K_DOWN: lambda c: c.playback.slower(), pygame.K_UP: lambda c: c.playback.faster()},
    ),
    Binding("L", "loop", {pygame.K_l: lambda c: _flip(c.playback, "looping")}),
    Binding(
        "−, +",
        "zoom the scene",
        {key: _zooming(steps) for key, steps in ZOOM_KEYS.items()},
        repeats=True,
    ),
    Binding(
        "Comma, Period",
        "zoom the time axis",
        {pygame.K_COMMA: lambda c: c.zoom_time(-1), pygame.K_PERIOD: lambda c: c.zoom_time(1)},
        repeats=True,
    ),
    Binding("0", "undo both zooms", {pygame.K_0: Controls.reset_zoom}),
    Binding("Tab", "follow the next run", {pygame.K_TAB: Controls.follow_next}),
    Binding("W", "plot the next wheel", {pygame.K_w: Controls.next_wheel}),
    Binding("F", "show or hide tire forces", {pygame.K_f: lambda c: _flip(c.look, "forces")}),
    Binding("C", "turn the camera with the car", {pygame.K_c: lambda c: _flip(c.look, "chase")}),
    Binding(
        "H",
        "show or hide the help",
        dict.fromkeys((pygame.K_h, pygame.K_F1), lambda c: _flip(c, "helping")),
    ),
    Binding(
        "Esc, Q", "quit", {pygame.K_ESCAPE: Controls.leave, pygame.K_q: lambda c: _flip(c, "done")}
    ),
)
HELP = (
    *((binding.names, binding.meaning) for binding in BINDINGS),
    ("Drag", "scrub, on the traces or the timeline"),
    ("Mouse wheel", "zoom the scene or the time axis"),
)


def press(controls: Controls, key: int, held: bool) -> None:
    for binding in BINDINGS:
        if key in binding.keys and (binding.repeats or not held):
            binding.keys[key](controls)

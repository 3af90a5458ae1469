"""A window in which a person drives. It draws the car's recording, like any other."""

from collections.abc import Sequence
from typing import Protocol

import pygame

from vehgym.sim.layout import TICK
from vehgym.sim.recording import Recording
from vehgym.viewer import theme
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.controls import ZOOM_KEYS
from vehgym.viewer.display import FOOTER, frames, open_window, set_title, split, window
from vehgym.viewer.hands import Hands
from vehgym.viewer.lettering import shorten
from vehgym.viewer.look import Look
from vehgym.viewer.overlay import draw_help
from vehgym.viewer.picture import SIZE, Size, check_size, live_picture, scale_for

HELP = (
    ("Up, Down", "accelerate or brake"),
    ("Left, Right", "steer"),
    ("A", "switch the ABS"),
    ("E", "switch the ESP"),
    ("S", "lay the next surface"),
    ("R", "start again"),
    ("Space", "pause or go on"),
    ("−, +", "zoom the scene"),
    ("C", "turn the camera with the car"),
    ("F", "show or hide tire forces"),
    ("H", "show or hide the help"),
    ("Esc, Q", "quit"),
)


class Car(Protocol):
    abs_on: bool
    esp_on: bool

    @property
    def surface(self) -> str: ...
    @surface.setter
    def surface(self, name: str) -> None: ...
    @property
    def rolled(self) -> bool: ...
    def step(self, steer: float, throttle: float, brake: float) -> None: ...
    def reset(self) -> None: ...
    def recording(self) -> Recording: ...


def open_cockpit(size: Size = SIZE) -> None:
    """Apart from `drive`, so that a missing display shows before the car is compiled."""
    width, height = check_size(size)
    open_window((width, height + round(FOOTER * scale_for(size))), "driving needs one")


def drive(car: Car, surfaces: Sequence[str]) -> None:
    """Drive in the open window until the user quits. S goes through `surfaces`."""
    cockpit = Cockpit(car, surfaces)
    try:
        for events, seconds in frames():
            cockpit.frame(events, seconds)
            if cockpit.done:
                return
    finally:
        pygame.display.quit()


class Cockpit:
    def __init__(self, car: Car, surfaces: Sequence[str]) -> None:
        self._car, self._surfaces, self._laid = car, surfaces, 0
        self._hands, self._look = Hands(), Look(chase=True)
        self._held: set[int] = set()
        self._owed = self._speed = 0.0  # s not yet simulated, and m/s
        self._paused = self._helping = self.done = False

    def frame(self, events: Sequence[pygame.Event], seconds: float) -> None:
        for event in events:
            self._obey(event)
        if not (self._paused or self._helping):
            ticks, self._owed = divmod(self._owed + seconds + 1e-9, TICK)
            for _ in range(int(ticks)):
                self._hands.move(self._held, self._speed)
                self._car.step(self._hands.steer, self._hands.throttle, self._hands.brake)
        self._draw()

    def _obey(self, event: pygame.Event) -> None:
        match event.type:
            case pygame.QUIT:
                self.done = True
            case pygame.KEYDOWN:
                self._held.add(event.key)
                self._press(event.key)
            case pygame.KEYUP:
                self._held.discard(event.key)
            case pygame.MOUSEWHEEL:
                self._look.zoom_by(event.y)

    def _press(self, key: int) -> None:
        car, look = self._car, self._look
        match key:
            case pygame.K_a:
                car.abs_on = not car.abs_on
            case pygame.K_e:
                car.esp_on = not car.esp_on
            case pygame.K_s:
                self._laid = (self._laid + 1) % len(self._surfaces)
                car.surface = self._surfaces[self._laid]
            case pygame.K_r:
                car.reset()
                self._hands = Hands()
            case pygame.K_SPACE:
                self._paused = not self._paused
            case pygame.K_c:
                look.chase = not look.chase
            case pygame.K_f:
                look.forces = not look.forces
            case pygame.K_h | pygame.K_F1:
                self._helping = not self._helping
            case pygame.K_ESCAPE if self._helping:
                self._helping = False
            case pygame.K_ESCAPE | pygame.K_q:
                self.done = True
            case _ if key in ZOOM_KEYS:
                look.zoom_by(ZOOM_KEYS[key])

    def _draw(self) -> None:
        size, footer = split()
        picture = live_picture(self._car.recording(), size=size)
        picture.look = self._look
        frame = picture.draw(picture.duration)
        self._speed = float(picture.lead.speed[-1])
        notice = "Rolled over: R starts again" if self._car.rolled else "Paused" * self._paused
        if self._helping:
            draw_help(picture.canvas, HELP)
        elif notice:
            x, y = picture.scene_box.midtop
            picture.canvas.tag(notice, 18, midtop=(x, y + 16))
        bar = Canvas(pygame.Surface(footer), picture.canvas.scale)
        self._draw_switches(bar)
        window().blits([(frame, (0, 0)), (bar.surface, (0, size[1]))])
        pygame.display.flip()
        set_title(f"vehgym: Drive, {picture.lead.name}, {self._car.surface}")

    def _draw_switches(self, bar: Canvas) -> None:
        car, x, y = self._car, 12.0, bar.height / 2
        bar.fill(theme.PANEL)
        for key, words, on in (
            ("A", f"ABS {'on' if car.abs_on else 'off'}", car.abs_on),
            ("E", f"ESP {'on' if car.esp_on else 'off'}", car.esp_on),
            ("S", shorten(car.surface, 13, 84, True), True),
            ("R", "restart", True),
        ):
            after = bar.tag(key, 11, plate=theme.GRID, midleft=(x, y)).right
            bar.text(words, 13, theme.TEXT if on else theme.ALARM, True, midleft=(after + 8, y))
            x += 130
        bar.text("Arrow keys drive     H help", 12, theme.FAINT_TEXT, midright=(bar.width - 12, y))

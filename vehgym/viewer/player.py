"""A window that replays recordings under the keyboard and the mouse."""

from collections.abc import Callable, Iterable, Sequence

import pygame

from vehgym.sim.recording import Recording
from vehgym.viewer import transport
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.controls import HELP, Controls, press
from vehgym.viewer.display import FOOTER, frames, open_window, set_title, split, window
from vehgym.viewer.overlay import draw_help
from vehgym.viewer.picture import SIZE, Picture, Size, check_size
from vehgym.viewer.playback import Playback, check_stretch
from vehgym.viewer.run import read_runs
from vehgym.viewer.views import describe


def play(
    recording: Recording,
    ghosts: Iterable[Recording] = (),
    speed: float = 1.0,
    *,
    size: Size = SIZE,
    start: float = 0.0,
    end: float | None = None,
    channels: Sequence[str] = (),
) -> None:
    """Replay in a window until the user quits. Ghosts are other runs of the same episode."""
    picture = Picture(read_runs(recording, ghosts), check_size(size), channels)
    longest = max(picture.runs, key=lambda run: run.duration)
    picture.stretch = check_stretch(start, end, picture.duration)
    first, last = (longest.at(time).index for time in picture.stretch)
    player = Player(picture, Playback(longest.time[first : last + 1], speed))
    picture.draw(start)  # what cannot be drawn fails here, and not in an open window
    height = size[1] + round(FOOTER * picture.canvas.scale)
    open_window((size[0], height), "write a clip instead, with --out clip.gif")
    try:
        pygame.key.set_repeat(300, 25)
        for events, seconds in frames():
            player.frame(events, seconds)
            if player.controls.done:
                return
    finally:
        pygame.display.quit()


class Player:
    def __init__(self, picture: Picture, playback: Playback) -> None:
        self._picture, self._playback = picture, playback
        self.controls = Controls(picture, playback)
        self._bar = Canvas(pygame.Surface((1, 1)), 1.0)
        self._scrub: Callable[[float], float] | None = None  # from x to time, during a drag
        self._held: set[int] = set()
        self._pointer = (0.0, 0.0)
        self._drawn: float | None = None

    def frame(self, events: Sequence[pygame.Event], seconds: float) -> None:
        """Obey the events, let time pass, and draw if anything has changed."""
        self._fit()
        if self._scrub is None:
            self._playback.advance(seconds)
        for event in events:
            self._obey(event)
        if events or self._playback.time != self._drawn:
            self._draw()

    def _fit(self) -> None:
        size, footer = split()
        if (self._picture.canvas.surface.size, self._bar.surface.size) != (size, footer):
            self._picture.resize(size)
            self._bar = Canvas(pygame.Surface(footer), self._picture.canvas.scale)
            self._drawn = None

    def _draw(self) -> None:
        picture, playback = self._picture, self._playback
        frame = picture.draw(playback.time)
        if self.controls.helping:
            draw_help(picture.canvas, HELP)
        transport.draw_transport(self._bar, playback, picture)
        window().blits([(frame, (0, 0)), (self._bar.surface, (0, frame.get_height()))])
        pygame.display.flip()
        self._drawn = playback.time
        state = (
            f"playing at {playback.speed:g}×" if playback.running else f"at {playback.time:.2f} s"
        )
        set_title(
            f"vehgym: {describe(picture.view, picture.lead)[0]}, {picture.lead.name}, {state}"
        )

    def _obey(self, event: pygame.Event) -> None:
        picture, controls = self._picture, self.controls
        if hasattr(event, "pos"):
            self._pointer = event.pos[0] / picture.canvas.scale, event.pos[1] / picture.canvas.scale
        match event.type:
            case pygame.QUIT:
                controls.done = True
            case pygame.KEYDOWN:
                press(controls, event.key, event.key in self._held)
                self._held.add(event.key)
            case pygame.KEYUP:
                self._held.discard(event.key)
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                self._click()
            case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                self._scrub = None
            case pygame.MOUSEWHEEL if picture.chart_box.collidepoint(self._pointer):
                controls.zoom_time(event.y)
            case pygame.MOUSEWHEEL:
                picture.look.zoom_by(event.y)
        if self._scrub is not None:
            self._playback.seek(self._scrub(self._pointer[0]))

    def _click(self) -> None:
        picture, playback, chart = self._picture, self._playback, self._picture.chart
        x, y = self._pointer
        if self.controls.helping:
            self.controls.helping = False
        elif y >= picture.canvas.height and x >= transport.BUTTON_WIDTH - 8:
            length = playback.end - playback.start
            if transport.timeline_share(self._bar, x - 8) <= 1.0:
                self._scrub = lambda x: (
                    playback.start + length * transport.timeline_share(self._bar, x)
                )
        elif y >= picture.canvas.height or picture.scene_box.collidepoint(x, y):
            playback.toggle()
        elif chart is not None and picture.chart_box.collidepoint(x, y):
            playback.paused = True  # a click on a trace is to read it
            self._scrub = lambda x: chart.time_at(x - picture.chart_box.left)

"""The whole frame: header, scene, chart and instruments."""

import math
from collections.abc import Sequence
from numbers import Integral

import numpy as np
import pygame
from pygame import FRect

from vehgym.sim.layout import TICK
from vehgym.sim.recording import Recording
from vehgym.viewer import theme
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.chart import LEAST_ROW, Chart
from vehgym.viewer.header import draw_header
from vehgym.viewer.instruments import Reading
from vehgym.viewer.look import Look
from vehgym.viewer.plots import Plot
from vehgym.viewer.run import Run, check_recording
from vehgym.viewer.scene import draw_scene
from vehgym.viewer.traces import shown_wheels
from vehgym.viewer.views import choose_view

Size = tuple[int, int]

WIDTH, HEIGHT = SIZE = (1280, 720)
SMALLEST, LARGEST = (480, 270), (7680, 4320)
SHORTEST_PAGE = 0.2  # s

_MARGIN, _GAP, _HEADER_HEIGHT, _SIDE_WIDTH = 10, 8, 50, 330
_LONGEST_WHOLE, _USUAL_PAGE = 90.0, 60.0  # s
_LIVE_SAMPLES = round(31.0 / TICK)  # more than the longest live time axis


class Picture:
    """Draws runs at any time since their start, as `look` says.

    The time axis holds the whole of the runs, or a page of long ones. A `live` axis holds the last
    few seconds instead, for a run whose end is not known yet.
    """

    def __init__(
        self,
        runs: Sequence[Run],
        size: Size = SIZE,
        channels: Sequence[str] = (),
        live: bool = False,
    ) -> None:
        self.runs, self.view, self._live = runs, choose_view(runs, channels), live
        self.duration = max(run.duration for run in runs)
        self.look = Look(chase=bool(self.view.setting and self.view.setting.chase))
        self.stretch = (0.0, self.duration)  # s; the part that is played
        self._chosen: tuple[int, int | None] | None = None
        self._plots: list[Plot] = []
        self._wheels: list[int] = []
        self.resize(size)

    def resize(self, size: Size) -> None:
        self.canvas = Canvas(pygame.Surface(size), scale_for(size))
        self.chart: Chart | None = None
        page = self.canvas.box.inflate(-2 * _MARGIN, -2 * _MARGIN)
        self._header = FRect(page.topleft, (page.width, _HEADER_HEIGHT))
        top = self._header.bottom + _GAP
        side = _SIDE_WIDTH + _GAP if self.view.instruments else 0
        left = FRect(page.left, top, page.width - side, page.bottom - top)
        self.panel_boxes: list[FRect] = []
        room = left.height - _GAP * (len(self.view.instruments) - 1)
        for _, share in self.view.instruments:
            above = self.panel_boxes[-1].bottom + _GAP if self.panel_boxes else top
            self.panel_boxes.append(FRect(left.right + _GAP, above, _SIDE_WIDTH, share * room))
        self.scene_box = FRect(left.topleft, (left.width, self.view.scene_share * left.height))
        below = self.scene_box.bottom + 2
        self.chart_box = FRect(left.left, below, left.width, self.canvas.height - 4 - below)

    @property
    def lead(self) -> Run:
        return self.runs[self.look.follow]

    @property
    def span(self) -> float:
        """Seconds on the time axis."""
        if self._live:
            return self.view.live_span
        whole = self.stretch[1] - self.stretch[0]
        usual = whole if whole <= _LONGEST_WHOLE else _USUAL_PAGE
        return max(min(self.look.span or usual, whole), SHORTEST_PAGE)

    def draw(self, time: float, note: str = "") -> pygame.Surface:
        """The frame at `time` [s], on a surface that the next call draws over."""
        canvas, view = self.canvas, self.view
        in_order = [run.at(time) for run in self.runs]
        moments = in_order[self.look.follow :] + in_order[: self.look.follow]
        if self._chosen != (self.look.follow, self.look.wheel):
            self._choose([moment.run for moment in moments])
        canvas.fill(theme.BACKGROUND)
        clock = f"{time:.{2 if self.duration < _LONGEST_WHOLE else 1}f} s{note}"
        draw_header(canvas.part(self._header), view, in_order, moments[0], clock)
        if view.setting:
            draw_scene(canvas.part(self.scene_box), view.setting, moments, self.look)
        self._draw_chart(canvas.part(self.chart_box), time)
        for (instrument, _), box in zip(view.instruments, self.panel_boxes, strict=True):
            panel = canvas.part(box)
            panel.fill(theme.PANEL, radius=6)
            instrument(panel, Reading(moments, self._wheels))
        return canvas.surface

    def _choose(self, runs: Sequence[Run]) -> None:
        self._plots = self.view.plots(runs, self.look.wheel)
        if self.view.setting and not self.view.setting.traffic:
            self._wheels = shown_wheels(runs, self.look.wheel)
        self._chosen, self.chart = (self.look.follow, self.look.wheel), None

    def _draw_chart(self, canvas: Canvas, time: float) -> None:
        span, first = self.span, self.stretch[0]
        page = max(math.ceil((time - first) / span - 1e-9) - 1, 0)
        start = max(time - span, 0.0) if self._live else first + span * page
        fitting = max(int(canvas.height // LEAST_ROW), 1)
        if self.chart is None or (self.chart.start, self.chart.span) != (start, span):
            self.chart = Chart(canvas, self._plots[:fitting], start, span)
        self.chart.draw(canvas, time)
        if left_out := len(self._plots[fitting:]):
            words = f"{left_out} more: choose with --channel"
            canvas.tag(words, 11, theme.FAINT_TEXT, bottomright=(canvas.width, canvas.height))


def scale_for(size: Size) -> float:
    """Pixels per unit. A small picture gives up some room before its type shrinks."""
    fit = min(size[0] / WIDTH, size[1] / HEIGHT)
    return fit if fit > 1.0 else min(1.08 * fit, 1.0)


def check_size(size: Size) -> Size:
    sides = size if isinstance(size, Sequence) and len(size) == 2 else (None, None)
    for side, low, high in zip(sides, SMALLEST, LARGEST, strict=True):
        if not isinstance(side, Integral) or not low <= int(side) <= high:
            limits = " to ".join(f"{width}x{height}" for width, height in (SMALLEST, LARGEST))
            raise ValueError(f"size must be a width and a height from {limits}, not {size!r}")
    return int(size[0]), int(size[1])


def live_picture(recording: Recording, index: int = -1, size: Size = SIZE) -> Picture:
    """A picture whose run ends at this sample, and reaches back only as far as it is shown."""
    check_recording(recording)
    samples = np.size(recording.get("time", ()))
    if samples and not (isinstance(index, Integral) and -samples <= index < samples):
        raise ValueError(
            f"index must be a whole number from {-samples} to {samples - 1}, not {index!r}"
        )
    end = index % samples + 1 if samples else 0
    return Picture([Run(recording, rows=slice(max(end - _LIVE_SAMPLES, 0), end))], size, live=True)


def render_frame(recording: Recording, index: int = -1, size: Size = SIZE) -> np.ndarray:
    """One sample of a recording, which may still be growing, as (height, width, 3) bytes."""
    width, height = size = check_size(size)
    picture = live_picture(recording, index, size)
    frame = np.empty((height, width, 3), np.uint8)
    pygame.image.frombuffer(frame.data, size, "RGB").blit(picture.draw(picture.duration), (0, 0))
    return frame

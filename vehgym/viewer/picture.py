"""The whole frame: header, scene and chart."""

import math
from collections.abc import Sequence
from numbers import Integral

import numpy as np
import pygame

from vehgym.sim.recording import Recording
from vehgym.viewer.chart import Chart
from vehgym.viewer.header import draw_header
from vehgym.viewer.run import Run
from vehgym.viewer.scene import draw_scene
from vehgym.viewer.traces import braking_plots

WIDTH, HEIGHT = SIZE = (960, 640)  # video encoders want multiples of 16
HEADER = pygame.Rect(0, 0, WIDTH, 64)
SCENE = pygame.Rect(0, HEADER.bottom, WIDTH, 264)
CHART = pygame.Rect(0, SCENE.bottom, WIDTH, HEIGHT - SCENE.bottom)

_ROLLING_SPAN = 5.0  # s
_SHORTEST_PAGE, _LONGEST_PAGE = 0.5, 40.0  # s


class Picture:
    """Draws runs at any time since their start.

    The time axis holds the whole of the runs, or a page of long ones. A `rolling` axis holds the
    last few seconds instead, for a run whose end is not known yet.
    """

    def __init__(self, runs: Sequence[Run], rolling: bool = False) -> None:
        self.duration = max(run.duration for run in runs)
        self._runs, self._rolling = runs, rolling
        self._plots = braking_plots(runs)
        self._chart: Chart | None = None
        self._surface = pygame.Surface(SIZE)

    def draw(self, time: float) -> pygame.Surface:
        """The frame at `time` [s], on a surface that the next call draws over."""
        moments = [run.at(time) for run in self._runs]
        draw_header(self._surface.subsurface(HEADER), moments, time)
        draw_scene(self._surface.subsurface(SCENE), moments)
        start, span = self._time_axis(time)
        if self._chart is None or self._chart.start != start:
            self._chart = Chart(CHART.size, self._plots, start, span)
        self._chart.draw(self._surface.subsurface(CHART), time)
        return self._surface

    def _time_axis(self, time: float) -> tuple[float, float]:
        if self._rolling:
            return max(time - _ROLLING_SPAN, 0.0), _ROLLING_SPAN
        span = min(max(self.duration, _SHORTEST_PAGE), _LONGEST_PAGE)
        return span * max(math.ceil(time / span) - 1, 0), span


def render_frame(recording: Recording, index: int = -1) -> np.ndarray:
    """One sample of a recording, which may still be growing, as (height, width, 3) bytes."""
    run = Run(recording)
    samples = len(run.time)
    if not isinstance(index, Integral) or not -samples <= index < samples:
        raise ValueError(
            f"index must be a whole number from {-samples} to {samples - 1}, not {index!r}"
        )
    surface = Picture([run], rolling=True).draw(float(run.time[index]))
    frame = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    pygame.image.frombuffer(frame.data, SIZE, "RGB").blit(surface, (0, 0))
    return frame

"""A window on an episode while it runs."""

import math
import time

import pygame

from vehgym.sim.recording import Recording
from vehgym.viewer.display import FRAME_RATE, open_window
from vehgym.viewer.picture import SIZE, Picture
from vehgym.viewer.run import Run

_LONGEST_LAG = 0.1  # s; after a longer hold-up, carry on from there instead of racing to catch up


class LiveWindow:
    def __init__(self) -> None:
        open_window(SIZE, 'use render_mode="rgb_array" to get the frames as arrays')
        self._open = True
        self._due = self._drawn = -math.inf

    def show(self, recording: Recording) -> None:
        """Draw the last sample, and wait until one step of real time has passed.

        Once the window is closed it does nothing.
        """
        window = pygame.display.get_surface() if self._open else None
        if window is None or any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()
            return
        run, now = Run(recording), time.monotonic()
        if now - self._due > _LONGEST_LAG:
            self._due = now
        self._due += run.meta.period
        # Steps come faster than a screen refreshes, but the end of a stop is never skipped.
        if now - self._drawn >= 1.0 / FRAME_RATE or run.at(run.duration).stopped:
            window.blit(Picture([run], rolling=True).draw(run.duration), (0, 0))
            pygame.display.flip()
            self._drawn = now
        time.sleep(max(self._due - time.monotonic(), 0.0))

    def close(self) -> None:
        if self._open:
            self._open = False
            pygame.display.quit()

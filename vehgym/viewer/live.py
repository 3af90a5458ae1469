"""A window on an episode while it runs."""

import math
import time

import pygame

from vehgym.sim.recording import Recording
from vehgym.viewer.display import FRAME_RATE, open_window, room, window
from vehgym.viewer.meta import Origin, read_meta
from vehgym.viewer.picture import SIZE, live_picture

_LONGEST_LAG = 0.1  # s; after a longer hold-up, carry on from there instead of racing to catch up


class LiveWindow:
    def __init__(self) -> None:
        open_window(SIZE, 'use render_mode="rgb_array" to get the frames as arrays')
        self._open = True
        self._due = self._drawn = -math.inf

    def show(self, recording: Recording) -> None:
        """Draw the newest sample, and wait until one step of real time has passed.

        Steps come faster than a screen refreshes, so some are not drawn.
        Once the window is closed it does nothing.
        """
        alive = self._open and pygame.display.get_surface() is not None
        if not alive or any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()
            return
        now = time.monotonic()
        if now - self._due > _LONGEST_LAG:
            self._due = now
        self._due += read_meta(Origin, recording.meta).period
        if now - self._drawn >= 1.0 / FRAME_RATE:
            picture = live_picture(recording, size=room())
            window().blit(picture.draw(picture.duration), (0, 0))
            pygame.display.flip()
            self._drawn = time.monotonic()  # from its end, or slow frames would hold time up
        time.sleep(max(self._due - time.monotonic(), 0.0))

    def close(self) -> None:
        if self._open:
            self._open = False
            pygame.display.quit()

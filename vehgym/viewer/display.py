"""Opening a window that someone can see."""

import os

import pygame

FRAME_RATE = 60  # 1/s
_UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")


def open_window(size: tuple[int, int], remedy: str) -> pygame.Surface:
    """`remedy` says what to do instead if there is no display."""
    # SDL would turn SIGTERM into a request to close the window, and the process would live on.
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    try:
        pygame.display.init()
        # With no display SDL silently picks a driver that shows nothing.
        if pygame.display.get_driver() in _UNSEEN_DRIVERS and not os.environ.get("SDL_VIDEODRIVER"):
            raise pygame.error("SDL found none")
        pygame.display.set_caption("vehgym")
        return pygame.display.set_mode(size)
    except pygame.error as error:
        pygame.display.quit()
        raise ValueError(f"there is no display for a window ({error}); {remedy}") from None

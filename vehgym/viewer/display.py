"""Opening a window that someone can see."""

import os
import sys
from collections.abc import Iterator

import pygame

from vehgym.viewer.picture import HEIGHT, SMALLEST, Size, scale_for

FRAME_RATE = 60  # 1/s
FOOTER = 34  # under the picture, in its units
_LONGEST_FRAME = 0.25  # s; a hold-up, such as dragging the window, skips no more of a run
_UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER")


def open_window(size: Size, remedy: str) -> None:
    """`remedy` says what to do instead if there is no display."""
    # SDL would turn SIGTERM into a request to close the window, and the process would live on.
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    try:
        # With none of these, SDL's search for a display would print errors of its own.
        if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
            raise pygame.error("DISPLAY is not set")
        pygame.display.init()
        # With no display SDL silently picks a driver that shows nothing.
        if pygame.display.get_driver() in _UNSEEN_DRIVERS and not os.environ.get("SDL_VIDEODRIVER"):
            raise pygame.error("SDL found none")
        if pygame.display.get_driver() == "x11":
            # By way of OpenGL, a frame takes far longer wherever that is emulated, as over VNC.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        pygame.display.set_caption("vehgym")
        pygame.display.set_mode(size, pygame.RESIZABLE)
    except pygame.error as error:
        pygame.display.quit()
        raise ValueError(f"there is no display for a window ({error}); {remedy}") from None


def window() -> pygame.Surface:
    """Asked for anew each frame, since a resize may replace it."""
    surface = pygame.display.get_surface()
    if surface is None:
        raise ValueError("the window has been closed")
    return surface


def room(footer: int = 0) -> Size:
    """The size of the picture above a footer. In a tiny window it is cut off."""
    width, height = window().get_size()
    return max(width, SMALLEST[0]), max(height - footer, SMALLEST[1])


def split() -> tuple[Size, Size]:
    """The sizes of the picture, and of a footer to the same scale."""
    width, height = room()
    footer = round(FOOTER * scale_for((width, round(height * HEIGHT / (HEIGHT + FOOTER)))))
    return room(footer), (width, footer)


def set_title(title: str) -> None:
    title = "".join(letter for letter in title if letter.isprintable())
    if title != pygame.display.get_caption()[0]:
        pygame.display.set_caption(title)


def frames() -> Iterator[tuple[list[pygame.Event], float]]:
    """Without end: the new events, and the seconds since the last frame."""
    clock, seconds = pygame.time.Clock(), 0.0
    while True:
        yield pygame.event.get(), seconds
        seconds = min(clock.tick(FRAME_RATE) / 1000.0, _LONGEST_FRAME)

"""A window that replays recordings under the keyboard's control."""

from collections.abc import Iterable

import pygame

from vehgym.sim.recording import Recording
from vehgym.viewer import paint, theme
from vehgym.viewer.display import FRAME_RATE, open_window
from vehgym.viewer.picture import HEIGHT, WIDTH, Picture
from vehgym.viewer.playback import Playback
from vehgym.viewer.run import read_runs

_FOOTER = pygame.Rect(0, HEIGHT, WIDTH, 26)
_HINT = "Space: pause      Left, Right: step      Home: restart      Esc, Q: quit"


def play(recording: Recording, ghosts: Iterable[Recording] = (), speed: float = 1.0) -> None:
    """Replay in a window until the user quits. Ghosts are other runs of the same episode."""
    picture = Picture(read_runs(recording, ghosts))
    playback = Playback(picture.duration, speed)
    window = open_window(_FOOTER.bottomright, "write a clip instead, with --out clip.gif")
    try:
        pygame.key.set_repeat(300, 20)
        window.fill(theme.PANEL, _FOOTER)
        paint.text(window, _HINT, 12, theme.FAINT_TEXT, center=_FOOTER.center)
        clock, drawn = pygame.time.Clock(), None
        while all(_obey(event, playback) for event in pygame.event.get()):
            if playback.time != drawn:
                window.blit(picture.draw(playback.time), (0, 0))
                drawn = playback.time
            pygame.display.flip()
            playback.advance(clock.tick(FRAME_RATE) / 1000.0)
    finally:
        pygame.display.quit()


def _obey(event: pygame.event.Event, playback: Playback) -> bool:
    """Returns whether to go on."""
    match event.key if event.type == pygame.KEYDOWN else None:
        case pygame.K_ESCAPE | pygame.K_q:
            return False
        case pygame.K_SPACE:
            playback.toggle()
        case pygame.K_LEFT:
            playback.step(-1)
        case pygame.K_RIGHT:
            playback.step(1)
        case pygame.K_HOME:
            playback.restart()
    return event.type != pygame.QUIT

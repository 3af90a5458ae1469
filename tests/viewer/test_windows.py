import gymnasium as gym
import numpy as np
import pygame
import pytest

from vehgym.viewer import LiveWindow, live, play, render_frame
from vehgym.viewer.picture import Picture
from vehgym.viewer.playback import Playback


def on_screen():
    return pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)


class FakeTime:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def test_without_a_display_each_window_names_its_remedy(stop):
    with pytest.raises(ValueError, match=r'no display.*render_mode="rgb_array"'):
        gym.make("vehgym/ABS-v0", render_mode="human").reset(seed=0)
    with pytest.raises(ValueError, match=r"no display.*--out clip\.gif"):
        play(stop)


def test_a_driver_that_does_not_exist_counts_as_no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "missing")
    with pytest.raises(ValueError, match="no display"):
        LiveWindow()


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_human_mode_shows_the_episode_until_it_is_closed(dummy_display, make):
    env = make("vehgym/ABS-v0", render_mode="human")
    env.reset(seed=0)
    start = on_screen()
    for _ in range(5):
        env.step(np.zeros(env.action_space.shape, np.float32))
    assert not np.array_equal(start, on_screen())
    env.close()
    assert pygame.display.get_surface() is None


def test_the_live_window_keeps_real_time_and_shows_the_end(
    dummy_display, stop, edited, monkeypatch
):
    monkeypatch.setattr(live, "time", clock := FakeTime())
    window = LiveWindow()
    for samples in range(-21, 0):
        window.show(edited(stop, samples=samples))
    window.show(stop)
    assert clock.now == pytest.approx(22 * stop.meta["period"])
    assert np.array_equal(on_screen(), render_frame(stop))


def test_a_window_that_the_user_closed_stays_closed(dummy_display, stop):
    window = LiveWindow()
    pygame.event.post(pygame.Event(pygame.QUIT))
    window.show(stop)
    window.show(stop)
    assert pygame.display.get_surface() is None
    window.close()


@pytest.mark.parametrize("leave", [pygame.K_q, pygame.K_ESCAPE])
def test_keys_step_restart_and_quit(dummy_display, stop, locked_stop, monkeypatch, leave):
    keys = iter(
        [pygame.K_SPACE, pygame.K_RIGHT, pygame.K_RIGHT, pygame.K_LEFT, pygame.K_HOME, leave]
    )
    times, draw = [], Picture.draw
    monkeypatch.setattr(pygame.event, "get", lambda: [pygame.Event(pygame.KEYDOWN, key=next(keys))])
    monkeypatch.setattr(Picture, "draw", lambda self, time: times.append(time) or draw(self, time))
    play(stop, [locked_stop])
    assert times == pytest.approx([0.0, 0.01, 0.02, 0.01, 0.0])
    assert pygame.display.get_surface() is None


def test_playback_follows_its_speed_and_rests_at_the_end():
    playback = Playback(duration=3.0, speed=2.0)
    playback.advance(1.0)
    assert playback.time == 2.0
    playback.advance(1.0)
    assert playback.time == 3.0
    playback.toggle()
    assert (playback.time, playback.paused) == (0.0, False)

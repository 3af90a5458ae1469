from pathlib import Path

import gymnasium as gym
import numpy as np
import pygame
import pytest

from vehgym.control.drive import Drive
from vehgym.viewer import LiveWindow, cockpit, controls, live, play, render_frame
from vehgym.viewer.cockpit import Cockpit, open_cockpit
from vehgym.viewer.display import FOOTER, open_window
from vehgym.viewer.hands import Hands
from vehgym.viewer.picture import Picture
from vehgym.viewer.playback import Playback
from vehgym.viewer.player import Player
from vehgym.viewer.run import read_runs


def on_screen():
    return pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)


def down(*keys):
    return [pygame.Event(pygame.KEYDOWN, key=key) for key in keys]


def tap(*keys):
    return [pygame.Event(kind, key=key) for key in keys for kind in (pygame.KEYDOWN, pygame.KEYUP)]


class FakeTime:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def player(dummy_display, stop, locked_stop):
    open_window((1280, 720 + FOOTER), "")
    picture = Picture(read_runs(stop, [locked_stop]))
    opened = Player(picture, Playback(picture.runs[1].time, 1.0))
    opened.frame([], 1.0)
    return opened


def test_without_a_display_each_window_names_its_remedy(stop, capfd):
    with pytest.raises(ValueError, match=r'no display.*render_mode="rgb_array"'):
        gym.make("vehgym/ABS-v0", render_mode="human").reset(seed=0)
    with pytest.raises(ValueError, match=r"no display.*--out clip\.gif"):
        play(stop)
    with pytest.raises(ValueError, match="no display"):
        open_cockpit()
    assert capfd.readouterr() == ("", "")


def test_a_session_without_a_screen_opens_no_unseen_window(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    with pytest.raises(ValueError, match="SDL found none"):
        LiveWindow()


def test_a_driver_that_does_not_exist_counts_as_no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "missing")
    with pytest.raises(ValueError, match="no display"):
        LiveWindow()


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_human_mode_shows_the_episode_in_real_time(dummy_display, make, monkeypatch):
    monkeypatch.setattr(live, "time", clock := FakeTime())
    env = make("vehgym/ABS-v0", render_mode="human")
    env.reset(seed=0)
    for _ in range(4):
        env.step(np.zeros(env.action_space.shape, np.float32))
    assert clock.now == pytest.approx(0.05)
    assert np.array_equal(on_screen(), render_frame(env.unwrapped.batch.tapes[0].recording()))
    env.close()
    assert pygame.display.get_surface() is None


def test_a_window_that_the_user_closed_stays_closed(dummy_display, stop):
    window = LiveWindow()
    pygame.event.post(pygame.Event(pygame.QUIT))
    window.show(stop)
    window.show(stop)
    assert pygame.display.get_surface() is None
    window.close()


def test_the_docs_list_the_keys_that_the_help_lists():
    page = (Path(__file__).parents[2] / "docs" / "viewer.md").read_text(encoding="utf-8")
    rows = [f"| {keys} | {meaning} |" for keys, meaning in (*controls.HELP, *cockpit.HELP)]
    assert [row for row in rows if row not in page] == []


def test_keys_move_through_time(player):
    playback, times = player.controls.playback, []
    for key in ("right", "left", "left", "end", "home", "page down", "page up"):
        player.frame(tap(pygame.key.key_code(key)), 0.0)
        times.append(playback.time)
    end = playback.end
    assert times == pytest.approx([1.01, 1.0, 0.99, end, 0.0, 0.05 * end, 0.0])
    player.frame(tap(pygame.K_DOWN, pygame.K_DOWN, pygame.K_SPACE), 0.0)
    player.frame(tap(pygame.K_UP, pygame.K_UP, pygame.K_UP), 1.0)
    player.frame([], 0.5)
    assert playback.time == pytest.approx(0.25 + 1.0)


def test_a_held_key_steps_on_but_toggles_once(player):
    player.frame(down(*[pygame.K_RIGHT] * 3, *[pygame.K_SPACE] * 2), 0.0)
    assert player.controls.playback.time == pytest.approx(1.03)
    assert player.controls.playback.running


@pytest.mark.parametrize(
    ("keys", "undo"),
    [("+", "-"), ("=", "0"), (".", ","), ("\t", "\t"), ("www", "ww"), ("f", "f"), ("h", "\x1b")],
)
def test_a_key_changes_the_picture_and_another_changes_it_back(player, keys, undo):
    before = on_screen()
    player.frame(tap(*map(ord, keys)), 0.0)
    assert not np.array_equal(on_screen(), before)
    player.frame(tap(*map(ord, undo)), 0.0)
    assert np.array_equal(on_screen(), before)
    assert not player.controls.done


def test_a_drag_holds_the_clock_and_stays_on_its_page(player):
    playback = player.controls.playback
    player.frame(tap(pygame.K_PERIOD, pygame.K_PERIOD), 0.0)
    player.frame([pygame.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(488, 500))], 0.0)
    assert playback.time == pytest.approx(playback.end / 4, abs=0.01)
    player.frame([pygame.Event(pygame.MOUSEMOTION, pos=(1270, 100))], 1.0)
    player.frame([pygame.Event(pygame.MOUSEBUTTONUP, button=1, pos=(1270, 100))], 1.0)
    player.frame([pygame.Event(pygame.MOUSEMOTION, pos=(100, 500))], 1.0)
    assert playback.time == pytest.approx(playback.end / 2)


def test_playback_rests_at_the_end_unless_it_loops():
    playback = Playback(np.arange(1.0, 5.0), speed=2.0)
    for expected in (3.0, 4.0, 4.0):
        playback.advance(1.0)
        assert playback.time == expected
    playback.looping = True
    playback.advance(1.0)
    assert playback.time == 1.0
    playback.seek(9.0)
    playback.toggle()
    assert (playback.time, playback.paused) == (1.0, False)


def test_a_tap_steers_less_at_speed_and_the_wheel_comes_back():
    slow, fast = Hands(), Hands()
    for _ in range(20):
        slow.move({pygame.K_LEFT}, 0.0)
        fast.move({pygame.K_LEFT}, 30.0)
    assert 0.0 < 5 * fast.steer < slow.steer
    for _ in range(30):
        slow.move(set(), 0.0)
    assert slow.steer == 0.0


def test_the_cockpit_drives_in_real_time_and_works_its_switches(dummy_display):
    open_cockpit((640, 360))
    car = Drive(speed=15.0)
    seat = Cockpit(car, ["dry", "snow"])
    seat.frame(down(pygame.K_LEFT, pygame.K_DOWN) + tap(pygame.K_a, pygame.K_s), 0.255)
    seat.frame([], 0.745)
    run = car.recording()
    assert (len(run["time"]), car.abs_on, car.esp_on, car.surface) == (101, False, True, "snow")
    assert run["steer"][-1] > 0.1 and run["slip"][-1, 0] < -0.9
    seat.frame(tap(pygame.K_SPACE, pygame.K_e), 1.0)
    assert (len(car.recording()["time"]), car.esp_on) == (101, False)
    seat.frame(tap(pygame.K_r, pygame.K_q), 0.0)
    assert len(car.recording()["time"]) == 1 and seat.done

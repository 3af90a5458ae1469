import math

import numpy as np
import pygame
import pytest
from PIL import Image, ImageSequence

import vehgym
from vehgym.viewer import write_clip
from vehgym.viewer.picture import SCENE, Picture
from vehgym.viewer.run import read_runs


def delays(path):
    with Image.open(path) as clip:
        return [frame.info["duration"] for frame in ImageSequence.Iterator(clip)]


def frame_of(path, index):
    with Image.open(path) as clip:
        clip.seek(index % clip.n_frames)
        return np.asarray(clip.convert("RGB"), int)


def drawn(recording, time, ghosts=()):
    surface = Picture(read_runs(recording, ghosts)).draw(time)
    return pygame.surfarray.array3d(surface).swapaxes(0, 1)


def mismatch(first, second):
    """How many pixels differ by more than a palette can explain."""
    return int((np.abs(first - second).max(axis=-1) > 48).sum())


def test_four_seconds_give_a_four_second_clip_from_the_reset_state(tmp_path):
    run, path = vehgym.simulate(duration=4.0, brake=0.2), tmp_path / "run.gif"
    write_clip(run, path)
    first, last = frame_of(path, 0), frame_of(path, -1)
    assert sum(delays(path)) == 4000
    assert first[SCENE.top : SCENE.bottom].mean() > 50
    assert mismatch(first, drawn(run, 0.0)) < 50 < mismatch(first, drawn(run, 0.01))
    assert mismatch(last, drawn(run, 4.0)) < 50 < mismatch(last, drawn(run, 3.99))
    assert path.stat().st_size < 1.6e6


@pytest.mark.parametrize("speed", [3.0, 7.0])
def test_a_clip_lasts_as_long_as_its_longest_run(stop, locked_stop, tmp_path, speed):
    assert locked_stop["time"][-1] > stop["time"][-1] + 0.1
    write_clip(stop, tmp_path / "run.gif", [locked_stop], speed)
    expected = 1000.0 * locked_stop["time"][-1] / speed
    assert sum(delays(tmp_path / "run.gif")) == pytest.approx(expected, abs=5.0)


def test_a_single_sample_makes_a_clip_that_browsers_time_right(stop, edited, tmp_path):
    write_clip(edited(stop, samples=1), tmp_path / "run.gif")
    assert delays(tmp_path / "run.gif") == [20, 20]


def test_a_png_is_the_last_frame(stop, locked_stop, tmp_path):
    write_clip(stop, tmp_path / "new" / "run.PNG", [locked_stop])
    expected = drawn(stop, locked_stop["time"][-1], [locked_stop])
    assert np.array_equal(frame_of(tmp_path / "new" / "run.PNG", 0), expected)


def test_progress_counts_every_frame(stop, tmp_path):
    calls = []
    write_clip(stop, tmp_path / "run.gif", speed=10, progress=lambda *call: calls.append(call))
    total = len(delays(tmp_path / "run.gif"))
    assert calls == [(done + 1, total) for done in range(total)]


def test_an_interrupted_clip_leaves_the_old_file(stop, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    (tmp_path / "run.gif").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_clip(stop, tmp_path / "run.gif", progress=interrupt)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "speed", "ghosts", "message"),
    [
        ("run.mp4", 1.0, 0, r"\.gif or \.png"),
        ("run.gif", 1e-4, 0, "the limit is 300 s"),
        ("run.gif", 1.0, 5, "at most 4 ghosts"),
        *[("run.gif", bad, 0, "positive number") for bad in (0, -1.0, math.nan, math.inf, "2")],
    ],
)
def test_bad_requests_write_nothing(stop, tmp_path, name, speed, ghosts, message):
    with pytest.raises(ValueError, match=message):
        write_clip(stop, tmp_path / name, [stop] * ghosts, speed)
    assert not list(tmp_path.iterdir())

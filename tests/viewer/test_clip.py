import math
import tracemalloc

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

import vehgym
from vehgym.viewer import write_clip

SMALL = (480, 270)


def delays(path):
    with Image.open(path) as clip:
        return [frame.info["duration"] for frame in ImageSequence.Iterator(clip)]


def frame_of(path, index):
    with Image.open(path) as clip:
        clip.seek(index % clip.n_frames)
        return np.asarray(clip.convert("RGB"), int)


def mismatch(first, second):
    """How many pixels differ by more than a palette or a codec can explain."""
    return int((np.abs(first - second).max(axis=-1) > 64).sum())


@pytest.fixture(scope="module")
def four_seconds():
    return vehgym.simulate(duration=4.0, brake=0.2)


def test_four_seconds_give_a_four_second_gif_from_the_reset_state(four_seconds, shot, tmp_path):
    run, path = four_seconds, tmp_path / "run.gif"
    write_clip(run, path, size=SMALL)
    assert sum(delays(path)) == 4000
    for index, time, beside in ((0, 0.0, 0.01), (-1, 4.0, 3.99)):
        right, wrong = (shot(run, each, size=SMALL).frame for each in (time, beside))
        assert mismatch(frame_of(path, index), right) < 20 < mismatch(frame_of(path, index), wrong)


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_an_mp4_has_the_runs_length_size_and_colors(four_seconds, shot, tmp_path):
    run, path = four_seconds, tmp_path / "-run.mp4"
    write_clip(run, path, size=SMALL, hold=0.5)
    facts, *frames = imageio_ffmpeg.read_frames(path)
    assert (facts["duration"], facts["size"], facts["codec"]) == (4.5, SMALL, "h264")
    for index, time, beside in ((0, 0.0, 0.1), (-1, 4.0, 3.9)):
        frame = np.frombuffer(frames[index], np.uint8).reshape(270, 480, 3).astype(int)
        right, wrong = (shot(run, each, size=SMALL).frame for each in (time, beside))
        assert 2 * mismatch(frame, right) < mismatch(frame, wrong)
        assert np.abs(frame - right).mean() < 4.0


def test_an_mp4s_frames_are_not_kept(four_seconds, tmp_path):
    def measure(done, total):
        if done == 5:
            tracemalloc.start()
        if done == total:
            held.append(tracemalloc.get_traced_memory()[0])
            tracemalloc.stop()

    held = []
    write_clip(four_seconds, tmp_path / "run.mp4", end=0.7, size=SMALL, progress=measure)
    assert held[0] < 4 * (480 * 270 * 3)  # of 30 frames


def test_a_failing_ffmpeg_is_one_error(stop, tmp_path, monkeypatch):
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", "false")
    with pytest.raises(ValueError, match=r"cannot write .*run\.mp4: ffmpeg failed with status 1"):
        write_clip(stop, tmp_path / "run.mp4", size=SMALL)
    assert not list(tmp_path.iterdir())


def test_a_clip_lasts_as_long_as_its_longest_run_over_the_speed(stop, locked_stop, tmp_path):
    assert locked_stop["time"][-1] > stop["time"][-1] + 0.1
    write_clip(stop, tmp_path / "run.gif", [locked_stop], 7.0, size=SMALL)
    expected = 1000.0 * locked_stop["time"][-1] / 7.0
    assert sum(delays(tmp_path / "run.gif")) == pytest.approx(expected, abs=5.0)


def test_a_stretch_in_slow_motion_with_a_held_end(stop, tmp_path):
    calls, path = [], tmp_path / "run.gif"
    write_clip(
        stop, path, (), 0.5, lambda *c: calls.append(c), start=1, end=1.1, hold=2, size=SMALL
    )
    assert delays(path) == [50, 50, 50, 2050]
    assert calls == [(1, 4), (2, 4), (3, 4), (4, 4)]


def test_a_single_sample_makes_a_clip_that_browsers_time_right(stop, edited, tmp_path):
    write_clip(edited(stop, samples=1), tmp_path / "run.gif", size=SMALL)
    assert delays(tmp_path / "run.gif") == [20, 20]


def test_a_png_is_the_last_frame(stop, locked_stop, shot, tmp_path):
    write_clip(stop, tmp_path / "new" / "run.PNG", [locked_stop])
    expected = shot(stop, locked_stop["time"][-1], [locked_stop]).frame
    assert np.array_equal(frame_of(tmp_path / "new" / "run.PNG", 0), expected)


@pytest.mark.parametrize("name", ["run.gif", "run.mp4"])
def test_an_interrupted_clip_leaves_the_old_file(stop, tmp_path, name):
    def interrupt(done, total):
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_clip(stop, tmp_path / name, progress=interrupt, size=SMALL)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("run.avi", {}, r"\.gif, \.mp4 or \.png"),
        ("run.gif", {"speed": 1e-4}, r"the limit for a \.gif is 300 s"),
        ("run.mp4", {"size": (641, 360)}, "must be even"),
        ("run.gif", {"size": "big"}, "size must be"),
        ("run.gif", {"start": 99.0}, "start must lie"),
        ("run.gif", {"start": math.nan}, "start must lie"),
        ("run.gif", {"start": 1.0, "end": 1.0}, "end must lie after"),
        ("run.gif", {"hold": -1.0}, "hold must be"),
        *[("run.gif", {"speed": v}, "positive number") for v in (0, -1.0, math.nan, math.inf, "2")],
    ],
)
def test_bad_requests_write_nothing(stop, tmp_path, name, options, message):
    with pytest.raises(ValueError, match=message):
        write_clip(stop, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_too_many_ghosts_are_refused(stop, tmp_path):
    with pytest.raises(ValueError, match="at most 4 ghosts"):
        write_clip(stop, tmp_path / "run.png", [stop] * 5)

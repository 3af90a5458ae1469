import subprocess
import sys

import gymnasium as gym
import numpy as np
import pygame
import pytest

import vehgym
from vehgym.sim.recording import Recording
from vehgym.viewer import render_frame, theme
from vehgym.viewer.camera import CenterLine
from vehgym.viewer.picture import CHART, HEIGHT, SCENE, WIDTH, Picture
from vehgym.viewer.run import Run, read_runs


def scene(frame):
    return frame[SCENE.top : SCENE.bottom]


def compared(recording, ghosts, time):
    surface = Picture(read_runs(recording, ghosts)).draw(time)
    return pygame.surfarray.array3d(surface).swapaxes(0, 1)


def test_frames_are_fresh_arrays_in_which_the_road_moves(stop):
    first, again, second = render_frame(stop, 0), render_frame(stop, 0), render_frame(stop, 1)
    assert (first.shape, first.dtype, first.flags.writeable) == ((HEIGHT, WIDTH, 3), np.uint8, True)
    assert np.array_equal(first, again)
    assert not np.shares_memory(first, again)
    assert not np.array_equal(scene(first), scene(second))


def test_the_axes_hold_still_while_a_run_grows(stop, edited):
    early, late = (render_frame(edited(stop, samples=count)) for count in (1, 300))
    time_labels = slice(CHART.bottom - 20, None)
    assert np.array_equal(early[time_labels], late[time_labels])


def test_a_split_road_has_each_surface_on_its_own_side(where):
    run = vehgym.record("abs", "slip", scenario="split", seed=3)
    road, frame = run.meta["road"], scene(render_frame(run, 0))
    base, patch = (where(frame, theme.SURFACES[name])[0].mean() for name in road["surfaces"])
    assert (patch < base) == (road["patch_y"][0] == 0.0)  # left is up
    assert abs(patch - base) == pytest.approx(SCENE.height / 2, rel=0.1)


def test_a_jump_passes_under_the_car_when_the_car_reaches_it(where):
    run = vehgym.record("abs", "slip", scenario="jump", seed=3)
    road = run.meta["road"]
    frame = scene(render_frame(run, int(np.argmin(np.abs(run["x"] - road["patch_x"][0])))))
    edge = where(frame, theme.SURFACES[road["surfaces"][1]])[1].min()
    assert edge == pytest.approx(WIDTH / 2, abs=5)


def test_the_center_line_agrees_with_the_simulated_path_offset():
    recording = vehgym.record("abs", "none", scenario="curve", seed=3)
    end = Run(recording).at(99.0)
    line = CenterLine(recording.meta["road"]["curvature"])
    assert abs(line.locate(end).imag) > 1.0
    assert line.locate(end).imag == pytest.approx(recording["path_offset"][-1], rel=0.05)
    assert line.to_world(np.array(line.locate(end))) == pytest.approx(end.position)


def test_only_locked_wheels_light_up_and_leave_marks(where, locked_stop):
    rolling, locked = (
        scene(render_frame(r, 100)) for r in (vehgym.simulate(brake=0.1), locked_stop)
    )
    assert where(locked, theme.LOCK)[0].size > 0 == where(rolling, theme.LOCK)[0].size
    behind = np.s_[SCENE.height // 2 - 30 : SCENE.height // 2 + 30, :300]
    dark = np.array(theme.SURFACES["dry"]) * 0.7
    assert (locked[behind] < dark).all(axis=-1).sum() > 1000
    assert not (rolling[behind] < dark).all(axis=-1).any()


def test_a_car_that_circles_stays_in_view(where):
    run = vehgym.simulate(speed=10.0, steer=0.15, duration=12.0)
    for index in range(0, 1200, 200):
        assert where(scene(render_frame(run, index)), theme.SERIES[0])[0].size > 500


@pytest.mark.parametrize(("shift", "side"), [(300.0, 1), (-300.0, -1)])
def test_a_ghost_out_of_view_is_pointed_at(stop, edited, where, shift, side):
    frame = scene(compared(stop, [edited(stop, x=stop["x"] + shift)], 1.0))
    columns = where(frame, theme.SERIES[1])[1]
    assert side * (columns.mean() - WIDTH / 2) > 0.3 * WIDTH


def test_a_run_counts_as_stopped_where_the_metrics_say_so(stop):
    run = Run(stop)
    assert [run.at(time).stopped for time in run.time[-2:]] == [False, True]
    assert run.at(99.0)["distance"] == stop.meta["metrics"]["stopping_distance"]


def test_own_surfaces_and_long_names_are_drawn(stop, edited, where):
    road = {**stop.meta["road"], "surfaces": ["gravel"] * 2, "friction": [0.5, 0.5]}
    frame = render_frame(edited(stop, {"road": road, "controller": "runs/" * 500}))
    assert where(scene(frame), theme.surface_color("gravel", 0.5))[0].size > 100_000


def test_drawing_survives_pygame_quit(stop, edited):
    render_frame(stop)
    pygame.quit()
    renamed = render_frame(edited(stop, {"controller": "after quit"}))
    assert not np.array_equal(renamed, render_frame(stop))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pressure": None, "yaw": None}, "lacks the channels yaw, pressure"),
        ({"slip": np.zeros(3)}, "channel slip must be finite, of shape"),
        ({"samples": 2, "x": np.array([0.0, np.nan])}, "channel x must be finite"),
        ({"samples": 2, "time": np.zeros(2)}, "must rise"),
        ({"samples": 0}, "must have samples"),
        ({"meta": {"road": {}}}, "road.surfaces in its meta is missing"),
        ({"meta": {"vehicle": "sedan"}}, "vehicle in its meta is wrong"),
    ],
)
def test_a_recording_that_cannot_be_drawn_says_why(stop, edited, changes, message):
    with pytest.raises(ValueError, match=message):
        render_frame(edited(stop, **changes))


def test_bad_arguments_are_refused(stop):
    with pytest.raises(ValueError, match="vehicle in its meta is missing"):
        render_frame(Recording(stop, stop.units, {}))
    with pytest.raises(ValueError, match="load_recording"):
        render_frame("run.npz")
    with pytest.raises(ValueError, match="index must be"):
        render_frame(stop, len(stop["time"]))


def test_envs_render_arrays_from_the_reset_on():
    env = gym.make("vehgym/ABS-v0", render_mode="rgb_array")
    envs = gym.make_vec("vehgym/ABS-v0", num_envs=2, render_mode="rgb_array")
    env.reset(seed=1)
    envs.reset(seed=0)
    start, (other, same) = env.render(), envs.render()
    assert np.array_equal(start, same)
    assert not np.array_equal(start, other)
    env.step(np.zeros(4, np.float32))
    assert not np.array_equal(scene(start), scene(env.render()))


def test_replay_is_silent_and_loads_no_heavy_library(stop, tmp_path, monkeypatch):
    monkeypatch.delenv("PYGAME_HIDE_SUPPORT_PROMPT", raising=False)
    stop.save(tmp_path / "run.npz")
    script = (
        "import sys, vehgym, vehgym.viewer as viewer\n"
        "viewer.write_clip(vehgym.load_recording('run.npz'), 'run.gif', speed=20)\n"
        "heavy = {'torch', 'matplotlib', 'vehgym.adapters', 'vehgym.control', 'vehgym.bench'}\n"
        "print(sorted(heavy & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout == "[]\n"

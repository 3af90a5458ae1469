import subprocess
import sys

import gymnasium as gym
import numpy as np
import pygame
import pytest
from support import TASKS

import vehgym
from vehgym.sim.recording import Recording
from vehgym.viewer import render_frame, theme


def test_frames_are_fresh_arrays_that_know_nothing_of_the_future(stop, edited):
    first, again, second = (render_frame(stop, index) for index in (50, 50, 51))
    assert (first.shape, first.dtype, first.flags.writeable) == ((720, 1280, 3), np.uint8, True)
    assert np.array_equal(first, render_frame(edited(stop, samples=52), -2))
    assert not np.shares_memory(first, again)
    assert not np.array_equal(first, second)


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_envs_render_arrays_from_the_reset_on(task):
    env = gym.make(task.env_id, render_mode="rgb_array")
    envs = gym.make_vec(task.env_id, num_envs=2, render_mode="rgb_array")
    env.reset(seed=1)
    envs.reset(seed=0)
    start, (other, same) = env.render(), envs.render()
    assert np.array_equal(start, same)
    assert not np.array_equal(start, other)
    env.step(np.zeros(env.action_space.shape, env.action_space.dtype))
    assert not np.array_equal(start, env.render())


@pytest.mark.parametrize("size", [(480, 270), (1501, 403), (500, 1100)])
@pytest.mark.parametrize("kind", ["stop", "swerve", "launch"])
def test_five_runs_show_in_header_and_chart_at_any_size(request, shot, where, kind, size):
    run = request.getfixturevalue(kind)
    taken = shot(run, 2.0, [run] * 4, size)
    header = taken.frame[: round(60 * taken.picture.canvas.scale)]
    columns = [where(header, color)[1].min() for color in theme.SERIES]
    assert columns == sorted(columns)
    assert [each.name for each in taken.picture.runs][-1].endswith(" (5)")


def test_the_header_carries_each_runs_headline_metric(stop, locked_stop, edited, shot):
    other = edited(locked_stop, {"metrics": {"stopping_distance": 999.0}})
    first, second = (shot(stop, 0.0, [ghost]).frame for ghost in (locked_stop, other))
    rows, columns = np.nonzero((first != second).any(axis=-1))
    assert rows.max() < 60 and columns.min() > 990


def test_a_driven_car_may_have_a_declutched_ghost(shot, where):
    driven, coasting = (vehgym.simulate(duration=0.5, gear=gear) for gear in (2, None))
    assert where(shot(driven, 0.5, [coasting]).panels[1], theme.SERIES[1])[0].size


def test_a_rig_replays_as_traces_alone(shot, where):
    taken = shot(vehgym.rig("converter", duration=1.0), 0.5)
    assert not taken.panels and len(taken.chart) > 640
    assert np.ptp(where(taken.chart, theme.SERIES[0])[0]) > 500


def test_gaps_and_constants_in_a_users_channels_are_drawn(shot, where):
    time = 5.0 + np.arange(100.0)
    channels = {"time": time, "gappy": np.where(time % 9, time, np.nan), "zero": 0.0 * time}
    channels |= {
        "none": np.full(100, np.inf),
        "whole": np.arange(100),
        "cube": np.ones((100, 2, 2)),
    }
    assert where(shot(Recording(channels, {}, {}), 50.0).chart[30:120], theme.SERIES[0])[0].size


def test_named_channels_take_the_place_of_the_traces(stop, shot):
    usual, chosen = shot(stop, 1.0), shot(stop, 1.0, channels=["fz", "pitch"])
    assert np.array_equal(usual.scene, chosen.scene)
    assert not np.array_equal(usual.chart, chosen.chart)
    with pytest.raises(ValueError, match=r"unknown channel 'pich' \(did you mean 'pitch'"):
        shot(stop, 1.0, channels=["pich"])


def test_drawing_survives_pygame_quit(stop, edited):
    render_frame(stop)
    pygame.quit()
    renamed = render_frame(edited(stop, {"controller": "after quit"}))
    assert not np.array_equal(renamed, render_frame(stop))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pressure": None}, "lacks the channel pressure"),
        ({"time": None}, "lacks the channel time"),
        ({"slip": np.zeros(3)}, "channel slip must be finite, of shape"),
        ({"samples": 2, "x": np.array([0.0, np.nan])}, "channel x must be finite"),
        ({"samples": 2, "time": np.zeros(2)}, "must have samples, and rise"),
        ({"samples": 0}, "must have samples"),
        ({"meta": {"road": {}}}, "road.surfaces in its meta is missing"),
        ({"meta": {"vehicle": "sedan"}}, "vehicle in its meta is wrong"),
    ],
)
def test_a_recording_that_cannot_be_drawn_says_why(stop, edited, changes, message):
    with pytest.raises(ValueError, match=message):
        render_frame(edited(stop, **changes))


def test_bad_arguments_are_refused(stop, launch, shot):
    with pytest.raises(ValueError, match="no channel besides time"):
        render_frame(Recording({"time": np.arange(3.0)}, {}, {}))
    with pytest.raises(ValueError, match="load_recording"):
        render_frame("run.npz")
    with pytest.raises(ValueError, match="index must be"):
        render_frame(stop, len(stop["time"]))
    with pytest.raises(ValueError, match="size must be"):
        render_frame(stop, size=(100, 100))
    with pytest.raises(ValueError, match=r"same kind of run: map is of kind 'Shift'"):
        shot(stop, 0.0, [launch])


def test_replay_is_silent_and_loads_no_heavy_library(launch, tmp_path, monkeypatch):
    monkeypatch.delenv("PYGAME_HIDE_SUPPORT_PROMPT", raising=False)
    launch.save(tmp_path / "run.npz")
    script = (
        "import sys, vehgym.cli\n"
        "line = 'replay run.npz --ghost run.npz --speed 500 --out run.gif'\n"
        "vehgym.cli.app(line.split(), standalone_mode=False)\n"
        "own = {f'vehgym.{name}' for name in ('adapters', 'control', 'bench', 'tasks.shift')}\n"
        "print(sorted(({'torch', 'matplotlib'} | own) & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout == "[]\n"
    assert (tmp_path / "run.gif").exists()

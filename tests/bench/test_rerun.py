import gymnasium as gym
import numpy as np
import pytest
from support import TASKS, random_actions, vehicle

import vehgym
from vehgym.control.choose import baselines


def differing(first, second):
    return [name for name in first if not np.array_equal(first[name], second[name])]


def through_a_file(run, folder):
    run.save(folder / "run.npz")
    return vehgym.load_recording(folder / "run.npz")


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
@pytest.mark.parametrize("seed", range(6))
def test_the_recorded_actions_give_the_same_run(task, seed, tmp_path):
    own = {"vehicle": vehicle("suv", body={"mass": 1900.0}), "conditions": {"time_limit": 8.0}}
    run = vehgym.record(task, list(baselines(task))[1], seed, dt=0.0005, **own)
    again = vehgym.rerun(through_a_file(run, tmp_path))
    assert differing(run, again) == []
    assert again.meta == run.meta


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_another_controller_meets_the_same_episode(task):
    first, second = (
        vehgym.record(task, name, 4, conditions={"time_limit": 20.0})
        for name in list(baselines(task))[-2:]
    )
    assert differing(first, second)
    assert differing(second, vehgym.rerun(first, second.meta["controller"])) == []


def test_a_users_cycle_is_kept_in_the_recording(tmp_path):
    (tmp_path / "mine.csv").write_text("time [s],speed [m/s],grade [%]\n0,0,0\n2,3,4\n4,5,2\n")
    run = vehgym.record("shift", "map", cycle=tmp_path / "mine.csv", period=0.2)
    (tmp_path / "mine.csv").unlink()
    assert differing(run, vehgym.rerun(through_a_file(run, tmp_path))) == []


def test_a_later_unfinished_episode_with_pins_runs_again():
    env = gym.make("vehgym/ABS-v0", action="valves", render_mode="rgb_array")
    env.reset(seed=5)
    env.reset(options={"speed": 17.0, "surface": "snow"})
    for action in random_actions(env, 40):
        env.step(action)
    run = env.unwrapped.batch.tapes[0].recording()
    again = vehgym.rerun(run)
    assert differing(run, again) == []
    assert again.meta == run.meta


def test_what_cannot_run_again_says_why():
    with pytest.raises(ValueError, match="only an episode of a task"):
        vehgym.rerun(vehgym.simulate(duration=0.1))
    run = vehgym.record("abs", "none", conditions={"time_limit": 0.1})
    del run.meta["seed"]
    with pytest.raises(ValueError, match="lacks 'seed'"):
        vehgym.rerun(run)
    run.meta["conditions"] = 3
    with pytest.raises(ValueError, match="damaged"):
        vehgym.rerun(run)

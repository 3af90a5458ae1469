from threading import get_ident

import gymnasium as gym
import numpy as np
import pytest
from support import TASKS

import vehgym
from vehgym.control.choose import controller_names
from vehgym.tasks.batch import Batch
from vehgym.tasks.threads import run_split

EVERY_CONTROLLER = [(task.name, name) for task in TASKS for name in controller_names(task)]


@pytest.mark.parametrize(("task", "controller"), EVERY_CONTROLLER)
def test_an_episode_is_the_same_in_any_run_and_in_its_recording(task, controller, monkeypatch):
    """Episode 139 starts in a used lane, so the controller must have forgotten."""
    monkeypatch.setattr("vehgym.bench.episodes.usable_cores", lambda: 1)
    options = {"conditions": {"time_limit": 20}}
    results = vehgym.evaluate(task, controller, episodes=140, seed=5, **options)
    metrics = vehgym.record(task, controller, seed=5 + 139, **options).meta["metrics"]
    assert metrics == {name: v[139] for name, v in results.items() if not np.isnan(v[139])}


def test_threads_change_no_result_and_progress_stays_in_the_callers(monkeypatch):
    runs, heard = [], []
    for cores in (1, 3):
        monkeypatch.setattr("vehgym.bench.episodes.usable_cores", lambda cores=cores: cores)
        runs.append(
            vehgym.evaluate(
                "abs", "slip", 1501, 2, lambda n: heard.append((n, get_ident())), scenario="dry"
            )
        )
    np.testing.assert_equal(*runs)
    counts, threads = zip(*heard, strict=True)
    assert sum(counts) == 2 * 1501 and set(threads) == {get_ident()}


@pytest.mark.parametrize("in_callers_thread", [True, False])
def test_an_error_in_one_thread_stops_the_other(in_callers_thread, monkeypatch):
    caller, steps, step = get_ident(), [], Batch.step

    def step_or_fail(batch, actions):
        if (get_ident() == caller) == in_callers_thread:
            raise KeyboardInterrupt
        steps.append(1)
        return step(batch, actions)

    monkeypatch.setattr("vehgym.bench.episodes.usable_cores", lambda: 2)
    monkeypatch.setattr(Batch, "step", step_or_fail)
    with pytest.raises(KeyboardInterrupt):
        vehgym.evaluate("shift", "map", 32, cycle="wltc")
    run_split(lambda *_: 0, (), 2, 2)  # queues behind the other thread
    assert len(steps) < 3600  # of the whole cycle


def test_a_function_scores_as_in_a_plain_gymnasium_loop():
    env = gym.make("vehgym/ABS-v0", scenario="wet")
    slip = [env.unwrapped.observation_names.index(f"slip_{w}") for w in ("fl", "fr", "rl", "rr")]

    def controller(observation):
        return 0.5 + 0.5 * observation[slip]

    results = vehgym.evaluate("abs", controller, episodes=3, seed=7, scenario="wet")
    observation, info = env.reset(seed=9)
    while not info:
        observation, _, _, _, info = env.step(controller(observation))
    assert info == {name: values[2] for name, values in results.items()}


def test_a_recording_holds_what_repeats_it():
    run = vehgym.record("abs", "slip", scenario="rough", seed=4)
    env = gym.make(run.meta["env_id"], scenario=run.meta["scenario"])
    env.reset(seed=run.meta["seed"])
    rewards = [env.step(action)[1] for action in run["action"][1:]]
    terms = sum(run[f"reward_{term}"] for term in run.meta["reward"])
    assert rewards == pytest.approx(terms[1:])


@pytest.mark.parametrize(
    ("controller", "message"),
    [
        ("treshold", "did you mean 'threshold'"),
        ("absent.npz", "No such file"),
        ("absent.py:f", "not found"),
        ("absent.py", "name the function"),
        (lambda observation: 0.0, "shape"),
        (lambda observation: [np.nan] * 4, "nan"),
    ],
)
def test_a_bad_controller_is_named(controller, message):
    with pytest.raises(ValueError, match=message):
        vehgym.evaluate("abs", controller, episodes=1)

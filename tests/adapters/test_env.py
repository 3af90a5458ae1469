"""What holds for every task through `gym.make`."""

import copy
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_sb3_env
from support import ACTION_KINDS, TASKS, VEHICLES, random_actions

pytestmark = pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)


def trace(env, steps=150, seed=3, options=None):
    """Observations and rewards under fixed actions, as one vector."""
    seen = [env.reset(seed=seed, options=options)[0]]
    for action in random_actions(env, steps):
        observation, reward, terminated, truncated, _ = env.step(action)
        seen += [observation, [reward]]
        if terminated or truncated:
            break
    return np.concatenate(seen)


@pytest.mark.parametrize("kind", ACTION_KINDS)
@pytest.mark.parametrize("options", [{}, {"observation": "state", "history": 3}], ids=str)
def test_both_env_checkers_pass_without_warnings(task, kind, options, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = gym.make(task.env_id, action=list(task.actions)[kind], **options)
    check_env(env.unwrapped)
    check_sb3_env(env)


def test_a_used_env_equals_a_new_one_after_reset(task):
    used = gym.make(task.env_id, history=2)
    trace(used, seed=8, options={"valve_delay": 0.02, "roughness": 1e-3})
    assert np.array_equal(trace(used), trace(gym.make(task.env_id, history=2)))


def test_resets_without_a_seed_differ_and_can_be_repeated(task):
    env = gym.make(task.env_id)
    first, again = ([env.reset(seed=s)[0] for s in (5, None, None)] for _ in range(2))
    assert np.array_equal(first, again)
    assert len(np.unique(first, axis=0)) == 3
    assert not np.array_equal(*(gym.make(task.env_id).reset()[0] for _ in range(2)))


def test_every_option_changes_the_trace(task):
    plain = trace(gym.make(task.env_id))
    for name, value in {
        "vehicle": "suv",
        "observation": "state",
        "action": list(task.actions)[1],
        "history": 2,
        "conditions": {"load": 0.123},
        "reward": {task.terms[0]: 1.234},
        "dt": 5e-4,
        "max_episode_steps": 7,
    }.items():
        assert not np.array_equal(trace(gym.make(task.env_id, **{name: value})), plain), name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scenaro": "x"}, "unknown option 'scenaro' .did you mean 'scenario'"),
        ({"scenario": "mixd"}, "unknown scenario 'mixd'"),
        ({"vehicle": "truck"}, "unknown vehicle"),
        ({"observation": "pixels"}, "unknown observation"),
        ({"action": "torque"}, "unknown action"),
        ({"history": 0}, "history"),
        ({"history": 1.5}, "history"),
        ({"conditions": {"lod": 1}}, "unknown scenario value 'lod'"),
        ({"conditions": {"load": 300}}, "load = 300 is outside"),
        ({"reward": {"style": 1}}, "unknown reward term 'style'"),
    ],
    ids=str,
)
def test_a_bad_option_is_named(task, options, message):
    with pytest.raises(ValueError, match=message):
        gym.make(task.env_id, **options)


def test_a_pin_holds_for_one_episode_and_leaves_the_other_draws(task):
    env = gym.make(task.env_id, render_mode="rgb_array")

    def conditions(**options):
        env.reset(seed=2, options=options)
        return env.unwrapped.batch.tapes[0].recording().meta["conditions"]

    free = conditions()
    assert conditions(load=0.25) == free | {"load": 0.25}
    assert conditions() == free
    with pytest.raises(ValueError, match="'lod'"):
        conditions(lod=1)


@pytest.mark.parametrize("kind", ACTION_KINDS)
def test_a_bad_action_is_refused_and_changes_nothing(task, kind):
    env, twin = (gym.make(task.env_id, action=list(task.actions)[kind]).unwrapped for _ in range(2))
    good = random_actions(env, 1)[0]
    with pytest.raises(ValueError, match="reset"):
        env.step(good)
    env.reset(seed=1), twin.reset(seed=1)
    faults = [np.nan, np.inf] + ([9, -1, 0.5] if hasattr(env.action_space, "nvec") else [])
    for value in faults:
        with pytest.raises(ValueError, match=r"action\[1\] is"):
            env.step([good[0], value, *good[2:]])
    for misshapen in (0.0, good[:1], good[None], "hold", None):
        with pytest.raises(ValueError, match="action must"):
            env.step(misshapen)
    assert np.array_equal(env.step(good)[0], twin.step(good)[0])


def test_any_array_layout_is_the_same_action(task):
    env = gym.make(task.env_id)
    good = random_actions(env, 1)[0]
    frozen = good.copy()
    frozen.flags.writeable = False
    seen = []
    for action in (good, frozen, good.tolist(), good.astype(">f8"), np.repeat(good, 2)[::2]):
        env.reset(seed=1)
        seen.append(env.step(action)[0])
    assert len(np.unique(seen, axis=0)) == 1


def test_history_stacks_the_newest_first(task):
    plain, stacked = gym.make(task.env_id), gym.make(task.env_id, history=3)
    frames = [plain.reset(seed=4)[0]] * 3
    assert np.array_equal(stacked.reset(seed=4)[0], np.concatenate(frames))
    for action in random_actions(plain, 5):
        frames.insert(0, plain.step(action)[0])
        observation = stacked.step(action)[0]
        assert np.array_equal(observation, np.concatenate(frames[:3]))
        observation[:] = 0  # the caller's to change
    names = stacked.unwrapped.observation_names
    assert len(set(names)) == len(observation)
    assert names[len(frames[0])] == f"{names[0]}[-1]"


def test_the_rewards_add_up_to_the_score_and_its_terms(task):
    env = gym.make(task.env_id, conditions={"time_limit": 3.0})
    env.reset(seed=0)
    total, info = 0.0, {}
    for action in random_actions(env, 300):
        _, reward, terminated, truncated, info = env.step(action)
        total += reward
        assert (type(reward), type(terminated), type(truncated)) == (float, bool, bool)
        if terminated or truncated:
            break
        assert info == {}
    assert info["score"] == pytest.approx(total)
    assert sum(info[f"reward_{term}"] for term in task.terms) == pytest.approx(total)
    assert all(type(value) is float and np.isfinite(value) for value in info.values())


def test_spaces_do_not_depend_on_the_vehicle(task):
    first, *others = (gym.make(task.env_id, vehicle=name) for name in VEHICLES)
    assert all(env.observation_space == first.observation_space for env in others)
    assert all(env.action_space == first.action_space for env in others)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copied_env_carries_on_alone(task, clone):
    env = gym.make(task.env_id, history=2).unwrapped
    trace(env, steps=5)
    twin, actions = clone(env), random_actions(env, 5, seed=1)
    ours, theirs = ([e.step(action)[:2] for action in actions] for e in (env, twin))
    assert all(
        np.array_equal(a[0], b[0]) and a[1] == b[1] for a, b in zip(ours, theirs, strict=True)
    )


def test_stepping_and_the_shipped_agent_load_nothing_heavy(task):
    code = f"""
import sys, gymnasium as gym, vehgym
env = gym.make("{task.env_id}"); env.reset(); env.step(env.action_space.sample())
vehgym.evaluate("{task.name}", "agent", episodes=1)
print(sorted({{"torch", "pygame", "matplotlib"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"

"""What holds for every task through `gym.make_vec` and `make_sb3`."""

import re

import gymnasium as gym
import numba
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from support import ACTION_KINDS, TASKS, VEHICLES, random_actions

import vehgym
from vehgym.physics.compiler import OPTIONS
from vehgym.sim.layout import LANES

pytestmark = pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)


def short(task, steps=40):
    return {"conditions": {"time_limit": steps * task.period}}


def assert_same(ours, theirs):
    if isinstance(ours, dict):
        assert ours.keys() >= theirs.keys()
        for key in ours:
            assert_same(ours[key], theirs.get(key, np.zeros_like(ours[key])))
    elif isinstance(ours, tuple) or (np.asarray(ours).dtype.hasobject and ours is not None):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize(("size", "threads"), [(1, 1), (7, 1), (LANES + 5, 2), (2 * LANES + 6, 3)])
def test_a_lane_equals_the_single_env_bit_for_bit(task, size, threads):
    """Through whole episodes and their successors, in every scenario that `mixed` draws."""
    options = {"observation": "state", **short(task, 350 if task.period < 0.1 else 40)}
    native = gym.make_vec(task.env_id, size, threads=threads, **options)
    singles = gym.make_vec(task.env_id, size, vectorization_mode="sync", **options)
    assert_same(native.reset(seed=11), singles.reset(seed=11))
    for actions in random_actions(native, 450 if task.period < 0.1 else 50):
        assert_same(native.step(actions), singles.step(actions))
    assert native.batch.status["episodes"].min() > 1


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("history", [1, 2])
def test_each_autoreset_mode_equals_gymnasiums_own(task, mode, history):
    period = task.period
    options = {"history": history, "conditions": {"time_limit": [3 * period, 12 * period]}}
    native = gym.make_vec(task.env_id, 5, autoreset_mode=mode, **options)
    singles = gym.make_vec(task.env_id, 5, "sync", {"autoreset_mode": mode}, **options)
    assert native.metadata["autoreset_mode"] is mode
    assert_same(native.reset(seed=[4, 9, 1, 1, 0]), singles.reset(seed=[4, 9, 1, 1, 0]))
    for actions in random_actions(native, 50):
        outcome = native.step(actions)
        assert_same(outcome, singles.step(actions))
        done = outcome[2] | outcome[3]
        if mode is AutoresetMode.DISABLED and done.any():
            with pytest.raises(ValueError, match="reset_mask"):
                native.step(actions)
            request = {"reset_mask": done}
            assert_same(native.reset(options=request), singles.reset(options=request))


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("by_steps", [False, True])
def test_a_time_out_comes_on_the_exact_step_and_is_not_terminal(task, mode, by_steps):
    options = {"max_episode_steps": 6} if by_steps else short(task, 6)
    envs = gym.make_vec(task.env_id, 3, autoreset_mode=mode, **options)
    envs.reset(seed=0)
    flags = np.array([envs.step(actions)[2:4] for actions in random_actions(envs, 6)])
    assert not flags[:, 0].any()
    assert flags[:, 1].tolist() == [[False] * 3] * 5 + [[True] * 3]


@pytest.mark.parametrize("kind", ACTION_KINDS)
def test_sb3_equals_its_own_dummy_vec_env(task, kind):
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import DummyVecEnv

    options = {"action": list(task.actions)[kind], **short(task, 300)}
    native = vehgym.make_sb3(task.name, n_envs=6, seed=20, **options)
    singles = DummyVecEnv([lambda: Monitor(gym.make(task.env_id, **options))] * 6)
    singles.seed(20)
    for envs in (native, singles):
        envs.set_options([{"load": 0.1 * env} for env in range(6)])
    kept = [(native.reset(), singles.reset())]
    for actions in random_actions(native, 6 * 320).reshape(320, 6, -1):
        ours, theirs = native.step(actions), singles.step(actions)
        kept.append((ours[:3], theirs[:3]))
        for done, info, expected in zip(ours[2], ours[3], theirs[3], strict=True):
            assert bool(info) == done
            if done:
                episode, monitored = info.pop("episode"), expected.pop("episode")
                assert episode == pytest.approx({key: monitored[key] for key in "rl"})
                assert_same(info, expected)
    for ours, theirs in kept:  # compared last, so that a reused buffer shows
        assert_same(ours, theirs)


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_violent_actions_keep_everything_finite_and_in_bounds(task, vehicle):
    envs = gym.make_vec(task.env_id, 96, vehicle=vehicle, observation="state")
    envs.reset(seed=0)
    space, rng = envs.action_space, np.random.default_rng(0)
    ends = (0, space.high) if space.dtype.kind == "i" else (-5.0, 5.0)
    for _ in range(30):
        actions = np.where(rng.random(space.shape) < 0.6, *ends[::-1])
        for _ in range(rng.integers(1, 60) // round(task.period * 100) + 1):
            observations, rewards, *_ = envs.step(actions)
            assert observations in envs.observation_space
            assert np.isfinite(rewards).all()
    car = envs.batch.tiles["car"]
    assert all(np.isfinite(car[name]).all() for name in car.dtype.names)


def test_one_bad_action_stops_every_thread_before_any_step(task):
    envs = gym.make_vec(task.env_id, 70, threads=2)
    envs.reset(seed=0)
    before, actions = envs.batch.tiles.tobytes(), random_actions(envs, 1)[0].astype(float)
    actions[66, 1] = np.nan
    with pytest.raises(ValueError, match=r"action\[66, 1\] is nan"):
        envs.step(actions)
    with pytest.raises(ValueError, match="shape"):
        envs.step(actions[0])
    assert envs.batch.tiles.tobytes() == before


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_workers_equal_the_native_batch(task):
    native = gym.make_vec(task.env_id, 2)
    forked = gym.make_vec(task.env_id, 2, "async", {"context": "fork"})
    try:
        assert_same(native.reset(seed=0), forked.reset(seed=0))
        actions = random_actions(native, 1)[0]
        assert_same(native.step(actions), forked.step(actions))
    finally:
        forked.close()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_sb3s_worker_processes_equal_its_native_batch(task):
    from stable_baselines3.common.vec_env import SubprocVecEnv

    native = vehgym.make_sb3(task.name, 2, seed=5)
    forked = SubprocVecEnv([lambda: gym.make(task.env_id)] * 2, "fork")
    try:
        forked.seed(5)
        assert_same(native.reset(), forked.reset())
        actions = random_actions(native, 2)
        assert_same(native.step(actions)[0], forked.step(actions)[0])
    finally:
        forked.close()


def test_every_lane_loop_of_a_tick_is_vector_code(task):
    """Each long loop in the tick must have a twin that works on several lanes at once."""
    tick, batch = task.tick, gym.make_vec(task.env_id, LANES).batch
    probe = numba.njit(**OPTIONS)(
        lambda tiles, n, setups, knots: tick(tiles[0], n, setups[0].own, knots)
    )
    probe(batch.tiles, 0, batch.options.pack(), batch.options.knots)
    code = probe.inspect_llvm(probe.signatures[0])
    loops = [
        block
        for block in code.split("\n\n")
        if (label := re.match(r'("?[^:\s"]+"?):', block)) and f"label %{label[1]}" in block
    ]
    scalar = [block.count("fmul double") for block in loops]
    vector = [len(re.findall(r"fmul <\d+ x double>", block)) for block in loops]
    assert max(vector) > 200  # the car's step
    for products in (count for count in scalar if count >= 12):
        assert any(0.8 < twin / products / times < 1.2 for twin in vector for times in (1, 2, 4))

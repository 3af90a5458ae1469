"""One step of each env and peer, as a function to time."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import gymnasium as gym
import numpy as np

import vehgym

Stepper = Callable[[], object]


def _random_actions(space: gym.Space) -> cycle:
    space.seed(0)
    return cycle([space.sample() for _ in range(61 if np.prod(space.shape) < 1e5 else 7)])


def single(env: Any) -> Stepper:
    actions = _random_actions(env.action_space)
    env.reset(seed=0)

    def step() -> None:
        _, _, terminated, truncated, _ = env.step(next(actions))
        if terminated or truncated:
            env.reset()

    return step


def batched(envs: Any) -> Stepper:
    actions = _random_actions(envs.action_space)
    envs.reset(seed=0)
    return lambda: envs.step(next(actions))


def sb3(task: str, size: int) -> Stepper:
    envs = vehgym.make_sb3(task, size, seed=0, threads=1)
    actions = _random_actions(gym.vector.utils.batch_space(envs.action_space, size))
    envs.reset()
    return lambda: envs.step(next(actions))


def commonroad() -> Stepper:
    """Ten Euler steps of 1 ms, the least work that a 10 ms step of that model can be."""
    from vehiclemodels.init_mb import init_mb
    from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
    from vehiclemodels.vehicle_dynamics_mb import vehicle_dynamics_mb

    parameters = parameters_vehicle2()
    start = np.array(init_mb([0, 0, 0.02, 20.0, 0, 0, 0], parameters))

    def step() -> None:
        state = start
        for _ in range(10):
            state = state + 1e-3 * np.array(vehicle_dynamics_mb(state.tolist(), [0, 0], parameters))

    return step


def highway() -> Stepper:
    import highway_env  # noqa: F401

    return single(gym.make("lane-keeping-v0", disable_env_checker=True))


def vdsim(size: int) -> Stepper:
    """With its defaults: a four-wheel car, 20 ms a step, in substeps of 1 ms."""
    from vdsim_rl import EnvConfig, VDSimVecEnv

    return batched(VDSimVecEnv(size, EnvConfig(threads=1), seed=0))

"""Steps per second of vehgym beside its peers, all in one run.

Needs the `dev` extra. Run it on an idle machine: python benchmarks/speed.py
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from itertools import cycle

import gymnasium as gym
import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from vehiclemodels.init_mb import init_mb
from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
from vehiclemodels.vehicle_dynamics_mb import vehicle_dynamics_mb

import vehgym
from vehgym.tasks import TASK_NAMES, get_task

BATCH = 4096
ROUNDS, ROUND_SECONDS = 5, 0.5
Stepper = Callable[[], object]


def random_actions(space: gym.Space) -> cycle:
    space.seed(0)
    return cycle([space.sample() for _ in range(61)])


def single(env_id: str) -> Stepper:
    env = gym.make(env_id)
    actions = random_actions(env.action_space)
    env.reset(seed=0)

    def step() -> None:
        _, _, terminated, truncated, _ = env.step(next(actions))
        if terminated or truncated:
            env.reset()

    return step


def batched(env_id: str, **options: int) -> Stepper:
    envs = gym.make_vec(env_id, BATCH, **options)
    actions = random_actions(envs.action_space)
    envs.reset(seed=0)
    return lambda: envs.step(next(actions))


def sb3(task: str) -> Stepper:
    envs = vehgym.make_sb3(task, BATCH, seed=0, threads=1)
    actions = random_actions(gym.vector.utils.batch_space(envs.action_space, BATCH))
    envs.reset()
    return lambda: envs.step(next(actions))


def commonroad() -> Stepper:
    """Ten Euler steps of 1 ms, the least work that a 10 ms step of that model can be."""
    parameters = parameters_vehicle2()
    start = np.array(init_mb([0, 0, 0.02, 20.0, 0, 0, 0], parameters))

    def step() -> None:
        state = start
        for _ in range(10):
            state = state + 1e-3 * np.array(vehicle_dynamics_mb(state.tolist(), [0, 0], parameters))

    return step


def calls_per_second(step: Stepper) -> float:
    began, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - began) < ROUND_SECONDS:
        for _ in range(20):
            step()
        calls += 20
    return calls / elapsed


def start_up(env_id: str) -> list[float]:
    """Seconds from starting Python to the first step: with an empty cache, then with a full one."""
    code = f"import gymnasium, vehgym; env = gymnasium.make('{env_id}'); env.reset();"
    code += "env.step(env.action_space.sample())"
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            began = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", code],
                env=os.environ | {"NUMBA_CACHE_DIR": cache},
                check=True,
            )
            seconds.append(time.perf_counter() - began)
    return seconds


def bytes_per_env(env_id: str) -> float:
    envs = gym.make_vec(env_id, 1)  # loads the kernel, which is not per env
    tracemalloc.start()
    envs = gym.make_vec(env_id, BATCH, threads=1)
    envs.reset(seed=0)
    envs.step(envs.action_space.sample())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / BATCH


def main() -> None:
    one, many = "CartPole-v1, gym.make", "CartPole-v1, make_vec"
    # name: stepper, envs, simulated seconds per step, and the row that it is compared with
    rows: dict[str, tuple[Stepper, int, float, str]] = {
        one: (single("CartPole-v1"), 1, 0.02, one),
        many: (batched("CartPole-v1"), BATCH, 0.02, many),
        "CommonRoad multi-body": (commonroad(), 1, 0.01, one),
    }
    tasks = [get_task(name) for name in TASK_NAMES]
    for task in tasks:
        period, core = task.period, f"{task.name}, make_vec"
        rows[f"{task.name}, gym.make"] = single(task.env_id), 1, period, one
        rows[core] = batched(task.env_id, threads=1), BATCH, period, many
        rows[f"{core}, 2 threads"] = batched(task.env_id, threads=2), BATCH, period, core
        rows[f"{task.name}, make_sb3"] = sb3(task.name), BATCH, period, core

    # Rounds alternate between the rows, so that a drift of the machine touches all alike.
    rounds = [
        [calls_per_second(s) * envs for s, envs, _, _ in rows.values()] for _ in range(ROUNDS)
    ]
    rates = dict(zip(rows, np.median(rounds, axis=0), strict=True))
    table = Table("", "steps/s", "× real time", "ratio", "to", box=box.MARKDOWN)
    for name, (_, _, period, peer) in rows.items():
        ratio = (f"{rates[name] / rates[peer]:.3g}", peer) if peer != name else ()
        table.add_row(name, f"{rates[name]:,.0f}", f"{rates[name] * period:,.0f}", *ratio)
    console = Console(width=110, highlight=False)
    console.print(table)
    for task in tasks:
        cold, warm = start_up(task.env_id)
        console.print(
            f"{task.name}: {bytes_per_env(task.env_id):,.0f} bytes per env; first step after"
            f" {cold:.1f} s when compiling, then after {warm:.2f} s"
        )


if __name__ == "__main__":
    main()

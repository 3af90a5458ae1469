"""Every interface's speed, beside the peers', in one run on an idle machine: make speed"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import steppers
from pages import machine, publish, table

import vehgym
from vehgym.tasks import TASK_NAMES, get_task

BATCH = 4096
SIZES = (1, 16, 256, 4096, 65_536)
ROUNDS = 5
TASKS = [get_task(name) for name in TASK_NAMES]


def calls_per_second(step: steppers.Stepper, seconds: float) -> float:
    began, calls, burst = time.perf_counter(), 0, 1
    while (elapsed := time.perf_counter() - began) < seconds:
        for _ in range(burst):
            step()
        calls += burst
        burst = min(2 * burst, 64) if elapsed < 0.05 * seconds else burst
    return calls / elapsed


def seconds_for(work: Callable[[], object], rounds: int = 3) -> float:
    """The median, after one run that loads and compiles."""
    times = []
    for _ in range(rounds + 1):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return float(np.median(times[1:]))


def peers() -> str:
    one, many = "CartPole-v1, `gym.make`", "CartPole-v1, `make_vec`"
    # name: how to make its stepper, envs, simulated seconds per step, the row to compare it with
    wanted = {
        one: (lambda: steppers.single(gym.make("CartPole-v1")), 1, 0.02, ""),
        many: (lambda: steppers.batched(gym.make_vec("CartPole-v1", BATCH)), BATCH, 0.02, ""),
        "CommonRoad multi-body": (steppers.commonroad, 1, 0.01, ""),
        "highway-env lane keeping": (steppers.highway, 1, 0.1, ""),
        "VDSim, 64 envs": (partial(steppers.vdsim, 64), 64, 0.02, ""),
    }
    for task in TASKS:
        core = f"{task.name}, `make_vec`"

        def batch(threads: int, env_id: str = task.env_id) -> steppers.Stepper:
            return steppers.batched(gym.make_vec(env_id, BATCH, threads=threads))

        lone = partial(lambda env_id: steppers.single(gym.make(env_id)), task.env_id)
        wanted[f"{task.name}, `gym.make`"] = lone, 1, task.period, one
        wanted[core] = partial(batch, 1), BATCH, task.period, many
        wanted[f"{core}, 2 threads"] = partial(batch, 2), BATCH, task.period, core
    rows = {}
    for name, (make, *rest) in wanted.items():
        try:
            rows[name] = make(), *rest
        except ImportError as error:
            print(f"Left out {name}: {error}", file=sys.stderr)

    # Rounds alternate between the rows, so that a drift of the machine touches all alike.
    rounds = [[calls_per_second(r[0], 0.4) * r[1] for r in rows.values()] for _ in range(ROUNDS)]
    rates = dict(zip(rows, np.median(rounds, axis=0), strict=True))
    lines = [
        (name, f"{rates[name]:,.0f}", f"{rates[name] * period:,.0f}")
        + ((f"{rates[name] / rates[peer]:.2g} × {peer}",) if peer else ("",))
        for name, (_, _, period, peer) in rows.items()
    ]
    return f"{machine()}.\n\n" + table(("", "Steps/s", "× real time", "Steps/s are"), lines)


def sizes() -> str:
    lines = []
    for task in TASKS:
        ways = {
            "`make_vec`": lambda n, t=task: steppers.batched(gym.make_vec(t.env_id, n, threads=1)),
            "`make_sb3`": partial(steppers.sb3, task.name),
        }
        for way, make in ways.items():
            rates = (calls_per_second(make(size), 0.5) * size for size in SIZES)
            lines.append((f"{task.name}, {way}", *(f"{rate:,.0f}" for rate in rates)))
    return table(("Steps/s at this many envs", *(f"{size:,}" for size in SIZES)), lines)


def others(folder: Path) -> str:
    (folder / "table.toml").write_text('base = "sedan"\ntire = "magic-table"\n')
    (folder / "magic.toml").write_text('base = "sedan"\ntire = "magic"\n')
    cases = [("abs", "mixed", "sedan"), ("abs", "rough", "suv"), ("abs", "ice", "hatchback")]
    cases += [("abs", "mixed", str(folder / f"{tire}.toml")) for tire in ("table", "magic")]
    cases += [("esp", "power-on", "suv"), ("esp", "ice-patch", "hatchback")]
    cases += [("shift", "wltc", "suv"), ("shift", "hill", "hatchback")]
    lines = []
    for name, scenario, vehicle in cases:
        task = get_task(name)
        envs = gym.make_vec(task.env_id, BATCH, threads=1, scenario=scenario, vehicle=vehicle)
        rate = calls_per_second(steppers.batched(envs), 1.0) * BATCH * task.period
        label = f"sedan, {Path(vehicle).stem} tire" if vehicle.endswith(".toml") else vehicle
        lines.append((name, scenario, label, f"{rate:,.0f}"))
    return table(("Task", "Scenario", "Vehicle", "× real time"), lines)


def write_inputs(folder: Path, rows: int = 100_000) -> None:
    def write(name: str, header: str, *columns: np.ndarray) -> None:
        np.savetxt(folder / name, np.transpose(columns), "%.6g", ",", header=header, comments="")

    rng, seconds = np.random.default_rng(0), 0.01 * np.arange(rows)
    runs = rng.uniform(-0.6, 0.6, rows), rng.uniform(-0.2, 0.2, rows), rng.choice([2e3, 6e3], rows)
    forces = np.array(vehgym.tire.forces("touring", *runs)) * rng.normal(1.0, 0.02, (2, rows))
    write("rig.csv", "slip (-),slip_angle (rad),fz (N),fx (N),fy (N)", *runs, *forces)
    write("cycle.csv", "time (s),speed (m/s)", seconds, 10.0 + np.sin(seconds))
    turning, header = (
        0.1 * np.sin(seconds),
        "time,steer (rad),speed (m/s),yaw rate (rad/s),ay (m/s2)",
    )
    write("log.csv", header, seconds, 0.18 * turning, np.full(rows, 20.0), turning, 20.0 * turning)


def features(folder: Path) -> str:
    from vehgym import viewer

    stop = vehgym.record("abs", "slip", scenario="wet")
    swerve = vehgym.record("esp", "rule", scenario="lane-change")
    work: dict[str, Callable[[], object]] = {
        "`evaluate` abs, `slip`, 10,000 episodes": lambda: vehgym.evaluate("abs", "slip", 10**4),
        "`evaluate` abs, `agent`, 10,000 episodes": lambda: vehgym.evaluate("abs", "agent", 10**4),
        "`evaluate` abs, a function, 100 episodes": lambda: vehgym.evaluate(
            "abs", lambda seen: 0.4 + seen[8:12], 100
        ),
        "`evaluate` esp, `agent`, 1000 episodes": lambda: vehgym.evaluate("esp", "agent"),
        "`evaluate` shift, `map`, one UDDS": lambda: vehgym.evaluate(
            "shift", "map", 1, cycle="udds"
        ),
        "`evaluate` shift, `preview`, one UDDS with its plan": lambda: vehgym.evaluate(
            "shift", "preview", 1, cycle="udds"
        ),
        "`record` abs, one stop": lambda: vehgym.record("abs", "agent", scenario="wet"),
        "`record` shift, WLTC": lambda: vehgym.record("shift", "map", cycle="wltc"),
        "`simulate`, 5 s": lambda: vehgym.simulate(steer=0.02),
        "`simulate`, 600 s in gear, with a function": lambda: vehgym.simulate(
            duration=600.0, gear=3, throttle=lambda t: 0.2
        ),
        "FMVSS 126, the whole series": lambda: vehgym.run_test("fmvss126", "rule", vehicle="suv"),
        "R13-H": lambda: vehgym.run_test("r13", "slip", vehicle="hatchback"),
        "ISO 3888-2": lambda: vehgym.run_test("iso3888", "rule"),
        "`tire.fit`, a file of 100,000 rows": lambda: vehgym.tire.fit(folder / "rig.csv"),
        "`load_cycle`, 100,000 rows": lambda: vehgym.load_cycle(folder / "cycle.csv"),
        "`estimate`, 100,000 rows": lambda: vehgym.estimate(folder / "log.csv"),
        "saving and loading a stop": lambda: (
            stop.save(folder / "stop.npz") or dict(vehgym.load_recording(folder / "stop.npz"))
        ),
        "`render_frame`, alone": lambda: viewer.render_frame(swerve, index=200),
    }
    return table(
        ("Work", "Seconds"), ((name, f"{seconds_for(w, 1):.3f}") for name, w in work.items())
    )


def training() -> str:
    lines = []
    for name in TASK_NAMES:
        for algo in ("ppo", "sac", "dqn"):
            if (get_task(name).agents / f"{algo}.toml").exists():
                run = vehgym.train(name, algo=algo, seconds=6.0).manifest.training
                rate, share = run["steps"] / run["seconds"], run["env_seconds"] / run["seconds"]
                evolves = " and evolution" * bool(run["recipe"].get("evolution"))
                lines.append((name, algo + evolves, f"{rate:,.0f}", f"{share:.0%}"))
    return table(("Task", "Algorithm", "Steps/s", "Time in the envs"), lines)


def start_up(folder: Path) -> str:
    def python(*words: str, **variables: str) -> Callable[[], object]:
        line, environment = [sys.executable, *words], os.environ | variables
        return partial(
            subprocess.run, line, env=environment, cwd=folder, check=True, capture_output=True
        )

    lines = []
    for task in TASKS:
        code = f"import gymnasium, vehgym; env = gymnasium.make('{task.env_id}'); env.reset();"
        run = python(
            "-c", code + "env.step(env.action_space.sample())", NUMBA_CACHE_DIR=str(folder)
        )
        began = time.perf_counter()
        run()
        cold = time.perf_counter() - began
        tracemalloc.start()
        steppers.batched(envs := gym.make_vec(task.env_id, BATCH, threads=1))
        envs.step(envs.action_space.sample())
        size = tracemalloc.get_traced_memory()[0] / BATCH
        tracemalloc.stop()
        lines.append((task.name, f"{cold:.0f}", f"{seconds_for(run):.2f}", f"{size:,.0f}"))
    head = ("Task", "First step, compiling (s)", "First step after that (s)", "Bytes per env")
    commands = ["--help", "list", "run abs", "run esp", "run shift", "bench abs", "test fmvss126"]
    commands += ["bench abs -c slip --episodes 10000", "bench abs -c agent --episodes 10000"]
    commands += ["stress abs", "replay abs --out a.png", "plot abs --out a.png", "rig driveline"]
    commands += ["tire plot touring", "estimate log.csv", "export c abs --out a.c"]
    times = [
        (f"`vehgym {c}`", f"{seconds_for(python('-m', 'vehgym', *c.split()), 1):.2f}")
        for c in commands
    ]
    return table(head, lines) + "\n" + table(("Command", "Seconds, from start to end"), times)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parts: dict[str, Callable[[], str]] = {"peers": peers, "sizes": sizes}
        parts |= {"others": partial(others, folder), "features": partial(features, folder)}
        parts |= {"training": training, "start-up": partial(start_up, folder)}
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
        parser.add_argument("--write", action="store_true", help="update docs/speed.md")
        arguments = parser.parse_args()
        write_inputs(folder)
        for part in arguments.only:
            publish("speed.md", part, parts[part](), arguments.write)


if __name__ == "__main__":
    main()

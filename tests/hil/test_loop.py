import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import can
import numpy as np
import pytest
from pytest import approx

import vehgym
from vehgym.cli import main
from vehgym.control.choose import choose
from vehgym.hil import Ecu, Plant, open_bus
from vehgym.hil.car import Car
from vehgym.hil.protocol import COMMAND_ID, FIRST_READING_ID, STATUS_ID, Phase, checksum
from vehgym.hil.split import get_split
from vehgym.hil.unit import Unit
from vehgym.hil.wire import open_wire
from vehgym.tasks.batch import Batch
from vehgym.tasks.options import resolve

pytestmark = pytest.mark.xdist_group("hil")

STOP = {"scenario": "wet", "seed": 3, "conditions": {"speed": 20.0}}
LONG = 120.0  # s: only a hung test waits this long
CHANNELS = count()


class Faulty:
    """A bus on which `change(message)` may alter each frame that is sent, or return False."""

    def __init__(self, bus, change):
        self.recv, self._bus, self._change = bus.recv, bus, change

    def send(self, message, timeout):
        if self._change(message) is not False:
            self._bus.send(message, timeout)


def run_both(plant, ecu, from_plant=lambda message: None, from_ecu=lambda message: None):
    channel = f"test{next(CHANNELS)}"
    with (
        open_bus("virtual", channel) as one,
        open_bus("virtual", channel) as other,
        ThreadPoolExecutor(1) as pool,
    ):
        answering = pool.submit(ecu.run, Faulty(other, from_ecu))
        return plant.run(Faulty(one, from_plant)), answering.result()


def lock_step(task="abs", controller="slip", action=None, **options):
    plant = Plant(task, lock_step=True, patience=LONG, **options)
    return plant, Ecu(task, controller, action=action, patience=LONG)


class Clock:
    """Follows the tick in the plant's status frames."""

    tick = 0

    def __call__(self, message):
        if message.arbitration_id == STATUS_ID and message.data[0] != Phase.WAITING:
            self.tick = int.from_bytes(message.data[2:6], "little")


def distance(run):
    return run.meta["metrics"]["stopping_distance"]


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("abs", {"scenario": "curve", "history": 3}),
        ("abs", {"scenario": "split", "action": "valves", "vehicle": "suv"}),
        ("esp", {"scenario": "brake-in-turn"}),
        ("esp", {"scenario": "power-on", "action": "wheels", "history": 2}),
    ],
)
def test_car_and_unit_apart_give_the_envs_observations_bit_for_bit(task, options):
    resolved, rng, seen = resolve(task, **options), np.random.default_rng(0), []
    shape, levels = (150, resolved.action_count), resolved.action_levels
    actions = rng.integers(0, levels, shape) if levels else rng.uniform(-1.2, 1.2, shape)
    env = Batch(resolved, 1)
    env.seed(7)
    expected = [env.reset()[0], *(env.step(action[None])[0][0] for action in actions[:-1])]

    def replay(observation):
        seen.append(observation)
        return actions[len(seen) - 1]

    split, world = get_split(task), {n: options[n] for n in options.keys() - {"action", "history"}}
    car = Car(split, resolve(task, **world), 7)
    unit = Unit(split, resolved, choose(split.task, replay))
    unit.start(car.cruise, car.readings())
    for _ in actions:
        car.step(unit.decide())
        unit.follow(car.readings())
    np.testing.assert_array_equal(seen, expected)


def test_whole_valve_pulses_cross_the_bus_without_loss():
    run, report = run_both(*lock_step(action="valves", **STOP))
    offline = vehgym.record("abs", "slip", action="valves", **STOP)
    np.testing.assert_array_equal(run["pressure"], offline["pressure"])
    assert run.meta["metrics"] == offline.meta["metrics"]
    assert report["completed"] and report["cycles"] == len(run["time"])
    assert "estimate_speed" not in run


def test_esp_on_the_bus_catches_the_car_as_it_does_offline():
    options = {"scenario": "sine-dwell", "conditions": {"amplitude": 3.0}}
    run, _ = run_both(*lock_step("esp", "rule", **options))
    found, offline, without = (
        each.meta["metrics"]["peak_sideslip"]
        for each in (run, *(vehgym.record("esp", name, **options) for name in ("rule", "none")))
    )
    assert found == approx(offline, rel=0.03) and found < 0.8 * without
    assert "score" not in run.meta["metrics"] and "action" not in run


def flip_a_bit(message):
    message.data[0] ^= 1


def skew_the_counter(message):
    message.data[6] ^= 0x80
    message.data[7] = checksum(COMMAND_ID, message.data)


def cut_short(message):
    del message.data[3:]


@pytest.mark.parametrize(
    ("fault", "counted"),
    [
        (flip_a_bit, "bad_checksums"),
        (cut_short, "bad_checksums"),
        (skew_the_counter, "bad_counters"),
    ],
)
def test_bad_commands_leave_the_brakes_to_the_driver(fault, counted):
    clock, (plant, ecu) = Clock(), lock_step(**STOP)
    run, _ = run_both(plant, ecu, clock, lambda m: fault(m) if 50 <= clock.tick < 100 else None)
    assert run.meta["hil"][counted] == 50
    assert np.flatnonzero(run["fallback"]).tolist() == list(range(55, 103))
    assert (run["valve"][55:103] == 1).all() and (run["valve"][51:55] == run["valve"][50]).all()
    assert run["slip"][100].max() < -0.9 < run["slip"][150].min()


class Replay:
    """A bus that plays back frames, and takes whatever is sent."""

    def __init__(self, messages):
        self._messages = iter(messages)

    def recv(self, timeout):
        return next(self._messages, None)

    def send(self, message, timeout):
        pass


def test_the_unit_bridges_readings_that_were_spoiled():
    sent, clock, speeds = [], Clock(), []
    run, _ = run_both(*lock_step(**STOP), sent.append)
    column = resolve("abs").observation_names.index("speed")

    def watch(observation):
        speeds.append(observation[column])
        return np.ones(4)

    Ecu("abs", watch).run(Replay(sent))
    intact, speeds = np.array(speeds), []
    lost = [tick for tick in range(len(run["time"]) - 10) if tick % 20 in (10, 11, 12)]
    for message in sent:
        clock(message)
        if message.arbitration_id == FIRST_READING_ID and clock.tick + 1 in lost:
            flip_a_bit(message)
    report = Ecu("abs", watch).run(Replay(sent))
    assert report["lost_cycles"] == report["bad_checksums"] == len(lost)
    np.testing.assert_allclose(speeds, np.delete(intact, lost), atol=0.01 * intact[0])

    late = Ecu("abs", watch).run(Replay(sent[len(sent) // 2 :] + sent))
    assert late["cycles"] == report["cycles"], "a unit must sit out a run whose cruise it missed"
    with pytest.raises(ValueError, match="does not run esp"):
        Ecu("esp", "none").run(Replay(sent))


def test_in_real_time_prompt_answers_give_the_offline_stop():
    """The bus holds each status until it is answered, so a busy machine makes no command late."""
    answered, options = threading.Semaphore(0), {"scenario": "wet", "conditions": {"speed": 7.0}}

    class Prompt(Faulty):
        def send(self, message, timeout):
            self._bus.send(message, timeout)
            if message.arbitration_id == COMMAND_ID:
                answered.release()
            elif message.arbitration_id == STATUS_ID and message.data[0] != Phase.FINISHED:
                assert answered.acquire(timeout=LONG)

    plant, ecu = Plant(**options), Ecu("abs", "slip", action="valves", patience=LONG)
    with (
        open_bus("virtual", "paced") as one,
        open_bus("virtual", "paced") as other,
        ThreadPoolExecutor(1) as pool,
    ):
        pool.submit(ecu.run, Prompt(other, None))
        run = plant.run(Prompt(one, None))
    offline = vehgym.record("abs", "slip", action="valves", **options)
    np.testing.assert_array_equal(run["pressure"], offline["pressure"])
    assert not run.meta["hil"]["lock_step"] and run.meta["hil"]["late_commands"] == 0


def test_the_unit_refuses_a_plant_with_another_vehicle():
    with open_bus("virtual", "other") as one, open_bus("virtual", "other") as other:
        with pytest.raises(ValueError, match="no control unit"):
            Plant(vehicle="suv", wait=0.1).run(one)
        with pytest.raises(ValueError, match="another vehicle"):
            Ecu("abs", "slip").run(other)


def test_in_real_time_a_failing_bus_leaves_the_car_braking():
    """No claim here depends on how late a busy machine is."""
    clock = Clock()

    def fail(message):
        clock(message)
        if 20 <= clock.tick < 1000 and message.arbitration_id == STATUS_ID and message.data[0] != 3:
            raise can.CanOperationError("the transmit buffer is full")

    plant = Plant(scenario="dry", conditions={"speed": 7.0})
    began = time.perf_counter()
    run, _ = run_both(plant, Ecu("abs", "slip", patience=LONG), fail)
    assert time.perf_counter() - began > run["time"][-1], "it ran ahead of the clock"
    report = run.meta["hil"]
    assert report["completed"] and run.meta["metrics"]["stopped"]
    assert report["bus_errors"] == report["ticks"] - 19 and run["fallback"][25:].all()
    late = run["tick_time"] + run["jitter"] > 0.005
    assert report["missed_deadlines"] == late.sum() and run["jitter"].min() >= 0


def test_the_manuals_snippet_runs_and_its_recording_plots(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "hil.md").read_text("utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert names["run"].meta["metrics"]["stopped"]
    monkeypatch.chdir(tmp_path)
    names["run"].save("stop.npz")
    monkeypatch.setattr(sys, "argv", ["vehgym", "plot", "stop.npz", "--out", "stop.png"])
    with pytest.raises(SystemExit, match="0"):
        main()


def test_a_node_that_is_alone_says_so():
    with open_bus("virtual", "alone") as bus:
        with pytest.raises(ValueError, match="no control unit answered"):
            Plant(wait=0.05).run(bus)
        with pytest.raises(ValueError, match="no plant spoke"):
            Ecu(controller="none", wait=0.05).run(bus)


@pytest.mark.parametrize(("action", "values"), [("rate", [0, 0, np.nan, 0]), ("valves", [3] * 4)])
def test_a_bad_action_is_never_sent(action, values):
    sent = []
    run_both(*lock_step(**STOP), sent.append)
    with pytest.raises(ValueError, match="an action is 4"):
        Ecu("abs", lambda observation: values, action=action).run(Replay(sent))


def test_a_stopped_plant_keeps_what_it_has():
    clock, (plant, ecu) = Clock(), lock_step(**STOP)
    run, _ = run_both(plant, ecu, clock, lambda m: plant.stop() if clock.tick == 30 else None)
    assert not run.meta["hil"]["completed"] and len(run["time"]) in (31, 32)


@pytest.fixture
def two_processes(monkeypatch, capsys, tmp_path):
    """Runs `hil plant` here and `hil ecu` in a process of its own, joined by slcan."""
    Ecu("abs", "slip")  # or the other process would compile while the plant waits

    def run(controller, patience):
        with open_wire() as (one, other):
            bus = f"--interface slcan --bus-option sleep_after_open=0 --wait {LONG} --channel"
            line = f"-m vehgym hil ecu -c {controller} --patience {LONG} {bus} {other}"
            with subprocess.Popen(
                [sys.executable, *line.split()], stdout=subprocess.DEVNULL
            ) as ecu:
                try:
                    line = f"vehgym hil plant -s wet --seed 3 --set speed=20 {bus} {one} --json"
                    line += f" --lock-step --patience {patience} --out run.npz"
                    monkeypatch.setattr(sys, "argv", line.split())
                    with pytest.raises(SystemExit, match="0"):
                        main()
                    ecu.wait(LONG)
                finally:
                    ecu.kill()
        return vehgym.load_recording("run.npz"), json.loads(capsys.readouterr().out), ecu.returncode

    monkeypatch.chdir(tmp_path)
    return run


@pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")
def test_two_processes_stop_as_offline_and_lock_step_is_deterministic(two_processes):
    run, report, status = two_processes("slip", LONG)
    assert status == 0 and report["completed"] and report["late_commands"] == 0
    assert report["metrics"]["stopping_distance"] == distance(run)
    assert distance(run) == approx(distance(vehgym.record("abs", "slip", **STOP)), rel=0.03)
    again, _ = run_both(*lock_step(**STOP))
    assert run.keys() == again.keys()
    for name in run:
        np.testing.assert_array_equal(run[name], again[name], err_msg=name)


DOOMED = """
import os, signal
from vehgym.control.abs.slip import SlipAbs

class Doomed(SlipAbs):
    calls = 0

    def __call__(self, observations):
        self.calls += 1
        if self.calls > 60:
            os.kill(os.getpid(), signal.SIGKILL)
        return super().__call__(observations)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")
def test_killing_the_ecu_leaves_the_car_braking_and_the_recording_whole(two_processes, tmp_path):
    (tmp_path / "doomed.py").write_text(DOOMED)
    run, report, status = two_processes("doomed.py:Doomed", 2.0)
    assert status == -signal.SIGKILL
    assert report["completed"] and run["vx"][-1] < 0.4
    assert np.flatnonzero(run["fallback"]).tolist() == list(range(65, len(run["time"])))
    assert run["pressure"][-1] == approx(run["master_pressure"][-1])
    controlled, locked = (distance(vehgym.record("abs", c, **STOP)) for c in ("slip", "none"))
    assert controlled < distance(run) < locked
    np.testing.assert_array_equal(vehgym.rerun(run)["x"], run["x"])

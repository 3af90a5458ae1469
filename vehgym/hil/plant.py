"""The plant node: a car that is paced by the wall clock, or by the unit's answers."""

import math
import threading
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from vehgym.hil.bus import Bus, Port
from vehgym.hil.car import Car
from vehgym.hil.protocol import (
    COMMAND_ID,
    COUNTS,
    Phase,
    Protocol,
    counter_of,
    is_intact,
    vehicle_hash,
)
from vehgym.hil.split import get_split
from vehgym.hil.timing import PATIENCE, WAIT, spread
from vehgym.hil.watchdog import Watchdog
from vehgym.params.vehicle import Vehicle
from vehgym.sim.conditions import condition
from vehgym.sim.layout import TICK
from vehgym.sim.recording import Recording
from vehgym.storage import PathLike
from vehgym.tasks.options import resolve
from vehgym.tasks.task import Task

TIMEOUT = condition("timeout", "s", "without a good command, until the fallback", 0.05, TICK, 1.0)
DEADLINE = 0.5 * TICK  # after a cycle is due, by which its frames must be out
_GREETING_PERIOD = 0.1  # s


class Plant:
    """One episode of `abs` or `esp`. Building it compiles; `run` then keeps soft real time.

    With `lock_step`, each tick waits for its command, so that the run is the same every time.
    """

    def __init__(
        self,
        task: str | Task = "abs",
        scenario: PathLike | None = None,
        vehicle: PathLike | Vehicle = "sedan",
        seed: int = 0,
        conditions: Mapping[str, Any] | None = None,
        lock_step: bool = False,
        timeout: float = TIMEOUT.default,
        wait: float = WAIT.default,
        patience: float = PATIENCE.default,
    ) -> None:
        split = get_split(task)
        options = resolve(split.task, scenario=scenario, vehicle=vehicle, conditions=conditions)
        self._lock_step, self._wait = lock_step, WAIT.check(wait)
        self._patience = PATIENCE.check(patience)
        self._protocol, self._vehicle = Protocol(split), vehicle_hash(options.vehicle)
        cycles = math.ceil(TIMEOUT.check(timeout) / TICK - 1e-6)
        self._watchdog = Watchdog(self._protocol, split.at_rest, cycles)
        self._car = Car(split, options, seed)
        self._stopping = threading.Event()
        self._cycle, self._due, self._missed = 0, 0.0, 0
        self._sent = [0.0] * COUNTS
        self._latencies: list[float] = []
        self._log: list[tuple[float, ...]] = []

    def stop(self) -> None:
        """From a signal handler or another thread: end the run after this tick."""
        self._stopping.set()

    def run(self, bus: Bus) -> Recording:
        """Wait for a unit, then drive. `meta["hil"]` reports on the timing and the faults."""
        if self._cycle:
            raise ValueError("a plant runs once; make a new one")
        car, self._port = self._car, Port(bus, {COMMAND_ID})
        self._greet()
        self._due = time.perf_counter()
        for reading in car.cruise:
            self._send(Phase.CRUISING, reading)
            self._await_echo(self._due + self._patience * self._lock_step)
            self._sleep()
        self._watchdog.answered = self._cycle
        self._send(Phase.RUNNING, car.readings())
        while not car.ended and not self._stopping.is_set():
            self._tick()
        self._send(Phase.FINISHED)
        return self._recording()

    def _greet(self) -> None:
        give_up = time.perf_counter() + self._wait
        while not self._stopping.is_set():
            self._send(Phase.WAITING)
            if self._await_echo(min(time.perf_counter() + _GREETING_PERIOD, give_up), exact=False):
                return
            if time.perf_counter() >= give_up:
                break
        spoiled, errors = self._watchdog.bad_checksums, self._port.errors
        raise ValueError(
            "no control unit answered on this bus; start one, as with `vehgym hil ecu`"
            + (f" ({spoiled} commands had a wrong checksum)" if spoiled else "")
            + (f" (the bus failed {errors} times)" if errors else "")
        )

    def _await_echo(self, until: float, exact: bool = True) -> bool:
        """Before the run, a command only shows that the unit is there."""
        while frame := self._port.receive(until):
            if not is_intact(frame):
                self._watchdog.bad_checksums += 1
            elif not exact or counter_of(frame) == self._cycle % COUNTS:
                return True
            if time.perf_counter() > until + TICK:
                break
        self._patience *= not exact  # a unit that is gone is not waited for again
        return False

    def _tick(self) -> None:
        self._listen()
        self._sleep()
        due, woke, watchdog = self._due, time.perf_counter(), self._watchdog
        age = (self._cycle - watchdog.answered) * TICK
        self._car.step(watchdog.commands(self._cycle))
        self._send(Phase.RUNNING, self._car.readings())
        done = time.perf_counter()
        self._missed += done - due > DEADLINE
        self._log.append((watchdog.fallback, age, done - woke, woke - due))

    def _listen(self) -> None:
        """Until this cycle is answered, or there is no more time for it."""
        until = time.perf_counter() + self._patience if self._lock_step else self._due
        watchdog = self._watchdog
        while watchdog.answered < self._cycle:
            if (frame := self._port.receive(until)) is None:
                self._patience = 0.0
                return
            now = time.perf_counter()
            if watchdog.take(frame, self._cycle):
                self._latencies.append(now - self._sent[counter_of(frame)])
            elif self._lock_step or now > until + TICK:
                return

    def _sleep(self) -> None:
        if not self._lock_step:
            time.sleep(max(self._due - time.perf_counter(), 0.0))

    def _send(self, phase: Phase, readings: np.ndarray | None = None) -> None:
        self._cycle += 1
        cycle, protocol = self._cycle, self._protocol
        frames = [] if readings is None else protocol.readings(cycle, readings)
        tick = self._vehicle if phase == Phase.WAITING else self._car.ticks
        status = protocol.status(cycle, phase, tick, self._watchdog.fallback)
        self._sent[cycle % COUNTS] = time.perf_counter()
        self._port.send([*frames, status])
        # After a missed deadline the schedule slips: catching up would leave the unit no time.
        now = time.perf_counter()
        self._due = now if self._lock_step else max(self._due + TICK, now + TICK - DEADLINE)

    def _recording(self) -> Recording:
        run, watchdog, paced = self._car.recording(), self._watchdog, not self._lock_step
        fallback, age, tick_time, jitter = np.array([(0.0,) * 4, *self._log]).T
        added = {"fallback": (fallback, ""), "command_age": (age, "s")}
        if paced:
            added |= {"tick_time": (tick_time, "s"), "jitter": (jitter, "s")}
        report = {
            "lock_step": self._lock_step,
            "completed": self._car.ended,
            "ticks": self._car.ticks,
            "missed_deadlines": self._missed if paced else None,
            "late_commands": int(np.count_nonzero(age)),
            "fallback_ticks": int(fallback.sum()),
            "bad_checksums": watchdog.bad_checksums,
            "bad_counters": watchdog.bad_counters,
            "bus_errors": self._port.errors,
            "tick_time": spread(tick_time[1:]),
            "jitter": spread(jitter[1:]) if paced else None,
            "latency": spread(self._latencies),
        }
        channels = {**run, **{name: values for name, (values, _) in added.items()}}
        units = run.units | {name: unit for name, (_, unit) in added.items()}
        return Recording(channels, units, run.meta | {"hil": report}, run.labels)

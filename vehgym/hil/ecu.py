"""The control unit's node. It has no clock of its own: it answers each cycle of the plant."""

import time
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from vehgym.control.choose import ControllerLike, choose
from vehgym.ecu.speed import CRUISE_READINGS
from vehgym.hil.bus import Bus, Port
from vehgym.hil.protocol import (
    STATUS_ID,
    Frame,
    Phase,
    Protocol,
    counter_of,
    is_intact,
    vehicle_hash,
)
from vehgym.hil.split import get_split
from vehgym.hil.timing import PATIENCE, WAIT, spread
from vehgym.hil.unit import Unit
from vehgym.params.vehicle import Vehicle
from vehgym.storage import PathLike
from vehgym.tasks.options import resolve
from vehgym.tasks.task import Task

_MOST_LOST = 100  # cycles in a row that the estimators make up for


class _Cycle(NamedTuple):
    counter: int
    phase: int
    tick: int
    readings: np.ndarray | None  # None unless all of them arrived


class Ecu:
    """Any controller of `abs` or `esp`, with the task's estimators for a nominal `vehicle`."""

    def __init__(
        self,
        task: str | Task = "abs",
        controller: ControllerLike = "agent",
        vehicle: PathLike | Vehicle = "sedan",
        action: str | None = None,
        history: int = 1,
        wait: float = WAIT.default,
        patience: float = PATIENCE.default,
    ) -> None:
        self._split = split = get_split(task)
        options = resolve(split.task, vehicle=vehicle, action=action, history=history)
        self._wait, self._patience = WAIT.check(wait), PATIENCE.check(patience)
        self._protocol, self._vehicle = Protocol(split), vehicle_hash(options.vehicle)
        self._unit = Unit(split, options, choose(split.task, controller))
        self._bad_checksums = 0

    def run(self, bus: Bus) -> dict[str, Any]:
        """Answer one run of a plant, until it finishes or falls silent. Returns a report."""
        port = Port(bus, {*self._protocol.reading_ids, STATUS_ID})
        cruise: deque[np.ndarray] = deque(maxlen=CRUISE_READINGS)
        last: _Cycle | None = None
        times, lost, completed, self._bad_checksums = [], 0, False, 0
        for cycle in self._cycles(port):
            began, commands = time.perf_counter(), self._split.at_rest
            if completed := cycle.phase == Phase.FINISHED and bool(cruise):
                break
            if cycle.phase == Phase.WAITING:
                cruise.clear()
                last = None
            elif cycle.readings is None:
                continue
            elif cycle.phase == Phase.CRUISING:
                cruise.append(cycle.readings)
            elif not cruise or (last and not 0 < cycle.tick - last.tick <= _MOST_LOST + 1):
                continue  # with no sound estimate, it leaves the brakes to the driver
            else:
                if last is None:
                    self._unit.start(cruise, cycle.readings)
                else:
                    lost += self._catch_up(last, cycle)
                commands, last = self._unit.decide(), cycle
            port.send([self._protocol.command(cycle.counter, commands)])
            if last:
                times.append(time.perf_counter() - began)
        return {
            "completed": completed,
            "cycles": len(times),
            "lost_cycles": lost,
            "bad_checksums": self._bad_checksums,
            "bus_errors": port.errors,
            "compute_time": spread(times),
        }

    def _catch_up(self, last: Any, cycle: Any) -> int:
        """The estimators need every tick, so lost ones are interpolated. Returns their number."""
        ticks = cycle.tick - last.tick
        for tick in range(1, ticks):
            self._unit.follow(last.readings + (cycle.readings - last.readings) * tick / ticks)
        self._unit.follow(cycle.readings)
        return ticks - 1

    def _cycles(self, port: Port) -> Iterator[_Cycle]:
        protocol, until, heard = self._protocol, time.perf_counter() + self._wait, False
        frames: dict[int, Frame] = {}
        while (frame := port.receive(until)) and time.perf_counter() < until + self._patience:
            if not is_intact(frame):
                self._bad_checksums += 1
            elif frame[0] != STATUS_ID:
                frames[frame[0]] = frame
            else:
                phase, task, _, tick = map(int, protocol.decode(frame))
                if task != self._split.number:
                    raise ValueError(f"the plant on this bus does not run {self._split.task.name}")
                if phase == Phase.WAITING and tick not in (0, self._vehicle):
                    raise ValueError("the plant runs another vehicle; give both nodes the same one")
                counter = counter_of(frame)
                parts = [frames.pop(identifier, None) for identifier in protocol.reading_ids]
                values = [protocol.decode(p) for p in parts if p and counter_of(p) == counter]
                whole = np.concatenate(values) if len(values) == len(parts) else None
                yield _Cycle(counter, phase, tick, whole)
                until, heard = time.perf_counter() + self._patience, True
        if not heard:
            raise ValueError("no plant spoke on this bus; start one, as with `vehgym hil plant`")

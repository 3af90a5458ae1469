"""The plant's car: one episode of a task, with the actuators worked from outside."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from vehgym.ecu.speed import CRUISE_READINGS
from vehgym.hil.split import Split
from vehgym.params.vehicle import Vehicle
from vehgym.physics.compiler import law
from vehgym.sim.layout import Record, Tile, as_rows
from vehgym.sim.recording import Recording, channel_name
from vehgym.sim.sensors import sense
from vehgym.tasks.batch import MAX_SEED, Batch
from vehgym.tasks.options import Options, whole_number


class Car:
    """The same car, road and sensor noise as the env has with these options and this seed."""

    def __init__(self, split: Split, options: Options, seed: int) -> None:
        task, seed = options.task, whole_number("seed", seed, 0, MAX_SEED)
        self._split, self._reading_rows = split, task.layout.rows(split.readings)
        self._command_rows = task.layout.rows(split.commands)
        # The task's own action, where the commands are just that. Otherwise it has no effect.
        self._is_action = options.actions.paths == split.commands
        self._no_action = np.zeros((1, options.action_count), np.float32)

        cruise = self._start(options, seed, begin=split.approach, tick=_read_sensors)
        self.cruise = []
        for _ in range(CRUISE_READINGS):
            cruise.step(self._no_action)
            self.cruise.append(as_rows(cruise.tiles)[0, self._reading_rows, 0])
        self._batch = self._start(options, seed, describe=self._describe)
        self._rows = as_rows(self._batch.tiles)[0, :, 0]
        self.ticks, self.ended = 0, False

    @staticmethod
    def _start(options: Options, seed: int, **changes: Any) -> Batch:
        batch = Batch(replace(options, task=replace(options.task, **changes)), 1, taped=True)
        batch.seed(seed)
        batch.reset()
        return batch

    def _describe(self, vehicle: Vehicle, dt: float) -> dict[str, Any]:
        """It adds no field, so that the env's own compiled kernel runs."""
        setup = self._split.task.describe(vehicle, dt)
        return {name: 0 if name == "unit_on_board" else value for name, value in setup.items()}

    def readings(self) -> np.ndarray:
        return self._rows[self._reading_rows]

    def step(self, commands: np.ndarray) -> None:
        self._rows[self._command_rows] = commands
        _, ended = self._batch.step(commands[None] if self._is_action else self._no_action)
        self.ticks, self.ended = self.ticks + 1, bool(ended)

    def recording(self) -> Recording:
        """Without what only the unit knows: its estimates, and any action and reward of its own."""
        split, layout = self._split, self._split.task.layout
        hidden = [path for path in layout.channels if split.is_in_unit(path)]
        unknown = {channel_name(path) for path in hidden if path not in split.commands}
        if not self._is_action:
            unknown |= {"action", "score", *map(channel_name, layout.group("reward"))}

        def known(named: Mapping[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in named.items() if name not in unknown}

        metrics = known(self._batch.report(np.zeros(1, int))[0])
        run = self._batch.tapes[0].recording(controller="CAN", metrics=metrics)
        return Recording(known(run), known(run.units), run.meta, known(run.labels))


@law
def _read_sensors(tile: Tile, lanes: int, setup: Record, knots: Any) -> None:
    sense(tile.sensed, tile.faults, tile.car, 0, setup.model)

"""A control unit apart from its car: a task's estimators, observation, controller and actuation."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from vehgym.control.choose import Choice
from vehgym.control.interface import Context
from vehgym.ecu.speed import CRUISE_READINGS, learn_cruise
from vehgym.hil.split import Split
from vehgym.physics.compiler import kernel
from vehgym.sim.layout import as_rows
from vehgym.tasks.engine import observe_all
from vehgym.tasks.options import Options

_LEARN, _START, _ESTIMATE, _ACTUATE = range(4)


class Unit:
    """It has the task's tile, in which the car's signals stay zero but for the readings."""

    def __init__(self, split: Split, options: Options, choice: Choice) -> None:
        layout = options.task.layout
        self._split, self._options, self._choice = split, options, choice
        self._setup, self._tiles = options.pack(), layout.allocate(1)
        self._rows = as_rows(self._tiles)
        self._reading_rows, self._command_rows, self._action_rows = map(
            layout.rows, (split.readings, split.commands, options.actions.paths)
        )
        self._width = len(options.task.entries(options.observation))
        self._levels = np.array(options.action_levels)
        self._stage = _build(split.start_unit, split.run_estimators, split.actuate)
        self._warm_up()

    def start(self, cruise: Sequence[np.ndarray], readings: np.ndarray) -> None:
        """Begin anew. If some of the cruise's readings were lost, the others count again."""
        self._rows[:] = 0.0
        self._rows[0, self._command_rows, 0] = self._split.at_rest
        for index in range(CRUISE_READINGS):
            self._run(_LEARN, cruise[index % len(cruise)])
        self._run(_START, readings)
        self._past = np.tile(self._observe(), self._options.history)
        self._controller.forget(np.zeros(1, int))

    def follow(self, readings: np.ndarray) -> None:
        """Take in the next tick."""
        self._run(_ESTIMATE, readings)
        self._past = np.hstack([self._observe(), self._past])[:, : self._past.shape[1]]

    def decide(self) -> np.ndarray:
        """The commands for the coming tick."""
        return self._actuate(self._controller(self._past.copy()))

    def _warm_up(self) -> None:
        """Compile everything now, and not in the first tick."""
        context = Context.of(self._options, 1)
        self._controller = self._choice.build(context)
        nothing = np.zeros(len(self._reading_rows))
        self.start([nothing], nothing)
        if self._choice.batched:  # a plain function may keep state, which nothing could clear
            self._controller(np.zeros_like(self._past))
            self._controller = self._choice.build(context)

    def _run(self, stage: int, readings: np.ndarray) -> None:
        self._rows[0, self._reading_rows, 0] = readings
        self._stage(self._tiles, self._setup, stage)

    def _observe(self) -> np.ndarray:
        frame = np.empty((1, self._width), np.float32)
        observe_all(self._rows, self._setup, frame)
        return frame

    def _actuate(self, actions: Any) -> np.ndarray:
        action, levels = np.asarray(actions, np.float32), self._levels
        valid = action.shape == (1, len(self._action_rows)) and np.isfinite(action).all()
        if valid and len(levels):
            valid = ((action >= 0) & (action < levels) & (action % 1 == 0)).all()
        if not valid:
            wanted = f"whole numbers below {levels.tolist()}" if len(levels) else "finite numbers"
            raise ValueError(
                f"an action is {len(self._action_rows)} {wanted}, and the controller returned"
                f" {action.tolist()}"
            )
        values = action[0] + self._options.actions.offsets if len(levels) else action[0].clip(-1, 1)
        self._rows[0, self._action_rows, 0] = values
        self._stage(self._tiles, self._setup, _ACTUATE)
        return self._rows[0, self._command_rows, 0]


@cache
def _build(
    start: Callable[..., None], estimate: Callable[..., None], actuate: Callable[..., None]
) -> Any:
    def run(tiles: Any, setups: Any, stage: int) -> None:
        tile, setup = tiles[0], setups[0].own
        if stage == _LEARN:
            learn_cruise(tile.estimate, tile.sensed, 0, setup.unit)
        elif stage == _START:
            start(tile, 0, setup)
        elif stage == _ESTIMATE:
            estimate(tile, len(tiles), setup)
        else:
            actuate(tile, len(tiles), setup.unit)

    return kernel(run)

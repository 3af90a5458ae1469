"""Many episodes of one task, side by side. Every interface is a thin layer over this."""

import secrets
from collections.abc import Mapping
from math import isnan
from typing import Any

import numba
import numpy as np

from vehgym.sim.conditions import find
from vehgym.sim.layout import LANES, as_rows
from vehgym.tasks.engine import BAD_ACTION, STATUS, build_kernel, observe_all
from vehgym.tasks.options import Options, whole_number
from vehgym.tasks.tape import Tape
from vehgym.tasks.task import Trip
from vehgym.tasks.threads import automatic_threads, run_split

MAX_ENVS = 1 << 22
MAX_SEED = (1 << 64) - 1 - MAX_ENVS


def valid_actions(actions: np.ndarray, levels: tuple[int, ...]) -> np.ndarray:
    """Entry by entry, what the kernel accepts."""
    if levels:
        return (actions >= 0) & (actions < levels) & (actions == np.floor(actions))
    return np.isfinite(actions)


class Batch:
    """`size` environments. An episode depends only on its seed and its number since seeding.

    Nothing restarts by itself: call `restart`, or set `restart_next` before a step.
    With `taped`, each environment's running episode is kept in `tapes`.
    """

    def __init__(
        self, options: Options, size: int, threads: int | None = None, taped: bool = False
    ) -> None:
        self.options = options
        self.size = whole_number("the number of envs", size, 1, MAX_ENVS)
        self._setup, self._knots = options.pack(), options.knots
        self.tiles = options.task.layout.allocate(size)
        if threads is None:
            threads = automatic_threads(len(self.tiles) * options.ticks_per_decision)
        self.threads = min(whole_number("threads", threads, 1, 1024), len(self.tiles))
        self.status = np.zeros(size, STATUS)
        self.status["seed"] = secrets.randbits(62) + np.arange(size)
        self.tapes = [Tape(options) for _ in range(size if taped else 0)]
        self.result_names = list(options.task.results)
        self._started = False
        self._action_shape = (size, options.action_count)
        self.observation_shape = (size, len(options.observation_names))
        self._frame_shape = (size, len(options.observation_names) // options.history)
        stacked = size if options.history > 1 else 0
        self._stack = np.zeros((stacked, options.history, self._frame_shape[1]), np.float32)
        self._remembers = bool(stacked or taped)
        self._bind()

    def _bind(self) -> None:
        """Everything that points into this process's memory."""
        task = self.options.task
        self._rows = as_rows(self.tiles)
        self.rewards, self.restart_next = self.status["reward"], self.status["restart"]
        self.terminated, self.truncated = self.status["terminated"], self.status["truncated"]
        self._result_rows = task.layout.rows(task.results.values())[:, None]
        self._no_actions = np.zeros((0, self._action_shape[1]), np.float32)
        channels = len(task.layout.rows(task.layout.channels))
        self._trace = np.zeros((len(self.tapes), self.options.ticks_per_decision, channels))
        frames = np.zeros((0, 0), np.float32)
        arguments = self._arguments(self._setup, self._no_actions, frames)
        # The entry point skips numba's check of argument types, a third of a single env's step.
        kernel = build_kernel(task.begin, task.tick)
        signature = tuple(map(numba.typeof, (*arguments, 0, 0)))
        kernel.compile(signature)
        self._run = kernel.overloads[signature].entry_point

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_run", "_rows")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.tiles = self.options.task.layout.allocate(self.size)
        self.tiles[:] = state["tiles"]
        self._bind()

    def seed(self, seeds: Any, envs: Any = slice(None)) -> None:
        """Make these environments' next episodes the first of their seeds."""
        self.status["seed"][envs] = seeds
        self.status["episodes"][envs] = 0

    def give(self, values: Mapping[str, np.ndarray], envs: np.ndarray) -> None:
        """Set conditions for these environments' next restart: one value each, or NaN to draw."""
        task, place = self.options.task, (envs // LANES, envs % LANES)
        for name, each in values.items():
            for extreme in (np.fmin.reduce(each), np.fmax.reduce(each)):
                if not isnan(extreme):
                    find(task.conditions, name).check(extreme)
        for condition in task.conditions:
            self.tiles["conditions"][condition.name][place] = values.get(condition.name, np.nan)
        self.status["given"][envs] = True

    def reset(
        self, pins: Mapping[str, Any] | None = None, envs: np.ndarray | None = None
    ) -> np.ndarray:
        """Start a new episode at these indices, or everywhere. Returns all observations."""
        observations = np.empty(self.observation_shape, np.float32)
        if envs is None or len(envs) == self.size:
            envs = np.arange(self.size)
        elif not self._started:
            raise ValueError("the first reset must include every env")
        elif len(self._stack):
            observations[:] = self._stack.reshape(self.size, -1)
        else:
            observe_all(self._rows, self._setup, observations)
        self.restart(envs, observations, pins)
        return observations

    def restart(
        self, envs: np.ndarray, observations: np.ndarray, pins: Mapping[str, Any] | None = None
    ) -> None:
        """Start new episodes at these indices, and write their rows of `observations`."""
        setup = self.options.pack(pins) if pins else self._setup
        waiting = self.restart_next.copy()
        self.restart_next[:] = waiting[envs] = False
        self.restart_next[envs] = True
        frames = np.empty(self._frame_shape, np.float32) if len(self._stack) else observations
        self._run(*self._arguments(setup, self._no_actions, frames), 0, len(self.tiles))
        self.restart_next[:], self._started = waiting, True
        if self._remembers:
            self._begin_memory(envs, frames, pins)
        if len(self._stack):
            observations[envs] = self._stack[envs].reshape(len(envs), observations.shape[1])

    def step(self, actions: Any) -> tuple[np.ndarray, int]:
        """Advance by one decision. Returns fresh observations and how many episodes ended.

        `rewards`, `terminated` and `truncated` hold the rest. After an error, nothing has changed.
        """
        actions = self.as_actions(actions, self._action_shape)
        return self.step_checked(actions)

    def step_checked(self, actions: np.ndarray) -> tuple[np.ndarray, int]:
        """`step` for what `as_actions` returned, with one row per environment."""
        if not self._started:
            raise ValueError("call reset before the first step")
        restarting = np.flatnonzero(self.restart_next) if self._remembers else None
        frames = np.empty(self._frame_shape, np.float32)
        arguments = self._arguments(self._setup, actions, frames)
        if self.threads == 1:
            ended = self._run(*arguments, 0, len(self.tiles))
        else:
            ended = run_split(self._run, arguments, len(self.tiles), self.threads)
        if ended <= BAD_ACTION:
            raise self._explain(actions)
        if restarting is None:
            return frames, ended
        for tape, ticks, action in zip(self.tapes, self._trace, actions, strict=False):
            tape.append(ticks, action)
        if len(self._stack):
            self._stack = np.concatenate([frames[:, None], self._stack[:, :-1]], axis=1)
        self._begin_memory(restarting, frames, None)
        return self._stack.reshape(self.size, -1).copy() if len(self._stack) else frames, ended

    def as_actions(self, actions: Any, shape: tuple[int, ...]) -> np.ndarray:
        try:
            array = np.asarray(actions, np.float32, order="C")
        except (TypeError, ValueError) as error:
            raise ValueError(f"action must be numbers of shape {shape}: {error}") from None
        if array.shape != shape:
            raise ValueError(f"action must have shape {shape}, not {array.shape}")
        return array

    def ended(self) -> np.ndarray:
        """Indices of the environments whose episode ended in the last step."""
        return np.flatnonzero(self.terminated | self.truncated)

    def results(self, envs: np.ndarray) -> np.ndarray:
        """One row per `result_names`, one column per index. NaN marks a missing figure."""
        return self._rows[envs // LANES, self._result_rows, envs % LANES]

    def read(self, path: str, envs: np.ndarray) -> np.ndarray:
        """A signal's present value in these environments."""
        group, name = path.split(".")
        return self.tiles[group][name][envs // LANES, ..., envs % LANES]

    def lengths(self, envs: np.ndarray) -> list[int]:
        """Decisions so far in these environments' episodes."""
        return self.read("episode.steps", envs).astype(int).tolist()

    def report(self, envs: np.ndarray) -> list[dict[str, float]]:
        """`results` as one dict per index, without the figures that have no value."""
        return [
            {name: v for name, v in zip(self.result_names, values, strict=True) if not isnan(v)}
            for values in self.results(envs).T.tolist()
        ]

    def trip(self, env: int) -> Trip:
        """What lies ahead of an environment that has just been reset."""
        if (preview := self.options.task.preview) is None:
            raise ValueError(f"the task {self.options.task.name} has no trip to preview")
        return preview(self.tiles, env, self._knots, self.options.period)

    def _arguments(self, setup: np.ndarray, actions: np.ndarray, frames: np.ndarray) -> tuple:
        knots, status = self._knots, self.status
        return self.tiles, self._rows, setup, knots, status, actions, frames, self._trace

    def _begin_memory(
        self, envs: np.ndarray, frames: np.ndarray, pins: Mapping[str, Any] | None
    ) -> None:
        if len(self._stack):
            self._stack[envs] = frames[envs, None]
        for env in envs.tolist() if self.tapes else ():
            self.tapes[env].begin(self.tiles, env, self.status[env], self._trace[env, 0], pins)

    def _explain(self, actions: np.ndarray) -> ValueError:
        levels = self.options.action_levels
        env, entry = np.argwhere(~valid_actions(actions, levels))[0]
        where = f"action[{entry}]" if self.size == 1 else f"action[{env}, {entry}]"
        wanted = f"a whole number from 0 to {levels[entry] - 1}" if levels else "a finite number"
        return ValueError(f"{where} is {actions[env, entry]:g}; it must be {wanted}")

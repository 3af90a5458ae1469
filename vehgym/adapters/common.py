"""What the three interfaces share: spaces, seeding and rendering."""

from typing import Any

import numpy as np
from gymnasium import spaces

from vehgym.params.files import unknown
from vehgym.tasks.batch import MAX_SEED, Batch
from vehgym.tasks.options import Options, resolve, whole_number
from vehgym.tasks.task import OBSERVATION_LIMIT, Task

RENDER_MODES = ["human", "rgb_array"]
MAX_RENDERED_ENVS = 64


def make_batch(
    task: str | Task | Options,
    size: int,
    threads: int | None,
    render_mode: str | None,
    options: Any,
) -> Batch:
    if render_mode is not None:
        if render_mode not in RENDER_MODES:
            raise unknown("render_mode", render_mode, RENDER_MODES)
        whole_number("the number of envs that render", size, 1, MAX_RENDERED_ENVS)
    resolved = task if isinstance(task, Options) else resolve(task, **options)
    return Batch(resolved, size, threads, taped=render_mode is not None)


def observation_space(options: Options) -> spaces.Box:
    shape = (len(options.observation_names),)
    return spaces.Box(-OBSERVATION_LIMIT, OBSERVATION_LIMIT, shape, np.float32)


def action_space(options: Options) -> spaces.Space:
    if options.action_levels:
        return spaces.MultiDiscrete(list(options.action_levels))
    return spaces.Box(-1.0, 1.0, (options.action_count,), np.float32)


def render_metadata(options: Options) -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": round(1.0 / options.period)}


def seed_batch(batch: Batch, seed: Any) -> None:
    """One seed s gives environment i the seed s + i; a list gives each its own, or None."""
    if np.ndim(seed) == 0:
        first = np.uint64(whole_number("seed", seed, 0, MAX_SEED))
        batch.seed(first + np.arange(batch.size, dtype=np.uint64))
        return
    if len(seed) != batch.size:
        raise ValueError(f"seed must be one number or {batch.size} of them, not {len(seed)}")
    for env, own in enumerate(seed):
        if own is not None:
            batch.seed(whole_number("seed", own, 0, MAX_SEED), env)


class Screen:
    """Draws a batch's running episodes. pygame loads with the first frame."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._window: Any = None

    def frames(self) -> tuple[np.ndarray, ...]:
        from vehgym.viewer import render_frame

        return tuple(render_frame(tape.recording()) for tape in self._batch.tapes)

    def show(self) -> None:
        """Put the first environment in a window, at the pace of real time."""
        from vehgym.viewer import LiveWindow

        self._window = self._window or LiveWindow()
        self._window.show(self._batch.tapes[0].recording())

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return {"_batch": self._batch, "_window": None}

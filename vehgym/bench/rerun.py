"""Running a recorded episode again, from nothing but the recording."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from vehgym.control.choose import ControllerLike, choose
from vehgym.control.interface import Context
from vehgym.params.cycle import Cycle
from vehgym.params.files import validate
from vehgym.params.surface import Surface
from vehgym.params.vehicle import Vehicle
from vehgym.sim.recording import Recording
from vehgym.tasks import TASK_NAMES, get_task
from vehgym.tasks.batch import MAX_SEED, Batch
from vehgym.tasks.options import Options, resolve, whole_number
from vehgym.tasks.scenario import default_scenario
from vehgym.tasks.task import Task

_ORIGIN = "the recording's meta"
_OPTIONS = ("action", "observation", "history", "period", "dt", "reward")


def rerun(recording: Recording, controller: ControllerLike | None = None) -> Recording:
    """The same car, road and noise again: with the recorded actions, or with a controller.

    No vehicle, scenario or cycle file is read. The recorded actions give the same run, bit for
    bit, on the version of vehgym that made it.
    """
    batch = _rebuild(recording)
    options, observations, meta = batch.options, batch.reset(), recording.meta
    ended = 0
    if controller is None:
        if "action" not in recording:
            raise ValueError("this recording holds no actions; name a controller to run it again")
        named = {"controller": meta["controller"]} if "controller" in meta else {}
        for action in recording["action"][1 :: options.ticks_per_decision]:
            if ended := batch.step(action[None])[1]:
                break
    else:
        choice = choose(options.task, controller)
        preview = [batch.trip] if choice.has_preview else []
        act, named = choice.build(Context.of(options, 1, *preview)), {"controller": choice.name}
        while not ended:
            observations, ended = batch.step(act(observations))
    figures = {"metrics": batch.report(np.zeros(1, int))[0]} if ended else {}
    # The scenario was narrowed to the case drawn, so its own name and hash would mislead.
    origin = {name: meta[name] for name in ("scenario", "fingerprint") if name in meta}
    return batch.tapes[0].recording(**origin, **named, **figures)


def _rebuild(recording: Recording) -> Batch:
    """A batch of one whose next episode is the recorded one."""
    if not isinstance(recording, Recording):
        raise ValueError(f"rerun takes a Recording, not a {type(recording).__name__}")
    meta = recording.meta
    try:
        batch = Batch(_read_options(meta), 1, taped=True)
        batch.seed(whole_number("seed", meta["seed"], 0, MAX_SEED))
        batch.status["episodes"] = whole_number("episode", meta["episode"], 0, MAX_SEED)
    except KeyError as error:
        raise ValueError(f"cannot run this again: {_ORIGIN} lacks {error}") from None
    except (TypeError, OverflowError) as error:
        raise ValueError(f"cannot run this again: {_ORIGIN} is damaged ({error})") from None
    return batch


def _find_task(meta: Mapping[str, Any]) -> Task:
    spec = gymnasium.registry.get(meta.get("env_id", ""))
    task = spec.kwargs.get("task") if spec else None
    if not (isinstance(task, Task) or task in TASK_NAMES) or get_task(task).name != meta["task"]:
        raise ValueError(
            f"only an episode of a task can be run again: {', '.join(TASK_NAMES)}, or one of your"
            " own after its `vehgym.register`"
        )
    return get_task(task)


def _read_options(meta: Mapping[str, Any]) -> Options:
    task = _find_task(meta)
    base, patch = (validate(Surface, surface, _ORIGIN) for surface in meta["surfaces"])
    pins = {**meta["conditions"], "surface": base, "other_surface": patch}
    if "cycle" in meta:
        pins["cycle"] = Cycle(**meta["cycle"])
    return resolve(
        task,
        scenario=default_scenario(task),
        vehicle=validate(Vehicle, meta["vehicle"], _ORIGIN),
        conditions=pins,
        **{name: meta[name] for name in _OPTIONS},
    )

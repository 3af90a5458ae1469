"""From whatever names a controller to a way of building it."""

import importlib.util
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from vehgym.control.convert import convert_for, is_sb3_model
from vehgym.control.gains import read_gains
from vehgym.control.interface import Context, Controller
from vehgym.control.policy import Policy, PolicyController, load_policy
from vehgym.faults import USER_PREFIX
from vehgym.params.files import unknown
from vehgym.storage import PathLike
from vehgym.tasks.options import Options
from vehgym.tasks.task import Task

POLICY_FILE = "policy.npz"
ControllerLike = PathLike | Policy | type[Controller] | Callable[[np.ndarray], Any]


@dataclass(frozen=True)
class Choice:
    name: str
    build: Callable[[Context], Controller]
    batched: bool = True
    foreign: bool = False  # a user's own code

    @property
    def has_preview(self) -> bool:
        return getattr(getattr(self.build, "func", self.build), "has_preview", False)


class FunctionController(Controller):
    """Runs one episode at a time, so a function that keeps state sees its steps in order."""

    def __init__(self, context: Context, function: Callable[[np.ndarray], Any]) -> None:
        super().__init__(context)
        self._function = function

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        action = self._function(observations[0])
        if np.shape(action) != (self.context.action_count,):
            raise ValueError(
                f"action must have shape ({self.context.action_count},), and the controller"
                f" returned {action!r}"
            )
        return np.asarray(action)[None]


def baselines(task: Task) -> dict[str, type[Controller]]:
    return import_module(f"vehgym.control.{task.name}").BASELINES if task.shipped else {}


def controller_names(task: Task) -> list[str]:
    return [*baselines(task), *(["agent"] if (task.agents / POLICY_FILE).exists() else [])]


def shipped_controllers(options: Options) -> list[str]:
    """The baselines, and the agent if it was trained for this kind and period of action."""
    task = options.task
    if "agent" not in controller_names(task):
        return controller_names(task)
    agent = load_policy(task.agents / POLICY_FILE).manifest
    trained = (agent.action, agent.period, tuple(agent.action_levels))
    fits = trained == (options.action, options.period, options.action_levels)
    return controller_names(task) if fits else list(baselines(task))


def choose(task: Task, source: ControllerLike) -> Choice:
    """A shipped name, a policy, its file or folder, gains, an SB3 model, `file.py:f`, or code."""
    if isinstance(source, Policy):
        return Choice("policy", partial(PolicyController, policy=source))
    if is_sb3_model(source):
        name = str(source) if isinstance(source, str | Path) else type(source).__name__
        return Choice(name, partial(_from_sb3, source))
    if callable(source):
        return _from_code(getattr(source, "__name__", type(source).__name__), source)
    name = str(source)
    if isinstance(source, str) and name in baselines(task):
        return Choice(name, baselines(task)[name])
    file, colon, attribute = name.rpartition(":")
    if colon and file.endswith(".py"):
        choice = _from_code(name, _load_attribute(Path(file), attribute))
        return replace(choice, build=_FromFile(Path(file).resolve(), attribute, choice))
    if name.endswith(".py"):
        raise ValueError(f"name the function too, as in {name}:my_controller")
    if name.endswith(".toml"):
        return _from_gains(task, Path(name))
    path = task.agents if source == "agent" else Path(name)
    if not path.exists() and not path.suffix and len(path.parts) <= 1:
        raise unknown("controller", name, controller_names(task))
    policy = load_policy(path / POLICY_FILE if path.is_dir() else path)
    return Choice(name, partial(PolicyController, policy=policy))


def _from_sb3(model: Any, context: Context) -> Controller:
    return PolicyController(context, convert_for(model, context))


class _FromFile:
    """Pickles as the file's name, so that another process loads the code for itself."""

    def __init__(self, file: Path, name: str, loaded: Choice | None = None) -> None:
        loaded = loaded or _from_code(name, _load_attribute(file, name))
        self._place, self._build, self.has_preview = (file, name), loaded.build, loaded.has_preview

    def __call__(self, context: Context) -> Controller:
        return self._build(context)

    def __reduce__(self) -> tuple[Any, ...]:
        return _FromFile, self._place


def _from_gains(task: Task, path: Path) -> Choice:
    gains = read_gains(path)
    kind: Any = baselines(task).get(gains.controller)
    if gains.task != task.name or kind is None or not kind.has_gains:
        raise ValueError(
            f"{path} is for {gains.task} {gains.controller}, not a {task.name} baseline"
        )
    return Choice(str(path), partial(kind, gains=gains.values))


def _from_code(name: str, code: Any) -> Choice:
    if isinstance(code, type) and issubclass(code, Controller):
        return Choice(name, code, foreign=True)
    if isinstance(code, Controller):
        raise ValueError(f"pass the class {name}, not an instance: each batch builds its own")
    if isinstance(code, type) or not callable(code):
        raise ValueError(f"controller {name} must be a function or a subclass of vehgym.Controller")
    return Choice(name, partial(FunctionController, function=code), batched=False, foreign=True)


def _load_attribute(file: Path, name: str) -> Any:
    spec = importlib.util.spec_from_file_location(USER_PREFIX + file.stem, file)
    if not file.is_file() or spec is None or spec.loader is None:
        raise ValueError(f"controller file not found: {file}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if (folder := str(file.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # so that it can import the files beside it
    try:
        spec.loader.exec_module(module)
    except SyntaxError as error:
        raise ValueError(f"{error.filename}, line {error.lineno}: {error.msg}") from error
    if not hasattr(module, name):
        raise ValueError(f"{file} defines no {name!r}")
    return getattr(module, name)

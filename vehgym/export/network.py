"""A policy as its exports see it: named inputs in SI units, layers, and named actions."""

import re
from dataclasses import dataclass
from math import prod

import numpy as np

from vehgym.control.choose import ControllerLike, choose
from vehgym.control.convert import convert, is_sb3_model
from vehgym.control.policy import Policy
from vehgym.params.files import unknown
from vehgym.tasks import get_task
from vehgym.tasks.task import Task


@dataclass(frozen=True)
class Port:
    name: str
    unit: str
    meaning: str


@dataclass(frozen=True)
class Network:
    """All of its text comes from the task's declarations, and none from the policy's file."""

    policy: Policy
    inputs: list[Port]
    per_scale: np.ndarray  # an input times this, clipped, is what the first layer gets
    actions: list[str]
    action_meaning: str
    title: str

    @property
    def levels(self) -> list[int]:
        return self.policy.manifest.action_levels

    @property
    def output(self) -> str:
        return self.policy.manifest.output


def describe_network(task: str | Task, controller: ControllerLike) -> Network:
    task = get_task(task)
    choice = choose(task, convert(controller, task) if is_sb3_model(controller) else controller)
    policy = getattr(choice.build, "keywords", {}).get("policy")
    if policy is None:
        raise ValueError(
            f"only a trained policy can be exported, and {choice.name} is not one;"
            " name `agent`, a policy file or its folder, or an SB3 model"
        )
    manifest = policy.manifest
    if manifest.env_id != task.env_id:
        raise ValueError(f"the policy was trained on {manifest.env_id!r}, not {task.env_id!r}")
    if manifest.action not in task.actions:
        raise unknown("action", manifest.action, task.actions)
    kind = task.actions[manifest.action]
    actions = [
        f"{signal.name}_{label}" if label else signal.name
        for signal in map(task.layout.signals.__getitem__, kind.paths)
        for label in signal.per or ("",)
    ]
    inputs, scales = zip(*(_find_input(task, n) for n in manifest.observation_names), strict=True)
    if list(scales) != manifest.observation_scales:
        raise ValueError("the policy was trained on observations with other scales")
    per_scale = 1.0 / np.array(scales)
    title = f"Policy for {task.env_id}; call it every {manifest.period:g} s"
    network = Network(policy, list(inputs), per_scale, actions, kind.meaning, title)
    levels, width = network.levels, len(policy.layers[-1][1])
    wanted = (prod if network.output == "joint" else sum)(levels) if levels else len(actions)
    if width != wanted or len(levels) != (len(actions) if kind.levels else 0):
        raise ValueError(f"the policy's last layer does not match the action {manifest.action!r}")
    return network


def _find_input(task: Task, name: str) -> tuple[Port, float]:
    known = {each[0]: each[1:] for kind in task.observations for each in task.entries(kind)}
    earlier = re.fullmatch(r"(.*)\[-([0-9]+)\]", name)
    stem, age = earlier.groups() if earlier else (name, "")
    if stem not in known:
        raise unknown("observation", stem, known)
    entry, signal = known[stem]
    meaning = f"{stem}, {age} call{'s' * (age != '1')} earlier" if age else signal.meaning
    return Port(name, signal.unit, meaning), entry.scale

"""Trained policies: arrays plus a manifest, run without torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, Literal

import numpy as np

from vehgym.control.interface import Context, Controller
from vehgym.control.perceptron import Layers, Perceptron
from vehgym.params.files import Params, validate
from vehgym.storage import PathLike, read_archive, write_archive

FORMAT = 1
_KIND = "policy"


class Manifest(Params):
    env_id: str
    observation_names: list[str]
    observation_scales: list[float]
    action: str
    action_levels: list[int]  # empty for continuous actions
    period: float  # s between decisions
    activation: Literal["tanh", "relu"]
    # `plain` clips a continuous action, and takes the largest logit of each discrete entry.
    # `tanh` squashes. `joint` takes the best of all combinations; the last entry counts fastest.
    output: Literal["plain", "tanh", "joint"] = "plain"
    training: dict[str, Any]  # how it came about: recipe, seed, options, versions


@dataclass(frozen=True)
class Policy:
    """A multilayer perceptron. Its last layer gives action means, or logits for each entry."""

    manifest: Manifest
    layers: Layers

    def __post_init__(self) -> None:
        """Compiled code relies on these shapes."""
        width = len(self.manifest.observation_names)
        for depth, (weights, biases) in enumerate(self.layers):
            fits = biases.ndim == 1 and weights.size and weights.shape == (width, len(biases))
            pair = (weights, biases)
            if not fits or not all(a.dtype == np.float32 and np.isfinite(a).all() for a in pair):
                raise ValueError(f"layer {depth} is missing, misshapen, or not finite float32")
            width = len(biases)
        levels, joint = self.manifest.action_levels, self.manifest.output == "joint"
        if not self.layers or (
            (levels or joint)
            and (min(levels, default=0) < 1 or width != (prod if joint else sum)(levels))
        ):
            raise ValueError("its last layer does not match its actions")

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        """The action for one observation, or one per row. It does not depend on the other rows."""
        inputs = len(self.manifest.observation_names)
        if np.shape(observations)[-1:] != (inputs,) or np.ndim(observations) > 2:
            raise ValueError(
                f"the policy takes {inputs} inputs, not shape {np.shape(observations)}"
            )
        rows = np.array(observations, np.float32, order="C", ndmin=2)
        if not np.isfinite(rows).all():
            name = self.manifest.observation_names[np.argwhere(~np.isfinite(rows))[0, 1]]
            raise ValueError(f"the observation {name} is not a finite number")
        values = self._perceptron(rows)
        actions = to_actions(values, self.manifest.action_levels, self.manifest.output)
        actions = actions if self.manifest.action_levels else actions.astype(np.float32)
        return actions if np.ndim(observations) == 2 else actions[0]

    @cached_property
    def _perceptron(self) -> Perceptron:
        return Perceptron(self.layers, self.manifest.activation)

    def arrays(self) -> dict[str, np.ndarray]:
        arrays: dict[str, np.ndarray] = {}
        for depth, (weights, biases) in enumerate(self.layers):
            arrays |= {f"weights_{depth}": weights, f"biases_{depth}": biases}
        return arrays

    def save(self, path: PathLike) -> None:
        write_archive(path, _KIND, FORMAT, self.manifest.model_dump(), self.arrays())


def to_actions(values: np.ndarray, levels: Sequence[int], output: str = "plain") -> np.ndarray:
    """From the last layer's values, one row per environment."""
    if output == "joint":
        return np.stack(np.unravel_index(values.argmax(axis=1), tuple(levels)), axis=1)
    if levels:
        groups = np.split(values, np.cumsum(levels)[:-1], axis=1)
        return np.stack([logits.argmax(axis=1) for logits in groups], axis=1)
    return np.tanh(values) if output == "tanh" else values.clip(-1.0, 1.0)


def load_policy(path: PathLike) -> Policy:
    """Open a policy file. Nothing in it is unpickled or run."""
    header, arrays = read_archive(path, _KIND, FORMAT)
    manifest = validate(Manifest, {k: header[k] for k in header.keys() - {"kind", "format"}}, path)
    try:
        return Policy(manifest, read_layers(arrays))
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def read_layers(arrays: Mapping[str, np.ndarray]) -> Layers:
    """The inverse of `Policy.arrays`. A missing array is an empty one, which `Policy` refuses."""
    absent = np.empty(0)
    return tuple(
        (arrays.get(f"weights_{depth}", absent), arrays.get(f"biases_{depth}", absent))
        for depth in range((len(arrays) + 1) // 2)
    )


class PolicyController(Controller):
    """Feeds a policy its own entries by name, so a wider observation fits too."""

    def __init__(self, context: Context, policy: Policy) -> None:
        super().__init__(context)
        manifest, names = policy.manifest, context.observation_names
        for what in ("env_id", "action", "period"):
            if getattr(manifest, what) != getattr(context, what):
                raise ValueError(
                    f"the policy was trained with {what} = {getattr(manifest, what)!r},"
                    f" not {getattr(context, what)!r}"
                )
        if tuple(manifest.action_levels) != context.action_levels:
            raise ValueError(
                f"the policy chooses among {manifest.action_levels} actions, and this vehicle"
                f" has {list(context.action_levels)}"
            )
        if missing := [name for name in manifest.observation_names if name not in names]:
            raise ValueError(
                f"the policy needs the observation {missing[0]!r}; set `observation` and `history`"
                " as they were in its training"
            )
        self._policy = policy
        self._columns = [names.index(name) for name in manifest.observation_names]
        if context.observation_scales[self._columns].tolist() != manifest.observation_scales:
            raise ValueError("the policy was trained on observations with other scales")

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        return self._policy(observations.take(self._columns, axis=1))

"""Keeping a benchmark going when a user's controller fails."""

from collections.abc import Sequence

import numpy as np

from vehgym.control.interface import Context, Controller
from vehgym.faults import describe_fault
from vehgym.tasks.batch import valid_actions


class Guard(Controller):
    """Once its controller raises or gives a bad action, an episode goes on with `idle`.

    `errors` holds the cause for each env whose running episode has failed.
    """

    def __init__(self, context: Context, controller: Controller, idle: tuple[float, ...]) -> None:
        super().__init__(context)
        self.errors: dict[int, str] = {}
        self._controller, self._idle = controller, np.array(idle, np.float32)

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        shape, levels = (self.context.size, len(self._idle)), self.context.action_levels
        if len(self.errors) == self.context.size:
            return np.broadcast_to(self._idle, shape)
        try:
            actions = np.array(self._controller(observations), np.float32)
            if actions.shape != shape:
                raise ValueError(f"actions must have shape {shape}, not {actions.shape}")
        except Exception as error:
            self._fail(range(self.context.size), error)
            return np.broadcast_to(self._idle, shape)
        valid = valid_actions(actions, levels)
        if not valid.all():
            for env in np.flatnonzero(~valid.all(axis=1)).tolist():
                self.errors.setdefault(env, f"it returned the action {actions[env].tolist()}")
        if self.errors:
            actions[list(self.errors)] = self._idle
        return actions

    def forget(self, envs: np.ndarray) -> None:
        for env in envs.tolist():
            self.errors.pop(env, None)
        try:
            self._controller.forget(envs)
        except Exception as error:
            self._fail(envs.tolist(), error)

    def _fail(self, envs: Sequence[int], error: Exception) -> None:
        shared = ", in a call for many episodes, of which this may not be the cause" * (
            len(envs) > 1
        )
        self.errors = dict.fromkeys(envs, describe_fault(error) + shared) | self.errors

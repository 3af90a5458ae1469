"""A body on springs in the vertical plane, on the car's suspension laws, integrated by RK4.

The tire never leaves the road, so the model is linear, and its matrices are read off the laws.
Heave is positive up, and pitch positive nose down.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from vehgym.physics.compiler import kernel
from vehgym.physics.suspension import corner_height, spring_damper


class Wheel(NamedTuple):
    mass: float
    stiffness: float
    damping: float


class Corner(NamedTuple):
    x: float  # m ahead of the center of mass
    spring: float
    damper: float
    wheel: Wheel | None = None  # without one, the spring stands on the road


class Response(NamedTuple):
    accelerations: np.ndarray  # of each coordinate
    travel: np.ndarray  # of each corner, positive in compression
    spring_forces: np.ndarray
    road_forces: np.ndarray


@dataclass(frozen=True)
class Ride:
    """Coordinates: heave, pitch if there is a `pitch_inertia`, then each wheel's hop.

    The state is the coordinates and then their rates. The inputs are the road's height at each
    corner, a pitch moment, and gravity.
    """

    mass: float
    pitch_inertia: float | None
    corners: tuple[Corner, ...]

    @cached_property
    def inertias(self) -> np.ndarray:
        wheels = [corner.wheel.mass for corner in self.corners if corner.wheel]
        return np.array([self.mass, *filter(None, [self.pitch_inertia]), *wheels])

    def respond(self, state: Any, inputs: Any, road_rates: Any) -> Response:
        """The forces in a state. Each argument has one row per quantity."""
        place, rate = np.split(state, 2)
        *heights, moment, gravity = inputs
        pitch, pitch_rate = (place[1], rate[1]) if self.pitch_inertia else (0.0, 0.0)
        hops: list[Any] = []
        travel, lifts, loads = [], [], []
        for corner, height, rise in zip(self.corners, heights, road_rates, strict=True):
            at = 1 + bool(self.pitch_inertia) + len(hops)
            foot, foot_rate = (place[at], rate[at]) if corner.wheel else (height, rise)
            travel.append(foot - corner_height(place[0], 0.0, pitch, corner.x, 0.0))
            closing = foot_rate - corner_height(rate[0], 0.0, pitch_rate, corner.x, 0.0)
            lift = load = spring_damper(travel[-1], closing, corner.spring, corner.damper)
            if wheel := corner.wheel:
                load = spring_damper(
                    height - foot, rise - foot_rate, wheel.stiffness, wheel.damping
                )
                hops.append((load - lift) / wheel.mass - gravity)
            moment = moment - corner.x * lift
            lifts.append(lift)
            loads.append(load)
        body = [sum(lifts) / self.mass - gravity]
        body += [moment / self.pitch_inertia] if self.pitch_inertia else []
        return Response(*(np.array(rows) for rows in (body + hops, travel, lifts, loads)))

    @cached_property
    def matrices(self) -> list[np.ndarray]:
        """The state's rate of change per unit of the state, the inputs and the road's rates."""
        count, corners = len(self.inertias), len(self.corners)
        cuts = [2 * count, 2 * count + corners + 2]
        state, inputs, road_rates = np.split(np.eye(cuts[1] + corners), cuts)
        rates = np.vstack([state[count:], self.respond(state, inputs, road_rates).accelerations])
        return np.split(rates, cuts, axis=1)

    @property
    def modes(self) -> np.ndarray:
        """Undamped natural frequencies [Hz], lowest first."""
        count = len(self.inertias)
        squares = np.linalg.eigvals(-self.matrices[0][count:, :count]).real
        return np.sqrt(np.sort(squares)) / (2.0 * np.pi)

    def integrate(self, inputs: np.ndarray, dt: float) -> np.ndarray:
        """The state at each step, from rest under gravity; `inputs` are at each half step."""
        system, forcing, by_road_rate = self.matrices
        fastest = np.abs(np.linalg.eigvals(system)).max()
        if fastest * dt > 1.0:  # RK4 is stable up to 2.8, but no longer accurate
            raise ValueError(
                f"dt is too long for these springs and masses: use {1 / fastest:.1e} s or less"
            )
        # Shifting the state by the road's height removes its rate, which a step does not have.
        shift = by_road_rate @ inputs[: len(self.corners)]
        pushes = np.ascontiguousarray((forcing @ inputs + system @ shift).T)
        states = np.empty((len(pushes) // 2 + 1, len(system)))
        states[0] = np.linalg.solve(system, -forcing[:, -1] * inputs[-1, 0])
        _runge_kutta(np.ascontiguousarray(system), pushes, dt, states, np.zeros((5, len(system))))
        return states.T + shift[:, ::2]


@kernel
def _runge_kutta(
    system: np.ndarray, pushes: np.ndarray, dt: float, states: np.ndarray, slopes: np.ndarray
) -> None:
    """The classic four stages on x' = system·x + push. `slopes[0]` stays zero."""
    size = len(system)
    for step in range(len(states) - 1):
        for stage in range(1, 5):
            halves = stage // 2
            for i in range(size):
                slope = pushes[2 * step + halves, i]
                for j in range(size):
                    slope += system[i, j] * (
                        states[step, j] + 0.5 * halves * dt * slopes[stage - 1, j]
                    )
                slopes[stage, i] = slope
        for i in range(size):
            mean = (slopes[1, i] + 2.0 * (slopes[2, i] + slopes[3, i]) + slopes[4, i]) / 6.0
            states[step + 1, i] = states[step, i] + dt * mean

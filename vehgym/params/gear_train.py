"""Linear algebra of a gear train: from its constraints to its degrees of freedom.

A port is a linear measure of the members' speeds, such as one shaft's speed or a clutch's slip. A
torque on a port acts on the members through the same row.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

HOUSING = "housing"
_ZERO = 1e-9

Port = Mapping[str, float]  # a weight for each member that it involves


class GearTrain:
    def __init__(self, inertias: Mapping[str, float], constraints: Iterable[Port]) -> None:
        """Each constraint weighs members' speeds into a sum that stays zero."""
        self.members = list(inertias)
        self.inertia = np.diag(list(inertias.values())).astype(float)
        self._constraints = self.rows(constraints)

    def rows(self, ports: Iterable[Port]) -> np.ndarray:
        weights = [[port.get(member, 0.0) for member in self.members] for port in ports]
        return np.array(weights, float).reshape(-1, len(self.members))

    def motions(self, stuck: Iterable[Port] = ()) -> np.ndarray:
        """A basis of the members' speeds, by column, that the gears and stuck ports allow."""
        _, sizes, directions = np.linalg.svd(np.vstack([self._constraints, self.rows(stuck)]))
        return directions[np.count_nonzero(sizes > _ZERO) :].T

    def mobility(self, ports: Iterable[Port], stuck: Iterable[Port] = ()) -> np.ndarray:
        """Entry (i, j) is port i's acceleration per torque on port j [1/(kg·m²)]."""
        basis = self.motions(stuck)
        reach = self.rows(ports) @ basis
        return reach @ np.linalg.solve(basis.T @ self.inertia @ basis, reach.T)

    def follow(
        self, ports: Sequence[Port], given: Sequence[Port], stuck: Iterable[Port] = ()
    ) -> np.ndarray:
        """Entry (i, j) is port i's speed per given speed j, in the motion of least energy."""
        mobility, count = self.mobility([*ports, *given], stuck), len(ports)
        return mobility[:count, count:] @ np.linalg.pinv(mobility[count:, count:], 1e-10)

"""Where the scene looks, and how meters become pixels."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vehgym.viewer.run import Moment

PIXELS_PER_METER = 24.0
_MARGIN = 3.0  # m that the followed car's center keeps from the edge of the view


@dataclass(frozen=True)
class CenterLine:
    """Starts at the origin along x. A road point is station + i·offset [m], offset to the left."""

    curvature: float

    @property
    def straight(self) -> bool:
        return abs(self.curvature) < 1e-9

    def to_world(self, road: np.ndarray) -> np.ndarray:
        if self.straight:
            return road
        radius = 1.0 / self.curvature
        return 1j * (radius - (radius - road.imag) * np.exp(1j * road.real / radius))

    def locate(self, moment: Moment) -> complex:
        if self.straight:
            return moment.position
        spoke = 1.0 + 1j * self.curvature * moment.position
        # Of the laps that lead here, take the one nearest to the distance driven.
        driven = float(moment["distance"]) * self.curvature
        angle = driven + math.remainder(cmath.phase(spoke) - driven, math.tau)
        return complex(angle, 1.0 - abs(spoke)) / self.curvature


class Camera:
    """Keeps the road level and the first car in view, and as much of the others as it can.

    It has no memory, so a moment looks the same however playback came to it.
    """

    def __init__(self, size: tuple[int, int], moments: Sequence[Moment]) -> None:
        self.line = CenterLine(moments[0].run.meta.road.curvature)
        self.middle = complex(*size) / 2.0
        self.reach = self.middle / PIXELS_PER_METER  # m from the middle to a corner
        places = np.array([self.line.locate(moment) for moment in moments])
        # A ghost too far off to share the view loses its pull, gradually so that nothing jumps.
        gaps, widest = places - places[0], 2.0 * (self.reach - _MARGIN * (1 + 1j))
        far = np.maximum(np.abs(gaps.real) / widest.real, np.abs(gaps.imag) / widest.imag)
        places = places[0] + gaps * np.clip(2.0 - far, 0.0, 1.0)
        self.focus = complex(
            _frame(places.real, self.reach.real), _frame(places.imag, self.reach.imag, 0.0)
        )
        self._origin = self.line.to_world(np.array(self.focus))
        self._turn = cmath.rect(PIXELS_PER_METER, -self.focus.real * self.line.curvature)

    def project(self, world: np.ndarray | complex) -> np.ndarray:
        return self.middle + np.conj((world - self._origin) * self._turn)

    def project_road(self, road: np.ndarray) -> np.ndarray:
        return self.project(self.line.to_world(road))

    def unproject(self, pixel: complex) -> complex:
        return complex(self._origin + (pixel - self.middle).conjugate() / self._turn)


def _frame(places: np.ndarray, reach: float, *landmarks: float) -> float:
    """The middle of the places and landmarks, or as near to it as keeps the first place in view."""
    wanted, leeway = [*places, *landmarks], reach - _MARGIN
    return np.clip((min(wanted) + max(wanted)) / 2.0, places[0] - leeway, places[0] + leeway)

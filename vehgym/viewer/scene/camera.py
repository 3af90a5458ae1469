"""Where the scene looks, and how meters become points on the canvas."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vehgym.viewer.look import Look
from vehgym.viewer.run import Moment

_WIDEST = 0.55  # share of the scale to which the camera backs off, to keep a ghost in view
_MARGIN = 5.0 + 2.4j  # m that a car's center keeps from the edge of the view
_CHASE_LAG = 1.5  # s over which the heading is averaged, so that a slide shows as one


@dataclass(frozen=True)
class CenterLine:
    """Starts at the origin along x. A road point is station + i·offset [m], offset to the left."""

    curvature: float

    @property
    def straight(self) -> bool:
        return abs(self.curvature) < 1e-9

    def to_world(self, road: Any) -> Any:
        if self.straight:
            return road
        radius = 1.0 / self.curvature
        return 1j * (radius - (radius - road.imag) * np.exp(1j * road.real / radius))

    def locate(self, position: complex, moment: Moment) -> complex:
        if self.straight:
            return position
        spoke = 1.0 + 1j * self.curvature * position
        # Of the laps that lead here, take the one nearest to the distance driven.
        driven = float(moment["distance"]) * self.curvature
        angle = driven + math.remainder(cmath.phase(spoke) - driven, math.tau)
        return complex(angle, 1.0 - abs(spoke)) / self.curvature


class Camera:
    """Keeps the road level and the first place in view, and as much of the others as it can.

    It has no memory, so a moment looks the same however playback came to it.
    """

    def __init__(
        self,
        size: complex,
        usual_scale: float,
        line: CenterLine,
        lead: Moment,
        places: Sequence[complex],
        look: Look,
    ) -> None:
        self.line, self.middle = line, size / 2.0
        heading = line.locate(places[0], lead).real * line.curvature
        if look.chase:
            heading = float(lead.run["yaw"][lead.past(_CHASE_LAG)].mean())
        level = cmath.rect(1.0, -heading)
        gaps = (np.array(places) - places[0]) * level

        closest = min(usual_scale, size.imag / 9.8) * look.zoom
        widest = _WIDEST * closest if look.zoom == 1.0 else closest
        room = _at_least(size / widest - 2.0 * _MARGIN, 0.01)
        # A ghost too far off to share the view loses its pull, gradually so that nothing jumps.
        far = np.maximum(np.abs(gaps.real) / room.real, np.abs(gaps.imag) / room.imag)
        gaps = gaps * np.clip((3.0 - 2.0 * far) / np.maximum(far, 1.0), 0.0, 1.0)
        low, high = (complex(end(gaps.real), end(gaps.imag)) for end in (np.min, np.max))
        extent = high - low + 2.0 * _MARGIN
        fitting = min(size.real / extent.real, size.imag / extent.imag)

        self.scale = min(max(fitting, widest), closest)
        self.center = places[0] + 0.5 * (low + high) / level
        self.radius = abs(self.middle) / self.scale  # m from the middle to a corner
        self.focus = line.locate(self.center, lead)
        self.turn = self.scale * level

    def project(self, world: Any) -> Any:
        return self.middle + np.conj((world - self.center) * self.turn)

    def project_road(self, road: Any) -> Any:
        return self.project(self.line.to_world(road))

    def unproject(self, point: complex) -> complex:
        return complex(self.center + (point - self.middle).conjugate() / self.turn)


def _at_least(size: complex, low: float) -> complex:
    return complex(max(size.real, low), max(size.imag, low))

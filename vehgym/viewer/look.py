"""What the user has chosen to see."""

from dataclasses import dataclass

_ZOOM_STEP = 2.0**0.25
_WIDEST, _CLOSEST = 0.125, 2.0**1.5


@dataclass
class Look:
    follow: int = 0  # which run leads; the others are its ghosts
    zoom: float = 1.0
    span: float | None = None  # s on the time axis; None lets the picture choose
    wheel: int | None = None  # None shows all four, or in a comparison the harder worked front one
    forces: bool = True
    chase: bool = False  # whether the camera turns with the car

    def zoom_by(self, steps: float) -> None:
        zoom = min(max(self.zoom * _ZOOM_STEP**steps, _WIDEST), _CLOSEST)
        self.zoom = 1.0 if abs(zoom - 1.0) < 0.02 else zoom  # at 1 the camera backs off by itself

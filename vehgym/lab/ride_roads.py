"""The roads of the ride rigs: flat, a step, a sine wave, or ISO 8608 roughness."""

from functools import lru_cache
from typing import Any, Literal

import numpy as np
from pydantic import Field

from vehgym.lab.definition import RigParams
from vehgym.params.assets import quantity

_BAND = (0.011, 2.83)  # cycles/m that ISO 8608 covers
_REFERENCE = 0.1  # cycles/m at which a road's level is given
_POINTS, _SPACING = 1 << 17, 0.04  # m; a rough road repeats after 5.2 km


class RoadParams(RigParams):
    road: Literal["flat", "step", "sine", "rough"]
    height: float = quantity("m", "of the step, or the sine's amplitude", -1.0, 1.0)
    wavelength: float = quantity("m", "of the sine", 0.05, 1000.0)
    step_at: float = quantity("m", "ahead of the front wheel at the start", 0.01, 1e5)
    roughness: float = quantity("m³", "ISO 8608 level Gd(n0); class C is 256e-6", 0.0, 0.1)
    seed: int = Field(ge=0, description="of the rough road")

    def profile(self, station: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Height [m] and slope. Behind the front wheel's start, the road is level at zero."""
        level = np.zeros_like(station)
        if self.road in ("flat", "step"):
            return level + self.height * (self.road == "step") * (station >= self.step_at), level
        ahead = np.maximum(station, 0.0)
        if self.road == "sine":
            turn = 2.0 * np.pi / self.wavelength
            height, slope = np.sin(turn * ahead), turn * np.cos(turn * ahead)
            return self.height * height, self.height * slope * (station > 0.0)
        curve, scale = _unit_roughness(self.seed), np.sqrt(self.roughness)
        return scale * (curve(ahead) - curve(0.0)), scale * curve(ahead, 1) * (station > 0.0)

    @property
    def shortest_wave(self) -> float:
        return {"sine": self.wavelength, "rough": 1.0 / _BAND[1]}.get(self.road, np.inf)


@lru_cache(maxsize=2)
def _unit_roughness(seed: int) -> Any:
    """Waves of random phase on the spectrum Gd(n) = (n/n0)⁻².

    The car's own rough road is cheaper, but has corners and only the middle of the band.
    """
    from scipy.interpolate import CubicSpline

    waves = np.fft.rfftfreq(_POINTS, _SPACING)
    inside = (waves >= _BAND[0]) & (waves <= _BAND[1])
    amplitudes = inside * np.sqrt(2.0 * waves[1]) * _REFERENCE / np.maximum(waves, waves[1])
    phases = np.random.default_rng(seed).uniform(0.0, 2.0 * np.pi, len(waves))
    heights = np.fft.irfft(0.5 * _POINTS * amplitudes * np.exp(1j * phases))
    return CubicSpline(
        np.arange(_POINTS + 1) * _SPACING, np.r_[heights, heights[0]], bc_type="periodic"
    )

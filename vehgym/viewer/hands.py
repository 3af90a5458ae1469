"""Arrow keys as a steering wheel and pedals: a key is on or off, and a hand takes time."""

from collections.abc import Container
from dataclasses import dataclass

import pygame

from vehgym.sim.layout import TICK

_STEER_RATE = 2.0  # full locks per second, at rest
_GENTLE_SPEED = 5.0  # m/s at which that rate has halved: at speed, a tap must stay a small input
_RETURN_RATE = 1.5  # full locks per second
_THROTTLE_RATE, _BRAKE_RATE = 3.0, 4.0  # 1/s


@dataclass
class Hands:
    steer: float = 0.0  # share of full lock, positive to the left
    throttle: float = 0.0
    brake: float = 0.0

    def move(self, keys: Container[int], speed: float) -> None:
        """One tick with these keys held, at this speed [m/s]."""
        side = float((pygame.K_LEFT in keys) - (pygame.K_RIGHT in keys))
        if self.steer and side * self.steer <= 0.0:
            self.steer = _toward(self.steer, 0.0, _RETURN_RATE)
        else:
            self.steer = _toward(self.steer, side, _STEER_RATE / (1.0 + speed / _GENTLE_SPEED))
        self.throttle = _toward(self.throttle, pygame.K_UP in keys, _THROTTLE_RATE)
        self.brake = _toward(self.brake, pygame.K_DOWN in keys, _BRAKE_RATE)


def _toward(value: float, goal: float, rate: float) -> float:
    return float(min(max(goal, value - rate * TICK), value + rate * TICK))

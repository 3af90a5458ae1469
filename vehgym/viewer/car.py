"""A car from above."""

import cmath
import math

import numpy as np
import pygame

from vehgym.viewer import paint, theme
from vehgym.viewer.camera import PIXELS_PER_METER, Camera
from vehgym.viewer.run import Moment

_OVERSAMPLING = 3
_GHOST_OPACITY = 80
_TIRE_WIDTH = 0.26  # m
_BOX = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])


def _mirrored(*left_half: complex) -> np.ndarray:
    """A symmetric outline with its corners rounded by Chaikin's cutting."""
    points = np.concatenate([left_half, np.conj(left_half[::-1])])
    for _ in range(2):
        step = np.roll(points, -1) - points
        points = np.column_stack([points + 0.2 * step, points + 0.8 * step]).ravel()
    return points


# Outlines, in half lengths forward and half widths to the left.
_BODY = _mirrored(1 + 0.3j, 0.96 + 0.85j, 0.7 + 1j, -0.75 + 1j, -0.98 + 0.88j, -1 + 0.3j)
_CABIN = _mirrored(0.47 + 0.25j, 0.4 + 0.76j, 0.2 + 0.8j, -0.5 + 0.76j, -0.7 + 0.66j, -0.74 + 0.2j)
_ROOF = _mirrored(0.17 + 0.25j, 0.14 + 0.6j, 0.62j, -0.4 + 0.6j, -0.5 + 0.56j, -0.51 + 0.2j)
_LAMP = np.array([0.96 + 0.42j, 0.93 + 0.72j, 0.85 + 0.82j, 0.89 + 0.46j])


def draw_car(surface: pygame.Surface, camera: Camera, moment: Moment, ghost: bool) -> None:
    """Drawn large and scaled down, which smooths it and lets it move by parts of a pixel."""
    run, body = moment.run, moment.run.meta.vehicle.body
    reach = math.ceil(0.55 * math.hypot(body.length, body.width) * PIXELS_PER_METER)
    body_center = 0.5 * sum(run.meta.axle_x)
    turn = cmath.rect(1.0, float(moment["yaw"]))
    center = camera.project(moment.position + body_center * turn)
    corner = np.round(center) - complex(reach, reach)
    sprite = pygame.Surface((2 * reach * _OVERSAMPLING,) * 2, pygame.SRCALPHA)

    def pixels(points: np.ndarray) -> list[list[float]]:
        return paint.pairs(
            (camera.project(moment.position + points * turn) - corner) * _OVERSAMPLING
        )

    def on_body(outline: np.ndarray) -> list[list[float]]:
        return pixels(body_center + _stretch(outline, body.length / 2.0, body.width / 2.0))

    if ghost:
        sprite.fill((*run.color, 0))  # scaling blends the clear pixels' color into the edge
        pygame.draw.polygon(sprite, (*run.color, _GHOST_OPACITY), on_body(_BODY))
        pygame.draw.polygon(sprite, run.color, on_body(_BODY), 2 * _OVERSAMPLING)
        pygame.draw.polygon(sprite, run.color, on_body(_CABIN), _OVERSAMPLING)
    else:
        pygame.draw.polygon(sprite, run.color, on_body(_BODY))
        pygame.draw.polygon(sprite, theme.GLASS, on_body(_BODY), _OVERSAMPLING)
        pygame.draw.polygon(sprite, theme.GLASS, on_body(_CABIN))
        pygame.draw.polygon(sprite, theme.mix(run.color, theme.TEXT, 0.25), on_body(_ROOF))
        for lamp in (_LAMP, _LAMP.conj()):
            pygame.draw.polygon(sprite, theme.LAMP, on_body(lamp))

    tire = _stretch(_BOX, run.meta.vehicle.tire.radius, _TIRE_WIDTH / 2.0)
    steer = cmath.rect(1.0, float(moment["steer"]))
    for hub, angle, locked in zip(run.wheels, (steer, steer, 1, 1), moment.locked, strict=True):
        outline = pixels(hub + tire * angle)
        rolling = run.color if ghost else theme.TIRE
        pygame.draw.polygon(sprite, theme.LOCK if locked else rolling, outline)
        if locked:  # a rim as well, so that a lock does not show by color alone
            pygame.draw.polygon(sprite, theme.TEXT, outline, _OVERSAMPLING + 1)
    small = pygame.transform.smoothscale(sprite, (2 * reach, 2 * reach))
    surface.blit(small, (corner.real, corner.imag))


def _stretch(outline: np.ndarray, along: float, across: float) -> np.ndarray:
    return outline.real * along + 1j * outline.imag * across

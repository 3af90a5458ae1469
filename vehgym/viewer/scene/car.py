"""A car from above, and the forces on its tires."""

import cmath
import math

import numpy as np
import pygame

from vehgym.physics.common import BAR
from vehgym.viewer import grip, theme
from vehgym.viewer.canvas import Canvas, xy
from vehgym.viewer.run import Moment
from vehgym.viewer.scene.camera import Camera

_GHOST_OPACITY = 96
_TIRE_WIDTH = 0.26  # m
_CIRCLE_RADIUS = 0.8  # m, of the largest friction circle
_LAMP_PRESSURE = 2.0 * BAR
_FINE_SPRITE = 130  # pixels from the center up to which three times the size is cheap


def _rounded(points: np.ndarray) -> np.ndarray:
    """Chaikin's corner cutting."""
    for _ in range(2):
        step = np.roll(points, -1) - points
        points = np.column_stack([points + 0.2 * step, points + 0.8 * step]).ravel()
    return points


def _mirrored(*left_half: complex) -> np.ndarray:
    return _rounded(np.concatenate([left_half, np.conj(left_half[::-1])]))


# Outlines, in half lengths forward and half widths to the left.
_BODY = _mirrored(1 + 0.3j, 0.96 + 0.85j, 0.7 + 1j, -0.75 + 1j, -0.98 + 0.88j, -1 + 0.3j)
_CABIN = _mirrored(0.47 + 0.25j, 0.4 + 0.76j, 0.2 + 0.8j, -0.5 + 0.76j, -0.7 + 0.66j, -0.74 + 0.2j)
TIRE = _rounded(
    np.array([1 + 1j, 0.6 + 1j, -0.6 + 1j, -1 + 1j, -1 - 1j, -0.6 - 1j, 0.6 - 1j, 1 - 1j])
)
_ROOF = _mirrored(0.17 + 0.25j, 0.14 + 0.6j, 0.62j, -0.4 + 0.6j, -0.5 + 0.56j, -0.51 + 0.2j)
_HOOD = _mirrored(0.9 + 0.1j, 0.88 + 0.35j, 0.5 + 0.55j, 0.53 + 0.15j)
_HEAD_LAMP = np.array([0.97 + 0.42j, 0.94 + 0.72j, 0.86 + 0.84j, 0.9 + 0.46j])
_TAIL_LAMP = np.array([-0.995 + 0.3j, -0.97 + 0.78j, -0.89 + 0.9j, -0.91 + 0.34j])
_MIRROR = np.array([0.33 + 0.95j, 0.28 + 1.2j, 0.23 + 1.2j, 0.25 + 0.95j])


def stretch(outline: np.ndarray, along: float, across: float) -> np.ndarray:
    return outline.real * along + 1j * outline.imag * across


def draw_car(
    canvas: Canvas, camera: Camera, moment: Moment, place: complex, ghost: bool, tires: bool
) -> None:
    """Drawn large and scaled down, which smooths it and lets it move by parts of a pixel."""
    run, vehicle = moment.run, moment.run.world.vehicle
    body, color = vehicle.body, run.color
    half = 0.55 * math.hypot(body.length, body.width)
    reach = math.ceil(half * camera.scale * canvas.scale) + 1
    fine = 3 if reach < _FINE_SPRITE else 2 if reach < 3 * _FINE_SPRITE else 1
    middle, turn = 0.5 * sum(run.world.axle_x), cmath.rect(1.0, float(moment["yaw"]))
    corner = np.round(camera.project(place + middle * turn) * canvas.scale) - complex(reach, reach)
    sprite = pygame.Surface((2 * reach * fine,) * 2, pygame.SRCALPHA)
    rim = max(round(fine * canvas.scale), 1)

    def paint(color: tuple[int, ...], points: np.ndarray, width: int = 0) -> None:
        pixels = (camera.project(place + points * turn) * canvas.scale - corner) * fine
        pygame.draw.polygon(sprite, color, pixels.view(float).reshape(-1, 2).tolist(), width)

    def on_body(outline: np.ndarray) -> np.ndarray:
        return middle + stretch(outline, body.length / 2.0, body.width / 2.0)

    if ghost:
        sprite.fill((*color, 0))  # scaling blends the clear pixels' color into the edge
        paint((*color, _GHOST_OPACITY), on_body(_BODY))
        paint(theme.mix(color, theme.TIRE, 0.6), on_body(_BODY), 3 * rim)  # for pale ground
        paint(color, on_body(_BODY), 2 * rim - 1)
        paint(color, on_body(_CABIN), rim)
    else:
        paint((*theme.TIRE, 70), on_body(_BODY) * 1.02 + (0.08 - 0.14j) / turn)
        for mirror in (_MIRROR, _MIRROR.conj()):
            paint(color, on_body(mirror))
        paint(color, on_body(_BODY))
        paint(theme.GLASS, on_body(_BODY), rim)
        paint(theme.mix(color, theme.TEXT, 0.18), on_body(_HOOD))
        paint(theme.GLASS, on_body(_CABIN))
        paint(theme.mix(color, theme.TEXT, 0.25), on_body(_ROOF))
        for lamp in (_HEAD_LAMP, _HEAD_LAMP.conj()):
            paint(theme.HEAD_LAMP, on_body(lamp))
    braking = moment["master_pressure"] > _LAMP_PRESSURE
    for lamp in (_TAIL_LAMP, _TAIL_LAMP.conj()):
        paint(theme.BRAKE_LAMP if braking else theme.mix(color, theme.TIRE, 0.6), on_body(lamp))

    if tires:
        tire = stretch(TIRE, vehicle.tire.radius, _TIRE_WIDTH / 2.0)
        for hub, heading, locked in zip(
            run.hubs, grip.headings(moment), moment.locked, strict=True
        ):
            paint(theme.ALARM if locked else color if ghost else theme.TIRE, hub + tire * heading)
            if locked:  # a rim as well, so that a lock does not show by color alone
                paint(theme.TEXT, hub + tire * heading, rim + 1)
    canvas.surface.blit(pygame.transform.smoothscale(sprite, (2 * reach,) * 2), xy(corner))


def draw_forces(canvas: Canvas, camera: Camera, moment: Moment) -> None:
    """An arrow that reaches its circle takes all the grip."""
    run, turn = moment.run, cmath.rect(1.0, float(moment["yaw"]))
    peaks = grip.peak_forces(moment)
    radii = _CIRCLE_RADIUS * grip.circle_sizes(moment, peaks)
    hubs = camera.project(moment.position + run.hubs * turn)
    tips = camera.project(
        moment.position + (run.hubs + radii * grip.grip_used(moment, peaks)) * turn
    )
    for hub, tip, radius in zip(hubs.tolist(), tips.tolist(), radii.tolist(), strict=True):
        canvas.circle(theme.TEXT, hub, radius * camera.scale, 1.0)
        canvas.arrow(theme.FORCE, hub, tip, max(0.06 * camera.scale, 1.0))

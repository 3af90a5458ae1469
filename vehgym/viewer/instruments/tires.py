"""The four tires: force in the friction circle, brake pressure and lock."""

import numpy as np
from pygame import FRect

from vehgym.physics.common import BAR
from vehgym.sim.layout import WHEELS
from vehgym.viewer import grip, theme
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.instruments import TITLE_HEIGHT, Reading, draw_title
from vehgym.viewer.lettering import figure, shorten
from vehgym.viewer.run import Moment
from vehgym.viewer.scene.car import TIRE, stretch

_CORNERS = np.array([1 - 1j, 1 + 1j, -1 - 1j, -1 + 1j])  # the car points right, as in the scene
_TEXT_WIDTH = 58


def draw_tires(canvas: Canvas, reading: Reading) -> None:
    lead, run = reading.lead, reading.lead.run
    whose = f" · {shorten(run.name, 12, 110)}" if reading.moments[1:] else ""
    draw_title(canvas, f"Tires{whose}", "force, grip in use, brake")
    height = canvas.height - TITLE_HEIGHT - 8
    middle = complex(canvas.width / 2, TITLE_HEIGHT + height / 2)
    largest = min(height / 4 - 2, 44.0)
    hubs = middle + stretch(_CORNERS, largest + 4, largest + 3)
    front, rear = hubs[:2].mean(), hubs[2:].mean()
    for start, end in (hubs[:2], hubs[2:], (rear, front + 18)):
        canvas.line(theme.GRID, [start, end], 3.0)
    canvas.arrow(theme.GRID, front, front + 34, 3.0)

    peaks = grip.peak_forces(lead)
    radii = largest * grip.circle_sizes(lead, peaks)
    used, headings = grip.grip_used(lead, peaks).conj(), grip.headings(lead).conj()
    for wheel, (hub, radius) in enumerate(zip(hubs.tolist(), radii.tolist(), strict=True)):
        locked = lead.locked[wheel]
        canvas.circle(theme.BACKGROUND, hub, radius)
        tire = hub + stretch(TIRE, 12, 4.5) * headings[wheel]
        canvas.polygon(theme.ALARM if locked else theme.GRID, tire)
        canvas.circle(run.color, hub, radius, 1.5)
        canvas.arrow(theme.FORCE, hub, hub + radius * used[wheel], 2.0)
        left = canvas.width - 10 - _TEXT_WIDTH if hub.real > middle.real else 12
        _draw_figures(canvas, lead, wheel, abs(used[wheel]), left, hub.imag)
    for ghost in reading.moments[1:]:  # as shares of their own grip
        for point in hubs + radii * grip.grip_used(ghost, grip.peak_forces(ghost)).conj():
            canvas.circle(ghost.run.color, complex(point), 3.0)


def _draw_figures(
    canvas: Canvas, moment: Moment, wheel: int, used: float, left: float, y: float
) -> None:
    name = canvas.text(WHEELS[wheel].upper(), 11, theme.FAINT_TEXT, True, midleft=(left, y - 26))
    if moment.locked[wheel]:
        canvas.tag("LOCK", 8, plate=theme.ALARM, midleft=(name.right + 5, y - 26))
    canvas.text(f"{100.0 * used:.0f}%", 17, theme.TEXT, True, midleft=(left, y - 6))
    pressure = float(moment["pressure"][wheel])
    canvas.text(f"{figure(pressure / BAR)} bar", 11, theme.FAINT_TEXT, midleft=(left, y + 13))
    gauge = FRect(left, y + 23, _TEXT_WIDTH - 4, 4)
    canvas.fill(theme.GRID, gauge)
    gauge.width *= min(pressure / moment.run.world.vehicle.brakes.max_pressure, 1.0)
    if gauge.width > 0.2:
        canvas.fill(theme.BRAKE_LAMP, gauge)

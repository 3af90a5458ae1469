"""Each shown tire's live point on its friction curve."""

import numpy as np

from vehgym.sim.layout import WHEELS
from vehgym.viewer import grip, theme
from vehgym.viewer.axes import Axis, fit_axis
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.instruments import Reading, draw_title
from vehgym.viewer.instruments.graph import Graph

_SLIP = Axis(0.0, 100.0, (0.0, 2.0, 10.0, 25.0, 50.0, 100.0), root=True)
_SLIPS = np.linspace(0.0, 1.0, 33) ** 2
_TAIL = 0.3  # s


def draw_friction(canvas: Canvas, reading: Reading) -> None:
    wheels = reading.wheels
    tires = [
        (moment, wheel, moment.run.color if len(wheels) == 1 else theme.SERIES[wheel])
        for moment in reversed(reading.moments)
        for wheel in reversed(wheels)
    ]
    which = f" {WHEELS[wheels[0]].upper()}" if len(wheels) == 1 else ""
    exact = all(moment.run.world.vehicle.tire.model == "dugoff" for moment in reading.moments)
    title = "Friction curve" if exact else "Nearest Dugoff curve"
    draw_title(canvas, title + which, "Fx/Fz by slip (%)")
    most = max(moment["friction"][wheel] for moment, wheel, _ in tires)
    graph = Graph(canvas, _SLIP, fit_axis([[0.0, max(1.05 * most, 0.05)]], 5))
    graph.draw_grid()
    for moment, wheel, color in tires:
        curve = graph.place(100.0 * _SLIPS, grip.friction_curve(moment, wheel, _SLIPS))
        canvas.line(theme.mix(color, theme.PANEL, 0.25), curve, 1.5)
    for moment, wheel, color in tires:
        if moment.stopped:
            continue
        run, past = moment.run, moment.past(_TAIL)
        slips = 100.0 * np.abs(run["slip"][past, wheel])
        used = np.abs(run["fx"][past, wheel]) / np.maximum(run["fz"][past, wheel], 1.0)
        canvas.line(theme.mix(color, theme.PANEL, 0.5), graph.place(slips, used))
        graph.draw_point(color, slips[-1], used[-1], moment is not reading.lead)

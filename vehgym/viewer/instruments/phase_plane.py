"""Yaw rate against sideslip: a stable car comes back to the origin."""

import numpy as np

from vehgym.viewer.axes import fit_axis
from vehgym.viewer.canvas import Canvas
from vehgym.viewer.instruments import Reading, draw_title
from vehgym.viewer.instruments.graph import Graph
from vehgym.viewer.traces import WIDEST_SIDESLIP

_TAIL = 10.0  # s
_STRIDE = 10  # samples; enough to find the ends of the axes


def draw_phase_plane(canvas: Canvas, reading: Reading) -> None:
    draw_title(canvas, "Phase plane", "yaw rate (deg/s) by sideslip (deg)")
    runs = [moment.run for moment in reading.moments]
    sideslip = max(5.0, *(np.degrees(np.abs(run.sideslip[::_STRIDE]).max()) for run in runs))
    sideslip = min(sideslip, WIDEST_SIDESLIP)
    yaw_rate = max(10.0, *(np.degrees(np.abs(run["yaw_rate"][::_STRIDE]).max()) for run in runs))
    graph = Graph(
        canvas, fit_axis([[-sideslip, sideslip]], 7), fit_axis([[-yaw_rate, yaw_rate]], 5)
    )
    graph.draw_grid()
    for moment in reversed(reading.moments):
        run, past = moment.run, moment.past(_TAIL)
        x, y = np.degrees(run.sideslip[past]), np.degrees(run["yaw_rate"][past])
        wraps = np.flatnonzero(np.abs(np.diff(x)) > 90.0) + 1  # a spinning car passes ±180°
        for piece in np.split(graph.place(x, y), wraps):
            canvas.line(run.color, piece, 1.4)
        graph.draw_point(run.color, x[-1], y[-1], moment is not reading.lead)

"""The engine's live point on its map of efficiency."""

from functools import lru_cache

import numpy as np
import pygame

from vehgym.formats import RPM
from vehgym.physics import engine as laws
from vehgym.viewer import theme
from vehgym.viewer.axes import Axis, fit_axis, multiples, round_step
from vehgym.viewer.canvas import Canvas, xy
from vehgym.viewer.instruments import Reading, draw_title
from vehgym.viewer.instruments.graph import Graph
from vehgym.viewer.meta import Engine

_BANDS = (0.4, 0.6, 0.75, 0.85, 0.92, 0.97)  # shares of the best efficiency
_BEST_COLOR = (48, 132, 116)
_KNOTS = 32  # along each axis; the fuel rate is nearly bilinear between them
_TAIL = 4.0  # s


def draw_fuel_map(canvas: Canvas, reading: Reading) -> None:
    engine = reading.lead.run.driveline.engine
    draw_title(canvas, "Fuel map", "efficiency by rpm and N·m")
    fastest = max(moment.run["engine_speed"][::20].max() for moment in reading.moments)
    top = min(max(fastest, 0.8 * engine.rated_speed) * 1.05, engine.max_speed)
    speed = fit_axis([[0.0, top / RPM]], 6)
    peak = laws.full_torque(engine, 0.5 * engine.rated_speed)
    ticks = tuple(multiples(round_step(peak, 4), 0.0, peak).tolist())
    torque = Axis(-0.17 * peak, 1.04 * peak, ticks)
    graph = Graph(canvas, speed, torque)
    graph.draw_grid()
    place = canvas.pixels(graph.box)
    image, labels = _paint_map(engine, speed, torque, place.size)
    canvas.surface.blit(image, place)
    for words, rpm, level in labels:
        canvas.text(words, 9, theme.TEXT, center=xy(graph.place(rpm, level)))
    for moment in reversed(reading.moments):
        run, past = moment.run, moment.past(_TAIL)
        x, y = run["engine_speed"][past] / RPM, run["engine_torque"][past]
        canvas.line(run.color, graph.place(x, y))
        graph.draw_point(run.color, x[-1], y[-1], moment is not reading.lead)


def efficiencies(engine: Engine, speeds: np.ndarray, torques: np.ndarray) -> np.ndarray:
    """Work over the fuel's energy, by speed [rad/s] and torque [N·m]. NaN is out of reach."""
    at_speed = np.linspace(speeds.min(), speeds.max(), _KNOTS).tolist()
    at_torque = np.linspace(torques.min(), torques.max(), _KNOTS).tolist()
    rates = [
        [laws.fuel_rate(engine, speed, laws.load_for(engine, speed, each)) for each in at_torque]
        for speed in at_speed
    ]
    by_torque = np.array([np.interp(torques, at_torque, row) for row in rates])
    rate = np.array([np.interp(speeds, at_speed, column) for column in by_torque.T]).T
    most, least = (
        np.array([[laws.crank_torque(engine, speed, load)] for speed in speeds.tolist()])
        for load in (1.0, 0.0)
    )
    reached = (torques <= most) & (torques >= least) & (speeds >= engine.idle_speed)[:, None]
    work = np.maximum(speeds[:, None] * torques, 0.0)
    return np.where(reached, work / np.maximum(rate * laws.FUEL_ENERGY, 1.0), np.nan)


@lru_cache(maxsize=4)
def _paint_map(
    engine: Engine, speed: Axis, torque: Axis, size: tuple[int, int]
) -> tuple[pygame.Surface, list[tuple[str, float, float]]]:
    """The bands, at twice the size and scaled down; and a label on each one's lower edge."""
    speeds = np.linspace(speed.low, speed.high, 2 * size[0]) * RPM
    torques = np.linspace(torque.high, torque.low, 2 * size[1])
    table = efficiencies(engine, speeds, torques)
    reached, table = np.isfinite(table), np.nan_to_num(table)
    levels = np.unique(np.floor(100.0 * table.max() * np.array(_BANDS))) / 100.0
    shares = np.linspace(0.0, 1.0, len(levels) + 1) ** 1.4
    colors = np.array([(*theme.mix(theme.GRID, _BEST_COLOR, s), 255) for s in shares], np.uint8)
    pixels = colors[np.searchsorted(levels, table)]
    pixels[..., 3] *= reached
    large = pygame.image.frombytes(pixels.swapaxes(0, 1).tobytes(), table.shape, "RGBA")
    labels = []
    for level, share in zip(
        levels[::-1].tolist(), np.linspace(0.4, 0.92, len(levels)), strict=True
    ):
        column = int(share * len(speeds))
        if (rows := np.flatnonzero(table[column] > level)).size:
            labels.append((f"{level:.0%}", speeds[column] / RPM, torques[rows[-1]]))
    return pygame.transform.smoothscale(large, size), labels

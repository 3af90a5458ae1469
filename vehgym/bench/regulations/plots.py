"""The customary plots of each test."""

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from vehgym.bench.regulations import fmvss126
from vehgym.bench.regulations.verdict import Verdict
from vehgym.formats import BLUE, GREEN, KMH, RED
from vehgym.sim.layout import WHEELS
from vehgym.sim.recording import Recording


def draw(verdict: Verdict) -> Figure:
    figure, meta = Figure((12.0, 7.5), layout="constrained"), verdict.meta
    {"fmvss126": _draw_series, "iso3888": _draw_course, "r13": _draw_stops}[meta["test"]](
        figure, verdict
    )
    outcome = "passed" if verdict.passed else "failed"
    title = f"{meta['test']}: {meta['controller']} on {meta['vehicle']}, {outcome}"
    figure.suptitle(title, parse_math=False)
    for axes in figure.axes:
        axes.grid(alpha=0.25)
    return figure


def _handwheel(run: Recording) -> np.ndarray:
    return np.degrees(run["steer"] * run.meta["vehicle"]["steering"]["ratio"])


def _draw_series(figure: Figure, verdict: Verdict) -> None:
    (steering, ratios), (yaw, sideways) = figure.subplots(2, 2)
    table = {
        key: np.array([f[key] for f in verdict.figures.values()])
        for key in fmvss126.Response._fields
    }
    sides = np.array([f["side"] for f in verdict.figures.values()])
    sizes = np.degrees([f["amplitude"] for f in verdict.figures.values()])
    colors = ScalarMappable(Normalize(sizes.min(), sizes.max()), colormaps["viridis"])
    for run, side, size in zip(verdict.runs.values(), sides, sizes, strict=True):
        if side > 0:
            steering.plot(run["time"], _handwheel(run), color=colors.to_rgba(size), lw=1)
            yaw.plot(run["time"], np.degrees(run["yaw_rate"]), color=colors.to_rgba(size), lw=1)
    figure.colorbar(colors, ax=[steering, yaw], label="amplitude (deg)", aspect=40)
    steering.set(xlabel="time (s)", ylabel="handwheel (deg), left first")
    yaw.set(xlabel="time (s)", ylabel="yaw rate (deg/s); dashed: where it is judged")
    for after, key, most, color in (
        (fmvss126.EARLY, "early_ratio", fmvss126.MOST_EARLY, BLUE),
        (fmvss126.LATE, "late_ratio", fmvss126.MOST_LATE, GREEN),
    ):
        yaw.axvline(np.nanmedian(table["end"]) + after, color=color, ls="--")
        ratios.plot(sizes, 100.0 * table[key], "o", color=color, ms=4, label=f"after {after:g} s")
        ratios.axhline(100.0 * most, color=color, ls="--", label="its limit")
    ratios.set(xlabel="amplitude (deg)", ylabel="yaw rate over its peak (%)")
    ratios.legend()
    start = fmvss126.RESPONSIVE_FROM * np.degrees(verdict.facts[0].value)
    least = next(criterion.limit for criterion in verdict.criteria if criterion.unit == "m")
    sideways.plot(sizes, table["displacement"], "o", color=BLUE, ms=4)
    sideways.hlines(least, start, sizes.max(), RED, "--", label="least, from 5 A")
    sideways.set(xlabel="amplitude (deg)", ylabel="lateral displacement (m)", ylim=0.0)
    sideways.legend()


def _draw_course(figure: Figure, verdict: Verdict) -> None:
    run = verdict.runs["best"]
    axes = figure.subplot_mosaic([["road"] * 3, ["steering", "speed", "sideslip"]])
    road, body = axes["road"], run.meta["vehicle"]["body"]
    corners = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
    outline = 0.5 * (corners.real * body["length"] + 1j * corners.imag * body["width"])
    outline += np.mean(run.meta["axle_x"])
    for at in range(0, len(run["time"]), 15):
        points = outline * np.exp(1j * run["yaw"][at]) + run["x"][at] + 1j * run["y"][at]
        road.add_patch(Polygon(np.c_[points.real, points.imag], fc=f"{BLUE}20", ec=BLUE, lw=0.6))
    cones = np.array(run.meta["course"]["cones"])
    road.plot(run["x"], run["y"], color="black", lw=1)
    road.plot(*cones.T, "^", color=RED)
    road.set(xlim=(cones[0, 0] - 5.0, cones[-1, 0] + 5.0), xlabel="x (m)", ylabel="y (m)")
    for name, values, label in (
        ("steering", _handwheel(run), "handwheel (deg)"),
        ("speed", np.hypot(run["vx"], run["vy"]) / KMH, "speed (km/h)"),
        ("sideslip", np.degrees(run["sideslip"]), "sideslip (deg)"),
    ):
        axes[name].plot(run["time"], values, color=BLUE)
        axes[name].set(xlabel="time (s)", ylabel=label)


def _draw_stops(figure: Figure, verdict: Verdict) -> None:
    stops = ("high", "low", "high-to-low", "low-to-high", "split")
    *panels, steering = figure.subplots(2, 3).flat
    for axes, stop in zip(panels, stops, strict=True):
        run = verdict.runs[f"{stop}-laden"]
        treads = run["wheel_speed"] * run.meta["vehicle"]["tire"]["radius"]
        axes.plot(run["time"], treads / KMH, lw=0.8, label=[wheel.upper() for wheel in WHEELS])
        axes.plot(run["time"], run["vx"] / KMH, color="black", label="car")
        axes.set(title=f"{stop}, laden", xlabel="time (s)", ylabel="speed (km/h)")
    panels[0].legend()
    for load in ("unladen", "laden"):
        run = verdict.runs[f"split-{load}"]
        steering.plot(run["time"], np.abs(_handwheel(run)), label=load)
    steering.plot([0, 2, 2, run["time"][-1]], [120, 120, 240, 240], "--", color=RED, label="limit")
    steering.set(title="split", xlabel="time (s)", ylabel="handwheel (deg)")
    steering.legend()

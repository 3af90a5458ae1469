"""Figures of tire curves, and of a fit beside its data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from vehgym.formats import PALETTE
from vehgym.lab.tire_curves import ANGLES, ELLIPSE_ANGLES, SLIPS, Curves
from vehgym.lab.tire_fit import TireFit

_DASHES = ("-", "--", ":", "-.")
_MOST_POINTS = 4000
_KN = 1e-3


def draw_curves(family: Sequence[Curves]) -> Figure:
    """Color tells conditions apart and dashes tires; with one condition, both tell tires."""
    figure = Figure((14.0, 4.8), 110, layout="constrained")
    along, across, ellipse = figure.subplots(1, 3)
    tires = list(dict.fromkeys(curves.tire for curves in family))
    conditions = list(dict.fromkeys(curves.condition for curves in family))
    labels = []
    for curves in family:
        tire = tires.index(curves.tire)
        color = conditions.index(curves.condition) if len(conditions) > 1 else tire
        style = {"color": PALETTE[color % len(PALETTE)], "linestyle": _DASHES[tire % len(_DASHES)]}
        along.plot(SLIPS, curves.fx * _KN, **style)
        across.plot(np.degrees(ANGLES), curves.fy * _KN, **style)
        ellipse.plot(curves.ellipse[0] * _KN, curves.ellipse[1] * _KN, linewidth=0.9, **style)
        labels.append(_plain(", ".join(filter(None, (curves.tire, curves.condition)))))
    _label_angles(ellipse, max(family, key=lambda curves: curves.fy.max()))
    along.set(xlabel="slip", ylabel="fx [kN]", title="Pure slip", xticks=np.linspace(-1.0, 1.0, 5))
    across.set(xlabel="slip angle [deg]", ylabel="fy [kN]", title="Pure cornering")
    ellipse.set(xlabel="fx [kN]", ylabel="|fy| [kN]", title="Friction ellipse by slip angle")
    for axes in (along, across, ellipse):
        axes.grid(alpha=0.3)
    figure.legend(along.lines, labels, loc="outside lower center", ncols=6, frameon=False)
    return figure


def _label_angles(axes: Any, curves: Curves) -> None:
    """On alternate sides, since the ellipses of large angles nearly meet at the top."""
    plate = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    for count, angle in enumerate(ELLIPSE_ANGLES):
        row = np.abs(SLIPS - (-1) ** count * 0.5 * angle).argmin()
        fx, fy = (force[row, count] * _KN for force in curves.ellipse)
        axes.text(fx, fy, f"{np.degrees(angle):.0f}°", size=8, ha="center", va="center", bbox=plate)


def draw_fit(fit: TireFit, title: str, written: Mapping[str, np.ndarray]) -> Figure:
    """`written` has the forces of the tire's file, by the road that it runs on."""
    data = fit.data
    panels = [
        (index, name, slips, label)
        for index, name, slips, label in (
            (0, "fx", data.slip, "slip"),
            (1, "fy", np.degrees(data.slip_angle), "slip angle [deg]"),
        )
        if slips.any() and np.isfinite(data.forces[index]).any()
    ]
    figure = Figure((1.0 + 6.0 * len(panels), 7.5), 110, layout="constrained")
    grid = figure.subplots(2, len(panels), sharex="col", squeeze=False, height_ratios=(3, 1))
    loads = Normalize(0.9 * _KN * data.load.min(), 1.1 * _KN * data.load.max())
    for (index, name, slips, label), (top, bottom) in zip(panels, grid.T, strict=True):
        rows = np.random.default_rng(0).permutation(np.flatnonzero(slips))[:_MOST_POINTS]
        measured, fitted = data.forces[index, rows] * _KN, fit.fitted[index, rows] * _KN
        x, far = slips[rows], fit.outliers[index, rows]
        dots: dict[str, Any] = {"s": 14, "norm": loads, "alpha": 0.6, "linewidths": 0}
        points = top.scatter(x[~far], measured[~far], c=data.load[rows][~far] * _KN, **dots)
        points.set_label("data")
        top.plot(x, fitted, ".", color="black", markersize=1.5, label="fit")
        for (road, forces), color in zip(written.items(), PALETTE[1:], strict=False):
            name_and_error = f"tire file on {road}: RMS {fit.error_of(forces):.0f} N"
            top.plot(x, forces[index, rows] * _KN, ".", c=color, ms=1.5, label=name_and_error)
        if far.any():
            top.plot(x[far], measured[far], "x", color="red", markersize=4, label="outliers")
        bottom.scatter(x[~far], (measured - fitted)[~far], c=data.load[rows][~far] * _KN, **dots)
        bottom.axhline(0.0, color="black", linewidth=0.8)
        top.set(ylabel=f"{name} [kN]")
        top.legend(loc=("upper left", "upper right")[index], fontsize="small", markerscale=2)
        bottom.set(xlabel=label, ylabel="data − fit [kN]")
    for axes in grid.flat:
        axes.grid(alpha=0.3)
    figure.colorbar(points, ax=grid, label="load [kN]", aspect=40)
    figure.suptitle(_plain(f"Dugoff fit to {title}: RMS error {fit.rms_error:.3g} N"))
    return figure


def _plain(text: str) -> str:
    """Matplotlib would read what stands between dollar signs as a formula."""
    return text.replace("$", r"\$")

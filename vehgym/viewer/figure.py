"""The replay's traces as a Matplotlib figure, for reports."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from vehgym.figures import check_picture, save_figure
from vehgym.sim.recording import Recording
from vehgym.storage import PathLike
from vehgym.viewer import theme, traces
from vehgym.viewer.lettering import figure as format_figure
from vehgym.viewer.playback import check_stretch
from vehgym.viewer.plots import Plot
from vehgym.viewer.run import Run, read_runs
from vehgym.viewer.views import OTHER_EPISODE, View, choose_view, describe

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_PLOTS = 48
_MOST_ROWS = 8
_BUCKETS = 3000
_STYLES = {"bold": (1.5, "-"), "thin": (0.9, "-"), "dashed": (1.0, "--")}
# On white, Okabe and Ito's blue stands in for their sky blue, and ink for the light colors.
_ON_PAPER = {
    theme.TEXT: (30, 30, 30),
    theme.SERIES[0]: (0, 114, 178),
    theme.SERIES[4]: (140, 130, 0),
}


def plot(
    recording: Recording,
    path: PathLike | None = None,
    ghosts: Iterable[Recording] = (),
    *,
    start: float = 0.0,
    end: float | None = None,
    channels: Sequence[str] = (),
) -> "Figure":
    """The traces that the replay shows, and the reward; or the `channels` named.

    Returns the figure, and writes it to `path` if there is one. pyplot's state is left alone.
    """
    from matplotlib.figure import Figure

    if path is not None:
        check_picture(path)
    runs = read_runs(recording, ghosts)
    view = choose_view(runs, channels)
    start, end = check_stretch(start, end, max(run.duration for run in runs))
    plots = view.plots(runs, None) + (traces.rewards(runs) if view.setting and not channels else [])
    if len(plots) > MAX_PLOTS:
        raise ValueError(f"{len(plots)} plots do not fit a page: name up to {MAX_PLOTS} channels")
    columns = math.ceil(len(plots) / _MOST_ROWS)
    rows = math.ceil(len(plots) / columns)
    figure = Figure((3.0 + 7.0 * columns, 1.0 + 1.65 * rows), dpi=120, layout="constrained")
    grid = figure.subplots(rows, columns, sharex=True, squeeze=False).T.ravel()
    for place, axes in enumerate(grid):
        if place >= len(plots):
            axes.remove()
            continue
        _draw(axes, plots[place], start, end)
        if place % rows == rows - 1 or place == len(plots) - 1:
            axes.set_xlabel("Time [s]")
            axes.tick_params(labelbottom=True)
    figure.suptitle(_title(view, runs), parse_math=False, fontsize=11)
    if path is not None:
        save_figure(figure, path)
    return figure


def _title(view: View, runs: Sequence[Run]) -> str:
    title, headline = ", ".join(filter(None, describe(view, runs[0]))), view.headline
    finals = [(run, headline.final(run)) for run in runs] if headline else []
    figures = [
        f"{run.name} {format_figure(value, headline.digits)} {headline.unit}".strip()
        + (f" ({OTHER_EPISODE})" if run.episode != runs[0].episode else "")
        for run, value in finals
        if headline and value is not None
    ]
    return f"{title}\n{headline.title}: {', '.join(figures)}" if headline and figures else title


def _draw(axes: "Axes", plot: Plot, start: float, end: float) -> None:
    named = []
    for order, curve in enumerate(plot.curves):
        width, dashes = _STYLES[curve.style]
        color = _color(curve.color)
        depth = 3.0 if curve.style == "dashed" else 2.9 - 0.01 * order
        [line] = axes.plot(*curve.between(start, end, _BUCKETS), c=color, lw=width, ls=dashes)
        line.set_zorder(depth)
        if curve.label:
            named.append((line, curve.label))
    axis = plot.axis(start, end)
    for name, level in plot.limits_on(axis).items():
        named.append((axes.axhline(level, c=_color(theme.ALARM), lw=0.8, ls=":"), name))
    margin = 0.04 * (axis.high - axis.low)
    if axis.root:
        axes.set_yscale("function", functions=(_signed_root, lambda y: y * np.abs(y)))
    axes.set_yticks(axis.ticks)
    axes.set_ylim(axis.low - margin * (not axis.root), axis.high + margin)
    if end > start:
        axes.set_xlim(start, end)
    unit = f" [{plot.unit}]" if plot.unit else ""
    axes.set_title(plot.title + unit, loc="left", fontsize=10, parse_math=False)
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    if named:
        lines, labels = zip(*named, strict=True)
        style: dict[str, Any] = {"frameon": False, "fontsize": 8, "labelspacing": 0.2}
        legend = axes.legend(lines, labels, loc="center left", bbox_to_anchor=(1, 0.5), **style)
        for text in legend.get_texts():
            text.set_parse_math(False)  # a user's name may hold dollar signs


def _signed_root(values: np.ndarray) -> np.ndarray:
    return np.sign(values) * np.sqrt(np.abs(values))


def _color(color: theme.Color) -> str:
    return "#" + bytes(_ON_PAPER.get(color, color)).hex()

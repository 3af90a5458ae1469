"""A rig's run as a stack of plots over time, and its sweep over speed beside them."""

from typing import Any

from matplotlib.figure import Figure

from vehgym.figures import save_figure
from vehgym.formats import PALETTE
from vehgym.lab.definition import Outcome, Rig
from vehgym.storage import PathLike

_WIDTH, _PANEL_HEIGHT, _DPI = 9.0, 1.9, 110  # inches, and dots to an inch


def write_plot(rig: Rig, outcome: Outcome, path: PathLike) -> None:
    width = _WIDTH * (1.5 if outcome.sweep else 1.0)
    figure = Figure((width, 0.8 + _PANEL_HEIGHT * len(rig.panels)), _DPI, layout="constrained")
    figure.suptitle(f"{rig.name}: {rig.description}")
    parts: Any = figure.subfigures(1, 2, width_ratios=(2, 1)) if outcome.sweep else [figure]
    if outcome.sweep:
        _draw_sweep(parts[1], outcome)
    panels = parts[0].subplots(len(rig.panels), sharex=True, squeeze=False)[:, 0]
    for axes, (label, names) in zip(panels, rig.panels.items(), strict=True):
        axes.set_prop_cycle(color=PALETTE)
        for name in names:
            channel = outcome.channels[name]
            legend = outcome.columns.get(name, name.replace("_", " "))
            axes.plot(outcome.time, channel.shown, label=legend, linewidth=1.2)
        axes.set_ylabel(f"{label} [{channel.unit}]" if channel.unit else label)
        axes.ticklabel_format(useOffset=False)
        axes.margins(x=0.0)
        axes.grid(alpha=0.3)
        if len(axes.lines) > 1:
            axes.legend(loc="center left", bbox_to_anchor=(1.0, 0.5), frameon=False)
    panels[-1].set_xlabel("time [s]")
    save_figure(figure, path)


def _draw_sweep(figure: Any, outcome: Outcome) -> None:
    (_, speed), *figures = outcome.sweep.items()
    panels = figure.subplots(len(figures), sharex=True)
    for axes, (name, measure) in zip(panels, figures, strict=True):
        axes.plot(speed.shown, measure.shown, ".-", color=PALETTE[0], linewidth=1.2)
        axes.set_title(f"{name.replace('_', ' ')} [{measure.unit}]", loc="left", fontsize="medium")
        axes.set_ylim(0.0, 1.1 * measure.shown.max() or 1.0)
        axes.grid(alpha=0.3)
    panels[-1].set_xlabel(f"speed [{speed.unit}]")

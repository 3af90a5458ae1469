"""A rig's run as a stack of plots over time."""

from matplotlib.figure import Figure

from vehgym.lab.definition import Outcome, Rig
from vehgym.storage import PathLike, replacing

_WIDTH, _PANEL_HEIGHT, _DPI = 9.0, 1.9, 110  # inches, and dots to an inch


def write_plot(rig: Rig, outcome: Outcome, path: PathLike) -> None:
    figure = Figure((_WIDTH, 0.8 + _PANEL_HEIGHT * len(rig.panels)), _DPI, layout="constrained")
    figure.suptitle(f"{rig.name}: {rig.description}")
    panels = figure.subplots(len(rig.panels), sharex=True, squeeze=False)[:, 0]
    for axes, (label, names) in zip(panels, rig.panels.items(), strict=True):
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
    with replacing(path) as scratch:
        figure.savefig(scratch)

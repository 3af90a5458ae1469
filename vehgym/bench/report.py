"""A benchmark as one self-contained HTML page."""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np
from matplotlib.figure import Figure

from vehgym.formats import BLUE, PALETTE, number, quantity

if TYPE_CHECKING:
    from vehgym.bench.comparison import Comparison

_LONGEST_LABEL = 32


def render_report(comparison: "Comparison") -> str:
    task, summary = comparison.options.task, comparison.summary()
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    pages.filters |= {"number": number, "quantity": quantity, "shade": _shade}
    template = pages.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    signals = {name: task.layout.signals[path] for name, path in task.results.items()}
    scores = {name: results["score"] for name, results in comparison.results.items()}
    return template.render(
        s=summary,
        task=task,
        names=list(scores),
        signals=signals,
        spread=_embed(_draw_spread(scores)),
        differences=_embed(_draw_differences(summary["paired"])) if summary["paired"] else None,
    )


def _draw_spread(scores: Mapping[str, np.ndarray]) -> Figure:
    figure = Figure((8.0, 3.6), layout="constrained")
    axes, shares = figure.subplots(), np.linspace(0.0, 100.0, 401)
    axes.set_prop_cycle(color=PALETTE)
    lines = [axes.plot(np.percentile(each, shares), shares, lw=2)[0] for each in scores.values()]
    if np.ptp(np.log1p(np.abs(np.concatenate(list(scores.values()))))) > 3.0:
        axes.set_xscale("symlog")
        axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="score; further right is better", ylabel="episodes at or below (%)")
    axes.grid(alpha=0.25)
    for text in axes.legend(lines, map(_label, scores)).get_texts():
        text.set_parse_math(False)
    return figure


def _draw_differences(paired: Sequence[Mapping[str, Any]]) -> Figure:
    figure = Figure((8.0, 1.0 + 0.32 * len(paired)), layout="constrained")
    axes, rows = figure.subplots(), np.arange(len(paired))[::-1]
    mean, low, high = (np.array([p[key] for p in paired], float) for key in ("mean", "low", "high"))
    axes.hlines(rows, low, high, BLUE, lw=3)
    axes.plot(mean, rows, "o", color=BLUE)
    axes.axvline(0.0, color="black", lw=1)
    if np.abs(mean).max() > 20.0 * max(np.abs(mean).min(), 0.1):
        axes.set_xscale("symlog")
        axes.xaxis.set_major_formatter("{x:g}")
    labels = [f"{_label(p['controller'])} − {_label(p['against'])}" for p in paired]
    axes.set_yticks(rows, labels, parse_math=False)
    axes.set(xlabel="difference in score, with its 95% interval", ylim=(-0.6, len(paired) - 0.4))
    axes.grid(axis="x", alpha=0.25)
    return figure


def _label(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else "…" + name[1 - _LONGEST_LABEL :]


def _embed(figure: Figure) -> str:
    picture = io.BytesIO()
    with warnings.catch_warnings():  # the tables still show a name whose letters the font lacks
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()


def _shade(score: float, best: float) -> str:
    """How strongly a cell is tinted: fully when its cost is thirty times the best one's."""
    return f"{0.7 * min(np.log1p((best - score) / max(abs(best), 1.0)) / np.log(30.0), 1.0):.2f}"

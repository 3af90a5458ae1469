"""The learning curve, as a picture and for TensorBoard."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vehgym.extras import require
from vehgym.figures import save_figure
from vehgym.formats import BLUE, RED

CURVE_FILE = "curve.png"


def draw_curve(
    curve: Sequence[Mapping[str, Any]], best: Mapping[str, Any], title: str, path: Path
) -> None:
    from matplotlib.figure import Figure

    steps, training, validation = (
        np.array([point[name] for point in curve], float)
        for name in ("steps", "training_score", "validation_score")
    )
    figure = Figure((8.0, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(steps / 1e6, training, color="0.6", label="training, with noise")
    axes.plot(steps / 1e6, validation, ".-", color=BLUE, label="validation")
    axes.plot(best["steps"] / 1e6, best["validation_score"], "*", color=RED, ms=12, label="kept")
    late = np.nanmin(np.r_[training, validation].reshape(2, -1)[:, len(curve) // 5 :])
    top = np.nanmax(np.r_[training, validation])
    if top > late:  # the first scores are so low that they would flatten the rest
        axes.set_ylim(max(axes.get_ylim()[0], late - (top - late)), top + 0.1 * (top - late))
    axes.set(xlabel="million steps", ylabel="mean score")
    axes.set_title(title, parse_math=False)
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right")
    save_figure(figure, path)


def open_tensorboard(folder: Path) -> Any:
    require("tensorboard")
    from torch.utils.tensorboard import SummaryWriter

    return SummaryWriter(str(folder / "tensorboard"))

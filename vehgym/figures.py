"""Writing Matplotlib figures."""

from pathlib import Path
from typing import Any

from vehgym.storage import PathLike, check_writable, replacing

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def check_picture(path: PathLike) -> None:
    """Fail now, not after long work, if no figure can be saved there."""
    if Path(path).suffix.lower() not in PICTURE_SUFFIXES:
        raise ValueError(
            f"cannot write {path}: a plot's name ends in {', '.join(PICTURE_SUFFIXES)}"
        )
    check_writable(path)


def save_figure(figure: Any, path: PathLike) -> None:
    check_picture(path)
    with replacing(path) as scratch:
        figure.savefig(scratch)

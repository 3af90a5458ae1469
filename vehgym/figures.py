"""Writing Matplotlib figures."""

from typing import Any

from vehgym.storage import PathLike, check_name, check_writable, replacing

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def check_picture(path: PathLike) -> None:
    """Fail now, not after long work, if no figure can be saved there."""
    check_name(path, "a plot", *PICTURE_SUFFIXES)
    check_writable(path)


def save_figure(figure: Any, path: PathLike) -> None:
    check_picture(path)
    with replacing(path) as scratch:
        figure.savefig(scratch)

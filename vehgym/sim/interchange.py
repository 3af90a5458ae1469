"""A recording as CSV or as a MATLAB file, for other tools."""

import csv
import json
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from vehgym.storage import PathLike, replacing

if TYPE_CHECKING:
    from vehgym.sim.recording import Recording

_CHUNK = 2000  # rows that are text at one time
_FORMULA_SIGNS = ("=", "+", "-", "@")
_LONGEST_NAME = 56  # MATLAB takes 63 letters, and a name may need a number


def as_text_cell(text: str) -> str:
    """Marked as text, if a spreadsheet would run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text


def write_csv(recording: "Recording", path: PathLike) -> None:
    """One column per number, headed as in `wheel_speed_fl [rad/s]`. No digit is lost."""
    headers, columns = [], []
    for name in recording:
        unit = recording.units.get(name)
        for label, values in recording.columns(name).items():
            header = (f"{name}_{label}" if label else name) + (f" [{unit}]" if unit else "")
            headers.append(as_text_cell(header))
            columns.append(values)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(headers)
        for start in range(0, len(recording["time"]), _CHUNK):
            rows = np.column_stack([values[start : start + _CHUNK] for values in columns])
            writer.writerows(rows.astype(float).tolist())


def write_mat(recording: "Recording", path: PathLike) -> None:
    """One variable per channel, a struct `units`, and `meta` as text for `jsondecode`."""
    from scipy.io import savemat

    names = _matlab_names(recording, taken=("units", "meta"))
    variables: dict[str, Any] = {names[name]: values for name, values in recording.items()}
    variables["units"] = {names[name]: recording.units.get(name, "") for name in recording}
    variables["meta"] = json.dumps(recording.meta)
    with replacing(path) as scratch, scratch.open("wb") as file:
        savemat(file, variables, long_field_names=True, do_compression=True, oned_as="column")


def _matlab_names(channels: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    names, used = {}, set(taken)
    for channel in channels:
        stem = re.sub(r"[^A-Za-z0-9_]", "_", channel)[:_LONGEST_NAME]
        name = stem = stem if stem[:1].isalpha() else f"x{stem}"
        number = 1
        while name in used:
            number += 1
            name = f"{stem}_{number}"
        names[channel] = name
        used.add(name)
    return names


EXPORTS = {".csv": write_csv, ".mat": write_mat}

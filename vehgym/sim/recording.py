"""A run as named channels over time, and its file."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vehgym.sim.interchange import EXPORTS
from vehgym.sim.layout import TICK, Layout
from vehgym.storage import (
    Arrays,
    PathLike,
    check_archive,
    check_name,
    check_writable,
    read_archive,
    write_archive,
)

FORMAT = 1
_KIND = "recording"
_BARE_GROUPS = (
    "car",
    "driver",
    "task",
    "driveline",
    "shifting",
    "engine",
    "pedals",
)  # their channels carry no prefix


class Recording(Mapping[str, np.ndarray]):
    """Channels by name, each with one row per sample of `time`.

    `units` gives each channel's unit, and `labels` name the columns of those that have several.
    `meta` says how the run came about, as plain JSON values.
    """

    def __init__(
        self,
        channels: Mapping[str, np.ndarray],
        units: Mapping[str, str],
        meta: Mapping[str, Any],
        labels: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self._channels = channels if isinstance(channels, Arrays) else dict(channels)
        self.units = dict(units)
        self.meta = dict(meta)
        self.labels = {name: list(each) for name, each in (labels or {}).items()}

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._channels:
            raise KeyError(f"no channel {name!r}; this recording has {', '.join(self)}")
        return self._channels[name]

    def __contains__(self, name: object) -> bool:
        return name in self._channels  # without unpacking it

    def __iter__(self) -> Iterator[str]:
        return iter(self._channels)

    def __len__(self) -> int:
        return len(self._channels)

    def __repr__(self) -> str:
        return f"<Recording of {self['time'][-1]:g} s: {', '.join(self)}>"

    def columns(self, name: str) -> dict[str, np.ndarray]:
        """A channel's columns by label, or by number. The label of a plain channel is empty."""
        values = np.asarray(self[name])
        if values.ndim == 1:
            return {"": values}
        columns, labels = values.reshape(len(values), -1).T, self.labels.get(name, [])
        if len(set(labels)) != len(columns) or len(labels) != len(columns):
            labels = [str(number) for number in range(len(columns))]
        return dict(zip(labels, columns, strict=True))

    def save(self, path: PathLike) -> None:
        """Write a file for `load_recording`; or, if the name ends in .csv or .mat, an export."""
        check_destination(path)
        if export := EXPORTS.get(Path(path).suffix.lower()):
            export(self, path)
            return
        manifest = {"units": self.units, "labels": self.labels, "meta": self.meta}
        write_archive(path, _KIND, FORMAT, manifest, self._channels)


def check_destination(path: PathLike) -> None:
    """Fail now, not after a long run, if no recording can be saved there."""
    check_name(path, "a recording", ".npz", *EXPORTS)
    check_archive(path, _KIND)
    check_writable(path)


def load_recording(path: PathLike) -> Recording:
    """Open a file written by `Recording.save`. A channel is unpacked when it is first used."""
    manifest, channels = read_archive(path, _KIND, FORMAT)
    units, meta, labels = manifest.get("units"), manifest.get("meta"), manifest.get("labels", {})
    if not isinstance(units, dict) or not isinstance(meta, dict):
        raise ValueError(f"{path} is damaged: its manifest lacks units or meta")
    if not isinstance(labels, dict) or not all(map(_is_texts, [*labels.values()])):
        raise ValueError(f"{path} is damaged: its labels are not lists of text")
    if not _is_texts([*units.values()]):
        raise ValueError(f"{path} is damaged: its units are not text")
    for name in {"time", *units}:
        if name not in channels:
            raise ValueError(f"{path} is damaged: channel {name} is missing")
    samples = channels.forms["time"][0]
    for name, (shape, dtype) in channels.forms.items():
        if dtype.kind not in "fiub" or not shape or shape[:1] != samples or 0 in shape:
            raise ValueError(f"{path} is damaged: channel {name} is not one number per sample")
    return Recording(channels, units, meta, labels)


def _is_texts(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)


def channel_name(path: str) -> str:
    group, name = path.split(".")
    return name if group in _BARE_GROUPS else f"{group}_{name}"


def from_table(layout: Layout, table: np.ndarray, meta: Mapping[str, Any]) -> Recording:
    """A recording from one row of the layout's channels per tick."""
    channels, units = {"time": np.arange(len(table)) * TICK}, {"time": "s"}
    start, labels = 0, {}
    for path in layout.channels:
        signal, name = layout.signals[path], channel_name(path)
        channels[name] = table[:, start : start + signal.width] if signal.per else table[:, start]
        units[name] = signal.unit
        if signal.per:
            labels[name] = signal.per
        start += signal.width
    return Recording(channels, units, meta, labels)

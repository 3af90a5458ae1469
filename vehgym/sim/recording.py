"""A run as named channels over time, and its file."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from vehgym.params.vehicle import Vehicle
from vehgym.sim.layout import LANES, TICK, Layout
from vehgym.storage import PathLike, read_archive, write_archive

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

    `units` gives each channel's unit. `meta` says how the run came about, as plain JSON values.
    """

    def __init__(
        self, channels: Mapping[str, np.ndarray], units: Mapping[str, str], meta: Mapping[str, Any]
    ) -> None:
        self._channels = dict(channels)
        self.units = dict(units)
        self.meta = dict(meta)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._channels:
            raise KeyError(f"no channel {name!r}; this recording has {', '.join(self)}")
        return self._channels[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._channels)

    def __len__(self) -> int:
        return len(self._channels)

    def __repr__(self) -> str:
        return f"<Recording of {self['time'][-1]:g} s: {', '.join(self)}>"

    def save(self, path: PathLike) -> None:
        write_archive(path, _KIND, FORMAT, {"units": self.units, "meta": self.meta}, self._channels)


def load_recording(path: PathLike) -> Recording:
    """Open a file written by `Recording.save`."""
    manifest, channels = read_archive(path, _KIND, FORMAT)
    units, meta = manifest.get("units"), manifest.get("meta")
    if not isinstance(units, dict) or not isinstance(meta, dict):
        raise ValueError(f"{path} is damaged: its manifest lacks units or meta")
    for name in {"time", *units}:
        if name not in channels:
            raise ValueError(f"{path} is damaged: channel {name} is missing")
    samples = channels["time"].shape
    for name, values in channels.items():
        if values.dtype.kind != "f" or values.shape[:1] != samples or not values.size:
            raise ValueError(f"{path} is damaged: channel {name} is not one number per sample")
    return Recording(channels, units, meta)


def channel_name(path: str) -> str:
    group, name = path.split(".")
    return name if group in _BARE_GROUPS else f"{group}_{name}"


def from_table(layout: Layout, table: np.ndarray, meta: Mapping[str, Any]) -> Recording:
    """A recording from one row of the layout's channels per tick."""
    channels, units = {"time": np.arange(len(table)) * TICK}, {"time": "s"}
    start = 0
    for path in layout.channels:
        signal, name = layout.signals[path], channel_name(path)
        channels[name] = table[:, start : start + signal.width] if signal.per else table[:, start]
        units[name] = signal.unit
        start += signal.width
    return Recording(channels, units, meta)


def describe_scene(
    tiles: np.ndarray, index: int, vehicle: Vehicle, surfaces: tuple[str, str]
) -> dict[str, Any]:
    """What a viewer needs besides the channels: the car's shape and the road's."""
    tile, lane = tiles[index // LANES], index % LANES
    road = tile["road"]
    return {
        "vehicle": vehicle.model_dump(),
        "axle_x": tile["car"]["axle_x"][:, lane].tolist(),
        "road": {
            "surfaces": list(surfaces),
            **{
                name: road[name][..., lane].tolist()
                for name in ("friction", "falloff", "patch_x", "patch_y", "curvature")
            },
        },
        "conditions": {
            name: tile["conditions"][name][lane].item() for name in tile["conditions"].dtype.names
        },
    }

"""The rigs by name, and how a user's keywords become their parameters."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel

from vehgym.lab.converter import CONVERTER
from vehgym.lab.definition import Outcome, Rig, RigParams
from vehgym.lab.driveline import DRIVELINE
from vehgym.lab.front_drive import FRONT_DRIVE
from vehgym.lab.gears import GEAR_PAIR, PLANETARY
from vehgym.lab.longitudinal import LONGITUDINAL
from vehgym.lab.ride import HALF_CAR, HALF_CAR_4DOF, QUARTER_CAR, RideParams
from vehgym.params.assets import FOLDERS, read_asset
from vehgym.params.files import merge, unknown, validate
from vehgym.params.vehicle import Vehicle, load_vehicle
from vehgym.sim.recording import Recording

_POWERTRAIN = (DRIVELINE, CONVERTER, GEAR_PAIR, PLANETARY, LONGITUDINAL, FRONT_DRIVE)
RIGS = {each.name: each for each in (*_POWERTRAIN, QUARTER_CAR, HALF_CAR, HALF_CAR_4DOF)}


def rig(name: str, /, **overrides: Any) -> Recording:
    """Run a test rig, and record it every 10 ms. `meta["figures"]` holds its key figures.

    Keywords override its parameters. A part such as `gearbox` takes a name or a file in its place,
    or a dictionary of changes. A ride rig's `vehicle` fills in that car's masses and springs.
    """
    chosen = get_rig(name)
    params = load_params(chosen, overrides)
    return to_recording(chosen, params, chosen.run(params))


def get_rig(name: str) -> Rig:
    if not isinstance(name, str) or name not in RIGS:
        raise unknown("rig", name, RIGS)
    return RIGS[name]


def load_params(chosen: Rig, overrides: Mapping[str, Any]) -> RigParams:
    """A key with dots, such as "engine.power", reaches into a part."""
    data = read_asset("rig", chosen.name)[0]
    if "vehicle" in overrides and issubclass(chosen.params, RideParams):
        overrides = dict(overrides)
        if not isinstance(source := overrides.pop("vehicle"), str | os.PathLike | Vehicle):
            raise ValueError(f"vehicle must be a name or a TOML file, not {source!r}")
        data = merge(data, chosen.params.values_of(load_vehicle(source)))
    for key in sorted(overrides, key=lambda key: key.count(".")):  # a part, then changes to it
        (name, *inner), value = key.split("."), _plain(overrides[key])
        if name not in chosen.params.model_fields:
            raise unknown(f"{chosen.name} parameter", name, chosen.params.model_fields)
        if name in FOLDERS and not inner and isinstance(value, str | os.PathLike):
            data[name] = read_asset(name, value)[0]
            continue
        for part in reversed(inner):
            value = {part: value}
        data = merge(data, {name: value})
    return validate(chosen.params, data, f"rig {chosen.name}")


def to_recording(chosen: Rig, params: RigParams, outcome: Outcome) -> Recording:
    channels = {name: channel.value for name, channel in outcome.channels.items()}
    if not all(np.isfinite(values).all() for values in channels.values()):
        raise ValueError(f"rig {chosen.name} diverged: shorten dt, or use larger inertias")
    return Recording(
        {"time": outcome.time, **channels},
        {"time": "s", **{name: channel.si_unit for name, channel in outcome.channels.items()}},
        {
            "rig": chosen.name,
            "parameters": params.model_dump(),
            "figures": {name: _plain(figure.value) for name, figure in outcome.figures.items()},
            "sweep": {name: _plain(figure.value) for name, figure in outcome.sweep.items()},
            "figure_units": {name: figure.si_unit for name, figure in outcome.figures.items()},
            "columns": dict(outcome.columns),
            "notes": list(outcome.notes),
        },
        outcome.columns,
    )


def _plain(value: Any) -> Any:
    """As TOML would give it: NumPy's values and tuples become numbers and lists."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping | BaseModel):
        return {key: _plain(item) for key, item in dict(value).items()}
    return value

"""A user's tire measurements: slip, slip angle, load and the two forces."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vehgym.params.files import unknown
from vehgym.params.table import Column, Table, read_table
from vehgym.params.units import ANGLE, FORCE, RATIO, squash
from vehgym.storage import PathLike

_AIRBORNE = 0.02  # share of the usual load below which a row says nothing
_MOST_SLIP, _LEAST_BARE_LOAD, _MOST_FRICTION = 3.0, 50.0, 5.0


def _column(name: str, units: tuple, aliases: str) -> Column:
    return Column(name, units, tuple(aliases.split()), required=name == "fz")


_COLUMNS = (
    _column(
        "slip", RATIO, "kappa κ sr sl sx slipratio longslip longitudinalslip wheelslip schlupf"
    ),
    _column("slip_angle", ANGLE, "alpha α sa sideslip sideslipangle schräglaufwinkel"),
    _column(
        "fz", FORCE, "load normalload normalforce verticalload verticalforce wheelload radlast"
    ),
    _column("fx", FORCE, "longforce longitudinalforce tractiveforce brakingforce längskraft"),
    _column("fy", FORCE, "latforce lateralforce sideforce corneringforce seitenkraft"),
)
_SI = {"slip": "ratio", "slip_angle": "rad", "fz": "N", "fx": "N", "fy": "N"}
Fault = Callable[..., ValueError]  # from a cause, and perhaps a row


@dataclass(frozen=True, eq=False)
class TireData:
    """In SI units and vehgym's signs. A slip that was not given is zero, and such a force NaN."""

    slip: np.ndarray
    slip_angle: np.ndarray
    load: np.ndarray
    forces: np.ndarray  # fx and fy, shape (2, n)
    notes: tuple[str, ...] = ()  # what was taken for granted, turned over or left out


def read_tire_data(
    source: PathLike | Mapping[str, ArrayLike], braking_positive: bool = False
) -> TireData:
    """From a table file, or from arrays in SI units under the columns' plain names."""
    if isinstance(source, Mapping):
        return _convert(_as_columns(source), braking_positive, [], _fault_in_arrays)
    table = read_table(source, _COLUMNS)
    columns = {name: series.values for name, series in table.columns.items()}
    return _convert(columns, braking_positive, _check_units(table), table.error)


def _as_columns(arrays: Mapping[str, ArrayLike]) -> dict[str, np.ndarray]:
    for name in arrays.keys() - _SI.keys():
        raise unknown("column", name, _SI)
    spread = np.broadcast_arrays(*(np.asarray(values, float) for values in arrays.values()))
    return {name: values.ravel() for name, values in zip(arrays, spread, strict=True)}


def _fault_in_arrays(cause: str, row: int | None = None) -> ValueError:
    return ValueError(cause if row is None else f"row {row}: {cause}")


def _check_units(table: Table) -> list[str]:
    """A plain name with no unit means SI, as everywhere in vehgym; any other heading needs one."""
    bare = []
    for column in _COLUMNS:
        if (series := table.columns.get(column.name)) is None or series.unit:
            continue
        in_kilonewtons = column.name == "fz" and np.abs(series.values).max() < _LEAST_BARE_LOAD
        if squash(series.heading) not in column.names or in_kilonewtons:
            names = " or ".join(f"'{series.heading} ({unit.name})'" for unit in column.units[:2])
            raise table.error(f"{series.heading!r} has no unit; name the column {names}")
        bare.append(f"{series.heading} ({_SI[column.name]})")
    return [f"Columns without a unit were read as {', '.join(bare)}."] if bare else []


def _convert(
    columns: dict[str, np.ndarray], braking_positive: bool, notes: list[str], fault: Fault
) -> TireData:
    if "fz" not in columns or not any(
        pair <= columns.keys() for pair in ({"slip", "fx"}, {"slip_angle", "fy"})
    ):
        raise fault(
            "a fit needs the column fz, with slip and fx or with slip_angle and fy;"
            f" found {', '.join(columns) or 'none'}"
        )
    _check_ranges(columns, fault)
    for name in (name for name in _SI if name not in columns):
        outcome = "it counts as zero" if name.startswith("slip") else "it is not fitted"
        notes.append(f"There is no {name} column, so {outcome}.")
    load = columns["fz"]
    if load.size and np.median(load) < 0.0:
        load = -load
        notes.append("fz is negative, as in SAE axes, and was turned over.")
    if not (load > 0.0).any():
        raise fault("no row has any load")
    usual = np.median(load[load > 0.0])
    if (pulling := load < -0.5 * usual).any():
        raise fault("fz has the other sign than in most rows", int(pulling.argmax()))
    kept = load > _AIRBORNE * usual
    if not kept.all():
        notes.append(f"Rows with next to no load were left out: {np.sum(~kept)}.")

    slip, angle, fx, fy = (
        columns.get(name, np.full(len(load), absent))[kept]
        for name, absent in (("slip", 0.0), ("slip_angle", 0.0), ("fx", np.nan), ("fy", np.nan))
    )
    if braking_positive:
        slip = -slip
    elif slip.min() >= 0.0 and slip.max() > 0.0:
        notes.append("No slip is negative, so all rows count as driving; see --braking-positive.")
    if _opposed(slip, fx):
        if not braking_positive:
            raise fault(
                "fx runs against slip, and both must be negative in braking; if slip is"
                " positive in braking, say so with --braking-positive (braking_positive=True)"
            )
        fx = -fx
    if _opposed(angle, -fy):
        fy = -fy
        notes.append("fy rises with the slip angle, and was turned over.")
    forces = np.array([fx, fy])
    if np.mean(np.abs(forces) > _MOST_FRICTION * load[kept]) > 0.1:
        raise fault(f"forces are over {_MOST_FRICTION:g} times the load; check their units")
    return TireData(slip, angle, load[kept], forces, tuple(notes))


def _check_ranges(columns: Mapping[str, np.ndarray], fault: Fault) -> None:
    limits = {
        "slip": (_MOST_SLIP, "; for percent, name the column 'slip (%)'"),
        "slip_angle": (0.5 * math.pi, " rad; for degrees, name the column 'slip_angle (deg)'"),
    }
    for name, values in columns.items():
        most, advice = limits.get(name, (1e9, " N"))
        if (beyond := ~(np.abs(values) <= most)).any():
            raise fault(f"{name} must lie within ±{most:.3g}{advice}", int(beyond.argmax()))


def _opposed(slip: np.ndarray, force: np.ndarray) -> bool:
    """Whether the signs disagree, by far more than chance. Large slips count most."""
    votes = slip * np.sign(np.nan_to_num(force))
    return bool(votes.sum() < -min(4.0 * np.linalg.norm(votes), 0.8 * np.abs(votes).sum()))

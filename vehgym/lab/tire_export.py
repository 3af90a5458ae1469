"""A tire's table for other programs: floating or fixed point, as arrays, CSV or a C header."""

import re
import textwrap
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from string import Template

import numpy as np
from numpy.typing import ArrayLike

from vehgym.params.tire import Tire, load_tire
from vehgym.physics.tire_table import FINE, LOADS, ONE, PER_DOUBLING, REACH
from vehgym.sim import tire_model
from vehgym.sim.tire_arrays import Forces
from vehgym.sim.tire_model import Source
from vehgym.storage import PathLike, replacing, write_archive

SUFFIXES = (".npz", ".csv", ".h")
SLIP_ONE = 1 << 16  # the integer for a slip, or a tangent of the slip angle, of one
_FINE, _REACH = round(FINE * SLIP_ONE), round(REACH * SLIP_ONE)
_SHARE_BITS = 10  # of a position within its cell
_WHOLE = 1 << _SHARE_BITS
_MOST_NODES = 32


@dataclass(frozen=True, eq=False)
class TireTable:
    """Force over load on dry, by load, tan α from zero up, slip, and then fx or fy."""

    source: Source
    top_load: int  # N
    steps: int  # nodes to each doubling of slip
    values: np.ndarray  # float32, or int16 in units of 1/8192

    @property
    def fixed(self) -> bool:
        return self.values.dtype == np.int16

    @property
    def axes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return tire_model.table_axes(self.top_load, len(self.values), self.steps)

    def look_up(self, slip: ArrayLike, tan_alpha: ArrayLike, load: ArrayLike) -> Forces:
        """fx and fy [N] by linear interpolation. Inputs past the table count as at its edge."""
        from scipy.interpolate import interpn

        if self.fixed:
            x, y = (np.rint(np.clip(each, -REACH, REACH) * SLIP_ONE) for each in (slip, tan_alpha))
            return self.look_up_integers(x, y, np.rint(load))
        given = zip((load, np.abs(tan_alpha), slip), self.axes, strict=True)
        point = np.broadcast_arrays(*(np.clip(x, axis[0], axis[-1]) for x, axis in given))
        ratios = interpn(self.axes, self.values, np.stack(point, axis=-1))
        fx, fy = np.moveaxis(ratios.reshape(*point[0].shape, 2), -1, 0) * np.maximum(load, 0.0)
        return fx, fy * np.sign(tan_alpha)

    def look_up_integers(self, slip: ArrayLike, tan_alpha: ArrayLike, load: ArrayLike) -> Forces:
        """What the C header computes: whole newtons, from slips in units of 1/65536."""
        if not self.fixed:
            raise ValueError("only a fixed-point table can be read in integers")
        slip, tan_alpha, load = np.array(np.broadcast_arrays(slip, tan_alpha, load), np.int64)
        load, (planes, rows, _, _) = np.maximum(load, 0), self.values.shape
        level = np.minimum(load, self.top_load - 1) * (planes - 1) * _WHOLE // self.top_load
        (cell, along), (row, across) = self._locate(slip), self._locate(tan_alpha)
        plane, side = level >> _SHARE_BITS, np.where(slip < 0, -1, 1)
        inner = rows - 1 + side * cell

        def on_row(plane: np.ndarray, row: np.ndarray) -> np.ndarray:
            near, far = (
                self.values[plane, row, at].astype(np.int64) for at in (inner, inner + side)
            )
            return _blend(near, far, along)

        def on_plane(plane: np.ndarray) -> np.ndarray:
            return _blend(on_row(plane, row), on_row(plane, row + 1), across)

        ratios = _blend(on_plane(plane), on_plane(plane + 1), level % _WHOLE)
        fx, fy = np.moveaxis(np.sign(ratios) * (np.abs(ratios) * load[..., None] // ONE), -1, 0)
        return fx, np.where(tan_alpha < 0, -fy, fy)

    def _locate(self, slip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size = np.minimum(np.abs(slip), _REACH - 1) + _FINE
        doubling = np.frexp(size // _FINE)[1].astype(np.int64) - 1
        within = (size - (_FINE << doubling)) * self.steps >> doubling
        position = doubling * self.steps * _WHOLE + within
        return position >> _SHARE_BITS, position % _WHOLE

    def error(self) -> float:
        """The largest gap to the source over its peak force at that load, in the cells' middles.

        It covers slips to ±1, slip angles to 45°, and all loads from the middle of the first cell.
        """
        loads, *slips = (np.sort(np.r_[axis, 0.5 * (axis[1:] + axis[:-1])]) for axis in self.axes)
        load, tan_alpha, slip = np.ix_(loads[1:], *(axis[np.abs(axis) <= 1.0] for axis in slips))
        worst = 0.0
        for each in load:  # one at a time, to spare memory
            exact = np.array(self.source(slip, tan_alpha, each))
            gap = np.abs(self.look_up(slip, tan_alpha, each) - exact).max()
            worst = max(worst, float(gap / np.abs(exact).max()))
        return worst

    def save(self, path: PathLike) -> None:
        """Write .npz or .csv, or .h if the table is in fixed point."""
        suffix, one = check_suffix(path), ONE if self.fixed else 1
        axes = dict(zip(("load", "tan_alpha", "slip"), self.axes, strict=True))
        ratios = {"fx_per_load": self.values[..., 0], "fy_per_load": self.values[..., 1]}
        if suffix == ".npz":
            write_archive(path, "tire table", 1, {}, {**axes, **ratios, "one": np.array(one)})
            return
        with replacing(path) as scratch:
            if suffix == ".h":
                scratch.write_text(self.c_header(Path(path).stem), encoding="ascii")
                return
            columns = [*np.meshgrid(*axes.values(), indexing="ij"), *ratios.values()]
            unit = f" (1/{one})" * self.fixed
            header = f"load (N),tan_alpha,slip,fx_per_load{unit},fy_per_load{unit}"
            rows = np.stack(columns, axis=-1).reshape(-1, len(columns))
            np.savetxt(scratch, rows, "%.9g", ",", header=header, comments="")

    def c_header(self, name: str) -> str:
        """C99 whose identifiers start with `name`, less whatever C does not allow in one."""
        if not self.fixed:
            raise ValueError("a C header holds a fixed-point table")
        name = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
        name = name if name[:1].isalpha() else f"tire_{name}".rstrip("_")
        numbers = textwrap.wrap(", ".join(map(str, self.values.ravel().tolist())), 96)
        template = resources.files("vehgym.lab").joinpath("tire_table.h.in").read_text("ascii")
        return Template(template).substitute(
            name=name,
            NAME=name.upper(),
            slip_one=SLIP_ONE,
            one=ONE,
            fine=_FINE,
            reach=_REACH,
            steps=self.steps,
            cells=self.values.shape[1] - 1,
            loads=len(self.values),
            top_load=self.top_load,
            entries="\n    ".join(numbers),
        )


def make_table(
    tire: PathLike | Tire, fixed: bool = False, steps: int = PER_DOUBLING, loads: int = LOADS
) -> TireTable:
    """By default on the nodes that the environments use."""
    for name, count, least in (("steps", steps, 1), ("loads", loads, 2)):
        if count not in range(least, _MOST_NODES + 1):
            raise ValueError(f"{name} must be from {least} to {_MOST_NODES}, not {count}")
    tire = load_tire(tire)
    source, top = tire_model.table_source(tire), round(tire_model.table_load(tire))
    ratios = tire_model.tabulate(source, top, loads, steps)
    values = tire_model.to_entries(ratios) if fixed else ratios.astype(np.float32)
    return TireTable(source, top, steps, values)


def check_suffix(path: PathLike) -> str:
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise ValueError(f"cannot write {path}: a table's name ends in {', '.join(SUFFIXES)}")
    return suffix


def _blend(start: np.ndarray, end: np.ndarray, share: np.ndarray) -> np.ndarray:
    share = share[..., None]
    return (start * (_WHOLE - share) + end * share + _WHOLE // 2) >> _SHARE_BITS

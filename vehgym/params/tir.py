"""Magic Formula coefficients, and the `.tir` property files that hold them."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import Field

from vehgym.params.files import Params, validate
from vehgym.params.units import FORCE, LENGTH, TIME, Unit, find_unit
from vehgym.physics.magic import slope_x, slope_y
from vehgym.storage import PathLike

MAX_TIR_BYTES = 1 << 20
_LOAD_RANGE = 2.5  # nominal loads up to which a file without FZMAX is trusted
_ENTRY = re.compile(r"""\s*(\w+)\s*=\s*(?:'([^']*)'|"([^"]*)"|([^$!]*))""")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([ed][+-]?\d+)?", re.IGNORECASE | re.ASCII)
_FIT_TYPES = {5: "MF 5.0", 51: "MF 5.1", 60: "MF 6.0", 61: "MF 6.1", 62: "MF 6.2"}
_MF_52 = (6, 21, 52)

# Each scaling factor, and the coefficients that it multiplies.
_SCALED = {
    "LCX": "pcx1",
    "LMUX": "pdx1 pdx2 pvx1 pvx2",
    "LEX": "pex1 pex2 pex3",
    "LKX": "pkx1 pkx2",
    "LHX": "phx1 phx2",
    "LVX": "pvx1 pvx2",
    "LCY": "pcy1",
    "LMUY": "pdy1 pdy2 pvy1 pvy2",
    "LEY": "pey1 pey2",
    "LKY": "pky1",
    "LHY": "phy1 phy2",
    "LVY": "pvy1 pvy2",
    "LXAL": "rbx1",
    "LYKA": "rby1",
    "LVYKA": "rvy1 rvy2",
}
_OFFSETS = "phx1 phx2 pvx1 pvx2 phy1 phy2 pvy1 pvy2 pey3 rhx1 rby3 rvy1 rvy2"
_REQUIRED = ("FNOMIN", "UNLOADED_RADIUS", "PCX1", "PDX1", "PKX1", "PCY1", "PDY1", "PKY1", "PKY2")


def _term(limit: float = 100.0) -> Any:
    return Field(0.0, ge=-limit, le=limit)


class MagicFormula(Params):
    """In SI units and ISO signs, with the scaling factors multiplied in.

    Vertical stiffness and damping, and rolling resistance, are zero where the file gives none.
    """

    nominal_load: float = Field(ge=1.0, le=1e6)
    max_load: float = Field(gt=0.0)  # above it, force over load stays as it is there
    radius: float = Field(gt=0.0)  # rolling, at the nominal load
    vertical_stiffness: float = Field(0.0, ge=0.0)
    vertical_damping: float = Field(0.0, ge=0.0)
    rolling_resistance: float = Field(0.0, ge=0.0)
    has_combined: bool = True  # or else the r-terms are a friction ellipse of vehgym's making

    pcx1: float = Field(ge=0.5, le=3.0)
    pdx1: float = Field(ge=0.02, le=3.5)
    pdx2: float = _term()
    pex1: float = _term()
    pex2: float = _term()
    pex3: float = _term()
    pex4: float = _term(1e4)
    pkx1: float = Field(ge=0.5, le=500.0)
    pkx2: float = _term(500.0)
    pkx3: float = _term(10.0)
    phx1: float = _term(1.0)
    phx2: float = _term(1.0)
    pvx1: float = _term(1.0)
    pvx2: float = _term(1.0)
    rbx1: float = _term(1e3)
    rbx2: float = _term(1e3)
    rcx1: float = _term(3.0)
    rex1: float = _term()
    rex2: float = _term()
    rhx1: float = _term(1.0)

    pcy1: float = Field(ge=0.5, le=3.0)
    pdy1: float = Field(ge=0.02, le=3.5)
    pdy2: float = _term()
    pey1: float = _term()
    pey2: float = _term()
    pey3: float = _term(1e4)
    pky1: float = Field(ge=-1e6, le=-0.5)
    pky2: float = Field(ge=0.05, le=1e5)
    phy1: float = _term(1.0)
    phy2: float = _term(1.0)
    pvy1: float = _term(1.0)
    pvy2: float = _term(1.0)
    rby1: float = _term(1e3)
    rby2: float = _term(1e3)
    rby3: float = _term(2.0)
    rcy1: float = _term(3.0)
    rey1: float = _term()
    rey2: float = _term()
    rhy1: float = _term(1.0)
    rhy2: float = _term(1.0)
    rvy1: float = _term()
    rvy2: float = _term()
    rvy4: float = _term(1e3)
    rvy5: float = _term(5.0)
    rvy6: float = _term(1e3)

    def symmetric(self) -> Self:
        """Without the terms that give a force at zero slip, or tell left from right."""
        return self.model_copy(update=dict.fromkeys(_OFFSETS.split(), 0.0))


_COEFFICIENTS = [name for name in MagicFormula.model_fields if name[-1].isdigit()]


class _Entry(NamedTuple):
    line: int
    text: str


class _File:
    """The `NAME = value` lines of a file. Those under [UNITS] are named `UNITS.NAME`."""

    def __init__(self, text: str) -> None:
        self._entries: dict[str, list[_Entry]] = {}
        prefix = ""
        for line, content in enumerate(text.split("\n"), 1):
            if content.lstrip().startswith("["):
                prefix = "UNITS." if content.strip("[ \t").upper().startswith("UNITS") else ""
            elif found := _ENTRY.match(content):
                entry = _Entry(line, (found[2] or found[3] or found[4] or "").strip())
                self._entries.setdefault(prefix + found[1].upper(), []).append(entry)
            elif (word := content.upper().split()[:1]) and word[0].lower() in _COEFFICIENTS:
                raise ValueError(f"line {line}: {word[0]} lacks its = sign")

    def entry(self, name: str) -> _Entry | None:
        if name not in self._entries:
            return None
        first, *others = self._entries[name]
        for other in others:
            if other.text != first.text:
                raise ValueError(f"lines {first.line} and {other.line} each give another {name}")
        return first

    def number(self, name: str, default: float = 0.0) -> float:
        entry = self.entry(name)
        if entry is None:
            return default
        if _NUMBER.fullmatch(entry.text):
            value = float(entry.text.lower().replace("d", "e"))  # as Fortran writes it
            if abs(value) < 1e30:
                return value
        raise ValueError(
            f"line {entry.line}: {name} must be a number such as 1.5e-3, not {entry.text[:40]!r}"
        )

    def unit(self, name: str, units: tuple[Unit, ...]) -> float:
        entry, names = self.entry(f"UNITS.{name}"), ", ".join(unit.name for unit in units)
        if entry is None:
            raise ValueError(f"its [UNITS] section must give {name}, as one of {names}")
        if unit := find_unit(entry.text, units):
            return unit.scale
        raise ValueError(f"line {entry.line}: unknown unit {entry.text[:40]!r}; use one of {names}")


def read_tir(path: PathLike) -> MagicFormula:
    """Read a PAC2002 or MF 5.2 tire property file."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_TIR_BYTES:
            raise ValueError(f"larger than the limit of {MAX_TIR_BYTES >> 20} MiB")
        # Names and numbers are ASCII, so a stray byte in a comment need not stop the reading.
        file = _File(path.read_text(encoding="utf-8-sig", errors="replace"))
        _check_version(file)
        if missing := [name for name in _REQUIRED if file.entry(name) is None]:
            raise ValueError(f"it lacks {', '.join(missing)}")
        fields = {**_dimensions(file), **_coefficients(file)}
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror or error}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return validate(MagicFormula, _with_combined(validate(MagicFormula, fields, path)), path)


def _check_version(file: _File) -> None:
    named = file.entry("PROPERTY_FILE_FORMAT")
    if file.entry("FITTYP"):
        fit = file.number("FITTYP")
        if fit in _MF_52:
            return
        version = f"{_FIT_TYPES.get(int(fit), 'another model')} (FITTYP = {fit:g})"
    elif named is None:
        raise ValueError(
            "read as UTF-8 text, it has neither PROPERTY_FILE_FORMAT nor FITTYP,"
            " one of which names the model in a tire property file"
        )
    elif named.text.upper() == "PAC2002":
        return
    else:
        version = repr(named.text[:40])
    raise ValueError(f"its model is {version}; only PAC2002 and MF 5.2 are read")


def _dimensions(file: _File) -> dict[str, float]:
    meter, newton = file.unit("LENGTH", LENGTH), file.unit("FORCE", FORCE)
    unscaled = file.number("FNOMIN") * newton
    load = unscaled * file.number("LFZO", 1.0)
    if min(unscaled, load) <= 0.0:
        raise ValueError("FNOMIN and LFZO must be positive")
    max_load = file.number("FZMAX") * newton or _LOAD_RANGE * load
    if max_load < load:
        raise ValueError("FZMAX lies below the nominal load, FNOMIN times LFZO")
    stiffness = file.number("VERTICAL_STIFFNESS") * newton / meter
    damping = file.number("VERTICAL_DAMPING") * newton / meter
    radius, ratio = file.number("UNLOADED_RADIUS") * meter, load / unscaled
    if stiffness > 0.0:
        squeeze = file.number("DREFF") * math.atan(file.number("BREFF") * ratio)
        radius -= unscaled / stiffness * (squeeze + file.number("FREFF") * ratio)
    return {
        "nominal_load": load,
        "max_load": max_load,
        "radius": radius,
        "vertical_stiffness": stiffness,
        "vertical_damping": damping and damping * file.unit("TIME", TIME),
        "rolling_resistance": abs(file.number("QSY1") * file.number("LMY", 1.0)),
    }


def _coefficients(file: _File) -> dict[str, float]:
    terms = {name: file.number(name.upper()) for name in _COEFFICIENTS}

    def scale(names: str, factor: float) -> None:
        terms.update({name: terms[name] * factor for name in names.split()})

    for factor, names in _SCALED.items():
        scale(names, file.number(factor, 1.0))
    # Fitting tools land on either sign of these, for the same curves.
    scale("pdy1 pdy2 rvy1 rvy2", math.copysign(1.0, terms["pdy1"]))
    scale("pky1 pky2", math.copysign(1.0, terms["pky2"]))
    # In Pacejka's own axes y points right, and a positive slip angle gives a positive force.
    scale("pky1 pvy1 pvy2 rvy1 rvy2", -math.copysign(1.0, terms["pky1"]))
    return terms


def _with_combined(formula: MagicFormula) -> Mapping[str, Any]:
    """Without combined-slip terms, a locked wheel would still steer.

    These weights share the grip by the two slips, each over the slip that would use all of it.
    """
    fields = formula.model_dump()
    along, across = slope_x(formula, 0.0) / formula.pdx1, slope_y(formula, 0.0) / formula.pdy1
    if not formula.rbx1 * formula.rcx1:
        fields |= {"rbx1": across, "rbx2": along, "rcx1": 1.0, "has_combined": False}
    if not formula.rby1 * formula.rcy1:
        fields |= {"rby1": along, "rby2": across, "rcy1": 1.0, "has_combined": False}
    return fields

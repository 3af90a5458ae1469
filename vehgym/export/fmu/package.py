"""Building an FMU and packing it."""

import hashlib
import tempfile
import uuid
import zipfile
from importlib import resources
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numba
import numpy as np

from vehgym.export.c_text import c_list, c_string
from vehgym.export.fmu.car import describe_car
from vehgym.export.fmu.description import describe
from vehgym.export.fmu.model import Model
from vehgym.export.fmu.native import Toolchain, compile_object, find_toolchain, link
from vehgym.export.fmu.tire import describe_tire
from vehgym.extras import require
from vehgym.params.files import unknown
from vehgym.params.surface import Surface, load_surface
from vehgym.params.vehicle import Vehicle, load_vehicle
from vehgym.sim.conditions import Condition
from vehgym.sim.layout import LANES, TICK
from vehgym.sim.model import DEFAULT_STEP
from vehgym.storage import PathLike, check_name, check_writable, replacing

KINDS = ("car", "declutched", "tire")


def export_fmu(
    out: PathLike,
    vehicle: PathLike | Vehicle = "sedan",
    kind: str = "car",
    surface: PathLike | Surface = "dry",
    dt: float = DEFAULT_STEP,
    platform: str | None = None,
) -> None:
    """Write an FMI 2.0 co-simulation FMU of the car, the car without its driveline, or the tire.

    `dt` is the longest physics step. `platform` is this machine's, or "win64".
    """
    if kind not in KINDS:
        raise unknown("kind of FMU", kind, KINDS)
    check_name(out, "an FMU", ".fmu")
    car, ground = load_vehicle(vehicle), load_surface(surface)
    if kind != "tire":
        model = describe_car(car, ground, dt, kind == "car" and car.driveline is not None)
    elif dt == DEFAULT_STEP:
        model = describe_tire(car, ground)
    else:
        raise ValueError("the tire FMU gives steady forces, so it takes no dt")
    headers, tools = fmi_headers(), find_toolchain(platform)
    check_writable(out)

    entries: dict[str, tuple[Any, Any]] = {"vehgym_start": (model.start, numba.void)}
    if model.tick:
        entries["vehgym_tick"] = model.tick, numba.intc
    code = compile_object(entries, (model.layout.dtype, model.setup.dtype), tools.triple)
    # It is the same for the same model, so that a host keeps its wiring when the FMU is rebuilt.
    digest = hashlib.sha256(describe(model, "") + _header(model, "").encode()).digest()
    guid = f"{{{uuid.UUID(bytes=digest[:16])}}}"
    members = {
        "modelDescription.xml": describe(model, guid),
        f"binaries/{tools.platform}/{model.identifier}{tools.suffix}": _build_library(
            code, _header(model, guid), headers, tools, model.identifier
        ),
    }
    with replacing(out) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def fmi_headers() -> Path:
    """The standard's headers, as FMPy carries them."""
    require("fmu")
    return Path(getattr(find_spec("fmpy"), "origin", "")).parent / "c-code"


def _build_library(code: bytes, header: str, headers: Path, tools: Toolchain, name: str) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shim, core, library = folder / "fmi2.c", folder / "core.o", folder / f"{name}{tools.suffix}"
        shim.write_bytes(resources.files(__package__).joinpath("fmi2.c").read_bytes())
        core.write_bytes(code)
        (folder / "model.h").write_text(header, "ascii")
        link(tools, (shim, core), (headers,), library)
        return library.read_bytes()


def _header(model: Model, guid: str) -> str:
    """What fmi2.c needs to know of one model."""
    layout, setup = model.layout, model.setup.tobytes()
    words = np.frombuffer(setup + bytes(-len(setup) % 8), np.uint64).tolist()
    rows = [
        f"    {{{c_string(v.name)}, {v.causality.upper()}, {v.kind.upper()}, {v.index},"
        f" {', '.join(map(repr, v.limits))}}},"
        for v in model.variables
    ]
    defaults = [
        f"{{{row * LANES},{float(signal.default)!r}}}"
        for path, signal in layout.signals.items()
        if isinstance(signal, Condition)
        for row in layout.rows([path]).tolist()
    ]
    return "\n".join(
        [
            f"#define GUID {c_string(guid)}",
            f"#define HAS_STATE {int(model.tick is not None)}",
            f"#define TICK {TICK!r}",
            f"#define TILE_NUMBERS {layout.dtype.itemsize // 8}",
            f"#define SETTABLE {sum(v.causality != 'output' for v in model.variables)}",
            "static const Variable VARIABLES[] = {",
            *rows,
            "};",
            f"static const Default DEFAULTS[] = {{\n{c_list(defaults)}\n}};",
            f"static const uint64_t SETUP[] = {{\n{c_list(f'{word:#x}u' for word in words)}\n}};\n",
        ]
    )

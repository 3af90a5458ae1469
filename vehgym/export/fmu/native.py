"""From numba functions to a shared library that needs no Python."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import binding as llvm

from vehgym.params.files import unknown
from vehgym.physics.compiler import OPTIONS

_HERE = {"linux": "linux64", "darwin": "darwin64", "win32": "win64"}.get(sys.platform, sys.platform)
_LIBRARIES = {  # each platform's suffix, and what makes the linker refuse a missing symbol
    "linux64": (".so", ("-fPIC", "-Wl,--no-undefined")),
    "darwin64": (".dylib", ("-fPIC",)),
    "win64": (".dll", ("-static",)),
}
_MINGW = "x86_64-w64-mingw32-gcc"
_ADVICE = {
    "linux64": "install GCC (on Debian or Ubuntu: apt install gcc)",
    "darwin64": "install the command line tools (xcode-select --install)",
    "win64": "install MinGW-w64 (on Debian or Ubuntu: apt install gcc-mingw-w64-x86-64)",
}


@dataclass(frozen=True)
class Toolchain:
    platform: str  # as FMI names it
    triple: str
    command: list[str]

    @property
    def suffix(self) -> str:
        return _LIBRARIES[self.platform][0]


def find_toolchain(target: str | None = None) -> Toolchain:
    """For this machine, or for Windows from any machine. `CC` names another compiler."""
    target = target or _HERE
    possible = [name for name in _LIBRARIES if name in (_HERE, "win64")]
    if target not in possible:
        raise unknown("platform", target, possible)
    windows = target == "win64"
    if windows and platform.machine().lower() not in ("x86_64", "amd64"):
        raise ValueError("an FMU for win64 can be built only on an x86-64 machine")
    named = shlex.split(os.environ.get("CC", ""), posix=os.name != "nt")
    candidates = [named] if named else [[_MINGW]] if windows else [["cc"], ["gcc"], ["clang"]]
    for command in candidates:
        if shutil.which(command[0]):
            triple = "x86_64-w64-windows-gnu" if windows else llvm.get_process_triple()
            return Toolchain(target, triple, command)
    raise ValueError(
        f"an FMU needs a C compiler, and {candidates[0][0]} was not found:"
        f" {_ADVICE[target]}, or name one in the CC environment variable"
    )


def compile_object(
    functions: Mapping[str, tuple[Callable[..., Any], Any]],
    records: Sequence[np.dtype],
    triple: str,
) -> bytes:
    """Object code for any processor of the family, with only these names visible.

    Each function comes with the numba type of its result. In C, it takes one pointer per record.
    """
    options = {name: OPTIONS[name] for name in ("error_model", "_nrt")}
    context = llvm.create_context()
    module = llvm.parse_assembly("", context)
    for name, (function, result) in functions.items():
        compiled = numba.cfunc(result(*map(numba.from_dtype, records)), **options)(function)
        part = llvm.parse_assembly(compiled.inspect_llvm(), context)
        entry = part.get_function(compiled.native_name)
        # Hidden, or a host that loads two FMUs might bind one's calls to the other's core.
        entry.name, entry.visibility = name, "hidden"
        _internalize_all_but(name, part)
        module.link_in(part)

    target = llvm.Target.from_triple(triple)
    machine = target.create_target_machine(opt=3, reloc="pic", codemodel="small")
    module.triple, module.data_layout = triple, str(machine.target_data)
    # With every caller in sight, LLVM finds that nothing raises, and drops the calls into Python.
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    builder.getModulePassManager().run(module, builder)
    return machine.emit_object(module)


def _internalize_all_but(name: str, module: llvm.ModuleRef) -> None:
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != name:
            value.linkage = "internal"


def link(tools: Toolchain, inputs: Sequence[Path], includes: Sequence[Path], out: Path) -> None:
    command = [*tools.command, "-std=c99", "-O2", "-s", "-shared", *_LIBRARIES[tools.platform][1]]
    command += [*(f"-I{folder}" for folder in includes), *map(str, inputs), "-o", str(out), "-lm"]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise ValueError(f"cannot run {command[0]}: {error.strerror or error}") from error
    if done.returncode or not out.exists():
        raise ValueError(f"{command[0]} could not build the FMU: {done.stderr.strip()[-1500:]}")

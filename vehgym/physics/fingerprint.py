"""What a compiled function is made of, as a name for its entry in the disk cache.

numba notices edits to the function's own file only, and would run stale code after any other.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_PACKAGE = Path(__file__).parents[1]
_COMPILED_LAYERS = ("physics", "params", "sim", "ecu", "tasks", "control")
_COMPILED_MODULES = tuple(f"vehgym.{layer}." for layer in _COMPILED_LAYERS)


def fingerprint(function: Callable[..., Any]) -> str:
    """A hash of the compiled layers' sources, and of all else that `function` uses."""
    return hashlib.sha256(b"|".join([_sources(), *_parts(function, (), set())])).hexdigest()[:16]


@cache
def _sources() -> bytes:
    paths = sorted(path for name in _COMPILED_LAYERS for path in (_PACKAGE / name).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()


def _parts(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[bytes]:
    """`names` are those that the code which holds `value` looks up."""
    inner: list[Any] = []
    if isinstance(value, ModuleType):
        if (value, names) not in seen:
            seen.add((value, names))
            inner = [vars(value).get(name) for name in names]
    elif isinstance(function := getattr(value, "py_func", value), FunctionType):
        if function not in seen:
            seen.add(function)
            yield f"{function.__module__}.{function.__qualname__}".encode()
            names = function.__code__.co_names
            inner = [cell.cell_contents for cell in function.__closure__ or ()]
            if not str(function.__module__).startswith(_COMPILED_MODULES):
                inner += [function.__code__, function.__defaults__]
                inner += map(function.__globals__.get, names)
    elif isinstance(value, CodeType):
        inner = [value.co_code, value.co_names, value.co_consts]
    elif isinstance(value, tuple):
        inner = [len(value), *value]
    elif isinstance(value, np.ndarray | np.generic):
        inner = [str(value.dtype), value.shape, value.tobytes()]
    elif isinstance(value, int | float | complex | str | bytes):
        yield repr(value).encode()
    for each in inner:
        yield from _parts(each, names, seen)

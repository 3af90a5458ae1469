"""The optional dependencies, and the one error that a missing one gives."""

from importlib.util import find_spec

_MODULES = {
    "cluster": ("distributed",),
    "tensorboard": ("tensorboard",),
    "fmu": ("fmpy",),
    "onnx": ("onnx",),
    "hil": ("can", "cantools", "serial"),
}


def require(extra: str) -> None:
    if missing := [name for name in _MODULES[extra] if find_spec(name) is None]:
        raise ValueError(
            f"this needs the `{extra}` extra, and its module {missing[0]} is missing;"
            f' install it with: pip install "vehgym[{extra}]"'
        )

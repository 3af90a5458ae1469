"""A policy as one C99 file."""

import re
from importlib.metadata import version
from itertools import accumulate
from math import prod
from pathlib import Path

import numpy as np

from vehgym.control.choose import ControllerLike
from vehgym.export.c_text import c_list, c_string
from vehgym.export.network import Network, describe_network
from vehgym.storage import PathLike, check_name, replacing
from vehgym.tasks.task import OBSERVATION_LIMIT, Task

_ASCII = str.maketrans({"−": "-", "·": " ", "²": "^2", "³": "^3", "°": "deg", "ω": "omega "})

_REAL = """\
/* Compile with -DPOLICY_REAL=float for a processor that is slow at double precision. */
#ifndef POLICY_REAL
#define POLICY_REAL double
#endif
typedef POLICY_REAL real;
"""
_DENSE = """\
static void dense(const real *in, int inputs, const float *weights, const float *biases,
                  real *out, int outputs) {
    for (int o = 0; o < outputs; o++) out[o] = (real)biases[o];
    for (int i = 0; i < inputs; i++)
        for (int o = 0; o < outputs; o++) out[o] += in[i] * (real)weights[i * outputs + o];
}
"""
_CLIP = """\
static real clip(real x, real limit) { return x < -limit ? -limit : x > limit ? limit : x; }
"""
_LARGEST = """\
static int largest(const real *values, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (values[i] > values[best]) best = i;
    return best;
}
"""
_TANH = """\
/* tanh x = e / (e + 2) with e = exp(2x) - 1, found from a series at 2x / 64 by doubling. */
static real squash(real x) {
    const real size = clip(x < 0 ? -x : x, 9) / 32;
    real e = (1 + size / 6) / 120;
    e = size + size * size * (1 + size * (1 + size * (1 + 24 * size * e) / 4) / 3) / 2;
    for (int i = 0; i < 6; i++) e *= e + 2;
    return (x < 0 ? -e : e) / (e + 2);
}
"""


def export_c(
    task: str | Task, controller: ControllerLike, out: PathLike, name: str = "policy"
) -> None:
    """Write `int NAME_act(const float signals[], float action[])`, which needs no library."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise ValueError(f"name must be a letter, then letters, digits or underscores: {name!r}")
    check_name(out, "a C file", ".c", ".h")
    network = describe_network(task, controller)
    squashes = network.policy.manifest.activation == "tanh" and len(network.policy.layers) > 1
    parts = [
        _preface(network, name),
        _REAL,
        _tables(network, name),
        _CLIP,
        *([_TANH] if squashes or network.output == "tanh" else []),
        *([_LARGEST] if network.levels else []),
        _DENSE,
        _function(network, name),
    ]
    with replacing(Path(out)) as scratch:
        scratch.write_text("\n".join(parts), "ascii")


def _ascii(text: str) -> str:
    return text.translate(_ASCII).encode("ascii", "replace").decode()


def _signature(network: Network, name: str) -> str:
    signals, kind = (
        f"const float signals[{len(network.inputs)}]",
        "int" if network.levels else "float",
    )
    return f"int {name}_act({signals}, {kind} action[{len(network.actions)}])"


def _preface(network: Network, name: str) -> str:
    lines = [
        f"{network.title}. Written by vehgym {version('vehgym')}.",
        "",
        f"    {_signature(network, name)};",
        "",
        "It returns 0; or 1, with the action untouched, if a signal is NaN or infinite.",
        "It keeps no state, allocates nothing and calls no library.",
        "",
        "Signals:",
        *(f"{i:4} {p.name:26}{_ascii(p.unit):9}{p.meaning}" for i, p in enumerate(network.inputs)),
        "",
        f"Action: {network.action_meaning}",
        *(f"{index:4} {action}" for index, action in enumerate(network.actions)),
    ]
    # A task of a user's own may declare any text, and it must not end the comment.
    safe = (re.sub(r"[^ -~]|[*?\\]", " ", _ascii(line)) for line in lines)
    return "/*\n" + "".join(f" * {line}".rstrip() + "\n" for line in safe) + " */\n"


def _tables(network: Network, name: str) -> str:
    texts = {
        "signal_names": [port.name for port in network.inputs],
        "signal_units": [_ascii(port.unit) for port in network.inputs],
        "action_names": network.actions,
    }
    numbers: dict[str, np.ndarray] = {}
    for depth, (weights, biases) in enumerate(network.policy.layers):
        numbers |= {f"weights_{depth}": weights, f"biases_{depth}": biases}
    lines = [
        f"const int {name}_signal_count = {len(network.inputs)};",
        f"const int {name}_action_count = {len(network.actions)};",
    ]
    for table, each in texts.items():
        entries = "".join(f"    {c_string(text)},\n" for text in each)
        lines.append(f"const char *const {name}_{table}[{len(each)}] = {{\n{entries}}};")
    scales = c_list(f"(real){value!r}" for value in network.per_scale.tolist())
    lines.append(f"static const real per_scale[{len(network.inputs)}] = {{\n{scales}\n}};")
    for table, values in numbers.items():
        literals = c_list(f"{np.format_float_scientific(v, trim='0')}f" for v in values.flat)
        lines.append(f"static const float {table}[{values.size}] = {{\n{literals}\n}};")
    return "\n".join(lines) + "\n"


def _function(network: Network, name: str) -> str:
    layers, count = network.policy.layers, len(network.inputs)
    widths = [count, *(len(biases) for _, biases in layers)]
    tanh = network.policy.manifest.activation == "tanh"
    body = [
        f"real {', '.join(f'x{depth}[{width}]' for depth, width in enumerate(widths))};",
        f"for (int i = 0; i < {count}; i++) {{",
        "    if (!(signals[i] >= -3.4028234e38f && signals[i] <= 3.4028234e38f)) return 1;",
        f"    x0[i] = (real)(float)clip((real)signals[i] * per_scale[i], {OBSERVATION_LIMIT:g});",
        "}",
    ]
    for depth, width in enumerate(widths[:-1]):
        x, following = f"x{depth}", f"x{depth + 1}, {widths[depth + 1]}"
        if depth:
            activated = f"squash({x}[i])" if tanh else f"{x}[i] > 0 ? {x}[i] : 0"
            body.append(f"for (int i = 0; i < {width}; i++) {x}[i] = {activated};")
        body.append(f"dense({x}, {width}, weights_{depth}, biases_{depth}, {following});")
    body += [*_output(network, f"x{len(layers)}", widths[-1]), "return 0;"]
    return f"{_signature(network, name)} {{\n" + "".join(f"    {line}\n" for line in body) + "}\n"


def _output(network: Network, last: str, width: int) -> list[str]:
    levels = network.levels
    if network.output == "joint":
        return [
            f"const int best = largest({last}, {width});",
            *(f"action[{i}] = best / {prod(levels[i + 1 :])} % {n};" for i, n in enumerate(levels)),
        ]
    if levels:
        spans = enumerate(zip(accumulate(levels), levels, strict=True))
        return [f"action[{i}] = largest({last} + {end - n}, {n});" for i, (end, n) in spans]
    bounded = (
        f"(float)squash({last}[i])" if network.output == "tanh" else f"(float)clip({last}[i], 1)"
    )
    return [f"for (int i = 0; i < {width}; i++) action[i] = {bounded};"]

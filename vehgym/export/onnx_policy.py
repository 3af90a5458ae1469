"""A policy as an ONNX model."""

import json
from importlib.metadata import version
from itertools import accumulate, pairwise, product
from typing import Any

import numpy as np

from vehgym.control.choose import ControllerLike
from vehgym.export.network import Network, describe_network
from vehgym.extras import require
from vehgym.storage import PathLike, check_name, replacing
from vehgym.tasks.task import OBSERVATION_LIMIT, Task

_OPSET, _IR_VERSION = 13, 7  # of 2020, so that older importers read it


def export_onnx(task: str | Task, controller: ControllerLike, out: PathLike) -> None:
    """Write a model from `signals` [batch, inputs], in SI units, to `action` [batch, actions]."""
    check_name(out, "an ONNX model", ".onnx")
    require("onnx")
    from onnx import TensorProto, helper

    network, graph = describe_network(task, controller), _Graph()
    values = graph.add("Cast", "signals", to=TensorProto.DOUBLE)
    values = graph.clip(graph.add("Mul", values, network.per_scale), OBSERVATION_LIMIT)
    for precision in (TensorProto.FLOAT, TensorProto.DOUBLE):  # an env's observation is float32
        values = graph.add("Cast", values, to=precision)
    for depth, (weights, biases) in enumerate(network.policy.layers):
        if depth:
            values = graph.add(network.policy.manifest.activation.capitalize(), values)
        values = graph.add("Gemm", values, weights.astype(float), biases.astype(float))
    _add_output(graph, network, values)
    if not network.levels:
        graph.add("Cast", graph.nodes[-1].output[0], to=TensorProto.FLOAT)
    graph.nodes[-1].output[0] = "action"

    kind = TensorProto.INT64 if network.levels else TensorProto.FLOAT
    ends = ("signals", TensorProto.FLOAT, network.inputs), ("action", kind, network.actions)
    first, last = (helper.make_tensor_value_info(n, t, ["batch", len(each)]) for n, t, each in ends)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "policy", [first], [last], graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="vehgym",
        producer_version=version("vehgym"),
        doc_string=f"{network.title}. Action: {network.action_meaning}.",
    )
    facts = {
        "input_names": [port.name for port in network.inputs],
        "input_units": [port.unit for port in network.inputs],
        "input_meanings": [port.meaning for port in network.inputs],
        "action_names": network.actions,
        "action_levels": network.levels,
        "period": network.policy.manifest.period,
    }
    helper.set_model_props(model, {name: json.dumps(value) for name, value in facts.items()})
    with replacing(out) as scratch:
        scratch.write_bytes(model.SerializeToString())


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *operands: Any, **attributes: Any) -> str:
        """An operand is an earlier result's name, or a constant. Returns this result's name."""
        from onnx import helper, numpy_helper

        result = f"{operator.lower()}_{len(self.nodes)}"
        names = [o if isinstance(o, str) else f"{result}_{i}" for i, o in enumerate(operands)]
        for name, operand in zip(names, operands, strict=True):
            if not isinstance(operand, str):
                self.constants.append(numpy_helper.from_array(np.asarray(operand), name))
        self.nodes.append(helper.make_node(operator, names, [result], result, **attributes))
        return result

    def clip(self, values: str, limit: float) -> str:
        return self.add("Clip", values, np.float64(-limit), np.float64(limit))


def _add_output(graph: _Graph, network: Network, values: str) -> None:
    if network.output == "joint":
        combinations = np.array(list(product(*map(range, network.levels))), np.int64)
        graph.add("Gather", combinations, graph.add("ArgMax", values, axis=1, keepdims=0))
    elif network.levels:
        spans = pairwise([0, *accumulate(network.levels)])
        groups = [
            graph.add("Slice", values, *np.array([[a], [b], [1]], np.int64)) for a, b in spans
        ]
        graph.add("Concat", *(graph.add("ArgMax", group, axis=1) for group in groups), axis=1)
    elif network.output == "tanh":
        graph.add("Tanh", values)
    else:
        graph.clip(values, 1.0)

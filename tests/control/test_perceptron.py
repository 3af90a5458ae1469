from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from vehgym.control.perceptron import Perceptron


@given(
    widths=st.lists(st.integers(1, 70), min_size=2, max_size=5),
    rows=st.integers(0, 40),
    activation=st.sampled_from(["tanh", "relu"]),
    size=st.sampled_from([1e-3, 1.0, 100.0]),
)
def test_it_agrees_with_numpy_and_no_row_depends_on_another(widths, rows, activation, size):
    rng = np.random.default_rng(0)
    layers = [
        (rng.normal(0, a**-0.5, (a, b)).astype("f4"), rng.normal(0, size, b).astype("f4"))
        for a, b in pairwise(widths)
    ]
    inputs = rng.normal(0, size, (rows, widths[0])).astype("f4")
    activate = np.tanh if activation == "tanh" else lambda values: values.clip(0)
    expected = inputs.astype(float)
    for depth, (weights, biases) in enumerate(layers):
        expected = (activate(expected) if depth else expected) @ weights + biases
    network = Perceptron(layers, activation)
    assert network(inputs) == approx(expected, abs=1e-10)
    assert np.array_equal(network(inputs[-1:]), network(inputs)[-1:])

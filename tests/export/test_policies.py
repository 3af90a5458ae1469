import ctypes
import json
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from math import prod

import numpy as np
import onnx
import onnxruntime
import pytest

import vehgym
from vehgym.cli import main
from vehgym.control.policy import Manifest, Policy
from vehgym.export import export_c, export_onnx
from vehgym.params.files import AGENTS
from vehgym.tasks.options import resolve

STRICT = ["-std=c99", "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wdouble-promotion", "-Werror"]
CASES = [
    ("abs", {}, "tanh", "plain", (64, 64)),
    ("abs", {"action": "valves", "history": 3}, "relu", "plain", (32,)),
    ("abs", {"action": "valves"}, "relu", "joint", (32,)),
    ("esp", {"observation": "state"}, "relu", "plain", (48, 24, 16)),
    ("esp", {"action": "wheels"}, "relu", "tanh", (32, 32)),
    ("esp", {}, "tanh", "plain", ()),
    ("shift", {}, "tanh", "joint", (32, 32)),
    ("shift", {"action": "gear"}, "tanh", "plain", (16,)),
]


def make_policy(task, options=(), activation="tanh", output="plain", hidden=(8,)):
    env, rng = resolve(task, **dict(options)), np.random.default_rng(0)
    manifest = Manifest(
        env_id=env.task.env_id,
        observation_names=env.observation_names,
        observation_scales=env.observation_scales.tolist(),
        action=env.action,
        action_levels=list(env.action_levels),
        period=env.period,
        activation=activation,
        training={"note": "*/ #error users' text"},
        output=output,
    )
    last = (prod if output == "joint" else sum)(env.action_levels or [env.action_count])
    layers = [
        (
            np.float32(rng.normal(0, 1.2 / inputs**0.5, (inputs, outputs))),
            np.float32(rng.normal(0, 0.2, outputs)),
        )
        for inputs, outputs in pairwise([len(env.observation_names), *hidden, last])
    ]
    return Policy(manifest, tuple(layers))


def examples(policy):
    """1,000 sets of signals in SI units, some far beyond the clipping, and the policy's actions."""
    rng, scales = np.random.default_rng(1), np.array(policy.manifest.observation_scales)
    sizes = rng.choice([0.1, 1.0, 30.0], (1000, 1), p=[0.3, 0.5, 0.2])
    signals = np.float32(rng.normal(size=(1000, len(scales))) * sizes * scales)
    signals[0], signals[1] = 0.0, 1e30
    actions = policy(np.clip(signals / scales, -10, 10))
    if policy.manifest.action_levels:
        assert all(len(set(column)) > 1 for column in actions.T.tolist())
    else:
        assert 0.01 < np.mean(np.abs(actions) > 0.999) < 0.9
    return signals, actions


def compile_c(source):
    """Without the C library, to show that it needs none."""
    library = source.with_suffix(".so")
    alone = ["-ffreestanding", "-fno-stack-protector", "-nostdlib", "-Wl,--no-undefined"]
    flags = [*STRICT, *(alone if sys.platform == "linux" else [])]
    subprocess.run(["cc", *flags, "-shared", "-fPIC", source, "-o", library], check=True)
    return ctypes.CDLL(str(library))


def call(function, signals, action):
    return function(*(ctypes.c_void_p(array.ctypes.data) for array in (signals, action)))


@pytest.fixture(params=[*CASES, None], ids=str)
def case(request):
    if request.param is None:
        return "abs", vehgym.load_policy(AGENTS / "abs" / "policy.npz")
    return request.param[0], make_policy(*request.param)


def test_onnxruntime_gives_the_policys_actions(case, tmp_path):
    export_onnx(*case, path := tmp_path / "policy.onnx")
    onnx.checker.check_model(path, full_check=True)
    signals, expected = examples(case[1])
    (actions,) = onnxruntime.InferenceSession(path).run(["action"], {"signals": signals})
    assert actions.shape == expected.shape
    np.testing.assert_allclose(actions, expected, rtol=0, atol=1e-5)


def test_compiled_c_gives_the_policys_actions(case, tmp_path):
    export_c(*case, source := tmp_path / "policy.c")
    act, (signals, expected) = compile_c(source).policy_act, examples(case[1])
    actions = np.zeros(expected.shape, np.intc if case[1].manifest.action_levels else np.float32)
    assert not any(call(act, *pair) for pair in zip(signals, actions, strict=True))
    np.testing.assert_allclose(actions, expected, rtol=0, atol=1e-5)


def test_the_c_file_also_builds_in_single_precision(tmp_path, monkeypatch):
    policy = make_policy("abs")
    monkeypatch.setitem(globals(), "STRICT", [*STRICT, "-DPOLICY_REAL=float"])
    export_c("abs", policy, source := tmp_path / "policy.c")
    act, (signals, expected) = compile_c(source).policy_act, examples(policy)
    actions = np.zeros(expected.shape, np.float32)
    assert not any(call(act, *pair) for pair in zip(signals, actions, strict=True))
    assert 0 < np.abs(actions - expected).max() < 1e-4


def test_the_commands_name_the_inputs_and_c_refuses_nan(tmp_path, monkeypatch):
    policy = make_policy("abs", {"history": 2})
    policy.save(tmp_path / "mine.npz")
    monkeypatch.chdir(tmp_path)
    for line in ("onnx abs -c mine.npz --out a.onnx", "c abs -c mine.npz --out a.c --name brake"):
        monkeypatch.setattr(sys, "argv", ["vehgym", "export", *line.split()])
        with pytest.raises(SystemExit, match="0"):
            main()
    names = policy.manifest.observation_names
    facts = {each.key: json.loads(each.value) for each in onnx.load("a.onnx").metadata_props}
    assert facts["input_names"] == names
    assert facts["input_units"][names.index("yaw_rate[-1]")] == "rad/s"
    assert facts["action_names"] == ["valve_fl", "valve_fr", "valve_rl", "valve_rr"]

    library, texts = compile_c(tmp_path / "a.c"), ctypes.c_char_p * len(names)
    assert [name.decode() for name in texts.in_dll(library, "brake_signal_names")] == names
    assert texts.in_dll(library, "brake_signal_units")[names.index("ax")] == b"m/s^2"
    for value in (np.nan, np.inf):
        signals, action = np.zeros(len(names), np.float32), np.full(4, 7, np.float32)
        signals[-1] = value
        assert call(library.brake_act, signals, action) == 1 and (action == 7).all()


def test_an_sb3_model_exports_with_its_clipping(tmp_path):
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", vehgym.make_sb3("abs", 1), seed=0)
    model.policy.action_net.weight.data *= 300
    export_onnx("abs", model, path := tmp_path / "policy.onnx")
    signals, _ = examples(vehgym.convert(model, "abs"))
    expected, _ = model.predict(
        np.clip(signals / resolve("abs").observation_scales, -10, 10), deterministic=True
    )
    (actions,) = onnxruntime.InferenceSession(path).run(["action"], {"signals": signals})
    np.testing.assert_allclose(actions, expected, rtol=0, atol=1e-5)


def changed(**fields):
    policy = make_policy("abs")
    return replace(policy, manifest=policy.manifest.model_copy(update=fields))


@pytest.mark.parametrize("export", [export_c, export_onnx])
def test_what_cannot_be_exported_is_refused(export, tmp_path):
    names = make_policy("abs").manifest.observation_names
    for controller, message in [
        ("slip", "only a trained policy"),
        (make_policy("esp"), "trained on 'vehgym/ESP-v0'"),
        (changed(observation_names=["*/ x", *names[1:]]), "unknown observation"),
        (changed(observation_scales=[1.0] * len(names)), "other scales"),
        (changed(action="valves"), "last layer"),
    ]:
        with pytest.raises(ValueError, match=message):
            export("abs", controller, tmp_path / ("a.c" if export is export_c else "a.onnx"))
    assert not list(tmp_path.iterdir())


def test_a_c_name_must_be_an_identifier(tmp_path):
    with pytest.raises(ValueError, match="name must be"):
        export_c("abs", "agent", tmp_path / "out.c", "x; int y")


@pytest.mark.parametrize(
    ("module", "line", "extra"),
    [
        ("onnx", "export onnx abs --out a.onnx", "onnx"),
        ("fmpy", "export fmu --out a.fmu", "fmu"),
        ("can", "hil plant --interface virtual --channel test", "hil"),
        ("cantools", "hil dbc --out a.dbc", "hil"),
    ],
)
def test_a_missing_extra_says_what_to_install(module, line, extra, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr(sys, "argv", ["vehgym", *line.split()])
    with pytest.raises(SystemExit, match="2"):
        main()
    assert f'pip install "vehgym[{extra}]"' in capsys.readouterr().err

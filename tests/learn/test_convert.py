import subprocess
import sys
import zipfile

import numpy as np
import pytest
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.vec_env import VecNormalize

import vehgym
from vehgym.learn.learner import MeteredEnvs
from vehgym.learn.replay import _Adapted


@pytest.mark.parametrize(
    ("algorithm", "action", "settings"),
    [
        (sb3.PPO, "rate", {}),
        (
            sb3.A2C,
            "valves",
            {"policy_kwargs": {"activation_fn": torch.nn.ReLU, "net_arch": [9] * 6}},
        ),
        (sb3.SAC, "rate", {"buffer_size": 8}),
        (sb3.TD3, "rate", {"buffer_size": 8}),
        (sb3.DQN, "valves", {"buffer_size": 8}),
    ],
)
def test_a_converted_model_acts_as_it_does_itself(tmp_path, algorithm, action, settings):
    envs = vehgym.make_sb3("abs", 8, action=action)
    joint = algorithm is sb3.DQN
    model = algorithm("MlpPolicy", _Adapted(MeteredEnvs(envs), 1) if joint else envs, **settings)
    if hasattr(model.policy, "action_net"):
        model.policy.action_net.weight.data *= 200  # so that some actions saturate
    model.save(tmp_path / "model.zip")
    observations = np.random.default_rng(0).normal(size=(200, *envs.observation_space.shape))
    expected = model.predict(observations, deterministic=True)[0]
    expected = np.stack(np.unravel_index(expected, [3] * 4), axis=1) if joint else expected
    for source in (model, tmp_path / "model.zip"):
        policy = vehgym.convert(source, "abs", action=action)
        assert policy(observations) == pytest.approx(expected, abs=1e-5)
    scores = [vehgym.evaluate("abs", c, 2, action=action)["score"] for c in (model, policy)]
    assert np.array_equal(*scores)


def test_a_saved_policy_acts_alike_in_a_new_process(tmp_path):
    policy = vehgym.convert(sb3.PPO("MlpPolicy", vehgym.make_sb3("abs", 2)), "abs")
    policy.save(tmp_path / "policy.npz")
    observations = np.random.default_rng(0).normal(size=(50, len(policy.layers[0][0])))
    np.save(tmp_path / "in.npy", observations)
    code = "import numpy as np, vehgym; policy = vehgym.load_policy('policy.npz');"
    code += "np.save('out', policy(np.load('in.npy')))"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert np.array_equal(np.load(tmp_path / "out.npy"), policy(observations))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_layers_that_do_not_chain_and_inputs_that_are_no_numbers_are_refused():
    model = sb3.PPO("MlpPolicy", vehgym.make_sb3("abs", 2))
    with pytest.raises(ValueError, match="wheel_speed_fr is not a finite"):
        vehgym.convert(model, "abs")(np.where(np.arange(28) == 1, np.nan, 0.0))
    model.policy.action_net = torch.nn.Linear(8, 4)
    with pytest.raises(ValueError, match=r"layer 2 is .*misshapen"):
        vehgym.convert(model, "abs")


def test_what_cannot_convert_is_refused_and_nothing_in_a_file_is_run(tmp_path):
    normalized = sb3.PPO("MlpPolicy", VecNormalize(vehgym.make_sb3("abs", 2)), n_steps=32)
    normalized.learn(1).save(tmp_path / "normalized.zip")
    for source in (normalized, tmp_path / "normalized.zip"):
        with pytest.raises(ValueError, match="VecNormalize"):
            vehgym.convert(source, "abs")
    with pytest.raises(ValueError, match=r"28 inputs and 4 outputs.* needs 56 and 4"):
        vehgym.convert(sb3.PPO("MlpPolicy", vehgym.make_sb3("abs", 2)), "abs", history=2)
    with zipfile.ZipFile(tmp_path / "trap.zip", "w") as archive:
        archive.writestr("data", "{}")
        with archive.open("policy.pth", "w") as member:
            torch.save({"action_net.weight": Trap(tmp_path / "sprung")}, member)
    with pytest.raises(ValueError, match="plain tensors"):
        vehgym.convert(tmp_path / "trap.zip", "abs")
    assert not (tmp_path / "sprung").exists()

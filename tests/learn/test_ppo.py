import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from stable_baselines3 import PPO

import vehgym
from vehgym.learn.ppo import extract_policy


@pytest.mark.parametrize("action", ["rate", "valves"])
def test_a_saved_policy_acts_as_sb3_does_in_a_new_process(tmp_path, action):
    envs = vehgym.make_sb3("abs", 8, action=action)
    model = PPO("MlpPolicy", envs, n_steps=8, seed=0)
    model.policy.action_net.weight.data *= 200  # so that some actions saturate
    extract_policy(model, envs.batch.options, {}).save(tmp_path / "policy.npz")
    observations = np.random.default_rng(0).normal(size=(200, *envs.observation_space.shape))
    np.save(tmp_path / "in.npy", observations)
    code = "import numpy as np, vehgym; policy = vehgym.load_policy('policy.npz');"
    code += "np.save('out', policy(np.load('in.npy')))"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    expected = model.predict(observations, deterministic=True)[0]
    assert np.load(tmp_path / "out.npy") == pytest.approx(expected, abs=1e-5)


def test_training_learns_to_beat_locked_wheels(tmp_path):
    vehgym.train("abs", tmp_path, steps=600_000, scenario="wet")
    trained, locked = (vehgym.evaluate("abs", c, 50, scenario="wet") for c in (tmp_path, "none"))
    assert trained["efficiency"].mean() > locked["efficiency"].mean() + 0.1


def test_training_repeats_and_keeps_away_from_evaluation_seeds(monkeypatch):
    made = []

    def keep(*arguments, **options):
        made.append(vehgym.make_sb3(*arguments, **options))
        return made[-1]

    monkeypatch.setattr("vehgym.learn.ppo.make_sb3", keep)
    first, again, other = (vehgym.train("abs", steps=1, seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first.layers[0][0], again.layers[0][0])
    assert not np.array_equal(first.layers[0][0], other.layers[0][0])
    seeds = [envs.batch.status["seed"] for envs in made]
    assert 10**12 < seeds[0].min() < seeds[0].max() < seeds[2].min()


def test_a_trained_agent_is_not_overwritten(tmp_path):
    (tmp_path / "policy.npz").write_text("precious")
    with pytest.raises(ValueError, match="holds a trained agent"):
        vehgym.train("abs", tmp_path, steps=1)
    assert (tmp_path / "policy.npz").read_text() == "precious"
    vehgym.train("abs", tmp_path, steps=1, overwrite=True)
    assert vehgym.load_policy(tmp_path / "policy.npz").manifest.env_id == "vehgym/ABS-v0"


def test_a_policy_that_does_not_fit_is_refused_with_the_reason(tmp_path):
    policy = vehgym.train("abs", steps=1, observation="state")
    with pytest.raises(ValueError, match="needs the observation 'true_slip_fl'"):
        vehgym.evaluate("abs", policy, 1)
    with pytest.raises(ValueError, match="trained with action = 'rate'"):
        vehgym.evaluate("abs", policy, 1, observation="state", action="valves")
    dataclasses.replace(policy, layers=policy.layers[1:]).save(tmp_path / "broken.npz")
    with pytest.raises(ValueError, match="layer 0"):
        vehgym.load_policy(tmp_path / "broken.npz")
    with pytest.raises(ValueError, match="it is a policy"):
        vehgym.load_recording(tmp_path / "broken.npz")

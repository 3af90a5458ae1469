import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import vehgym
from vehgym.learn.journal import load_checkpoint
from vehgym.learn.learner import MeteredEnvs
from vehgym.learn.ppo import PpoLearner
from vehgym.storage import write_archive

SMALL = "format = 1\nn_envs = 32\nvalidation_episodes = 4\ncheckpoints = 4\n"


@pytest.fixture
def recipe(tmp_path):
    def write(text=""):
        (tmp_path / "small.toml").write_text(SMALL + text)
        return tmp_path / "small.toml"

    return write


def score(policy, task="abs", **options):
    return vehgym.evaluate(task, policy, 64, **options)["score"].mean()


def test_ppo_learns_to_beat_locked_wheels(tmp_path, recipe):
    (tmp_path / "few.toml").write_text("format = 1\ncheckpoints = 2\nvalidation_episodes = 32\n")
    vehgym.train("abs", tmp_path, steps=900_000, recipe=tmp_path / "few.toml", scenario="wet")
    trained, locked = (vehgym.evaluate("abs", c, 50, scenario="wet") for c in (tmp_path, "none"))
    assert trained["efficiency"].mean() > locked["efficiency"].mean() + 0.1
    assert {path.name for path in tmp_path.iterdir()} == {"few.toml", "policy.npz", "curve.png"}


def test_imitation_nears_the_teacher_and_evolution_improves_on_that(recipe):
    text = 'teacher = "slip"\nimitation = 0.015\ninformed_critic = false\n[evolution]\n'
    text += "share = 0.985\nspread = 0.05\nrate = 2\nevenness = 0.8\npairs = 256\nbatch = 128\n"
    pins = {"scenario": "wet", "conditions": {"speed": 8}}
    scores = []
    policy = vehgym.train(
        "abs", steps=3_000_000, recipe=recipe(text), progress=lambda *s: scores.append(s[2]), **pins
    )
    first, *_, last = (point["validation_score"] for point in policy.manifest.training["curve"])
    assert last > first > 0.5 * score("none", **pins)
    weights = policy.layers[-1][0]
    assert np.array_equal(weights[::-1, [1, 0, 3, 2]], weights)  # still symmetric


@pytest.mark.parametrize(
    ("task", "algo"), [("abs", "sac"), ("abs", "dqn"), ("esp", "sac"), ("shift", "dqn")]
)
def test_sac_and_dqn_update_their_actors_and_resume(task, algo, recipe, tmp_path):
    def interrupt(share, *_):
        if share > 0.6:
            raise KeyboardInterrupt

    settings = {"algo": algo, "steps": 1280, "conditions": {"time_limit": 2}}
    settings["recipe"] = recipe("learning_starts = 256\nbuffer_size = 2000\n")
    with pytest.raises(KeyboardInterrupt):
        vehgym.train(task, tmp_path, progress=interrupt, **settings)
    assert any("optimizer0" in name for name in load_checkpoint(tmp_path)[1])
    policy = vehgym.train(task, tmp_path, resume=True, **settings)
    training = policy.manifest.training
    assert (training["steps"], training["resumptions"], len(training["curve"])) == (1280, 1, 4)
    action = policy.manifest.action
    assert np.isfinite(score(tmp_path, task, action=action, conditions={"time_limit": 2}))


def test_the_policy_that_validated_best_is_kept(recipe, tmp_path):
    options = {"scenario": "dry", "conditions": {"speed": 8}}
    wild = recipe("learning_rate = 0.05\ndivergence = 50\n")
    policy = vehgym.train("abs", tmp_path, steps=8192, recipe=wild, tensorboard=True, **options)
    scores = [point["validation_score"] for point in policy.manifest.training["curve"]]
    assert len(set(scores)) > 1
    assert vehgym.evaluate("abs", tmp_path, 4, 2**31, **options)["score"].mean() == max(scores)
    assert list((tmp_path / "tensorboard").iterdir())


def test_killed_training_resumes_from_its_checkpoint(recipe, tmp_path, monkeypatch):
    out, path = tmp_path / "run", recipe()
    line = [sys.executable, "-m", "vehgym", "train", "abs", f"--out={out}", f"--recipe={path}"]
    with subprocess.Popen([*line, "--steps=120000"]) as process:
        while not (out / "policy.npz").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(signal.SIGKILL)
    journal, saved = load_checkpoint(out)
    with pytest.raises(ValueError, match="holds a trained agent"):
        vehgym.train("abs", out, recipe=path)
    with pytest.raises(ValueError, match="begun with seed = 0, not 1"):
        vehgym.train("abs", out, recipe=path, steps=120_000, resume=True, seed=1)

    with pytest.raises(ValueError, match="begun with most_steps = 120000"):
        vehgym.train("abs", out, recipe=path, resume=True)

    states, learn = [], PpoLearner.learn
    monkeypatch.setattr(
        PpoLearner, "learn", lambda s, p: states.append(s.get_state()) or learn(s, p)
    )
    training = vehgym.train("abs", out, recipe=path, steps=120_000, resume=True).manifest.training
    assert all(
        np.array_equal(states[0][name], saved[name]) for name in saved if "best/" not in name
    )
    assert training["curve"][: len(journal.curve)] == journal.curve
    assert 120_000 <= training["steps"] < 122_000
    assert (
        vehgym.train("abs", out, recipe=path, steps=120_000, resume=True).manifest.training
        == training
    )


def test_training_repeats_and_keeps_away_from_evaluation_seeds(monkeypatch, recipe):
    seeds, reset = [], MeteredEnvs.reset
    monkeypatch.setattr(
        MeteredEnvs, "reset", lambda e: (reset(e), seeds.append(e.batch.status["seed"]))[0]
    )
    first, again, other = (vehgym.train("abs", steps=1, seed=s, recipe=recipe()) for s in (0, 0, 1))
    assert np.array_equal(first.layers[0][0], again.layers[0][0])
    assert not np.array_equal(first.layers[0][0], other.layers[0][0])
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
    arrays = policy.arrays() | {"weights_0": policy.layers[1][0]}
    write_archive(tmp_path / "broken.npz", "policy", 1, policy.manifest.model_dump(), arrays)
    with pytest.raises(ValueError, match="layer 0"):
        vehgym.load_policy(tmp_path / "broken.npz")
    with pytest.raises(ValueError, match="it is a policy"):
        vehgym.load_recording(tmp_path / "broken.npz")

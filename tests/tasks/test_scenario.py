import re

import gymnasium as gym
import numpy as np
import pytest
from pytest import approx

import vehgym
from vehgym.sim.layout import LANES
from vehgym.tasks.options import resolve


def write(folder, text):
    (folder / "mine.toml").write_text(text)
    return folder / "mine.toml"


def test_cases_are_drawn_by_weight_and_values_by_range(tmp_path):
    text = 'load = 0.5\n[[case]]\nweight = 3\nspeed = [10, 12]\n[[case]]\ninclude = "wet"\nload = 1'
    envs = gym.make_vec("vehgym/ABS-v0", 100 * LANES, scenario=write(tmp_path, text))
    envs.reset(seed=0)
    drawn = envs.batch.tiles["conditions"]
    slow = drawn["speed"] < 12
    assert slow.mean() == approx(0.75, abs=0.02)
    assert np.quantile(drawn["speed"][slow], [0, 0.5, 1]) == approx([10, 11, 12], abs=0.06)
    assert np.array_equal(drawn["load"], np.where(slow, 0.5, 1))
    assert abs(np.corrcoef(drawn["grip"].ravel(), drawn["brake_gain"].ravel())[0, 1]) < 0.05


def test_a_scenario_finds_a_surface_beside_itself(tmp_path):
    (tmp_path / "gravel.toml").write_text("friction = 0.6\nfalloff = 0.0\nwetness_loss = 0.0")
    run = vehgym.record(
        "abs", "none", scenario=write(tmp_path, 'surface = "gravel.toml"\ngrip = 1')
    )
    assert (run["friction"] == 0.6).all()


def test_the_fingerprint_follows_the_facts_not_the_comments(tmp_path):
    def fingerprint(text, **options):
        return resolve("abs", scenario=write(tmp_path, text), **options).fingerprint

    plain = fingerprint("speed = 20")
    assert fingerprint("# a comment\nspeed = 20.0") == plain
    assert fingerprint("speed = 21") != plain
    assert fingerprint("speed = 20", vehicle="suv") != plain
    assert fingerprint("speed = 20", reward={"lock": 1}) != plain


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sped = 20", "unknown scenario value 'sped' (did you mean 'speed'?)"),
        ("speed = 120", "speed = 120 is outside its range of 7 to 70 m/s"),
        ("speed = [30, 20]", "speed must be a number or [low, high]"),
        ('speed = "fast"', "speed must be a number"),
        ('surface = "sand"', "unknown surface 'sand'"),
        ("surface = []", "empty"),
        ('task = "other"', "task is 'other'"),
        ('include = "mine.toml"', "circle"),
        ("[case]\nspeed = 20", "[[case]]"),
        ("[[case]]\nweight = 0", "weight"),
        ("[[case]]\n" * 200, "more than 128 cases"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_scenario_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(ValueError, match=rf"mine\.toml: .*{re.escape(message)}"):
        resolve("abs", scenario=write(tmp_path, text))


@pytest.mark.parametrize(
    ("name", "key"), [("abs", "split"), ("abs", "jump"), ("esp", "patch_time")]
)
def test_a_patch_of_no_other_surface_is_refused(name, key):
    scenario = "dry" if name == "abs" else "step-steer"
    with pytest.raises(ValueError, match=f"{key} needs a second surface"):
        vehgym.evaluate(name, "none", 1, scenario=scenario, conditions={key: 1})

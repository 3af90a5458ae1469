import numpy as np
import pytest
from pytest import approx
from support import VEHICLES, G, fixed, rms, vehicle

import vehgym
from vehgym.bench.episodes import count_seeds, record_many
from vehgym.control.choose import choose
from vehgym.sim.maneuver import sine_with_dwell
from vehgym.tasks import get_task
from vehgym.tasks.options import resolve
from vehgym.tasks.scenario import load_scenario, load_weights

TASK = get_task("esp")
STEADY = {"robot": 1, "frequency": 0, "steer_start": 0.3, "side": 1, "surface": "dry", "speed": 22}


def score(controller, episodes=256, **options):
    return vehgym.evaluate("esp", controller, episodes, **options)["score"].mean()


def test_gentle_driving_stays_below_0_3_g():
    options = resolve("esp", scenario="gentle")
    runs = record_many(options, choose(TASK, "none"), count_seeds(0, 200))
    peaks = np.array([np.hypot(run["ax"], run["ay"]).max() for run in runs]) / G
    assert 0.22 < peaks.max() < 0.3


@pytest.mark.parametrize("controller", ["rule", "sliding", "agent"])
@pytest.mark.parametrize("name", VEHICLES)
def test_nobody_brakes_in_gentle_driving(controller, name):
    results = vehgym.evaluate("esp", controller, 400, scenario="gentle", vehicle=name)
    assert np.mean(results["added_pressure"] > 2e5) <= 0.01


def test_the_agent_scores_above_the_baselines_and_they_above_none():
    agent, rule, sliding, none = map(score, ("agent", "rule", "sliding", "none"))
    assert agent > max(rule, sliding) > min(rule, sliding) > none + 10


def test_lazy_and_wild_strategies_score_below_the_baselines():
    bar = min(score(name, action="wheels") for name in ("rule", "sliding"))
    assert score("none", action="wheels") < bar - 10
    for name, rule in {
        "crawl": lambda rng, shape: np.ones(shape),
        "drag": lambda rng, shape: np.full(shape, 0.22),
        "release": lambda rng, shape: -np.ones(shape),
        "random": lambda rng, shape: rng.uniform(-1, 1, shape),
        "spin": lambda rng, shape: np.ones(shape) * [0, 0, 1, 1, 0],
    }.items():
        assert score(fixed(rule), action="wheels") < bar, name


def test_rolling_over_ends_the_episode_and_is_worse_than_any_spin():
    tall = vehicle("suv", body={"height": 1.0})
    pins = {**STEADY, "amplitude": 3.0, "grip": 1.2}
    run = vehgym.record("esp", "none", vehicle=tall, scenario="step-steer", conditions=pins)
    metrics = run.meta["metrics"]
    assert metrics["rolled"] and metrics["lift_time"] > 0.1
    assert abs(run["roll"][-2]) <= np.radians(20) < abs(run["roll"][-1])
    spins = vehgym.evaluate("esp", "none", 256)
    assert spins["spun"].any() and metrics["score"] < spins["score"].min()
    weights = load_weights(TASK, None)
    longest = max(case.ranges["time_limit"][1] for case in load_scenario(TASK, "mixed").cases)
    dearest = longest * (4 * weights["yaw"] + 7 * weights["sideslip"] + 4 * weights["deviation"])
    assert weights["rollover"] > dearest + weights["spin"] + 38 * weights["speed"]


def test_the_metrics_can_be_recomputed_from_a_recording():
    pins = {"surface": "dry", "speed": 25, "amplitude": 4.5}
    run = vehgym.record("esp", "none", scenario="sine-dwell", conditions=pins)
    metrics, speed = run.meta["metrics"], np.hypot(run["vx"], run["vy"])
    sideslip = np.arctan2(run["vy"], run["vx"])[speed > 3]
    assert run["sideslip"][speed > 3] == approx(sideslip, abs=1e-6)
    assert metrics["peak_sideslip"] == approx(np.abs(sideslip).max())
    assert metrics["spun"] == 1
    assert metrics["yaw_rate_error"] == approx(
        rms((run["yaw_rate"] - run["reference_yaw_rate"])[1:])
    )
    assert metrics["speed_loss"] == approx(speed[0] - speed[-1])


def test_the_reference_is_the_linear_cars_yaw_rate_up_to_85_percent_of_the_grip():
    mild, hard = (
        vehgym.record("esp", "none", scenario="step-steer", conditions={**STEADY, "amplitude": a})
        for a in (0.2, 2.5)
    )
    assert mild["reference_yaw_rate"][-1] == approx(mild["yaw_rate"][-1], rel=0.04)
    most = 0.85 * hard["peak_friction"][-1] * G / np.hypot(hard["vx"][-1], hard["vy"][-1])
    assert hard["reference_yaw_rate"][-1] == approx(most, rel=0.02)


def test_the_robot_steers_a_sine_with_a_dwell():
    time = np.linspace(-0.5, 3, 351)
    wave = np.where(time < 0.75 / 0.7, time, np.maximum(time - 0.5, 0.75 / 0.7))
    expected = np.sin(2 * np.pi * 0.7 * wave) * ((wave > 0) & (wave < 1 / 0.7))
    assert [sine_with_dwell(t, 0.7, 0.5) for t in time] == approx(expected, abs=1e-6)


@pytest.mark.parametrize("scenario", ["sine-dwell", "lane-change", "brake-in-turn", "power-on"])
def test_left_and_right_mirror_each_other(scenario):
    left, right = (
        vehgym.record("esp", "rule", scenario=scenario, conditions={"side": s, "sensor_noise": 0})
        for s in (1, -1)
    )
    assert left["y"] == approx(-right["y"], abs=1e-3)
    assert left["y"].max() > 0.5


def test_a_cone_is_hit_when_the_body_covers_one():
    options = resolve("esp", scenario="lane-change", conditions={"course": 1, "surface": "dry"})
    given = {"speed": np.linspace(9, 24, 40)}
    runs = record_many(options, choose(TASK, "rule"), count_seeds(0, 40), given)
    covered = []
    for run in runs:
        cones, body = np.array(run.meta["course"]["cones"]) @ [1, 1j], run.meta["vehicle"]["body"]
        seen = (cones[:, None] - (run["x"] + 1j * run["y"])) * np.exp(-1j * run["yaw"])
        along = np.abs(seen.real - np.mean(run.meta["axle_x"])) - body["length"] / 2
        covered.append(np.maximum(along, np.abs(seen.imag) - body["width"] / 2).min())
    hit, covered = np.array([run.meta["metrics"]["cone_hit"] for run in runs]), np.array(covered)
    assert (covered < -0.03).any() and hit[covered < -0.03].all()
    assert (hit == 0).any() and covered[hit == 0].min() > -0.03


def test_the_torque_cut_stops_a_spinning_wheel():
    pins = {"surface": "snow", "throttle": 1.0}
    free, held = (
        vehgym.record("esp", name, scenario="power-on", conditions=pins)["slip"][-100:].max(axis=1)
        for name in ("none", "rule")
    )
    assert free.mean() > 1.0 > 0.3 > held.mean()


def test_every_condition_changes_the_episode():
    driven = {"robot": 0, "course": 1.5, "cornering": 0.1, "patch_time": 0.5}
    bases = [
        {**STEADY, "amplitude": 3, "frequency": 0.7, "time_limit": 3},
        {**STEADY, "amplitude": 3, "throttle": 0.3, "speed": 18, "time_limit": 3},
        {**STEADY, **driven, "time_limit": 6},
    ]

    def outcome(base, **changes):
        pins = base | changes | {"other_surface": "wet"}
        return score("rule", 1, scenario="step-steer", conditions=pins)

    plain = [outcome(base) for base in bases]
    for condition in TASK.conditions:
        value = 0.1 * condition.low + 0.9 * condition.high
        value = {"time_limit": 1, "side": -1, "robot": 0}.get(condition.name, value)
        changed = (outcome(base, **{condition.name: value}) for base in bases)
        assert any(new != old for new, old in zip(changed, plain, strict=True)), condition.name

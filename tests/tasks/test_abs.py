import gymnasium as gym
import numpy as np
import pytest
from pytest import approx
from support import VEHICLES, G, fixed, rms

import vehgym
from vehgym.physics.tire import braking_force
from vehgym.tasks import get_task
from vehgym.tasks.scenario import scenario_names

TASK = get_task("abs")
SCENARIOS = scenario_names(TASK)


def test_efficiency_on_uniform():
    for controller, least in (("threshold", 0.85), ("slip", 0.95), ("agent", 0.95)):
        assert vehgym.evaluate("abs", controller, scenario="uniform")["efficiency"].mean() >= least


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_nobody_beats_the_tires(vehicle):
    for controller in ("none", "threshold", "slip", "agent"):
        results = vehgym.evaluate("abs", controller, 300, vehicle=vehicle)
        assert results["efficiency"].max() <= 1.005
        assert results["stopped"].all()


@pytest.mark.parametrize("controller", ["threshold", "slip"])
@pytest.mark.parametrize("vehicle", VEHICLES)
def test_the_baselines_hold_the_line_on_split(controller, vehicle):
    results = vehgym.evaluate("abs", controller, 500, scenario="split", vehicle=vehicle)
    assert results["lateral_deviation"].max() < 1.0


def test_without_abs_the_car_spins_on_split_and_leaves_a_curve():
    assert vehgym.evaluate("abs", "none", 50, scenario="split")["spun"].mean() > 0.9
    assert vehgym.evaluate("abs", "none", 50, scenario="curve")["lateral_deviation"].mean() > 3


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_lazy_and_wild_strategies_score_below_the_baselines(scenario):
    def score(controller):
        return vehgym.evaluate("abs", controller, 32, scenario=scenario)["score"].mean()

    bar = min(score("threshold"), score("slip"))
    for name, rule in {
        "hold": lambda rng, shape: np.zeros(shape),
        "release": lambda rng, shape: -np.ones(shape),
        "saturate": lambda rng, shape: np.ones(shape),
        "random": lambda rng, shape: rng.uniform(-1, 1, shape),
        "spin": lambda rng, shape: np.ones(shape) * [1, -1, 1, 1],
    }.items():
        assert score(fixed(rule)) < bar, name


def test_the_baselines_also_work_three_way_valves():
    efficiency = {
        name: vehgym.evaluate("abs", name, 200, scenario="uniform", action="valves")["efficiency"]
        for name in ("none", "threshold", "slip")
    }
    assert min(efficiency["threshold"].mean(), efficiency["slip"].mean()) > 0.82
    assert efficiency["none"].mean() < 0.75


@pytest.mark.parametrize("scenario", ["dry", "wet", "snow"])
def test_threshold_cycles_like_a_production_unit(scenario):
    run = vehgym.record("abs", "threshold", scenario=scenario)
    valve = run["valve"][:, 0]
    signs = np.sign(valve[valve != 0])
    assert 2 <= (np.diff(signs) < 0).sum() / run["time"][-1] <= 15


def test_a_time_out_reports_no_stopping_distance():
    results = vehgym.evaluate("abs", lambda observation: -np.ones(4), 2, scenario="dry")
    assert np.isnan(results["stopping_distance"]).all()
    assert not results["stopped"].any()
    env = gym.make("vehgym/ABS-v0", conditions={"time_limit": 0.01})
    env.reset(seed=0)
    _, _, terminated, truncated, info = env.step(np.ones(4))
    assert (terminated, truncated, "stopping_distance" in info) == (False, True, False)


def test_the_metrics_can_be_recomputed_from_a_recording():
    """The peak comes from a search over slip here, and the impulse from the car's momentum."""
    run = vehgym.record("abs", "threshold", scenario="wet", seed=1, conditions={"load": 0.0})
    car, drawn, metrics = vehgym.load_vehicle("sedan"), run.meta["conditions"], run.meta["metrics"]
    window = np.flatnonzero((run["time"] > 0.305) & (run["vx"] > 2))
    lost = run["vx"][window[0] - 1] - run["vx"][window[-1]]
    impulse = car.mass * lost - 0.6 * car.body.drag_area * np.sum(run["vx"][window] ** 2) * 0.01
    stiffness = 1e5 * drawn["tire_stiffness"] * (1 - 0.005 * (drawn["temperature"] - 25))
    peak = 0.0
    for row in window:
        for ratio in run["fz"][row] / 4000:
            grip = run["friction"][row, 0] * 4000 * ratio * (1 - 0.08 * (ratio - 1))
            cx, fade = stiffness * ratio * (1 - 0.1 * (ratio - 1)), 0.005 * (run["vx"][row] - 20)
            slips = np.arange(0.05, 0.4, 0.02)
            peak += 0.01 * max(
                braking_force(s, grip, cx, run["falloff"][row, 0], fade) for s in slips
            )
    assert metrics["efficiency"] == approx(impulse / peak, rel=0.002)
    assert metrics["stopping_distance"] == approx(run["x"][-1], rel=1e-4)
    assert metrics["lateral_deviation"] == approx(np.abs(run["y"]).max())
    locked = vehgym.record("abs", "none", scenario="wet")
    ticks = ((locked["slip"] < -0.9).any(axis=1) & (locked["vx"] > 2)).sum()
    assert locked.meta["metrics"]["lock_time"] == approx(0.01 * ticks)


def test_the_best_slip_varies_between_episodes_on_one_surface():
    envs = gym.make_vec("vehgym/ABS-v0", 200, scenario="dry", observation="state")
    column = envs.observation_names.index("best_slip_fl")
    best = -envs.reset(seed=0)[0][:, column] * envs.observation_scales[column]
    assert best.max() > 1.5 * best.min() > 0.15


def test_uniform_draws_every_surface_but_ice_equally():
    cases = gym.make("vehgym/ABS-v0", scenario="uniform").unwrapped.batch.options.scenario.cases
    weights = {case.surface.name: case.weight for case in cases}
    assert weights == approx(dict.fromkeys(["dry", "concrete", "wet", "wet-cobble", "snow"], 0.2))


def test_the_default_observation_holds_no_true_state():
    paths = {entry.path for entry in TASK.observations["sensors"]}
    assert {path for path in paths if not path.startswith(("sensed.", "estimate."))} == {
        "car.valve"
    }


@pytest.mark.parametrize("scenario", ["split", "curve"])
def test_left_and_right_mirror_each_other(scenario):
    left, right = (
        vehgym.record("abs", "none", scenario=scenario, conditions={"side": s, "time_limit": 2})
        for s in (1, -1)
    )
    assert left["y"] == approx(-right["y"], abs=1e-6)
    assert left["fx"] == approx(right["fx"][:, [1, 0, 3, 2]], abs=1e-3)
    assert abs(left["yaw"][-1]) > 0.01


def test_on_a_jump_the_front_wheels_cross_first():
    run = vehgym.record("abs", "slip", scenario="jump")
    front, rear = (np.flatnonzero(np.diff(run["friction"][:, wheel])).item() for wheel in (0, 2))
    assert run["x"][rear] - run["x"][front] == approx(2.76, abs=0.2)


def test_every_condition_changes_the_episode():
    base = {"surface": "dry", "other_surface": "wet", "jump": 0.3, "cornering": 0.2, "side": -1}

    def score(**changes):
        pins = {**base, "speed": 20, **changes}
        return vehgym.evaluate("abs", "slip", 1, scenario="dry", conditions=pins)["score"][0]

    plain = score()
    for condition in TASK.conditions:
        value = 0.1 * condition.low + 0.9 * condition.high
        value = {"time_limit": 1.0, "pedal": 0.2}.get(condition.name, value)
        assert score(**{condition.name: value}) != plain, condition.name
    assert plain not in (score(surface="concrete"), score(other_surface="snow"))


@pytest.mark.parametrize("extra", [0.0, 0.003, 0.02])
def test_a_valve_acts_after_its_delay(extra):
    """Told to hold from the start, the line fills for exactly as long as the delay."""
    pins = {"valve_delay": extra, "pedal_time": 0.01, "time_limit": 0.5}
    run = vehgym.record("abs", lambda observation: np.zeros(4), scenario="dry", conditions=pins)
    assert run["pressure"][-1] == approx(700e5 * (0.007 + extra))


def test_abs_cannot_exceed_the_drivers_pressure():
    run = vehgym.record("abs", "none", scenario="dry", conditions={"pedal": 0.2})
    assert (run["pressure"] <= run["master_pressure"][:, None]).all()
    assert run["pressure"][-1] == approx(32e5)


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize("speed", [10, 35])
def test_the_driver_holds_a_curve_from_a_steady_start(vehicle, speed):
    pins = {"speed": speed, "cornering": 0.3, "time_limit": 8}
    run = vehgym.record(
        "abs", lambda observation: -np.ones(4), scenario="dry", vehicle=vehicle, conditions=pins
    )
    radius = 1 / run.meta["road"]["curvature"]
    assert abs(radius) - np.hypot(run["x"], run["y"] - radius) == approx(
        np.sign(radius) * run["path_offset"], abs=1e-6
    )
    assert np.abs(run["path_offset"]).max() < 0.35
    assert run["roll"][:30] == approx(run["roll"][0], rel=0.1)
    assert 0.2 * G < abs(run["ay"][20]) < 0.4 * G


def test_the_driver_has_a_humans_delay_and_rate_limit():
    run = vehgym.record("abs", "none", scenario="split", conditions={"driver_delay": 0.25})
    yawing, steering = (np.flatnonzero(run[name])[0] for name in ("yaw_rate", "steer"))
    assert steering - yawing == 26
    assert np.degrees(np.abs(np.diff(run["steer"])).max() / 0.01 * 16) == approx(800)


def test_sensors_have_their_stated_noise_step_and_bias():
    runs = [vehgym.record("abs", "none", scenario="dry", seed=seed) for seed in range(40)]
    errors = [run["sensed_yaw_rate"] - run["yaw_rate"] for run in runs]
    assert np.mean([error.std() for error in errors]) == approx(0.002, rel=0.05)
    assert rms([error.mean() for error in errors]) == approx(0.002, rel=0.3)
    steps = runs[0]["sensed_wheel_speed"] / 0.04
    assert steps == approx(steps.round())


@pytest.mark.parametrize("controller", ["none", "threshold", "slip"])
@pytest.mark.parametrize("grade", [0.0, -0.05])
def test_the_speed_estimate_stays_close(controller, grade):
    for seed in range(8):
        options = {"scenario": "uniform", "conditions": {"grade": grade}, "seed": seed}
        run = vehgym.record("abs", controller, **options)
        assert np.abs(run["estimate_speed"] - run["vx"]).max() < 0.04 * run["vx"][0] + 0.3


def test_an_env_takes_under_4_kb():
    batch = gym.make_vec("vehgym/ABS-v0", 4096).batch
    assert (batch.tiles.nbytes + batch.status.nbytes) / 4096 + 4 * batch.observation_shape[1] < 4000

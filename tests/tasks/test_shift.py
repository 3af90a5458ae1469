import gymnasium as gym
import numpy as np
import pytest
from pytest import approx
from support import VEHICLES, fixed, rms

import vehgym
from vehgym.params.cycle import Cycle

CYCLES = ("udds", "hwfet", "us06", "wltc")
SHORT = {"conditions": {"time_limit": 200}}


@pytest.fixture(scope="module")
def on_cycles():
    return {
        (name, cycle): vehgym.evaluate("shift", name, 8, scenario=cycle)
        for name in ("map", "greedy", "preview", "agent")
        for cycle in CYCLES
    }


@pytest.mark.xdist_group("cycles")
def test_the_map_follows_the_cycles_on_a_plausible_amount_of_fuel(on_cycles):
    for cycle in ("udds", "hwfet", "wltc"):
        assert on_cycles["map", cycle]["speed_error"].max() < 1 / 3.6
        assert on_cycles["map", cycle]["distance"] == approx(
            vehgym.load_cycle(cycle).distance, 5e-3
        )
    assert 6.5 < on_cycles["map", "udds"]["fuel_l_per_100km"].mean() < 11
    assert 4.5 < on_cycles["map", "hwfet"]["fuel_l_per_100km"].mean() < 7.5


@pytest.mark.xdist_group("cycles")
@pytest.mark.parametrize("cycle", CYCLES)
def test_preview_is_the_best_baseline(on_cycles, cycle):
    score = {
        name: results["score"].mean() for (name, c), results in on_cycles.items() if c == cycle
    }
    assert score["preview"] > max(score["map"], score["greedy"])


@pytest.mark.xdist_group("cycles")
@pytest.mark.parametrize("cycle", [name for name in CYCLES if name != "hwfet"])
def test_the_agent_beats_the_map(on_cycles, cycle):
    """On HWFET it does not; the results page says so."""
    assert on_cycles["agent", cycle]["score"].mean() > on_cycles["map", cycle]["score"].mean()


@pytest.mark.xdist_group("cycles")
def test_over_the_cycles_the_agent_closes_half_of_the_gap_from_the_map_to_preview(on_cycles):
    agent, plain, preview = (
        sum(on_cycles[name, cycle]["score"].mean() for cycle in CYCLES)
        for name in ("agent", "map", "preview")
    )
    assert agent - plain > 0.5 * (preview - plain)


@pytest.mark.parametrize("scenario", ["launch", "hill", "mixed"])
def test_preview_is_the_best_baseline_on_the_other_trips(scenario):
    preview, *others = (
        vehgym.evaluate("shift", name, 8, scenario=scenario)
        for name in ("preview", "map", "greedy")
    )
    assert preview["score"].mean() > max(other["score"].mean() for other in others)
    assert preview.meta["preview"] and not others[0].meta["preview"]


@pytest.mark.parametrize("controller", ["map", "greedy", "preview"])
@pytest.mark.parametrize("name", VEHICLES)
def test_at_any_steady_speed_the_gear_settles(controller, name):
    speeds = np.arange(2.0, 40.0, 1.3)
    time = np.ravel([[40 * k, 40 * k + 37] for k in range(len(speeds))])
    stairs = Cycle("stairs", time, speeds.repeat(2))
    shifts = vehgym.record("shift", controller, cycle=stairs, vehicle=name)["shifts"]
    late = [shifts[4000 * k + 3400] - shifts[4000 * k + 1500] for k in range(len(speeds))]
    assert not any(late), speeds[np.nonzero(late)]


def test_falling_behind_never_raises_the_score():
    """Held in top gear, the car burns less on a hard trip, and must still score worse."""
    top = fixed(lambda rng, shape: np.broadcast_to([3, 1], shape))
    for scenario in ("us06", "hill", "launch"):
        options = {"scenario": scenario, "action": "gear", **SHORT}
        lazy, keen = (vehgym.evaluate("shift", name, 4, **options) for name in (top, "map"))
        assert (lazy["speed_error"] > keen["speed_error"]).all()
        assert (lazy["score"] < keen["score"]).all()


def test_lazy_and_wild_strategies_score_below_the_baselines():
    def score(controller):
        return vehgym.evaluate("shift", controller, 16, **SHORT)["score"].mean()

    bar = min(score("map"), score("greedy"))
    for name, rule in {
        "hold": lambda rng, shape: np.broadcast_to([1, 0], shape),
        "up": lambda rng, shape: np.broadcast_to([2, 1], shape),
        "down": lambda rng, shape: np.zeros(shape),
        "random": lambda rng, shape: rng.integers(0, [3, 2], shape),
    }.items():
        assert score(fixed(rule)) < bar, name


def test_the_metrics_can_be_recomputed_from_a_recording():
    run = vehgym.record("shift", "map", scenario="us06", **SHORT)
    metrics, cycle = run.meta["metrics"], vehgym.load_cycle("us06")
    assert run["target_speed"] == approx(np.interp(run["time"], cycle.time, cycle.speed), abs=1e-6)
    assert metrics["speed_error"] == approx(rms((run["target_speed"] - run["vx"])[1:]))
    liters = np.trapezoid(run["fuel_rate"], run["time"])
    assert metrics["fuel_l_per_100km"] == approx(1e5 * liters / run["x"][-1], rel=1e-3)
    assert metrics["shifts"] == approx(np.count_nonzero(np.diff(run["gear"])), abs=1)


def test_a_users_cycle_and_period(tmp_path):
    (tmp_path / "trip.csv").write_text("time,speed\n0,0\n10,36\n20,36\n")
    env = gym.make("vehgym/Shift-v0", cycle=tmp_path / "trip.csv", unit="km/h", period=2.0)
    env.reset(seed=0)
    outcomes = [env.step([1, 0]) for _ in range(10)]
    assert [outcome[3] for outcome in outcomes] == [False] * 9 + [True]
    assert outcomes[-1][4]["distance"] == approx(150, rel=0.02)


def test_a_controller_without_the_mark_gets_no_preview():
    class Peeking(vehgym.Controller):
        def __call__(self, observations):
            return self.context.trip(0)

    with pytest.raises(ValueError, match="has_preview"):
        vehgym.evaluate("shift", Peeking, 1)

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import load_gearbox, vehicle

import vehgym
from vehgym.physics.engine import FUEL_ENERGY
from vehgym.viewer import grip, theme, traces
from vehgym.viewer.axes import extremes, fit_axis
from vehgym.viewer.chart import LEFT, RIGHT
from vehgym.viewer.instruments.fuel_map import efficiencies
from vehgym.viewer.picture import live_picture
from vehgym.viewer.run import Run, read_runs
from vehgym.viewer.views import choose_view

LEAD, GHOST = theme.SERIES[:2]


def curves(*recordings, wheel=None):
    runs = read_runs(recordings[0], recordings[1:])
    plots = choose_view(runs).plots(runs, wheel) + traces.rewards(runs)
    return {(p.title, p.unit, c.label): c.values for p in plots for c in p.curves}


def test_braking_traces_are_in_the_units_that_they_name(stop, locked_stop):
    alone, compared = curves(stop), curves(stop, locked_stop, wheel=3)
    start = stop["vx"][0] * 3.6
    assert alone["Speed of car and wheels", "km/h", "car"][0] == pytest.approx(start)
    assert alone["Speed of car and wheels", "km/h", "RL"][0] == pytest.approx(start)
    assert alone["Brake pressure", "bar", "FR"] == pytest.approx(stop["pressure"][:, 1] / 1e5)
    assert alone["Reward so far", "", "score"][-1] == pytest.approx(stop.meta["metrics"]["score"])
    assert compared["Slip RR", "%", "none"][100] == pytest.approx(100.0, abs=1.0)
    assert compared["Slip RR", "%", "slip"][100] == pytest.approx(-100.0 * stop["slip"][100, 3])


def test_stability_traces_agree_with_the_metrics(swerve):
    shown, metrics = curves(swerve), swerve.meta["metrics"]
    peak = np.abs(shown["Sideslip", "deg", "true"]).max()
    assert peak == pytest.approx(math.degrees(metrics["peak_sideslip"]))
    assert np.abs(shown["Sideslip", "deg", "estimated"]).max() == pytest.approx(peak, rel=0.5)
    turned = np.trapezoid(shown["Yaw rate", "deg/s", ""][:300], dx=0.01)
    assert turned == pytest.approx(math.degrees(swerve["yaw"][299] - swerve["yaw"][0]), abs=0.3)
    assert np.array_equal(shown["Yaw moment", "N·m", "requested"], swerve["control_moment"])


def test_a_comparison_of_trips_shows_where_the_fuel_went(launch, episode):
    other = episode("shift", "greedy", "launch")
    extra = curves(launch, other)["Fuel beyond map", "mL", "greedy"]
    assert extra[-1] == pytest.approx(1e3 * (other["fuel"][-1] - launch["fuel"][-1]))
    assert extra[-1] != 0.0


def test_a_live_picture_of_a_long_run_still_sums_all_rewards(episode):
    run = episode("shift", "map", "hill")
    live = live_picture(run).lead
    assert len(live.time) < len(run["time"]) / 5
    assert live.rewards["fuel"][-1] == pytest.approx(run.meta["metrics"]["reward_fuel"])


def test_circles_and_curves_are_those_of_the_simulated_tire(episode):
    recording = episode("abs", "slip", "wet")
    moment = Run(recording).at(1.5)
    assert grip.peak_forces(moment) == pytest.approx(recording["peak_force"][150], rel=0.01)
    for wheel in range(4):
        [on_curve] = grip.friction_curve(moment, wheel, -moment["slip"][wheel : wheel + 1])
        assert on_curve == pytest.approx(-moment["fx"][wheel] / moment["fz"][wheel], rel=0.02)


@pytest.mark.parametrize("index", [300, 1500])
def test_the_fuel_map_is_that_of_the_simulated_engine(launch, index):
    speed, torque, rate = (launch[n][index] for n in ("engine_speed", "engine_torque", "fuel_rate"))
    speeds, torques = np.array([0.0, speed, 800.0]), np.array([-40.0, 0.99 * torque, 300.0])
    table = efficiencies(Run(launch).driveline.engine, speeds, torques)
    assert table[1, 1] == pytest.approx(speed * torque / (rate * FUEL_ENERGY), rel=0.02)
    assert np.isnan(table[1, 2])


def test_the_gearbox_lights_the_clutches_of_the_gear(shot, where):
    def lit(gear):
        panel = shot(vehgym.simulate(speed=15.0, gear=gear, duration=0.1), 0.1).panels[1]
        columns = where(panel[35:-50], LEAD)[1]
        return set(np.round((columns - 100) / 26).astype(int).tolist())

    # The converter and its lock-up come first, then A, B, C, D and R.
    assert [lit(gear) for gear in (2, 3, 4)] == [{2, 4}, {2, 3}, {3, 4}]


def test_a_gearbox_of_another_layout_is_drawn_too(shot, where):
    car = vehicle("sedan")
    box = load_gearbox("countershaft")
    car = car.model_copy(update={"driveline": car.driveline.model_copy(update={"gearbox": box})})
    panel = shot(vehgym.simulate(car, speed=15.0, gear=3, duration=0.1), 0.1).panels[1]
    assert 10 < np.ptp(where(panel[35:-50], LEAD)[1]) < 20  # one clutch


def test_reward_bars_are_to_scale(stop, edited, shot, where):
    nothing = {name: 0.0 * stop[name] for name in stop if name.startswith("reward_")}
    lead, ghost = (edited(stop, **nothing | {"reward_lock": -k * stop["time"]}) for k in (1, 4))
    bars = shot(lead, 2.0, [ghost]).panels[2][:, 80:225]
    short, long = (np.ptp(where(bars, color)[1]) + 1 for color in (LEAD, GHOST))
    assert long / short == pytest.approx(4.0, rel=0.05)


def test_curves_are_bright_up_to_the_cursor(stop, locked_stop, shot, where):
    for share in (0.3, 0.7):
        time = share * locked_stop["time"][-1]
        chart = shot(stop, time, [locked_stop]).chart
        cursor = LEFT + share * (chart.shape[1] - LEFT - RIGHT)
        assert where(chart[25:100], GHOST)[1].max() == pytest.approx(cursor, abs=4)


def test_a_spike_of_one_sample_in_half_an_hour_is_drawn(shot):
    time = np.arange(180_000) * 0.01
    run = vehgym.Recording({"time": time, "x": 1.0 * (time == time[45_001])}, {}, {})
    chart = shot(run, time[-1], span=1800.0).chart
    [columns] = np.nonzero(chart[300, :-20, 2] > 150)
    assert columns.mean() == pytest.approx(LEFT + (chart.shape[1] - LEFT - RIGHT) / 4, abs=2)


def test_a_long_run_turns_pages(episode, shot):
    run = episode("shift", "map", "hill")
    assert [shot(run, time).picture.chart.start for time in (60.0, 60.01)] == [0.0, 60.0]


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=200), st.integers(1, 20))
def test_thinning_keeps_the_range_and_the_axis_holds_it(values, buckets):
    values = np.array(values)
    kept = extremes(values, buckets)
    assert len(kept) <= 2 * buckets + 2 and (np.diff(kept) > 0).all()
    assert (values[kept].min(), values[kept].max()) == (values.min(), values.max())
    axis = fit_axis([values])
    slack = 0.02 * (axis.high - axis.low)
    assert axis.low - slack <= values.min() <= values.max() <= axis.high + slack
    assert 1 <= len(axis.ticks) <= 6

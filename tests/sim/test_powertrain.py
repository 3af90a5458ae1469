import math
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import brentq
from scipy.signal import find_peaks
from support import VEHICLES, G, load_gearbox, vehicle

from vehgym import load_vehicle, simulate
from vehgym.params.files import ASSETS

BOXES = ("crcr", "countershaft")
RPM = math.pi / 30
SEDAN = vehicle()
ENGINE = SEDAN.driveline.engine


def with_gearbox(name):
    line = SEDAN.driveline.model_copy(update={"gearbox": load_gearbox(name)})
    return SEDAN.model_copy(update={"driveline": line})


def during(run, name, start, end=math.inf):
    return run[name][(run["time"] >= start) & (run["time"] <= end)]


@pytest.mark.parametrize("box", BOXES)
@pytest.mark.parametrize("gear", [-1, 1, 2, 3, 4])
def test_the_clutches_hold_each_ratio_to_four_digits(box, gear):
    car = with_gearbox(box)
    run = simulate(car, speed=math.copysign(10, gear), gear=gear, throttle=0.6, duration=2)
    ratio = run["turbine_speed"] / run["output_speed"]
    assert ratio[100:] == approx(car.driveline.gearbox.ratios[gear], abs=5e-5)


def test_a_sixth_clutch_does_the_work_of_its_twin(tmp_path):
    """A box of this size has a compiled step of its own."""
    text = (ASSETS / "gearboxes" / "crcr.toml").read_text(encoding="utf-8")
    twin = re.search(r"\[clutches\.C\](.*?)\n\n", text, re.DOTALL)[1]
    text = text.replace('2 = ["A", "C"]', '2 = ["A", "E"]') + f"[clutches.E]{twin}\n"
    (tmp_path / "six.toml").write_text(text, encoding="utf-8")
    five, six = (
        simulate(with_gearbox(box), speed=8, gear=lambda t: 1 + (t > 1), throttle=0.4, duration=3)
        for box in ("crcr", tmp_path / "six.toml")
    )
    assert six["vx"] == approx(five["vx"], rel=1e-4)
    assert six["clutch_heat"][-1, 6] == approx(five["clutch_heat"][-1, 3], rel=0.01)
    assert six["clutch_heat"][-1, 6] > 100


def test_the_manuals_own_gearbox_drives(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "powertrain.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"```toml\n# (\S+\.toml)\n(.*?)```", manual, re.DOTALL):
        (tmp_path / name).write_text(text, encoding="utf-8")
    car = load_vehicle(tmp_path / "my-car.toml")
    run = simulate(car, speed=0, gear=lambda t: 1 + (t > 5), throttle=0.6, duration=8)
    ratio = run["turbine_speed"][[450, -1]] / run["output_speed"][[450, -1]]
    assert ratio == approx([1 + 1 / 1.25, 1], abs=5e-5)
    assert run["vx"][-1] > 10
    with pytest.raises(ValueError, match="from 0 to 2"):
        simulate(car, gear=-1)


@pytest.mark.parametrize("box", BOXES)
@pytest.mark.parametrize("lockup", [False, True])
@pytest.mark.parametrize("throttle", [0.2, 0.4, 0.7])
@pytest.mark.parametrize(("gear", "speed"), [(1, 8), (2, 14), (3, 18)])
def test_an_upshift_is_brief_and_never_reverses_the_torque(box, lockup, throttle, gear, speed):
    run = simulate(
        with_gearbox(box),
        speed=speed,
        gear=lambda t: gear + (t > 1.5),
        throttle=throttle,
        lockup=lockup,
        duration=3,
    )
    assert 0.3 <= np.ptp(run["time"][run["shift_phase"] > 0]) <= 0.8
    assert (run["gear"][-1], run["shifts"][-1]) == (gear + 1, 1)
    before = during(run, "shaft_torque", 1.4, 1.5).mean()
    assert during(run, "shaft_torque", 1.5).min() > 0.2 * before > 0
    assert during(run, "output_torque", 1.5).min() > 0


def test_a_kickdown_passes_through_the_gears_that_share_a_clutch():
    run = simulate(speed=15, gear=lambda t: 4 if t < 1 else 1, throttle=1, duration=4)
    gears = run["gear"][np.flatnonzero(np.diff(run["gear"], prepend=0))]
    assert gears.tolist() == [4, 2, 1]
    assert run["turbine_speed"][-1] / run["output_speed"][-1] == approx(2.84, abs=5e-5)


seconds = st.tuples(
    st.integers(-1, 4), st.floats(0, 1), st.sampled_from([0, 0, 0.5]), st.booleans()
)


@settings(max_examples=20)
@given(st.sampled_from(BOXES), st.floats(0, 40), st.lists(seconds, min_size=8, max_size=8))
def test_no_abuse_stalls_or_over_revs_or_lets_a_clutch_make_energy(box, speed, plan):
    inputs = {
        name: lambda t, column=column: plan[int(t)][column]
        for column, name in enumerate(("gear", "throttle", "brake", "lockup"))
    }
    run = simulate(with_gearbox(box), speed=speed, duration=len(plan), **inputs)
    assert run["engine_speed"].min() > 0.6 * ENGINE.idle_speed
    assert run["engine_speed"].max() < ENGINE.max_speed
    # A stuck clutch keeps a trace of slip after the solver's last sweep; a shift makes 1000s of J.
    heat = run["clutch_heat"]
    assert (np.maximum.accumulate(heat) - heat).max() < 5


def test_a_tip_in_starts_a_damped_shuffle():
    run = simulate(speed=8, gear=1, lockup=True, throttle=lambda t: 0.4 * (t > 2), duration=4)
    torque = during(run, "shaft_torque", 2)
    peaks, troughs = find_peaks(torque)[0][:4], find_peaks(-torque)[0][:4]
    frequency, swings = 100 / np.diff(peaks).mean(), torque[peaks] - torque[troughs]

    # The engine's inertia on the half-shafts. The tires' slip can only lower the frequency.
    line = SEDAN.driveline
    turning = ENGINE.inertia + line.converter.turbine_inertia
    inertias = np.array([turning * (2.84 * line.final_drive) ** 2, SEDAN.mass * 0.31**2])
    rigid = math.sqrt(2 * line.shaft_stiffness * (1 / inertias).sum()) / (2 * math.pi)
    assert 2 < 0.85 * rigid < frequency < rigid < 6
    assert swings[0] > 0.2 * torque[-1]
    assert all(swings[1:] < 0.7 * swings[:-1])


@pytest.fixture(scope="module", params=BOXES)
def errand(request):
    """Idle, creep from 4 s, pull away at 12 s, stop at 16 s, reverse from 23 s, stop at 29 s."""
    return simulate(
        with_gearbox(request.param),
        speed=0,
        gear=lambda t: 1 if t < 21 else -1,
        brake=lambda t: 0.3 * (t < 4 or 16 < t < 23 or t > 29),
        throttle=lambda t: 0.3 * (12 < t < 16 or 25 < t < 28),
        duration=35,
    )


@pytest.mark.parametrize(("start", "end", "sign"), [(3, 4, 1), (20, 21, 1), (33, 35, -1)])
def test_it_idles_in_gear_against_the_brake_without_chatter(errand, start, end, sign):
    assert during(errand, "engine_speed", start, end) == approx(ENGINE.idle_speed, rel=0.005)
    assert not during(errand, "wheel_speed", start, end).any()
    assert np.abs(during(errand, "vx", start, end)).max() < 0.005
    stall = 2.232 * (ENGINE.idle_speed / (1.26 * 12.2938)) ** 2
    assert during(errand, "turbine_torque", start, end) == approx(stall, rel=0.01)
    torque = sign * during(errand, "shaft_torque", start, end)
    assert np.abs(np.diff(torque)).sum() < 0.01 * torque.min()


def test_it_creeps_pulls_away_and_reverses_without_stalling(errand):
    creep = during(errand, "vx", 4.5, 12)
    assert 1 < creep[-1] < 3
    assert (np.maximum.accumulate(creep) - creep).max() < 0.02
    fading = during(errand, "ax", 5, 12)
    assert np.abs(np.diff(fading)).sum() < 1.1 * np.ptp(fading)  # chatter would add to the sum
    assert during(errand, "vx", 12, 16)[-1] > creep[-1] + 2
    assert during(errand, "vx", 23, 28)[-1] < -3
    assert errand["engine_speed"].min() > 0.8 * ENGINE.idle_speed


@pytest.mark.parametrize("name", VEHICLES)
def test_the_converter_stalls_where_the_curves_cross(name):
    line = vehicle(name).driveline
    engine, k_factor = line.engine, line.converter_scale * line.converter.k_factor[0]

    def surplus(speed):
        share = speed / engine.rated_speed
        return engine.power / engine.rated_speed * (1 + share - share**2) - (speed / k_factor) ** 2

    run = simulate(name, speed=0, gear=2, throttle=1, brake=1, duration=3)
    assert run["engine_speed"][-1] == approx(brentq(surplus, 100, 500), rel=0.002)
    assert 2200 < run["engine_speed"][-1] / RPM < 2600


@pytest.mark.parametrize(("speed", "wanted", "engaged"), [(35, 1, 3), (20, 1, 1), (20, -1, 3)])
def test_a_shift_that_would_over_rev_or_turn_the_engine_back_is_refused(speed, wanted, engaged):
    run = simulate(speed=speed, gear=lambda t: 3 if t < 0.5 else wanted, duration=3)
    assert run["gear"][-1] == engaged
    assert (run["shifts"][-1] == 0) == (engaged == 3)


@pytest.mark.parametrize("gear", [0, 1])
def test_the_limiter_holds_the_engine_steady(gear):
    # The stronger engine's curve still has torque at its limit, so only the limiter stops it.
    engine = vehicle("suv").driveline.engine
    run = simulate("suv", speed=15, gear=gear, throttle=1, duration=10)
    assert 0.98 * engine.max_speed < run["engine_speed"][-1] <= run["engine_speed"].max()
    assert run["engine_speed"].max() < engine.max_speed
    assert np.ptp(during(run, "engine_speed", 9)) < 0.1


def test_engine_braking_slows_the_car_and_burns_no_fuel():
    run, line, radius = simulate(gear=2, lockup=True, duration=4), SEDAN.driveline, 0.31
    speed, crank, gearing = run["vx"][-1], run["engine_speed"][-1], line.final_drive / radius
    torque = 1.5704 * (ENGINE.drag + ENGINE.drag_slope * crank) + line.spin_loss * speed * gearing
    force = SEDAN.mass * G * SEDAN.tire.rolling_resistance + 0.6 * SEDAN.body.drag_area * speed**2
    force += torque * gearing / line.efficiency
    turning = 0.25 * (1.5704 * gearing) ** 2 + 0.07 * gearing**2 + 4.6 / radius**2
    assert run["ax"][-1] == approx(-force / (SEDAN.mass + turning), rel=0.01)
    assert during(run, "fuel_rate", 2).max() < 1e-12


@pytest.mark.parametrize(("axle", "driven"), [("front", [0, 1]), ("rear", [2, 3])])
def test_only_the_driven_axle_pushes(axle, driven):
    run = simulate(vehicle(driveline={"driven": axle}), speed=10, gear=2, throttle=0.6, duration=3)
    assert np.flatnonzero(run["fx"][-1] > 0).tolist() == driven
    assert run["fx"][-1, driven] == approx(run["shaft_torque"][-1] / 0.31, rel=0.1)


def test_the_open_differential_evens_torque_and_averages_speed():
    run = simulate(speed=6, gear=1, throttle=0.25, steer=0.25, duration=6)
    inner, outer = run["wheel_speed"][-1, :2]
    assert outer > 1.05 * inner
    assert run["output_speed"][-1] / 3.2 == approx((inner + outer) / 2, rel=1e-3)
    rolling = SEDAN.tire.rolling_resistance * run["fz"][-1, :2]
    assert run["fx"][-1, :2] + rolling == approx(run["shaft_torque"][-1] / 0.31, rel=0.01)


def test_one_spinning_wheel_takes_the_other_wheels_drive():
    run = simulate(surface="wet", speed=8, gear=1, throttle=1, steer=0.2, duration=2)
    (inner, outer), forces = run["slip"][-1, :2], run["fx"][-1, :2]
    assert inner > 0.5 > 0.15 > outer
    assert forces[1] < 1.3 * forces[0]
    assert run["fz"][-1, 1] > 1.3 * run["fz"][-1, 0]

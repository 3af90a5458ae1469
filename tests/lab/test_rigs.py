import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.optimize import brentq
from support import G

import vehgym
from vehgym.lab.rigs import RIGS
from vehgym.params.files import ASSETS, read_toml, shipped

RPM = math.pi / 30
K1, K2 = 2.2258, 1.84
RATIOS = {1: 1 + K2, 2: 1 + K2 / (1 + K1), 3: 1, 4: K1 / (1 + K1), -1: -K1}
CURVES = read_toml(ASSETS / "converters" / "three-element.toml")
THROTTLE = ([0, 9.5, 10.5, 19.5, 20.5, 29.5, 30.5, 42], [0.2, 0.6, 0.6, 0.8, 0.8, 0.9, 0.9, 0.1])


def at(run, name, times):
    return np.interp(times, run["time"], run[name])


def engine_torque(speed):
    share = speed / (5000 * RPM)
    return 110e3 / (5000 * RPM) * (1 + share - share**2)


def fluid_torques(impeller, turbine):
    faster, ratio = max(impeller, turbine), min(impeller, turbine) / max(impeller, turbine)
    k_factor, gain = (
        np.interp(ratio, CURVES["speed_ratio"], CURVES[name])
        for name in ("k_factor", "torque_ratio")
    )
    torque = (faster / k_factor) ** 2 * min((1 - ratio) / 0.03, 1)
    return (torque, torque * gain) if impeller >= turbine else (-torque, -torque)


def rigid_driveline():
    """Speeds [m/s] at 10, 20, 30 and 40 s, for a box that switches ratios and keeps momentum."""
    crank, turbine, speeds = 1500 * RPM, 600 * RPM, []
    wheel = turbine / (3.2 * RATIOS[1])
    for gear in (1, 2, 3, 4):
        ratio, locked = 3.2 * RATIOS[gear], gear == 4
        light = 0.02 if locked else 0.01
        inertia = 125 + light * ratio**2
        wheel = (125 * wheel + 0.01 * ratio * (turbine + locked * crank)) / inertia

        def rates(time, state, ratio=ratio, locked=locked, inertia=inertia):
            crank, wheel = (ratio * state[1] if locked else state[0]), state[1]
            drive = np.interp(time, *THROTTLE) * engine_torque(crank)
            taken, given = (drive, drive) if locked else fluid_torques(crank, ratio * wheel)
            load = 150 + 0.13 * (0.4064 * wheel) ** 2
            return (drive - taken) / 0.01, (given * ratio - load) / inertia

        span = (10 * gear - 10, 10 * gear)
        crank, wheel = solve_ivp(rates, span, (crank, wheel), "Radau", rtol=1e-6).y[:, -1]
        turbine = ratio * wheel
        speeds.append(0.4064 * wheel)
    return speeds


def test_driveline_meets_its_reference_values():
    run = vehgym.rig("driveline")
    assert 3.6 * at(run, "vx", [10, 20, 30, 40]) == approx([93.8, 150.9, 177.5, 160.8], rel=0.003)
    assert run.meta["figures"]["stop_time"] == approx(run["time"][-1])
    assert (run["time"][-1], run["vx"][-1]) == (approx(47.7, abs=0.1), approx(0, abs=1e-9))
    assert at(run, "gear", [5, 15, 25, 35, 45]).tolist() == [1, 2, 3, 4, 0]
    assert (run["engine_speed"][0], run["turbine_speed"][0]) == approx(
        (1500 * RPM, 600 * RPM), 1e-4
    )
    assert run["engine_speed"].max() <= 8000.1 * RPM


def test_driveline_without_pressure_lag_matches_a_rigid_model():
    run = vehgym.rig("driveline", gearbox={"lining": {"lag": 0}}, duration=40)
    assert at(run, "vx", [10, 20, 30, 40]) == approx(rigid_driveline(), rel=0.003)
    assert run.meta["figures"]["stop_time"] is None


def test_no_clutch_makes_energy_in_the_tied_up_gearbox():
    heat = vehgym.rig("driveline")["clutch_heat"]
    assert heat[-1].sum() > 1e5
    assert (np.maximum.accumulate(heat) - heat).max() < 1


def test_driveline_brake_holds_against_the_stalled_converter():
    run = vehgym.rig("driveline", speed=0, gear=1, throttle=1, brake_torque=1e4, duration=3)
    stall = brentq(lambda speed: engine_torque(speed) - (speed / 12.2938) ** 2, 50, 500)
    assert run["engine_speed"][-1] == approx(stall, rel=1e-3)
    assert np.abs(run["vx"]).max() < 1e-3


def test_converter_meets_its_reference_values_and_scipy():
    def rates(time, speeds):
        taken, given = fluid_torques(*speeds)
        return (500 + 30 * math.sin(50 * math.pi * time) - taken) / 0.8, given / 100

    run, times = vehgym.rig("converter"), [1, 5, 10]
    speeds = np.array([at(run, name, times) for name in ("engine_speed", "turbine_speed")])
    assert speeds / RPM == approx(np.array([[2666, 2712, 2747], [672, 1016, 1403]]), rel=0.002)
    exact = solve_ivp(rates, (0, 10), (1500 * RPM, 600 * RPM), t_eval=times, max_step=0.005)
    assert speeds == approx(exact.y, rel=0.001)


def test_converter_is_stable_between_light_shafts():
    run = vehgym.rig(
        "converter", impeller_inertia=0.01, turbine_inertia=0.01, ripple=0, torque=50, load=50
    )
    taken, given = fluid_torques(run["engine_speed"][-1], run["turbine_speed"][-1])
    assert (taken, given) == approx((50, 50), rel=0.01)


def test_gear_pair_follows_the_closed_form():
    run = vehgym.rig("gear-pair")
    assert at(run, "input_speed", math.pi) / RPM == approx(854.6, rel=2e-4)
    assert run["input_speed"] == approx(600 * RPM + 20 / 1.5 * (1 - np.cos(run["time"])), rel=1e-4)
    assert run["input_speed"] == approx(2 * run["output_speed"])


@settings(max_examples=15)
@given(st.floats(0.2, 10), st.sampled_from([-1, 1]), st.floats(0.01, 50), st.floats(0, 300))
def test_any_gear_pair_accelerates_its_reflected_inertia(size, sign, inertia, load):
    run = vehgym.rig(
        "gear-pair", ratio=sign * size, output_inertia=inertia, load=load, ripple=0, duration=1
    )
    gain = (100 - load / size) / (1 + inertia / size**2)
    assert run["input_speed"][-1] - run["input_speed"][0] == approx(gain, abs=1e-6)


@pytest.mark.parametrize("gear", RATIOS)
def test_planetary_accelerates_its_reflected_inertia(gear):
    output = 1 / RATIOS[gear]
    carrier = {1: 0, 2: K1 / (1 + K1) * output, 3: 1, 4: 1, -1: 0}[gear]
    suns = (1 + K1) * carrier - K1 * output, (1 + K2) * output - K2 * carrier
    inertia = 0.1 * sum(speed**2 for speed in (1, output, carrier, *suns))
    run = vehgym.rig("planetary", gear=gear)
    expected = 1200 * RPM + (100 - 80 * abs(output)) / inertia * run["time"]
    assert run["input_speed"] == approx(expected, rel=1e-4)
    assert run["input_speed"] / run["output_speed"] == approx(RATIOS[gear], abs=5e-5)
    assert run.meta["figures"]["inertia_at_input"] == approx(inertia)


def test_an_overloaded_clutch_slips_at_its_capacity():
    run = vehgym.rig("planetary", gearbox="countershaft", gear=3, torque=3000, load=3000)
    radius = 2 / 3 * (0.072**3 - 0.06**3) / (0.072**2 - 0.06**2)
    direct = run.meta["columns"]["clutch_torque"].index("K3")
    assert run["clutch_torque"][-1, direct] == approx(-0.135 * 0.9 * 16e3 * 10 * radius)


@pytest.mark.parametrize(("gear", "grade"), [(3, 0), (4, 0), (2, 0.15)])
def test_longitudinal_reaches_the_top_speed_of_the_power_balance(gear, grade):
    def surplus(speed):
        gearing = RATIOS[gear] * 3.2 / 0.31
        load = 1552 * G * (0.01 + math.sin(math.atan(grade))) + 0.6 * 0.66 * speed**2
        return engine_torque(speed * gearing) * gearing * 0.94 - load

    run = vehgym.rig("longitudinal", gear=gear, grade=grade, duration=300)
    assert run["vx"][-1] == approx(brentq(surplus, 20, 100), rel=0.001)
    exact = solve_ivp(lambda _, v: surplus(v) / 1552, (0, 15), [10.0], rtol=1e-8)
    assert at(run, "vx", 15) == approx(exact.y[0, -1], rel=0.001)


def test_every_rig_has_a_file():
    assert sorted(RIGS) == shipped(ASSETS / "rigs")


@pytest.mark.parametrize("name", RIGS)
def test_keywords_override_and_the_recording_keeps_them(name, tmp_path):
    vehgym.rig(name, duration=np.int64(2), speed=5.0).save(tmp_path / "run.npz")
    run = vehgym.load_recording(tmp_path / "run.npz")
    assert run["time"][-1] == approx(2)
    first = next(run[n][0] for n in ("vx", "input_speed", "engine_speed") if n in run)
    assert first == approx(5)
    assert vehgym.rig(name, **run.meta["parameters"]).meta["figures"] == run.meta["figures"]


def test_a_part_can_be_swapped_and_then_changed():
    changes = {"engine.inertia": 0.3, "engine": "75kw"}
    engine = vehgym.rig("longitudinal", duration=1, **changes).meta["parameters"]["engine"]
    assert (engine["power"], engine["inertia"]) == (75e3, 0.3)


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("drivline", {}, "unknown rig 'drivline' .did you mean 'driveline'"),
        ("driveline", {"duraton": 5}, "'duraton' .did you mean 'duration'"),
        ("driveline", {"engine.powr": 5}, "unknown key engine.powr"),
        ("driveline", {"duration": 0}, "duration = 0"),
        ("driveline", {"gear": [(0, 1), (5, 7)]}, "gear must be one of -1, 0, 1, 2, 3, 4, not 7"),
        ("driveline", {"gear": 1.5}, "not 1.5"),
        ("driveline", {"throttle": 2}, "throttle: must stay within 0 to 1"),
        ("driveline", {"throttle": [(1, 0), (0, 1)]}, "throttle: the points' times must rise"),
        ("driveline", {"throttle": []}, "throttle: must be a number or a list"),
        ("driveline", {"gearbox": "missing.toml"}, "gearbox file not found"),
        ("converter", {"turbine_inertia": -1}, "turbine_inertia = -1"),
        ("converter", {"ripple_rate": 9000}, "dt is too long for ripple_rate"),
        ("gear-pair", {"ratio": 0}, "ratio must be at least"),
        ("planetary", {"gear": 0}, "gear must be one of"),
        ("longitudinal", {"speed": math.nan}, "speed = nan"),
        ("longitudinal", {"mass": "heavy"}, "mass = 'heavy'"),
    ],
)
def test_bad_input_is_named(name, overrides, message):
    with pytest.raises(ValueError, match=message):
        vehgym.rig(name, **overrides)

"""The estimator, the force observer and the allocator, against the car's true values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import VEHICLES, fixed, rms

import vehgym
from vehgym.bench.episodes import count_seeds, record_many
from vehgym.control.choose import choose
from vehgym.physics.common import arctangent
from vehgym.tasks.options import resolve

STRAIGHT = {"robot": 1, "amplitude": 0, "surface": "dry", "speed": 25, "time_limit": 1.5}
NOMINAL = {"load": 0.5, "brake_gain": 1, "grip": 1, "tire_stiffness": 1}


def estimation_errors(controller, name, episodes=200):
    """On `mixed`, less the spins: sideslip in degrees, and axle forces over their peak."""
    options = resolve("esp", vehicle=name)
    sideslip, forces = {"dry": [], "wet": [], "snow": [], "wet-cobble": []}, []
    for run in record_many(options, choose(options.task, controller), count_seeds(0, episodes)):
        if not run.meta["metrics"]["spun"]:
            moving = run["vx"] > 3
            error = np.degrees(run["estimate_sideslip"] - run["sideslip"])[moving]
            sideslip[run.meta["road"]["surfaces"][0]].append(error)
            true, seen = (
                np.stack([run[f"{kind}fx"], run[f"{kind}fy"]]).reshape(2, -1, 2, 2).sum(axis=3)
                for kind in ("", "observed_")
            )
            peak = np.hypot(*true).max(axis=0)
            if peak.min() > 1000:  # with less, the error is that of noise over nothing
                forces.append(np.hypot(*(seen - true))[moving] / peak)
    errors = {surface: rms(np.concatenate(each)) for surface, each in sideslip.items() if each}
    front, rear = map(rms, np.concatenate(forces).T)
    return errors | {"front": front, "rear": rear}


@pytest.mark.parametrize("name", VEHICLES)
@pytest.mark.parametrize("controller", ["none", "rule"])
def test_sideslip_and_axle_forces_are_estimated_closely(controller, name):
    errors = estimation_errors(controller, name)
    assert errors["dry"] < 1.0 and errors["snow"] < 2.0
    assert errors["front"] < 0.1 and errors["rear"] < 0.1


@pytest.mark.parametrize(("surface", "amplitude"), [("snow", 1.0), ("wet", 2.0), ("dry", 2.5)])
def test_friction_is_found_once_the_tires_are_at_their_limit(surface, amplitude):
    pins = {"surface": surface, "amplitude": amplitude, "speed": 22}
    run = vehgym.record("esp", "rule", scenario="step-steer", conditions=pins)
    assert run["estimate_friction"][-100:].mean() == approx(run["peak_friction"][-1], rel=0.2)


def test_spinning_driven_wheels_do_not_mislead_the_speed_estimate():
    run = vehgym.record("esp", "none", scenario="power-on", conditions={"surface": "snow"})
    assert run["slip"].max() > 1
    assert np.abs(run["estimate_speed"] - run["vx"]).max() < 0.4


def request(action, kind="moment", **pins):
    constant = fixed(lambda rng, shape: np.broadcast_to(action, shape))
    options = {"scenario": "step-steer", "conditions": STRAIGHT | NOMINAL | pins, "action": kind}
    return vehgym.record("esp", constant, **options)


@pytest.mark.parametrize("side", [1, -1])
def test_a_requested_moment_is_delivered_and_turns_the_car_its_way(side):
    run = request([0.35 * side, 0])
    assert run["brake_moment"][-1] == approx(run["control_moment"][-1], rel=0.1)
    assert side * run["yaw_rate"][-1] > 0.03
    assert run["pressure"][-1, [1, 3] if side > 0 else [0, 2]].max() == 0


@pytest.mark.parametrize(("moment", "wheel"), [(-0.35, 1), (0.25, 2)], ids=["over", "under"])
def test_in_a_left_turn_it_brakes_the_outer_front_or_the_inner_rear(moment, wheel):
    run = request([moment, 0], amplitude=1.5, side=1, steer_start=0, surface="wet", speed=20)
    assert run["pressure"][-50:].mean(axis=0).argmax() == wheel


def test_under_full_braking_it_releases_the_other_side():
    run = request([0.4, 0], brake=1, pedal_start=0, pedal_time=0.05, time_limit=0.35)
    assert run["brake_moment"][-10:].mean() == approx(run["control_moment"][-1], rel=0.4)
    assert run["ax"][-1] < -7


@pytest.mark.parametrize("surface", ["dry", "snow"])
def test_no_request_locks_a_wheel(surface):
    run = request([1, 1, 1, 1, 0], "wheels", surface=surface)
    assert run["slip"].min() > -0.4
    assert -run["ax"][-50:].mean() > 0.85 * 9.81 * run["peak_friction"][-1]


def test_the_pump_is_slower_than_the_pedal():
    rise = np.diff(request([1, 0, 0, 0, 0], "wheels")["pressure"][:, 0]).max() / 0.01
    assert rise == approx(vehgym.load_vehicle("sedan").brakes.pump_rate, rel=0.03)


def test_a_request_within_the_dead_zone_does_nothing():
    assert np.array_equal(request([0.14, 0.14])["vx"], request([0, -1])["vx"])


@given(st.floats(-1e3, 1e3), st.floats(-1e3, 1e3))
def test_the_arctangent_series(y, x):
    if abs(y) > 1e-4 * abs(x) > 1e-20:
        assert arctangent(y, x) == approx(np.arctan2(y, x), abs=2e-7)

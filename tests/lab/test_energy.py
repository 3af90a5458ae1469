import math

import numpy as np
import pytest
from pytest import approx
from support import G, vehicle

import vehgym
from vehgym.lab.energy import energy_balance
from vehgym.sim.recording import Recording


@pytest.fixture(scope="module")
def udds():
    return vehgym.record("shift", "map", scenario="udds")


def test_a_whole_cycle_balances(udds):
    balance = energy_balance(udds)
    spent = sum(balance.stored.values()) + sum(balance.losses.values())
    assert spent == approx(balance.engine_work, rel=0.001)
    assert min(balance.losses.values()) > 0


def test_road_losses_match_the_cycles_own_table(udds):
    cycle, car, losses = vehgym.load_cycle("udds"), vehicle(), energy_balance(udds).losses
    weight = G * (car.mass + udds.meta["conditions"]["load"] * car.body.payload)
    assert losses["rolling"] == approx(car.tire.rolling_resistance * weight * cycle.distance, 0.01)
    drag = 0.6 * car.body.drag_area * np.trapezoid(cycle.speed**3, cycle.time)
    assert losses["drag"] == approx(drag, rel=0.01)


def test_no_clutch_makes_energy_over_a_cycle(udds):
    heat = udds["clutch_heat"]
    assert heat[-1].sum() > 1e4
    assert (np.maximum.accumulate(heat) - heat).max() < 1


@pytest.mark.parametrize(
    "options",
    [
        {"gear": 2, "throttle": 0.4, "roughness": 256e-6, "steer": lambda t: 0.04 * math.sin(t)},
        {"gear": 1, "throttle": 1, "speed": 0, "surface": "snow", "vehicle": "suv"},
        {"gear": 0, "throttle": 1, "speed": 0},
        {"gear": -1, "throttle": 0.3, "speed": 0, "steer": 0.3},
        {"gear": lambda t: 4 - t // 3, "grade": -0.1, "brake": 0.1},
    ],
    ids=["rough slalom", "wheelspin", "revving", "reversing", "downshifts"],
)
def test_other_driving_balances(options):
    assert abs(energy_balance(vehgym.simulate(duration=10, **options)).mismatch) < 0.003


def test_a_climb_is_stored_as_height():
    run = vehgym.simulate(gear=2, throttle=0.6, grade=0.1, load=1.0, duration=10)
    balance, rise = energy_balance(run), run["distance"][-1] * math.sin(math.atan(0.1))
    assert balance.stored["height"] == approx((1551.8 + 400) * G * rise, rel=1e-3)
    assert abs(balance.mismatch) < 0.003


def test_a_wrong_channel_shows_as_a_mismatch():
    run = vehgym.simulate(gear=2, throttle=0.5)
    wrong = Recording({**run, "engine_torque": run["engine_torque"] / 0.95}, run.units, run.meta)
    assert energy_balance(wrong).mismatch == approx(0.05, abs=0.003)


def test_it_needs_a_car_with_a_driveline():
    with pytest.raises(ValueError, match="a car with its driveline"):
        energy_balance(vehgym.rig("longitudinal", duration=1))

import json

import numpy as np
import pytest
from pytest import approx
from support import VEHICLES, G

import vehgym
from vehgym.bench.regulations import fmvss126, r13
from vehgym.bench.regulations.plots import draw
from vehgym.bench.regulations.verdict import Criterion

TIME = np.arange(0, 6, 0.01)
START = 0.503
END = START + 1 / 0.7 + 0.5


def handwheel(amplitude):
    time = TIME - START
    time = np.clip(time - np.clip(time - 0.75 / 0.7, 0, 0.5), 0, 1 / 0.7)
    return np.round(amplitude * np.sin(2 * np.pi * 0.7 * time), 12)


@pytest.mark.parametrize("side", [1, -1])
def test_fmvss_reads_synthetic_traces(side):
    """The first lobe and a later swing are both larger than the peak that counts."""
    knots = [0, 0.6, 1.0, 1.3, 1.8, 2.2, 2.8, END + 0.9, END + 1.1, END + 1.6, 6]
    yaw_rate = np.interp(TIME, knots, [0, 0, 0.9, 0, -0.5, -0.45, -0.7, -0.2, -0.1, -0.05, -0.05])
    y = 1.5 * np.maximum(TIME - START, 0) ** 2
    found = fmvss126.judge(TIME, side * handwheel(2.0), side * yaw_rate, side * y)
    delay = np.arcsin(np.radians(5) / 2.0) / (2 * np.pi * 0.7)
    assert (found.begin, found.end) == approx((START + delay, END), abs=1e-3)
    assert found.peak_yaw_rate == approx(-side * 0.5)
    assert (found.early_ratio, found.late_ratio) == approx((0.3, 0.1), abs=1e-3)
    assert found.displacement == approx(1.5 * (1.07 + delay) ** 2, abs=5e-3)


def test_fmvss_fails_a_spin_with_no_peak_and_a_run_cut_short():
    spin = fmvss126.judge(TIME, handwheel(2.0), -np.maximum(TIME - 1.3, 0), 0 * TIME)
    assert spin.early_ratio > 0.35 and spin.late_ratio > 0.2
    cut = fmvss126.judge(*(each[:180] for each in (TIME, handwheel(2.0), TIME, TIME)))
    assert not Criterion("", cut.early_ratio, "at most", 0.35).passed


@pytest.mark.parametrize(
    ("angle", "last_two"), [(20, (260, 270)), (44, (264, 286)), (50, (275, 300)), (30, (255, 270))]
)
def test_the_series_of_amplitudes(angle, last_two):
    series = np.degrees(fmvss126.amplitudes(np.radians(angle)))
    assert series[:2] == approx([1.5 * angle, 2 * angle])
    assert series[-2:] == approx(last_two)


@pytest.mark.parametrize("name", VEHICLES)
@pytest.mark.parametrize("controller", ["rule", "sliding", "agent"])
def test_stability_control_passes_fmvss126(controller, name):
    assert vehgym.run_test("fmvss126", controller, vehicle=name).passed


@pytest.mark.parametrize("name", ["sedan", "suv"])
def test_without_it_the_car_fails_by_its_yaw_rate(name):
    verdict = vehgym.run_test("fmvss126", "none", vehicle=name)
    assert [criterion.passed for criterion in verdict.criteria[:3]] == [False, False, True]
    angle, car = verdict.facts[0].value, vehgym.load_vehicle(name)
    steady = vehgym.simulate(name, speed=80 / 3.6, steer=angle / car.steering.ratio, duration=1.5)
    assert steady["ay"][-1] / G == approx(0.3, rel=0.12)
    assert json.loads(json.dumps(verdict.summary(), allow_nan=False))["passed"] is False
    assert len(draw(verdict).axes) == 5


def test_r13_reads_synthetic_traces():
    speed = np.maximum(15 - 0.6 * G * TIME, 0)
    assert r13.braking_rate(TIME, speed) == approx(0.6)
    assert np.isnan(r13.braking_rate(TIME, np.maximum(speed, 6)))
    slip = np.zeros((len(TIME), 4))
    slip[10:30, 0] = slip[25:60, 1] = slip[70:80, 1] = slip[190:, :] = -1
    assert r13.longest_lock(slip, speed) == approx(0.35)


@pytest.mark.parametrize("name", VEHICLES)
@pytest.mark.parametrize("controller", ["none", "threshold", "slip", "agent"])
def test_abs_passes_r13_and_locked_wheels_do_not(controller, name):
    verdict = vehgym.run_test("r13", controller, vehicle=name)
    assert verdict.passed == (controller != "none"), [c for c in verdict.criteria if not c.passed]


def test_iso3888_finds_a_clean_run_at_a_plausible_speed(monkeypatch):
    monkeypatch.setattr("vehgym.bench.regulations.iso3888._ROUNDS", 12)
    verdict = vehgym.run_test("iso3888", "rule")
    run = verdict.runs["best"]
    assert verdict.passed and run.meta["metrics"]["cone_hit"] == 0
    assert 55 < 3.6 * verdict.summary()["entry_speed"] < 85
    cones = np.array(run.meta["course"]["cones"]).reshape(3, 2, 5, 2)
    assert np.ptp(cones[..., 1], axis=(1, 2)) == approx([1.1 * 1.79 + 0.25, 2.79, 3], abs=2e-3)
    assert np.diff(cones[:, 0, ::4, 0].ravel()) == approx([12, 13.5, 11, 12.5, 12], abs=2e-3)
    assert cones[1, 0, 0, 1] - cones[0, 1, 0, 1] == approx(1, abs=2e-3)
    assert run["x"][-1] > cones[..., 0].max()
    assert len(draw(verdict).axes) == 4

import math

import numpy as np
import pytest
from pytest import approx
from scipy import signal
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from support import G

import vehgym


def figures(name, **overrides):
    return vehgym.rig(name, sweep=[], **overrides).meta["figures"]


@pytest.mark.parametrize(
    ("name", "modes"),
    [
        ("quarter-car", [1.436, 15.41]),
        ("half-car", [1.130, 1.438]),
        ("half-car-4dof", [1.037, 1.288, 10.94, 11.44]),
    ],
)
def test_natural_frequencies(name, modes):
    found = [value for key, value in figures(name, duration=0.1).items() if "mode" in key]
    assert found == approx(modes, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "speeds", "figure", "reference"),
    [
        ("quarter-car", [20, 50, 120], "heave_amplitude", [0.195, 0.0513, 0.0153]),
        ("half-car-4dof", [50, 120], "heave_amplitude", [0.0504, 0.0092]),
        ("half-car-4dof", [50, 120], "pitch_amplitude", [0.0654, 0.0150]),
    ],
)
def test_the_sweep_meets_the_reference_amplitudes(name, speeds, figure, reference):
    sweep = vehgym.rig(name, sweep=np.array(speeds) / 3.6).meta["sweep"]
    assert sweep[figure] == approx(reference, rel=0.005)


def test_the_quarter_car_follows_its_transfer_function_to_fourth_order():
    s = 2j * math.pi * 40.0 / 5.0
    spring, tire = 20e3 + 1137 * s, 280e3 + 200 * s
    system = [[229 * s**2 + spring, -spring], [-spring, 32 * s**2 + spring + tire]]
    heave, hop = np.linalg.solve(system, [0, 0.1 * tire])
    errors = []
    for dt in (0.002, 0.001):
        run = vehgym.rig("quarter-car", speed=40.0, sweep=[], dt=dt)
        wave = np.exp(s * run["time"][-100:])
        errors.append(np.abs(run["hop"][-100:] - (hop * wave).imag).max())
    assert run["heave"][-100:] == approx((heave * wave).imag, abs=1e-6)
    assert run["fz"][-100:] == approx((tire * (0.1 - hop) * wave).imag, abs=0.5)
    assert errors[0] / errors[1] == approx(16, rel=0.1)


def test_the_half_car_from_its_sag_over_a_step_and_under_a_moment():
    run = vehgym.rig("half-car", sweep=[], step_at=7.005)
    levers = np.array([[1, -0.9], [1, 1.2]])
    springs, dampers, per_mass = (
        np.diag([56e3, 42e3]),
        np.diag([5e3, 4e3]),
        np.diag([1 / 1200, 1 / 2100]),
    )
    forces = [per_mass @ levers.T @ each @ levers for each in (springs, dampers)]
    system = np.block([[np.zeros((2, 2)), np.eye(2)], [-forces[0], -forces[1]]])
    exact = np.tile([-1200 * G / 98e3, 0, 0, 0], (101, 1))
    # Each event moves the equilibrium; a step also kicks the body through its damper.
    events = [(5.0, np.linalg.solve(forces[0], per_mass @ [0, 100]), np.zeros(2))]
    for axle, start in enumerate((0.7005, 0.9105)):
        step = 0.01 * np.eye(2)[axle]
        events.append((start, np.linalg.solve(levers, step), per_mass @ levers.T @ dampers @ step))
    for start, settled, kick in events:
        for row, time in enumerate(run["time"][::10]):
            if time > start:
                exact[row] += (
                    np.r_[settled, 0, 0] + expm(system * (time - start)) @ np.r_[-settled, kick]
                )
    for name, column in zip(("heave", "pitch", "heave_rate", "pitch_rate"), exact.T, strict=True):
        assert run[name][::10] == approx(column, abs=0.005 * np.ptp(column))
    assert run["spring_force"][-1] == approx(
        (1200 * G * np.array([1.2, 0.9]) + [100, -100]) / 2.1, 1e-4
    )


def test_the_rough_road_has_the_iso_8608_spectrum_and_reaches_the_rear_later():
    run = vehgym.rig("half-car-4dof", road="rough", speed=6.0, duration=870, dt=0.005, sweep=[])
    front, rear = run["road_height"].T
    waves, density = signal.welch(front, fs=100 / 6.0, nperseg=4096)
    for low in (0.05, 0.3, 1.2):  # octaves, in cycles/m
        band = (waves >= low) & (waves < 2 * low)
        assert np.mean(density[band] / (256e-6 * (waves[band] / 0.1) ** -2)) == approx(1, abs=0.1)
    assert rear[46:] == approx(front[:-46], abs=1e-9)  # 2.76 m at 6 m/s


def test_a_flat_road_moves_nothing():
    assert figures("half-car-4dof", road="flat", gravity=G)["travel_amplitude"] < 1e-12


@pytest.mark.parametrize("slope", [0.0, math.radians(5)])
def test_front_drive_axle_loads(slope):
    run = vehgym.rig("front-drive", grade=math.tan(slope))
    weight, moved = 1552 * G * math.cos(slope), 0.54 * run["fx"].sum(axis=1)
    assert run["fz"][:, :2].sum(axis=1) == approx((1.49 * weight - moved) / 2.76, rel=0.005)
    assert run["fz"][:, 2:].sum(axis=1) == approx((1.27 * weight + moved) / 2.76, rel=0.005)


def test_front_drive_accelerates_like_a_point_mass_and_slips_as_its_tire_says():
    run = vehgym.rig("front-drive", throttle=0.4, duration=6, grade=0.05, engine={"inertia": 0.2})
    gearing, rated, slope = 2.84 * 3.2 / 0.31, 5000 * math.pi / 30, math.atan(0.05)
    mass = 1552 + 4 * 1.2 / 0.31**2 + 0.2 * gearing**2

    def acceleration(_, v):
        share = v * gearing / rated
        drive = 0.4 * 110e3 / rated * (1 + share - share**2) * gearing * 0.94
        return (drive - 1552 * G * (0.01 * math.cos(slope) + math.sin(slope)) - 0.396 * v**2) / mass

    assert run["vx"][-1] == approx(
        solve_ivp(acceleration, (0, 6), [0.0], rtol=1e-8).y[0, -1], 0.005
    )
    radius = run.meta["parameters"]["tire"]["radius"]
    slip = run["wheel_speed"][-1] * radius / run["vx"][-1] - 1
    assert run["fx"][-1] == approx(vehgym.tire.forces("magic", slip, 0, run["fz"][-1])[0], rel=0.01)


def test_the_open_differential_lets_the_wheel_on_ice_limit_both():
    run = vehgym.rig("front-drive", throttle=0.8, duration=8, friction_left=0.15)
    assert run["slip"][-1, 0] > 1 > 0.02 > run["slip"][-1, 1]
    assert run["fx"][-1, 1] == approx(run["fx"][-1, 0], rel=0.05)  # the left one is slowing


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("quarter-car", {"road": "bumpy"}, "road = 'bumpy'"),
        ("quarter-car", {"wheel_mass": 0.1}, "dt is too long for these springs"),
        ("quarter-car", {"wavelength": 0.1}, "dt is too long for the road"),
        ("half-car", {"duration": 1000, "dt": 1e-5}, "at most 1000000 steps"),
        ("half-car", {"sweep": [0]}, "sweep.0 = 0"),
        ("front-drive", {"tire": "touring"}, "must be a .tir file"),
        ("front-drive", {"wheel_inertia": 0.05}, "dt is too long"),
    ],
)
def test_bad_input_is_named(name, overrides, message):
    with pytest.raises(ValueError, match=message):
        vehgym.rig(name, **overrides)


@pytest.mark.parametrize("name", ["quarter-car", "half-car"])
def test_a_steps_figures_do_not_depend_on_the_duration(name):
    assert figures(name, road="step", duration=5) == approx(figures(name, road="step", duration=9))
    meta = vehgym.rig(name, road="step", height=0.001, speed=0.5, sweep=[0.5, 10]).meta
    assert meta["figures"]["rms_acceleration"] is None and meta["sweep"]["speed"] == [10]
    assert meta["notes"][0].startswith("At 0.5 m/s, there are no figures")


def test_the_ride_rigs_carry_a_vehicles_weight():
    def loads(name, **changes):
        options = {"road": "flat", "gravity": G, "duration": 0.1, "sweep": [], **changes}
        return vehgym.rig(name, vehicle="suv", **options)["fz"][0]

    body = 1900 * G * np.array([1.49, 1.36]) / 2.85
    assert loads("half-car") == approx(body)
    assert loads("half-car-4dof") == approx(body / 2 + 55 * G)
    assert loads("quarter-car") == approx(body[0] / 2 + 55 * G)
    assert loads("quarter-car", mass=300) == approx(355 * G)


@pytest.mark.parametrize("gravity", [0.0, G])
def test_a_note_says_when_the_tire_would_leave_the_road(gravity):
    per_meter = -vehgym.rig("quarter-car", sweep=[], height=1.0)["fz"].min()
    for share in (0.9, 1.1):
        height = share * (229 + 32) * G / per_meter
        notes = vehgym.rig("quarter-car", sweep=[], height=height, gravity=gravity).meta["notes"]
        assert any("leave the road" in note for note in notes) == (share > 1)

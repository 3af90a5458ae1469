import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.integrate import solve_ivp
from support import NO_LOSSES, VEHICLES, G, axle_distances, center_height, rms, vehicle
from vehiclemodels.init_mb import init_mb
from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
from vehiclemodels.vehicle_dynamics_mb import vehicle_dynamics_mb

from vehgym import simulate
from vehgym.params.surface import Surface


def bicycle_error(name, speed):
    """Steady yaw rate at about 0.1 g, against the linear single-track model."""
    car = vehicle(name, NO_LOSSES)
    (a, b), length, tire = axle_distances(car), car.wheelbase, car.tire

    def stiffness(axle, load):
        ratio = load / tire.nominal_load
        return (
            2
            * tire.cy
            * axle.cornering_share
            * ratio
            * (1 - tire.cy_load_sensitivity * (ratio - 1))
        )

    front = stiffness(car.front, car.mass * G * b / length / 2)
    rear = stiffness(car.rear, car.mass * G * a / length / 2)
    understeer = car.mass / length * (b / front - a / rear)
    steer = length / speed**2 + understeer
    run = simulate(car, speed=speed, steer=steer, duration=6.0)
    final = run["vx"][-1]
    return run["yaw_rate"][-1] / (final * steer / (length + understeer * final**2)) - 1


@pytest.mark.parametrize("name", VEHICLES)
@pytest.mark.parametrize("speed", [8.0, 20.0, 35.0])
def test_steady_cornering_matches_the_bicycle_model(name, speed):
    assert abs(bicycle_error(name, speed)) < 0.02


def bmw_320i(p):
    """CommonRoad's vehicle 2, parameter by parameter; nothing is fitted."""
    load = p.m * G / 4

    def axle(distance, track, unsprung, spring, damper, bar, roll_center):
        return {
            **{"distance": distance, "track": track, "unsprung_mass": unsprung / 2},
            **{"spring": spring, "damper": damper, "anti_roll": -bar, "roll_center": roll_center},
            **{"wheel_inertia": p.I_y_w, "pitch_center": 0.0, "cornering_share": 1.0},
        }

    return vehicle(
        "sedan",
        NO_LOSSES,
        body={
            **{"mass": p.m_s, "height": p.h_s, "payload": 0.0},
            **{"roll_inertia": p.I_Phi_s, "pitch_inertia": p.I_y_s, "yaw_inertia": p.I_z},
        },
        front=axle(p.a, p.T_f, p.m_uf, p.K_sf, p.K_sdf, p.K_tsf, p.h_raf),
        rear=axle(p.b, p.T_r, p.m_ur, p.K_sr, p.K_sdr, p.K_tsr, p.h_rar),
        tire={
            **{"radius": p.R_w, "nominal_load": load, "vertical_stiffness": p.K_zt},
            **{"cx": p.tire.p_kx1 * load, "cy": -p.tire.p_ky1 * load, "speed_sensitivity": 0.0},
            **{f"{name}_load_sensitivity": 0.0 for name in ("cx", "cy", "grip")},
        },
    )


def step_steer_error(angle):
    """RMS error of yaw rate over its peak, and the peak lateral acceleration in g."""
    p, rate = parameters_vehicle2(), 0.4
    surface = Surface(name="test", friction=p.tire.p_dy1, falloff=0.0, wetness_loss=0.0)
    run = simulate(bmw_320i(p), surface, 20.0, 4.0, steer=lambda t: min(rate * t, angle))
    reference = solve_ivp(
        lambda t, x: vehicle_dynamics_mb(list(x), [rate * (t < angle / rate), 0.0], p),
        (0.0, 4.0),
        init_mb([0, 0, 0, 20.0, 0, 0, 0], p),
        t_eval=run["time"],
        max_step=0.002,
    ).y[5]
    return rms(run["yaw_rate"] - reference) / reference.max(), run["ay"].max() / G


@pytest.mark.parametrize(("angle", "least_g"), [(0.01, 0.15), (0.025, 0.35), (0.04, 0.6)])
def test_step_steer_matches_commonroads_multi_body_model(angle, least_g):
    error, peak_g = step_steer_error(angle)
    assert error < 0.03
    assert peak_g > least_g


def yaw_step_error(name):
    coarse, fine = (simulate(name, steer=0.06, dt=dt)["yaw_rate"].max() for dt in (1e-3, 1e-4))
    return coarse / fine - 1


@pytest.mark.parametrize("name", VEHICLES)
def test_peak_yaw_rate_does_not_depend_on_the_time_step(name):
    assert 0 < abs(yaw_step_error(name)) < 0.005


def test_a_left_turn_has_the_documented_signs():
    run = simulate(steer=0.03, duration=2.0)
    assert all(run[name][-1] > 0 for name in ("x", "y", "yaw", "yaw_rate", "ay", "roll"))
    assert (run["fy"][-1] > 0).all()
    assert (run["lateral_slip"][-1] < 0).all()
    for name in ("fz", "wheel_speed"):  # FL, FR, RL, RR: the right wheels are outside
        assert (run[name][-1, 1::2] > run[name][-1, ::2]).all()
    assert simulate(speed=-5.0, steer=0.1)["yaw_rate"][-1] < 0


def test_cornering_shifts_load_as_statics_says_and_the_bar_takes_its_share():
    car = vehicle("sedan", NO_LOSSES)
    run = simulate(car, steer=0.03)
    moment = run["fz"][-1] @ np.array([-1, 1, -1, 1]) * car.front.track / 2
    lean = car.body.mass * G * (car.body.height - 0.093) * run["roll"][-1]
    assert moment == approx(car.mass * run["ay"][-1] * center_height(car) + lean, rel=0.005)
    stiff = simulate(vehicle("sedan", NO_LOSSES, front={"anti_roll": 1e5}), steer=0.03)
    assert stiff["roll"][-1] < 0.7 * run["roll"][-1]
    assert np.diff(stiff["fz"][-1, :2]) > np.diff(run["fz"][-1, :2])


def test_at_a_crawl_the_car_follows_the_geometric_circle():
    car = vehicle("sedan", NO_LOSSES)
    run = simulate(car, speed=1.0, steer=0.5, duration=10.0)
    assert run["vx"][-1] / run["yaw_rate"][-1] == approx(car.wheelbase / np.tan(0.5), rel=0.005)
    course = np.unwrap(np.arctan2(np.gradient(run["y"]), np.gradient(run["x"])))
    assert course[-9] == approx(run["yaw"][-9] + np.arctan(run["vy"][-9] / run["vx"][-9]), abs=1e-4)


def test_left_and_right_mirror_each_other():
    left, right = (simulate(speed=30.0, steer=s, brake=0.4) for s in (0.08, -0.08))
    for name in ("y", "yaw", "vy", "roll"):
        assert left[name] == approx(-right[name], abs=1e-9)
    assert left["fz"] == approx(right["fz"][:, [1, 0, 3, 2]], abs=1e-6)


@pytest.mark.parametrize("brake", [0.0, 1.0])
def test_at_rest_a_steered_car_neither_creeps_nor_turns(brake):
    run = simulate(speed=0.0, steer=lambda t: 0.6 * np.sin(t), brake=brake, duration=20.0)
    assert all(np.isfinite(values).all() for values in run.values())
    assert max(np.abs(run[name]).max() for name in ("x", "y", "yaw", "wheel_speed")) == 0


def energy(car, run):
    """Kinetic energy, and what the springs, bars and tires hold beyond equilibrium."""
    body = car.body
    total = car.mass * (run["vx"] ** 2 + run["vy"] ** 2) + body.yaw_inertia * run["yaw_rate"] ** 2
    total += body.mass * run["heave_rate"] ** 2 + body.roll_inertia * run["roll_rate"] ** 2
    total += body.pitch_inertia * run["pitch_rate"] ** 2
    for first, axle, x in ((0, car.front, car.front.distance), (2, car.rear, -car.rear.distance)):
        pair, y = slice(first, first + 2), np.array([0.5, -0.5]) * axle.track
        hop = run["hop"][:, pair]
        travel = hop - (run["heave"] - x * run["pitch"])[:, None] - np.outer(run["roll"], y)
        total += axle.anti_roll * (np.diff(travel)[:, 0] / axle.track) ** 2
        total += (
            axle.wheel_inertia * run["wheel_speed"][:, pair] ** 2
            + axle.unsprung_mass * run["hop_rate"][:, pair] ** 2
            + axle.spring * travel**2
            + car.tire.vertical_stiffness * hop**2
        ).sum(axis=1)
    return total / 2


@given(
    st.sampled_from(VEHICLES),
    st.sampled_from(["wet", "snow", "ice"]),
    st.floats(-45, 45),
    st.floats(0.0, 0.6),
    st.floats(0.5, 8),
    st.floats(0, 1),
)
def test_an_unpowered_car_never_gains_energy(name, surface, speed, steer, frequency, brake):
    """Forward, in reverse and in spins, with no drag to hide a gain."""
    car = vehicle(name, NO_LOSSES)
    inputs = {
        "steer": lambda t: steer * np.sin(frequency * t),
        "brake": lambda t: brake * (t % 2 > 1.5),
    }
    run = simulate(car, surface, speed, 8.0, **inputs)
    stored = energy(car, run)
    in_treads = car.mass * G * run["friction"][0, 0] * 0.02  # J: full grip over 2 cm
    assert (stored <= stored[0] * (1 + 1e-9) + 1e-9).all()
    assert (stored - np.minimum.accumulate(stored)).max() < in_treads
    assert np.abs(run["yaw_rate"]).max() < 6

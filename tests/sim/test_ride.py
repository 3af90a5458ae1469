import numpy as np
import pytest
from pytest import approx
from scipy import signal
from support import NO_LOSSES, rms, vehicle

from vehgym import simulate


@pytest.mark.parametrize("level", [64e-6, 1024e-6])
def test_roughness_follows_the_iso_8608_spectrum(level):
    run = simulate(vehicle("sedan", NO_LOSSES), "ice", 10.0, 600.0, roughness=level, grade=-0.001)
    along = np.arange(5.0, run["distance"][-1], 0.1)
    heights = np.interp(along, run["distance"], run["road_height"][:, 0])
    waves, density = signal.welch(heights, fs=10.0, nperseg=2048)
    for low in (0.05, 0.1, 0.2, 0.4):  # octaves, in cycles/m
        band = (waves >= low) & (waves < 2 * low)
        assert 0.7 < np.mean(density[band] / (level * (waves[band] / 0.1) ** -2)) < 1.4


def test_the_rear_wheels_meet_the_front_wheels_bumps():
    car = vehicle("sedan", NO_LOSSES)
    run = simulate(car, speed=5.0, duration=20.0, roughness=256e-6)
    front, rear = run["road_height"][:, 0], run["road_height"][:, 2]
    earlier = np.interp(run["distance"] - car.wheelbase, run["distance"], front)
    assert rms(rear - earlier) < 0.03 * rms(rear)
    assert rms(front - run["road_height"][:, 1]) > 0.1 * rms(front)


def test_heave_and_pitch_match_the_linear_half_car():
    """The Granada's four degrees of freedom, solved by SciPy on the same road."""
    free = {"pitch_center": 0.0, "roll_center": 0.0}
    car = vehicle("sedan", NO_LOSSES, front=free, rear=free, body={"height": 0.1})
    run = simulate(car, "ice", 15.0, 10.0, roughness=16e-6, grip=0.1)
    levers = np.array([[1, -1.25, -1, 0], [1, 1.51, 0, -1]])
    wheels = np.eye(4)[:, 2:]
    per_mass = np.diag(1 / np.array([690, 1222, 40.5, 45.4]))
    stiffness = levers.T @ np.diag([17e3, 22e3]) @ levers + 192e3 * wheels @ wheels.T
    damping = 1500 * levers.T @ levers + 200 * wheels @ wheels.T
    # The tire's damper feels the road's rate; shifting the state by it removes that derivative.
    dynamics = np.block(
        [[np.zeros((4, 4)), np.eye(4)], [-per_mass @ stiffness, -per_mass @ damping]]
    )
    forcing = np.vstack([np.zeros((4, 2)), per_mass @ wheels])
    system = dynamics, 192e3 * forcing + 200 * dynamics @ forcing, np.eye(8)[:2], np.zeros((2, 2))
    road = run["road_height"].reshape(-1, 2, 2).mean(axis=2)
    heave, pitch = signal.lsim(system, road, run["time"])[1].T
    assert rms(run["heave"] - heave) < 0.02 * rms(heave)
    assert rms(run["pitch"] - pitch) < 0.04 * rms(pitch)


def test_the_payload_rests_where_the_vehicle_says():
    empty, laden = (simulate(speed=0.0, duration=1.0, load=load)["fz"][-1] for load in (0.0, 1.0))
    rear_share = (1.25 + 0.8) / 2.76
    assert laden - empty == approx(400 * 9.81 / 2 * np.repeat([1 - rear_share, rear_share], 2))

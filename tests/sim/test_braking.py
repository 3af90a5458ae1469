import numpy as np
import pytest
from pytest import approx
from scipy.integrate import quad
from support import (
    NO_LOSSES,
    VEHICLES,
    G,
    axle_distances,
    center_height,
    stopping_distance,
    vehicle,
)

from vehgym import load_vehicle, simulate
from vehgym.params.surface import load_surface

INSTANT_BRAKES = {
    "brakes": {"build_rate": 1e9, "lag": 0.0},
    "front": {"brake_gain": 3e-3},
    "rear": {"brake_gain": 3e-3},
}


def locked_stop_error(surface):
    """With constant sliding friction the distance is v²/(2μg)."""
    plain = {"speed_sensitivity": 0.0, "grip_load_sensitivity": 0.0}
    car, ground = vehicle("sedan", NO_LOSSES, INSTANT_BRAKES, tire=plain), load_surface(surface)
    run = simulate(car, surface, speed=20.0, duration=45.0, brake=1.0)
    return stopping_distance(run) / (20.0**2 / (2 * ground.friction * (1 - ground.falloff) * G)) - 1


@pytest.mark.parametrize("surface", ["dry", "wet", "concrete", "wet-cobble", "snow", "ice"])
def test_a_locked_stop_matches_the_closed_form(surface):
    assert abs(locked_stop_error(surface)) < 0.02


@pytest.mark.parametrize("name", VEHICLES)
def test_a_locked_stop_with_drag_grade_wetness_and_speed_dependent_friction(name):
    car, dry = (
        vehicle(name, INSTANT_BRAKES, tire={"grip_load_sensitivity": 0.0}),
        load_surface("dry"),
    )
    slope = np.arctan(-0.1)

    def deceleration(speed):
        sliding = dry.friction * car.tire.grip * (1 - dry.falloff) * (1 - 0.03 * 6)
        sliding *= 1 - 0.005 * (speed - 20)
        drag = 0.6 * car.body.drag_area * speed**2 / car.mass
        return G * (sliding * np.cos(slope) + np.sin(slope)) + drag

    run = simulate(car, speed=35.0, duration=10.0, brake=1.0, grade=-0.1, wetness=6.0)
    assert stopping_distance(run) == approx(quad(lambda v: v / deceleration(v), 0, 35)[0], rel=0.01)


def stop_step_error(brake, finer):
    runs = [simulate(speed=15.0, duration=12.0, brake=brake, dt=dt) for dt in (1e-3, 1e-3 / finer)]
    return stopping_distance(runs[0]) / stopping_distance(runs[1]) - 1


@pytest.mark.parametrize(("brake", "finer"), [(0.1, 4), (0.1, 10), (0.4, 10), (1.0, 10)])
def test_a_stop_does_not_depend_on_the_time_step(brake, finer):
    assert 0 < abs(stop_step_error(brake, finer)) < 0.005


def test_the_last_meters_of_a_light_stop_do_not_depend_on_the_time_step():
    coarse, fine = (simulate(speed=2.0, brake=0.05, dt=dt)["x"][-1] for dt in (1e-3, 2.5e-4))
    assert coarse == approx(fine, rel=0.002)


@pytest.mark.parametrize("name", VEHICLES)
def test_steady_braking_shifts_load_as_statics_says(name):
    car = vehicle(name, NO_LOSSES)
    run = simulate(car, speed=40.0, brake=0.25)
    gains = 2 * (car.front.brake_gain + car.rear.brake_gain)
    turning = 2 * (car.front.wheel_inertia + car.rear.wheel_inertia) / car.tire.radius**2
    deceleration = 0.25 * car.brakes.max_pressure * gains / car.tire.radius / (car.mass + turning)
    assert run["ax"][-1] == approx(-deceleration, rel=0.005)
    moment = G * axle_distances(car)[1] + deceleration * center_height(car)
    assert run["fz"][-1, :2].sum() == approx(car.mass * moment / car.wheelbase, rel=0.01)
    assert run["fz"][-1].sum() == approx(car.mass * G, rel=1e-3)
    assert run["pitch"][-1] > 0
    assert (run["slip"][-1] < 0).all()
    assert (run["fx"][-1] < 0).all()


def test_coasting_follows_drag_and_rolling_resistance():
    car = load_vehicle("sedan")
    mass = car.mass + 2 * (car.front.wheel_inertia + car.rear.wheel_inertia) / car.tire.radius**2
    rolling, drag = (
        car.tire.rolling_resistance * car.mass * G / mass,
        0.6 * car.body.drag_area / mass,
    )
    scale = np.sqrt(rolling / drag)
    expected = scale * np.tan(np.arctan(40 / scale) - np.sqrt(rolling * drag) * 60)
    assert simulate(speed=40.0, duration=60.0)["vx"][-1] == approx(expected, rel=1e-3)


def test_pressure_follows_the_rate_limit_through_the_lag():
    brakes, run = load_vehicle("sedan").brakes, simulate(brake=1.0, duration=0.2, dt=1e-4)
    time = run["time"]
    expected = brakes.build_rate * (time - brakes.lag * (1 - np.exp(-time / brakes.lag)))
    assert run["pressure"][:, 0] == approx(expected, abs=0.1e5)


@pytest.mark.parametrize("surface", ["dry", "snow", "ice"])
def test_a_car_does_not_spring_back_from_a_locked_stop(surface):
    run = simulate(surface=surface, speed=5.0, brake=1.0, duration=20.0)
    assert run["x"].max() - run["x"][-1] < 0.06  # the body rocks back on its springs
    assert abs(run["vx"][-1]) < 1e-4


@pytest.mark.parametrize("grade", [-0.3, 0.3])
def test_the_brakes_hold_on_a_grade_without_creep(grade):
    run = simulate(speed=0.0, brake=0.5, grade=grade, duration=30.0)
    assert abs(run["x"][-1] - run["x"][1500]) < 1e-6
    assert simulate(speed=0.0, grade=grade)["vx"][-1] * grade < -1


def test_cold_tires_slip_less_for_the_same_force():
    cold, warm = (simulate(brake=0.1, duration=2.0, temperature=t)["slip"][-1] for t in (-15, 25))
    assert warm / cold == approx(1.2, rel=0.01)

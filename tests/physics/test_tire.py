import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import minimize_scalar
from support import rms

import vehgym
from vehgym.params.surface import load_surface
from vehgym.physics import tire
from vehgym.physics.common import sine_cosine
from vehgym.physics.wheel import spin

BURCKHARDT = {
    "dry": (1.2801, 23.99, 0.52),
    "wet": (0.857, 33.822, 0.347),
    "concrete": (1.1973, 25.168, 0.5373),
    "wet-cobble": (0.4004, 33.708, 0.1204),
    "snow": (0.1946, 94.129, 0.0646),
    "ice": (0.05, 306.39, 0.0),
}


def burckhardt_error(name):
    """RMS error over the peak, for the sedan's tire at its nominal load and 20 m/s."""
    c1, c2, c3 = BURCKHARDT[name]
    surface, params = load_surface(name), vehgym.load_vehicle("sedan").tire
    slips, load = np.linspace(0, 1, 501), params.nominal_load
    reference = c1 * (1 - np.exp(-c2 * slips)) - c3 * slips
    grip, fade = (
        surface.friction * params.grip * load,
        tire.speed_fade(params.speed_sensitivity, 20),
    )
    ours = [tire.braking_force(s, grip, params.cx, surface.falloff, fade) / load for s in slips]
    return rms(ours - reference) / reference.max()


@pytest.mark.parametrize("name", BURCKHARDT)
def test_surfaces_follow_burckhardt(name):
    assert burckhardt_error(name) < (0.06 if name == "wet-cobble" else 0.03)


@given(st.floats(-0.999, 2), st.floats(-1.4, 1.4), st.floats(1, 9000), st.floats(0.02, 1.5))
def test_dugoff_equals_its_textbook_form_and_stays_in_the_friction_circle(slip, angle, load, mu):
    demand = np.hypot(1e5 * slip, 8e4 * np.tan(angle))
    ratio = mu * load * (1 + slip) / (2 * demand) if demand > 1e-9 else np.inf
    share = (ratio * (2 - ratio) if ratio < 1 else 1) / (1 + slip)
    fx, fy = vehgym.tire.dugoff(slip, angle, load, cx=1e5, cy=8e4, mu=mu)
    assert (fx, fy) == approx((1e5 * slip * share, -8e4 * np.tan(angle) * share), abs=1e-6)
    assert np.hypot(fx, fy) <= mu * load * (1 + 1e-12)


def test_dugoff_is_regular_at_lock_at_zero_slip_and_off_the_ground():
    fx, fy = vehgym.tire.dugoff([-1, -3, 0, -1, 0], 0.0, [4000, 4000, 4000, 0, 0], mu=0.8)
    assert fx == approx([-3200, -3200, 0, 0, 0])
    assert not fy.any()


def test_dugoff_broadcasts_and_has_the_documented_signs():
    fx, fy = vehgym.tire.dugoff(np.array([[-0.1], [0.1]]), np.array([-0.05, 0.0, 0.05]), 4000)
    assert (np.sign(fx) == [[-1], [1]]).all()
    assert (np.sign(fy) == [1, 0, -1]).all()
    assert fx.shape == fy.shape == (2, 3)


@pytest.mark.parametrize(
    "bad", [{"slip": np.nan}, {"load": -1.0}, {"mu": -0.1}, {"slip_angle": 5.0}], ids=str
)
def test_dugoff_names_a_bad_argument(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        vehgym.tire.dugoff(**{"slip": 0.1, "slip_angle": 0.0, "load": 4000.0, **bad})


@given(st.floats(100, 12000), st.floats(4e4, 2e5), st.floats(0, 0.7), st.floats(-0.1, 0.2))
def test_the_closed_form_peak_matches_a_numerical_search(grip, cx, falloff, fade):
    def loss(slip):
        return -tire.braking_force(slip, grip, cx, falloff, fade)

    best = min(minimize_scalar(loss, bounds=(0, 1), method="bounded").fun, loss(1.0))
    assert tire.braking_peak(grip, cx, falloff, fade)[0] == approx(-best, rel=1e-3)


@given(st.floats(-200, 200), st.floats(0, 1e5))
def test_a_brake_never_reverses_or_speeds_up_a_wheel(speed, torque):
    after = spin(speed, 0.0, torque, 1e-3)
    assert after * speed >= 0
    assert abs(after) <= abs(speed)


@given(st.floats(-1, 1))
def test_the_series_for_sine_and_cosine(angle):
    assert sine_cosine(angle) == approx((np.sin(angle), np.cos(angle)), abs=1e-8)

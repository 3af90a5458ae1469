from types import SimpleNamespace

import numpy as np
import pytest
from numpy import arctan, cos, sign, sin
from pytest import approx
from tire_support import VALUES, write_tir
from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
from vehiclemodels.utils import tire_model as commonroad

from vehgym.params.tir import read_tir
from vehgym.params.tire import load_tire
from vehgym.sim import tire_model
from vehgym.sim.tire_arrays import evaluate_magic, evaluate_table

MAGIC = load_tire("magic").magic
MODELS = {
    "magic": lambda *inputs: evaluate_magic(MAGIC, *inputs),
    "table": lambda *inputs: evaluate_table(
        tire_model.describe_table(load_tire("magic-table")), *inputs
    ),
}
SCALES = dict(
    zip(
        "LFZO LCX LMUX LEX LKX LHX LVX LCY LMUY LEY LKY LHY LVY LXAL LYKA LVYKA".split(),  # noqa: SIM905
        np.linspace(0.8, 1.1, 16).round(2),
        strict=True,
    )
)


def points(count, slip, tan_alpha, load):
    return np.random.default_rng(0).uniform(
        (-slip, -tan_alpha, 0.05 * load), (slip, tan_alpha, load), (count, 3)
    )


def test_it_agrees_with_commonroad(tmp_path):
    """Theirs has no load terms, no lateral offsets without camber, and misplaces PVX1."""
    p = parameters_vehicle2().tire
    p.p_vx1 = 0.0
    terms = {name.replace("_", "").upper(): value for name, value in vars(p).items()}
    terms |= {"PHY1": 0, "PVY1": 0, "PKY1": p.p_ky1 * 1e4 / 2, "PKY2": 1e4}
    formula = read_tir(write_tir(tmp_path, **({n: 0 for n in VALUES if n[-1].isdigit()} | terms)))
    for slip, alpha, load in points(300, 1.0, 0.25, 7000.0):
        pure_x = commonroad.formula_longitudinal(-slip, 0.0, load, p)
        pure_y, mu = commonroad.formula_lateral(alpha, 0.0, load, p)
        fx = commonroad.formula_longitudinal_comb(slip, alpha, pure_x, p)
        fy = commonroad.formula_lateral_comb(slip, alpha, 0.0, mu, load, pure_y, p)
        assert evaluate_magic(formula, slip, alpha, load) == approx((fx, fy), abs=1e-6 * load)


def test_load_terms_and_scaling_factors_follow_the_textbook_equations(tmp_path):
    p = SimpleNamespace(**VALUES, **SCALES)
    kappa, alpha, fz = points(500, 1.0, 0.4, 7000.0).T
    fz0 = p.FNOMIN * p.LFZO
    dfz = (fz - fz0) / fz0

    def angle(b, c, e, x):
        return c * arctan(b * x - e * (b * x - arctan(b * x)))

    x = kappa + (p.PHX1 + p.PHX2 * dfz) * p.LHX
    c, d = p.PCX1 * p.LCX, (p.PDX1 + p.PDX2 * dfz) * p.LMUX * fz
    e = (p.PEX1 + p.PEX2 * dfz + p.PEX3 * dfz**2) * (1 - p.PEX4 * sign(x)) * p.LEX
    k = fz * (p.PKX1 + p.PKX2 * dfz) * np.exp(p.PKX3 * dfz) * p.LKX
    fx = d * sin(angle(k / c / d, c, e, x)) + fz * (p.PVX1 + p.PVX2 * dfz) * p.LVX * p.LMUX
    shape = p.RBX1 * cos(arctan(p.RBX2 * kappa)) * p.LXAL, p.RCX1, p.REX1 + p.REX2 * dfz
    fx *= cos(angle(*shape, alpha + p.RHX1)) / cos(angle(*shape, p.RHX1))

    x = alpha + (p.PHY1 + p.PHY2 * dfz) * p.LHY
    c, d = p.PCY1 * p.LCY, (p.PDY1 + p.PDY2 * dfz) * p.LMUY * fz
    e = (p.PEY1 + p.PEY2 * dfz) * (1 - p.PEY3 * sign(x)) * p.LEY
    k = p.PKY1 * fz0 * sin(2 * arctan(fz / (p.PKY2 * fz0))) * p.LKY
    fy = d * sin(angle(k / c / d, c, e, x)) + fz * (p.PVY1 + p.PVY2 * dfz) * p.LVY * p.LMUY
    shape = p.RBY1 * cos(arctan(p.RBY2 * (alpha - p.RBY3))) * p.LYKA, p.RCY1, p.REY1 + p.REY2 * dfz
    shift = p.RHY1 + p.RHY2 * dfz
    fy *= cos(angle(*shape, kappa + shift)) / cos(angle(*shape, shift))
    induced = d * (p.RVY1 + p.RVY2 * dfz) * cos(arctan(p.RVY4 * alpha)) * p.LVYKA
    fy += induced * sin(p.RVY5 * arctan(p.RVY6 * kappa))

    ours = evaluate_magic(read_tir(write_tir(tmp_path, **SCALES)), kappa, alpha, fz)
    assert np.array(ours) / fz == approx(np.array([fx, fy]) / fz, abs=1e-6)


@pytest.mark.parametrize("model", MODELS)
def test_forces_are_bounded_mirrored_and_resist_any_slip(model):
    sizes = np.array([0.0, 1e-9, 0.01, 0.2, 1.0, 3.984375, 50.0, 1e300])
    loads, frictions = np.array([0.0, 1.0, 4e3, 1e4, 1e7]), np.array([0.0, 0.03, 1.0, 2.0])
    slip, tan_alpha, load, friction = np.ix_(np.r_[-sizes, sizes], sizes, loads, frictions)
    fx, fy = MODELS[model](slip, tan_alpha, load, friction)
    assert (np.hypot(fx, fy) <= 1.4 * friction * load).all()
    assert (fx * sign(slip) >= 0).all() and (fy <= 0).all()
    assert not fx[0].any() and not fy[:, 0].any()
    assert np.array_equal(MODELS[model](slip, -tan_alpha, load, friction), (fx, -fy))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("friction", "stiffness"), [(0.15, 1.0), (1.3, 0.7)])
def test_friction_scales_peak_and_lock_and_stiffness_the_slope(model, friction, stiffness):
    slips = -np.geomspace(1e-5, 1.0, 2000)
    dry, other = (MODELS[model](slips, 0, 4e3, *s)[0] for s in ((1, 1), (friction, stiffness)))
    assert other[0] == approx(stiffness * dry[0], rel=2e-3)
    assert (other.min(), other[-1]) == approx((friction * dry.min(), friction * dry[-1]), rel=1e-3)


@pytest.mark.parametrize("name", ["touring", "compact", "all-season", "magic", "mine"])
@pytest.mark.parametrize("reach", [0.1, 1.0, 3.9])
def test_a_table_is_within_one_percent_of_its_source(name, reach, tmp_path):
    tire = load_tire(write_tir(tmp_path) if name == "mine" else name)
    source, inputs = tire_model.table_source(tire), points(20000, reach, reach, 2.5).T
    inputs[2] *= tire.nominal_load
    peak = np.abs(source(np.array([[-0.12], [-0.17]]), 0.0, inputs[2])[0]).max(axis=0)
    assert (
        np.abs(
            np.subtract(evaluate_table(tire_model.describe_table(tire), *inputs), source(*inputs))
        )
        < 0.01 * peak
    ).all()


def test_a_table_stays_inside_its_memory_on_nan():
    fx, _ = MODELS["table"]([np.nan, -np.inf, 0.1], [0.1, np.inf, np.nan], 4e3)
    assert (np.abs(fx) < 1.2 * 4e3).all()

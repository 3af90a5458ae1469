import contextlib
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from tire_support import SI, VALUES, tir_text, write_tir

import vehgym
from vehgym.params.tir import MAX_TIR_BYTES, read_tir
from vehgym.params.tire import Tire, load_tire
from vehgym.sim.layout import pack
from vehgym.sim.tire_arrays import evaluate_magic

POINTS = np.array([-0.2, 0.03, 0.1]), np.array([0.05, -0.1, 0.0]), np.array([2e3, 3e3, 5e3])


def test_units_are_honored(tmp_path):
    si = read_tir(write_tir(tmp_path)).model_dump()
    other = {"FNOMIN": 3, "FZMAX": 7.5, "UNLOADED_RADIUS": 300, "VERTICAL_STIFFNESS": "2.0D-1"}
    units = {"LENGTH": "mm", "FORCE": "kNewton", "TIME": "millisecond"}
    converted = read_tir(write_tir(tmp_path, units, VERTICAL_DAMPING=0.3, **other))
    assert converted.model_dump() == approx(si)


def test_the_radius_is_the_effective_rolling_one(tmp_path):
    radius = read_tir(write_tir(tmp_path, BREFF=8, DREFF=0.25, FREFF=0.05)).radius
    assert radius == approx(0.3 - 3000 / 200e3 * (0.25 * math.atan(8) + 0.05))


@pytest.mark.parametrize("turned", ["PKY1 PVY1 PVY2 RVY1 RVY2", "PDY1 PDY2 RVY1 RVY2", "PKY1 PKY2"])
def test_other_sign_conventions_give_the_same_tire(turned, tmp_path):
    usual = evaluate_magic(read_tir(write_tir(tmp_path)), *POINTS)
    other = read_tir(write_tir(tmp_path, **{name: -VALUES[name] for name in turned.split()}))
    assert np.array(evaluate_magic(other, *POINTS)) == approx(np.array(usual))


def test_without_combined_terms_a_locked_wheel_slides_straight(tmp_path):
    formula = read_tir(write_tir(tmp_path, **{name: None for name in VALUES if name[0] == "R"}))
    fx, fy = evaluate_magic(formula.symmetric(), -1.0, 0.3, 3000.0)
    assert not formula.has_combined
    assert fy / fx == approx(0.3, rel=0.25)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"FITTYP": 61}, r"MF 6.1 \(FITTYP = 61\); only PAC2002 and MF 5.2"),
        ({"PROPERTY_FILE_FORMAT": "'PAC89'"}, "its model is 'PAC89'"),
        ({"PROPERTY_FILE_FORMAT": None}, "neither PROPERTY_FILE_FORMAT nor FITTYP"),
        ({"PKY2": None, "PCX1": None}, "lacks PCX1, PKY2"),
        ({"PDX1": "1,1"}, r"line \d+: PDX1 must be a number"),
        ({"PDX2": "nan"}, "PDX2 must be a number"),
        ({"PDX2": "-0.1\nPDX2 = -0.2"}, "each give another PDX2"),
        ({"PDX2": None, "FZMAX": "7500\nPDX2 -0.1"}, "PDX2 lacks its = sign"),
        ({"LMUX": 0}, "pdx1 = 0.0"),
        ({"FNOMIN": 0}, "FNOMIN and LFZO must be positive"),
        ({"FZMAX": 100}, "FZMAX lies below"),
        ({"units": {}}, r"\[UNITS\] section must give LENGTH"),
        ({"units": SI | {"FORCE": "stone"}}, "unknown unit 'stone'"),
        ({"NOTE": "x" * MAX_TIR_BYTES}, "larger than the limit"),
    ],
)
def test_a_bad_file_is_refused_by_name(changes, message, tmp_path):
    with pytest.raises(ValueError, match=f"mine.tir: .*{message}"):
        read_tir(write_tir(tmp_path, **changes))


def test_mf_52_is_known_by_its_fit_type(tmp_path):
    assert read_tir(write_tir(tmp_path, PROPERTY_FILE_FORMAT="'USER'", FITTYP=6)).pcx1 == 1.6


@given(
    st.dictionaries(st.sampled_from(list(VALUES)), st.floats() | st.text(max_size=4), max_size=3)
)
def test_any_value_gives_an_error_or_finite_forces(tmp_path_factory, changes):
    path = tmp_path_factory.getbasetemp() / "fuzzed.tir"
    path.write_text(tir_text(**changes), encoding="utf-8")
    with contextlib.suppress(ValueError):
        assert np.isfinite(evaluate_magic(load_tire(path).magic, *POINTS)).all()


@pytest.mark.parametrize(
    ("part", "model"),
    [
        ('tire = "mine.tir"', "magic"),
        ('tire = "tire.toml"', "table"),
        ('[tire]\ntir = "mine.tir"\nmodel = "dugoff"', "dugoff"),
    ],
)
def test_a_vehicle_takes_the_file_in_place_of_its_tire(part, model, tmp_path):
    source = write_tir(tmp_path)
    (tmp_path / "tire.toml").write_text('model = "table"\ntir = "mine.tir"')
    (tmp_path / "car.toml").write_text(f'base = "sedan"\n{part}')
    tire = vehgym.load_vehicle(tmp_path / "car.toml").tire
    source.unlink()
    assert (tire.model, tire.radius, tire.nominal_load, tire.cx) == (model, 0.3, 3000, 60e3)
    assert Tire.model_validate(tire.model_dump()) == tire
    assert pack(tire).dtype == pack(load_tire("touring")).dtype


def test_the_nominal_dugoff_tire_has_the_same_slopes_and_peak():
    magic = load_tire("magic")
    slips = np.r_[-1e-4, np.linspace(-0.4, -0.01, 400)]
    (fx, fy), (near_x, near_y) = (
        (vehgym.tire.forces(tire, slips, 0.0)[0], vehgym.tire.forces(tire, 0.0, 1e-4)[1])
        for tire in (magic, magic.model_copy(update={"model": "dugoff"}))
    )
    assert (near_x[0], near_x.min(), near_y) == approx((fx[0], fx.min(), fy), rel=1e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('base = "touring"\nmodel = "magic"', "needs a property file"),
        ('base = "touring"\nmodel = "brush"', "model = 'brush'"),
        ('tir = "gone.tir"', "tir file not found"),
        ("tir = 3", "tir must be a name or a path"),
    ],
)
def test_a_bad_tire_file(text, message, tmp_path):
    (tmp_path / "tire.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        load_tire(tmp_path / "tire.toml")

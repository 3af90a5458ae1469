import json

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from tire_support import measure, write_csv, write_tir
from typer.testing import CliRunner

import vehgym
from vehgym.cli import app
from vehgym.tire import fit, forces, load_tire

CLASSIC = {"cx": 9e4, "cy": 7e4, "mu": 0.9}


def command(*words):
    return CliRunner().invoke(app, ["tire", *map(str, words)], catch_exceptions=False).stdout


def core(result):
    return {name: getattr(result, name) for name in CLASSIC}


def test_it_recovers_the_classic_law_and_its_intervals_cover_the_truth():
    fits = [fit(measure(seed=seed)) for seed in range(60)]
    covered = [
        f.estimates[n].low < v < f.estimates[n].high for f in fits for n, v in CLASSIC.items()
    ]
    assert all(core(each) == approx(CLASSIC, rel=0.02) for each in fits)
    assert 0.89 < np.mean(covered) < 0.99


def test_it_recovers_falloff_and_load_sensitivity_among_outliers():
    data, rng = measure("touring", points=200), np.random.default_rng(1)
    wild = rng.random(len(data["fx"])) < 0.1
    data["fx"][wild], data["fy"][wild] = 0.0, rng.uniform(-9e3, 9e3, wild.sum())
    result = fit(data)
    values = [estimate.value for estimate in result.estimates.values()]
    assert values[:3] == approx([1e5, 8e4, 1.312], rel=0.02)
    assert values[3:] == approx([0.424, 0.1, 0.3, 0.08], abs=0.02)
    assert not result.outliers[:, ~wild].sum() > 0.01 * len(wild) and result.outliers.sum() > 100


@pytest.mark.parametrize(
    ("program", "missing"),
    [
        ({"angle": 0.0}, {"cy", "cy_load_sensitivity"}),
        ({"slip": 0.0, "angle": 0.5}, {"cx", "cx_load_sensitivity"}),
        ({"slip": 0.012, "angle": 0.012}, {"mu", "falloff", "grip_load_sensitivity"}),
        ({"loads": (4e3,)}, {f"{name}_load_sensitivity" for name in ("cx", "cy", "grip")}),
    ],
)
def test_it_gives_no_number_for_what_the_data_cannot_determine(program, missing):
    result = fit(measure("touring", **program))
    assert set(result.undetermined) == missing
    for name, truth in {"cx": 1e5, "cy": 8e4, "mu": 1.312}.items():
        assert getattr(result, name) == (None if name in missing else approx(truth, rel=0.02))


def test_sensor_noise_around_zero_slip_angle_gives_no_cy():
    data, rng = measure("touring", angle=0.0), np.random.default_rng(2)
    data["slip_angle"], data["fy"] = rng.normal(0.0, [[2e-4], [40.0]], (2, len(data["fy"])))
    assert fit(data).cy is None


def test_locked_wheels_give_no_stiffness():
    data = {"slip": -1.0, "fz": 4e3, "fx": np.random.default_rng(0).normal(-3e3, 60.0, 50)}
    result = fit(data)
    assert (result.cx, result.cy, result.mu) == (None, None, approx(0.75, rel=0.01))
    assert "There is no slip_angle column, so it counts as zero." in result.notes


@pytest.mark.parametrize(
    ("headings", "factors", "options"),
    [
        ("slip,slip_angle,fz,fx,fy", (1, 1, 1, 1, 1), {}),
        (
            "Slip ratio [%],Slip Angle (°),Load kN,F_x (kN),Fy [daN]",
            (100, 57.29578, 1e-3, 1e-3, 0.1),
            {},
        ),
        ("SR,SA (deg),FZ (lbf),FX (N),FY (N)", (1, 57.29578, -0.2248089, 1, 1), {}),
        ("kappa,alpha,Fz,Fx,Fy", (-1, 1, 1, 1, -1), {"braking_positive": True}),
        ("kappa,alpha,Fz,Fx,Fy", (-1, 1, 1, -1, 1), {"braking_positive": True}),
    ],
)
def test_names_units_and_signs(headings, factors, options, tmp_path):
    data = measure(noise=0.0, points=20)
    columns = zip(headings.split(","), data.values(), factors, strict=True)
    path = write_csv(tmp_path / "rig.csv", {name: v * factor for name, v, factor in columns})
    assert core(fit(path, **options)) == approx(CLASSIC, rel=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d | {"slip": 100 * d["slip"]}, r"line 2: slip must .* 'slip \(%\)'"),
        (lambda d: d | {"slip_angle": 57.3 * d["slip_angle"]}, r"'slip_angle \(deg\)'"),
        (lambda d: d | {"fz": d["fz"] / 1e3}, "'fz' has no unit"),
        (lambda d: d | {"slip": -d["slip"]}, "--braking-positive"),
        (lambda d: d | {"fz": 0 * d["fz"] + 100}, "over 5 times the load"),
        (lambda d: d | {"fz": np.r_[-4e3, d["fz"][1:]]}, "line 2: fz has the other sign"),
        (lambda d: d | {"fx": 0 * d["fx"], "fy": 0 * d["fy"]}, "determine none"),
        (lambda d: {name: d[name] for name in ("slip", "fz", "fy")}, "with slip and fx"),
        (lambda d: {name: values[:5] for name, values in d.items()}, "at least 12"),
    ],
)
def test_bad_data_are_named(change, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        fit(write_csv(tmp_path / "rig.csv", change(measure(points=20))))


def test_the_files_give_back_the_measured_tire(tmp_path):
    truth = load_tire("touring").model_copy(update={"cx": 7e4, "grip": 0.8})
    data = write_csv(tmp_path / 'a "$_{$"\nradius = 1.csv', measure(truth, noise=0.005))
    tire, road = tmp_path / "tire.toml", tmp_path / "road.toml"
    report = json.loads(command("fit", data, "--out", tire, "--surface-out", road, "--json"))
    (tmp_path / "car.toml").write_text('base = "sedan"\ntire = "tire.toml"')
    fitted = vehgym.load_vehicle(tmp_path / "car.toml").tire
    point = [-1.0, -0.1, 0.02], [0.0, 0.05, -0.02], [3e3, 5e3, 6e3]
    assert np.array(forces(fitted, *point, road)) == approx(np.array(forces(truth, *point)), 0.01)
    assert fitted.grip == approx(0.8, rel=0.01)
    with Image.open(report["files"]["plot"]) as plot:
        assert len(plot.convert("RGB").getcolors(1 << 24)) > 50


def test_the_report_says_what_is_not_determined(tmp_path):
    data = write_csv(tmp_path / "rig.csv", measure(angle=0.0))
    assert "cy is not determined" in command("fit", data, "--out", tmp_path / "tire.toml")
    assert "cy = 80000  # N/rad, not determined" in (tmp_path / "tire.toml").read_text("utf-8")


def test_a_tir_file_gives_a_closer_tire_than_the_nominal_one(tmp_path):
    path = write_tir(tmp_path)
    result, nominal = fit(path), load_tire(path).model_copy(update={"model": "dugoff"})
    data = result.data
    errors = np.array(forces(nominal, data.slip, data.slip_angle, data.load)) - data.forces
    assert result.estimates["cx"].low is None
    assert np.std((result.fitted - data.forces) / data.load) < np.std(errors / data.load) < 0.1


def test_no_command_writes_over_its_input(tmp_path):
    data = write_csv(tmp_path / "rig.csv", measure(points=20))
    with pytest.raises(ValueError, match="is an input"):
        command("fit", data, "--out", tmp_path / "." / "rig.csv")


@pytest.mark.parametrize(
    ("over", "figure", "ratio"),
    [
        ("--over surface --value dry --value snow", "locked_force", 0.195 / 1.312),
        ("--over wetness --value 0 --value 10", "peak_braking_force", 0.7),
        ("--over temperature --value 25 --value 65", "peak_side_force", 1.0),
        ("--over load --value 4000 --value 2000", "peak_braking_force", 0.5 * 1.2239 / 1.1739),
    ],
)
def test_plot_draws_families(over, figure, ratio, tmp_path):
    words = "plot", "magic", *over.split(), "--out", tmp_path / "a.svg", "--json"
    first, second = json.loads(command(*words))["curves"]
    assert second[figure] / first[figure] == approx(ratio, rel=1e-3)


@pytest.mark.parametrize("tire", ["touring", "magic", "magic-table"])
def test_warmth_softens_cx_alone(tire):
    cool, warm = (np.array(forces(tire, 1e-4, 1e-4, temperature=t)) for t in (25.0, 65.0))
    assert warm / cool == approx([0.8, 1.0], rel=2e-3)


def test_the_report_gives_the_written_tires_own_error(tmp_path):
    data, tire = write_csv(tmp_path / "rig.csv", measure()), tmp_path / "tire.toml"
    report = json.loads(command("fit", data, "--out", tire, "--json"))
    rows, errors = fit(data).data, report["written_rms_error"]
    for name, road in (("dry", "dry"), ("its surface", report["files"]["surface"])):
        gaps = np.array(forces(tire, rows.slip, rows.slip_angle, rows.load, road)) - rows.forces
        assert errors[name] == approx(np.sqrt(np.nanmean(gaps**2)), rel=0.25)
    assert errors["dry"] > 2 * errors["its surface"]
    assert f"surface={report['files']['surface']}" in " ".join(report["notes"])

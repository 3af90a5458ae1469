import pickle
import zipfile

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from support import stopping_distance, vehicle

import vehgym
from vehgym import simulate
from vehgym.sim import random
from vehgym.sim.conditions import CAR_CONDITIONS

BASE = {"speed": 20.0, "duration": 1.0, "steer": 0.02, "brake": 0.5, "roughness": 1e-5}


@pytest.mark.parametrize(
    "change",
    [
        *({"vehicle": "suv"}, {"surface": "wet"}, {"speed": 21.0}, {"steer": 0.03}),
        *({"brake": 0.4}, {"dt": 5e-4}, {"seed": 1}),
        *({c.name: 0.75 * c.high} for c in CAR_CONDITIONS if c.name != "valve_delay"),
    ],
    ids=str,
)
def test_every_option_changes_the_trace(change):
    assert simulate(**BASE | change)["x"][-1] != simulate(**BASE)["x"][-1]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"sped": 3}, "unknown .* 'sped'"),
        ({"speed": np.nan}, "speed"),
        ({"duration": -1}, "duration"),
        ({"brake": 1.5}, "brake"),
        ({"steer": 30}, "steer = 30 .* rad"),
        ({"steer": lambda t: np.nan if t > 1 else 0.0}, "at 1.005 s, steer"),
        ({"dt": 0.0}, "dt"),
        ({"surface": "tarmac"}, "unknown surface"),
    ],
)
def test_bad_input_is_named(bad, message):
    with pytest.raises(ValueError, match=message):
        simulate(**bad)


@pytest.mark.parametrize(
    "stiff",
    [
        {"front": {"wheel_inertia": 0.06}},
        {"tire": {"cx": 1.5e6, "relaxation_length": 0.1}},
        {"rear": {"damper": 4e4, "unsprung_mass": 12.0}},
        {"tire": {"vertical_stiffness": 1e7}, "front": {"unsprung_mass": 3.0}},
    ],
    ids=str,
)
def test_a_stiff_vehicle_is_sub_stepped(stiff):
    inputs = {"vehicle": vehicle("sedan", stiff), "brake": 0.3, "steer": 0.03, "duration": 6.0}
    run, fine = simulate(**inputs), simulate(**inputs, dt=1e-5)
    assert stopping_distance(run) == approx(stopping_distance(fine), rel=0.002)
    assert run["fz"] == approx(fine["fz"], abs=150)


def test_a_long_dt_is_only_an_upper_limit():
    assert simulate(brake=0.3, dt=0.01)["x"][-1] == approx(simulate(brake=0.3)["x"][-1], rel=1e-3)


def test_a_vehicle_too_stiff_to_sub_step_is_refused():
    car = vehicle(front={"wheel_inertia": 0.05}, tire={"cx": 2e6, "relaxation_length": 0.02})
    with pytest.raises(ValueError, match=r"too stiff.*front\.wheel_inertia"):
        simulate(car)


def test_a_recording_survives_its_file(tmp_path):
    run = simulate(**BASE)
    run.save(tmp_path / "new" / "run.npz")
    loaded = vehgym.load_recording(tmp_path / "new" / "run.npz")
    assert (list(loaded), loaded.units, loaded.meta) == (list(run), run.units, run.meta)
    assert all(np.array_equal(loaded[name], run[name]) for name in run)
    assert run["time"] == approx(np.linspace(0, 1, 101))
    assert run["wheel_speed"].shape == (101, 4)
    assert np.array_equal(np.load(tmp_path / "new" / "run.npz")["vx"], run["vx"])


def test_damaged_foreign_and_newer_files_are_refused(tmp_path):
    simulate(**BASE).save(tmp_path / "run.npz")
    whole = (tmp_path / "run.npz").read_bytes()
    (tmp_path / "cut.npz").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "pickle.npz").write_bytes(pickle.dumps({}))
    np.savez(tmp_path / "foreign.npz", time=np.arange(3.0))
    np.savez(tmp_path / "objects.npz", time=np.array([{}]))
    for name, version in (("objects", 1), ("newer", 99)):
        with zipfile.ZipFile(tmp_path / f"{name}.npz", "a") as archive:
            archive.writestr("manifest.json", f'{{"kind": "recording", "format": {version}}}')
    causes = {
        **{"cut": "cut short", "pickle": "not a vehgym recording", "foreign": "no vehgym manifest"},
        **{"objects": "allow_pickle", "newer": "upgrade", "absent": "No such file"},
    }
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=cause):
            vehgym.load_recording(tmp_path / f"{name}.npz")


def test_a_failed_save_leaves_the_old_file(tmp_path):
    run = simulate(**BASE)
    run.save(tmp_path / "run.npz")
    with pytest.raises(ValueError, match="pickle"):
        vehgym.Recording({"time": np.array([{}])}, {}, {}).save(tmp_path / "run.npz")
    assert [path.name for path in tmp_path.iterdir()] == ["run.npz"]
    assert np.array_equal(vehgym.load_recording(tmp_path / "run.npz")["x"], run["x"])


def test_random_streams_are_splitmix64_and_well_distributed():
    with np.errstate(over="ignore"):
        assert random.word_at(np.uint64(0), 0) == 0xE220A8397B1DCDAF
        words = random.word_at(np.uint64(7), np.arange(20000))
    assert stats.kstest(random.uniform(words), "uniform").pvalue > 0.01
    assert stats.kstest(random.normal(words), "norm").statistic < 0.015
    assert random.normal(words).std() == approx(1, rel=0.02)

import csv
import json
import pickle
import zipfile

import numpy as np
import pytest
from scipy.io import loadmat

import vehgym
from vehgym import Recording, load_recording


@pytest.fixture(scope="module")
def run():
    return vehgym.simulate(duration=0.5, brake=0.5, steer=0.02)


def same(first, second):
    return list(first) == list(second) and all(np.array_equal(first[n], second[n]) for n in first)


def test_only_the_channels_in_use_are_unpacked(run, tmp_path, monkeypatch):
    run.save(tmp_path / "run.npz")
    unpacked, read = [], np.lib.format.read_array
    monkeypatch.setattr(np.lib.format, "read_array", lambda f: unpacked.append(f) or read(f))
    loaded = load_recording(tmp_path / "run.npz")
    assert "slip" in loaded and "nothing" not in loaded
    assert not unpacked
    assert loaded["vx"] is loaded["vx"]
    assert len(unpacked) == 1


def test_an_open_recording_outlives_its_file(run, tmp_path):
    path = tmp_path / "run.npz"
    run.save(path)
    first, second = load_recording(path), load_recording(path)
    first.meta["note"] = "edited"
    first.save(path)
    again = load_recording(path)
    path.write_bytes(b"something else")
    assert same(again, run) and same(pickle.loads(pickle.dumps(second)), run)
    assert (again.meta["note"], again.labels["slip"]) == ("edited", ["fl", "fr", "rl", "rr"])


def test_damage_anywhere_is_refused_on_opening_or_harms_no_number(tmp_path):
    small = Recording({"time": np.arange(9.0), "x": np.sin(np.arange(9.0))}, {"x": "m"}, {})
    path = tmp_path / "run.npz"
    small.save(path)
    content, refused = path.read_bytes(), 0
    for place in range(len(content)):
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x14]) + content[place + 1 :])
        try:
            loaded = load_recording(path)
        except ValueError as error:
            assert "run.npz" in str(error)
            refused += 1
        else:
            assert same(loaded, small)
    assert refused > len(content) / 2


def test_numpy_reads_the_file_and_another_tool_may_pack_it_anew(run, tmp_path):
    run.save(tmp_path / "run.npz")
    with np.load(tmp_path / "run.npz") as plain:
        assert np.array_equal(plain["slip"], run["slip"])
    with (
        zipfile.ZipFile(tmp_path / "run.npz") as old,
        zipfile.ZipFile(tmp_path / "new.npz", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name))
    assert same(load_recording(tmp_path / "new.npz"), run)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows, float).T, strict=True))


def test_csv_names_wheels_and_units_and_loses_no_digit(tmp_path):
    run = vehgym.simulate(duration=25.0, brake=0.05, steer=0.02)
    run.save(tmp_path / "run.CSV")
    table = read_csv(tmp_path / "run.CSV")
    assert next(iter(table)) == "time [s]"
    assert np.array_equal(table["wheel_speed_rl [rad/s]"], run["wheel_speed"][:, 2])
    assert np.array_equal(table["slip_fr"], run["slip"][:, 1])
    assert len(table) == sum(values[0].size for values in run.values())


def test_a_users_names_stay_text_in_csv(tmp_path):
    names = ["=1+1", "+a", "-b", "@c", "\t=d", 'e,"f"\n=g']
    channels = {"time": np.arange(2.0), **dict.fromkeys(names, -np.ones(2))}
    Recording(channels, {}, {}).save(tmp_path / "run.csv")
    table = read_csv(tmp_path / "run.csv")
    assert list(table)[1:] == [*(f"'{name}" for name in names[:-1]), names[-1]]
    assert table["'-b"].tolist() == [-1.0, -1.0]


def test_mat_holds_columns_units_and_meta_under_legal_names(run, tmp_path):
    odd = dict(zip(("2nd stage", "2nd-stage", "meta"), np.eye(3, len(run["time"])), strict=True))
    Recording({**run, **odd}, run.units, run.meta).save(tmp_path / "run.mat")
    mat = loadmat(tmp_path / "run.mat")
    assert np.array_equal(mat["vx"], run["vx"][:, None])
    assert np.array_equal(mat["fz"], run["fz"])
    assert mat["units"]["ax"].item().item() == "m/s²"
    assert json.loads(mat["meta"].item()) == run.meta
    assert [mat[name].argmax() for name in ("x2nd_stage", "x2nd_stage_2", "meta_2")] == [0, 1, 2]

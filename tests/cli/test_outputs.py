"""No slip in `--out` costs a file."""

import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from vehgym.cli import app
from vehgym.sim.recording import Recording, load_recording
from vehgym.tasks import get_task


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("export c abs -c pol.npz --out pol.npz", "ends in .c"),
        ("export c abs --out other.onnx", "ends in .c"),
        ("export onnx abs --out pol.npz", "ends in .onnx"),
        ("run abs -c pol.npz --out pol.npz", "holds a policy"),
        ("run abs --out arrays.npz", "holds other data"),
        ("run abs --out other.xlsx", "ends in .npz, .csv or .mat"),
        ("run shift --cycle other.csv --out other.csv", "is an input"),
        ("tire fit rig.csv --out other.csv", "ends in .toml"),
        ("tire fit rig.csv --surface-out other.csv", "ends in .toml"),
        ("hil dbc abs --out other.csv", "ends in .dbc"),
    ],
)
def test_a_file_of_another_kind_is_kept(line, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(get_task("abs").agents / "policy.npz", "pol.npz")
    np.savez("arrays.npz", a=[1.0])
    for suffix in ("csv", "onnx", "xlsx"):
        (tmp_path / f"other.{suffix}").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ValueError, match=message):
        CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_recording_replaces_a_recording(tmp_path):
    for samples in (2, 3):
        Recording({"time": np.arange(samples)}, {}, {}).save(tmp_path / "run.npz")
    assert len(load_recording(tmp_path / "run.npz")["time"]) == 3

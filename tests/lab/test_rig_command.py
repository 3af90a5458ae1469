import json

import pytest
from PIL import Image
from typer.testing import CliRunner

import vehgym
from vehgym.cli import app
from vehgym.lab.rigs import RIGS


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


@pytest.mark.parametrize("name", RIGS)
def test_it_writes_a_plot_and_a_recording(name, tmp_path):
    report = json.loads(command("rig", name, "--set", "duration=0.5", "--out", tmp_path, "--json"))
    assert report["figures"] == vehgym.rig(name, duration=0.5).meta["figures"]
    assert vehgym.load_recording(report["files"]["recording"])["time"][-1] == 0.5
    with Image.open(report["files"]["plot"]) as plot:
        assert len(plot.convert("RGB").getcolors(1 << 24)) > 50


def test_the_table_shows_familiar_units(tmp_path):
    table = command("rig", "gear-pair", "--out", tmp_path)
    assert "peak_input_speed 854.65 rpm" in " ".join(table.split())


def test_a_bad_value_leaves_no_files(tmp_path):
    with pytest.raises(ValueError, match="duration"):
        command("rig", "gear-pair", "--set", "duration=-1", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_list_names_the_rigs():
    assert json.loads(command("list", "--json"))["rigs"] == sorted(RIGS)

import json
import shutil
import subprocess

import numpy as np
import pytest
from pytest import approx
from typer.testing import CliRunner

from vehgym.cli import app
from vehgym.tire import forces, make_table

PROGRAM = """
#include <stdio.h>
#include "table.h"
int main(void) {
    long slip, angle, load;
    int32_t fx, fy;
    while (scanf("%ld %ld %ld", &slip, &angle, &load) == 3) {
        tire_1_my_tire_forces((int32_t)slip, (int32_t)angle, (int32_t)load, &fx, &fy);
        printf("%ld %ld\\n", (long)fx, (long)fy);
    }
    return 0;
}
"""


def command(*words):
    words = ["tire", "table", *map(str, words), "--json"]
    return json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize(("steps", "loads"), [(8, 13), (3, 2)])
def test_the_c_header_gives_the_same_integers(steps, loads, tmp_path):
    table = make_table("magic", fixed=True, steps=steps, loads=loads)
    (tmp_path / "table.h").write_text(table.c_header("1 */ My-tire"))
    (tmp_path / "main.c").write_text(PROGRAM)
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-ftrapv"]
    subprocess.run(["cc", *flags, "main.c", "-o", "main"], cwd=tmp_path, check=True)
    rng = np.random.default_rng(0)
    spread = np.rint(rng.choice([-1, 1], (5000, 2)) * 2 ** rng.uniform(0, 19, (5000, 2)))
    edges = [-(2**31), -261120, -261119, -1024, -1, 0, 1, 1024, 261119, 261120, 2**31 - 1]
    corners = np.reshape(np.meshgrid(edges, edges, [-5, 0, 9999, 10000, 10**9]), (3, -1)).T
    inputs = np.vstack([np.c_[spread, rng.integers(0, 12000, 5000)], corners]).astype(int)
    text = "\n".join(" ".join(map(str, row)) for row in inputs)
    run = subprocess.run(tmp_path / "main", input=text, capture_output=True, text=True, check=True)
    assert np.array_equal(np.loadtxt(run.stdout.splitlines()).T, table.look_up_integers(*inputs.T))


@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("tire", ["touring", "magic"])
def test_it_is_within_one_percent_and_knows_its_error(tire, fixed):
    table = make_table(tire, fixed)
    slip, angle, load = (
        np.random.default_rng(0).uniform((-1, -0.78, 500), (1, 0.78, 1e4), (50000, 3)).T
    )
    gaps = np.subtract(table.look_up(slip, np.tan(angle), load), forces(tire, slip, angle, load))
    worst = np.abs(gaps / forces(tire, -0.16, 0.0, load)[0]).max()
    assert worst < 0.01
    assert table.error() == approx(worst, rel=0.3)


@pytest.mark.parametrize("options", [(), ("--fixed",)])
def test_the_files_hold_the_forces_at_their_nodes(options, tmp_path):
    for name in ("a.npz", "a.csv"):
        report = command("touring", "--steps", 2, "--loads", 3, "--out", tmp_path / name, *options)
    load, tan_alpha, slip, *ratios = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1).T
    with np.load(tmp_path / "a.npz") as arrays:
        one = arrays["one"]
        assert arrays["fy_per_load"].ravel() == approx(ratios[1])
    exact = np.array(forces("touring", slip, np.arctan(tan_alpha), load))
    assert np.array(ratios) / one * load == approx(exact, abs=1.0)
    assert (one, report["shape"]) == (8192 if options else 1, [3, 17, 33])


@pytest.mark.parametrize(
    ("words", "message"),
    [("--out a.txt", "ends in .npz, .csv, .h"), ("--steps 0", "steps must be from 1 to 32")],
)
def test_bad_options(words, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=message):
        command("touring", *words.split())
    assert not list(tmp_path.iterdir())

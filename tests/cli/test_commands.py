import json
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image

import vehgym
from vehgym.bench.comparison import FILES
from vehgym.params.files import AGENTS


def test_list(command):
    catalog = json.loads(command("list --json")[0])
    assert catalog["tasks"]["abs"]["controllers"] == ["none", "threshold", "slip", "agent"]
    assert catalog["vehicles"] == ["hatchback", "sedan", "suv"]
    assert "wet-cobble" in command("list")[0]


def test_run_then_replay(command):
    out, _ = command("run abs -c slip -s dry --seed 3 --set speed=10 --out run.npz --json")
    run = vehgym.load_recording("run.npz")
    assert json.loads(out)["metrics"] == run.meta["metrics"]
    assert run["vx"][0] == 10
    command("replay run.npz --ghost run.npz --size 640x360 --end 0.5 --out clip.gif")
    with Image.open("clip.gif") as clip:
        assert (clip.n_frames, clip.size) == (10, (640, 360))
    command("export recording run.npz --out run.csv")
    assert len(Path("run.csv").read_text().splitlines()) == 1 + len(run["time"])


def test_a_ghost_may_be_a_recording_a_controller_or_a_policy(command):
    command("run abs -c none -s dry --seed 3 --out none.npz")
    shutil.copy(AGENTS / "abs" / "policy.npz", "mine.npz")
    command("plot abs -c slip -s dry --seed 3 --ghost none.npz --ghost agent --out task.svg")
    command("plot none.npz --ghost slip --ghost mine.npz --out file.svg")
    task, file = (
        re.search(r"stopping distance: (.*) -->", Path(f"{name}.svg").read_text())[1].split(", ")
        for name in ("task", "file")
    )
    assert task[:2] == file[1::-1]
    assert task[2].split()[1] == file[2].split()[1]


def test_bench_takes_a_users_function(command, tmp_path):
    (tmp_path / "mine.py").write_text("def coast(observation):\n    return [-1, -1, -1, -1]\n")
    line = (
        "bench abs -c slip -c mine.py:coast -s wet --episodes 3 --seed 2 --no-robustness --no-tests"
    )
    summary = json.loads(command(f"{line} --out report --json")[0])["controllers"]
    expected = vehgym.evaluate("abs", "slip", 3, 2, scenario="wet")["stopping_distance"]
    assert summary["slip"]["stopping_distance"]["mean"] == expected.mean()
    assert summary["mine.py:coast"]["stopping_distance"]["mean"] is None
    saved = json.loads((tmp_path / "report" / "bench.json").read_text())["controllers"]
    assert saved == summary
    assert "A mean is `none`" in command(line)[0]


def test_demo_twice_keeps_both_agents(command, tmp_path):
    for _ in range(2):
        out, _ = command("demo --seconds 0.1 --episodes 4")
    assert all(name in out for name in ("none", "threshold", "slip", "trained", "efficiency"))
    for folder in ("demo-1", "demo-2"):
        files = {path.name for path in (tmp_path / "runs" / folder).iterdir()}
        assert files == {"policy.npz", "curve.png", "run.npz", "replay.gif", *FILES}


def test_a_users_file_may_import_print_and_raise(command, tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "gains_beside.py").write_text("DUTY = 1\n")
    (tmp_path / "code" / "mine.py").write_text(
        "from gains_beside import DUTY\n"
        "def loud(seen):\n    print('hello')\n    return [DUTY] * 4\n"
        "def broken(seen):\n    return float('x')\n"
    )
    (tmp_path / "typo.py").write_text("def f(:\n")
    out, err = command("run abs -s dry -c code/mine.py:loud --json")
    assert json.loads(out)["metrics"]["stopped"] and "hello" in err
    assert "(mine.py, line 6)" in command("test r13 -c code/mine.py:broken", status=2)[1]
    assert "typo.py, line 1" in command("run abs -c typo.py:f", status=2)[1]


def test_a_failed_test_exits_1(command):
    assert json.loads(command("test fmvss126 -c none --json", status=1)[0])["passed"] is False
    assert "at most 35 %" in command("test fmvss126 -c rule")[0]


def test_train_then_bench(command):
    assert json.loads(command("train abs --out mine --steps 1 --json")[0])["steps"] > 0
    assert "mine" in command("bench abs -c mine --episodes 2")[0]
    assert "trained agent" in command("train abs --out mine --steps 1", status=2)[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run abz", "unknown task 'abz'"),
        ("run abs --vehicle no.toml", "not found"),
        ("run abs --set speed", "NAME=VALUE"),
        ("run abs --seed -1", "seed"),
        ("run abs -c slip --out .", "ends in .npz"),
        ("bench abs --episodes 0", "episodes"),
        ("bench abs -c agent --action valves", "trained with action"),
        ("train abs --out x --algo nope", "unknown algo"),
        ("replay nothing.npz --out x.gif", "No such file"),
        ("replay nothing.npz --seed 4", "already recorded"),
        ("replay abz", "did you mean 'abs'"),
        ("replay abs --size big", "WIDTHxHEIGHT"),
        ("replay abs -c none --ghost nothing.npz --out x.png", "No such file"),
        ("plot abs --out x.gif", ".png, .svg or .pdf"),
        ("export recording run.npz --out x.xlsx", ".csv or .mat"),
        ("train abs --out x --algo sac --action valves", "needs continuous"),
        ("train esp --out x --algo dqn", "needs discrete"),
        ("test r14", "unknown test 'r14'"),
        ("test r13 --plot x.gif", ".png, .svg"),
        ("stress abs --metric luck", "unknown metric"),
        ("bench abs -c slip -c slip", "two controllers"),
        ("convert abs absent.zip --out x.npz", "No such file"),
        ("estimate absent.csv", "No such file"),
        ("drive --surface mud", "unknown surface"),
    ],
)
def test_bad_input_exits_2_with_one_message(command, line, message):
    out, err = command(line, status=2)
    assert out == ""
    assert message in err
    assert err.count("\n") == 1

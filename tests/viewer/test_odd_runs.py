"""Ghosts that are no rivals, curves with no peak, and odd channels."""

import numpy as np
import pytest
from fuzz_support import ODD_TYPES
from typer.testing import CliRunner

import vehgym
from vehgym import viewer
from vehgym.cli import app
from vehgym.sim.recording import Recording
from vehgym.viewer.canvas import Canvas


@pytest.mark.parametrize("change", [None, "seed", "conditions", "vehicle"])
def test_only_a_ghost_of_the_same_episode_is_ranked(
    change, stop, locked_stop, edited, shot, monkeypatch, tmp_path
):
    locked_stop.save(tmp_path / "ghost.npz")
    ghost = vehgym.load_recording(tmp_path / "ghost.npz")
    others = {
        "seed": 4,
        "conditions": {**ghost.meta["conditions"], "speed": 5.0},
        "vehicle": vehgym.load_vehicle("suv").model_dump(),
    }
    ghost = edited(ghost, {change: others[change]} if change else {})
    words, text = [], Canvas.text
    monkeypatch.setattr(Canvas, "text", lambda *a, **k: words.append(a[1]) or text(*a, **k))
    shot(stop, 99.0, [ghost])
    assert ("another episode" in words) == bool(change)
    assert any("against" in each for each in words) == (not change)
    assert ("another episode" in viewer.plot(stop, None, [ghost]).get_suptitle()) == bool(change)


def test_the_best_slip_is_hidden_where_there_is_no_peak(stop, edited, shot):
    def dashed(run):
        shot(run, 1.2)
        [axes] = [a for a in viewer.plot(run).axes if a.get_title("left").startswith("Slip")]
        return [line.get_ydata() for line in axes.lines if line.get_linestyle() == "--"]

    best = np.full_like(stop["best_slip"], -1.0)
    assert dashed(edited(stop, best_slip=best)) == []
    best[:100] = best[150:] = -0.1
    [shown] = dashed(edited(stop, best_slip=best))
    assert np.nanmax(shown) == 10.0 and np.isnan(shown).sum() == 50


@pytest.mark.parametrize(
    ("ghost", "message"), [("none", "not an episode of a task"), ("abs.csv", "it is an export")]
)
def test_an_impossible_ghost_says_why(ghost, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Recording({"time": np.arange(3.0)}, {}, {}).save("run.npz")
    line = ["replay", "run.npz", "--ghost", ghost, "--out", "a.png"]
    with pytest.raises(ValueError, match=message):
        CliRunner().invoke(app, line, catch_exceptions=False)


def test_a_controller_needs_no_recorded_actions(stop, locked_stop, edited):
    bare = edited(stop, action=None)
    assert vehgym.rerun(bare, "none").meta["metrics"] == locked_stop.meta["metrics"]
    with pytest.raises(ValueError, match="name a controller"):
        vehgym.rerun(bare)


@pytest.mark.parametrize("kind", ODD_TYPES)
def test_channels_of_any_type_are_drawn_as_their_values(kind, stop, edited, shot):
    names = ["vx", "slip", *(name for name in stop if name.startswith("reward_"))]
    odd = {name: np.abs(stop[name]).astype(kind) for name in names}
    plain = {name: values.astype(float) for name, values in odd.items()}
    assert np.array_equal(*(shot(edited(stop, **each), 0.3).frame for each in (odd, plain)))

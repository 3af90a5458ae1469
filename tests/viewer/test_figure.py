import numpy as np
import pytest
from PIL import Image

import vehgym
from vehgym.viewer import plot


def titles(figure):
    return [axes.get_title("left") for axes in figure.axes]


def test_a_comparison_has_the_replays_traces_and_the_reward(stop, locked_stop, tmp_path):
    figure = plot(stop, tmp_path / "run.png", [locked_stop])
    assert [title.split()[0] for title in titles(figure)] == ["Speed", "Slip", "Brake", "Reward"]
    lead, ghost = figure.axes[0].lines[:2]
    assert lead.get_ydata() == pytest.approx(3.6 * np.abs(stop["vx"]), abs=0.05)
    assert np.array_equal(ghost.get_xdata(), locked_stop["time"])
    assert f"none {locked_stop.meta['metrics']['stopping_distance']:.1f} m" in figure.get_suptitle()
    with Image.open(tmp_path / "run.png") as image:
        assert image.convert("L").getextrema()[0] < 50


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (
            "swerve",
            ["Steering wheel [deg]", "Yaw rate [deg/s]", "Sideslip [deg]", "Yaw moment [N·m]"],
        ),
        ("launch", ["Speed [km/h]", "Gear", "Engine speed [rpm]", "Fuel rate [mL/s]"]),
    ],
)
def test_each_task_has_its_own_traces(request, kind, expected):
    assert titles(plot(request.getfixturevalue(kind))) == [*expected, "Reward so far"]


def test_an_open_loop_run_plots_what_its_inputs_stirred():
    steered = titles(plot(vehgym.simulate(duration=0.5, steer=0.02)))
    assert "Yaw rate [deg/s]" in steered and "Slip [%]" not in steered
    assert "Slip [%]" in titles(plot(vehgym.simulate(duration=0.5, brake=0.2)))


def test_a_rig_plots_every_channel_and_names_its_columns():
    run = vehgym.rig("driveline", duration=1.0)
    figure = plot(run)
    assert sorted(title.split()[0] for title in titles(figure)) == sorted(run.keys() - {"time"})
    legend = figure.axes[titles(figure).index("clutch_pressure")].get_legend()
    assert "A" in [text.get_text() for text in legend.get_texts()]


def test_a_stretch_of_chosen_channels_with_odd_names(stop, edited, tmp_path):
    run = edited(stop, {"controller": r"_$\bad$"}, **{r"$\odd$": stop["ax"]})
    figure = plot(run, tmp_path / "run.svg", [stop], start=1.0, end=1.5, channels=[r"$\odd$", "ax"])
    assert figure.axes[1].get_xlim() == (1.0, 1.5)
    assert r"_$\bad$" in (tmp_path / "run.svg").read_text()


def test_an_unknown_format_is_refused(stop, tmp_path):
    with pytest.raises(ValueError, match=r"\.png, \.svg or \.pdf"):
        plot(stop, tmp_path / "run.gif")

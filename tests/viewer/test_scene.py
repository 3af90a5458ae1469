import numpy as np
import pytest

import vehgym
from vehgym.viewer import theme
from vehgym.viewer.run import Run
from vehgym.viewer.scene.camera import CenterLine

LEAD, GHOST = theme.SERIES[:2]


def test_a_split_road_has_each_surface_on_its_own_side(episode, shot, where):
    run = episode("abs", "slip", "split")
    road, scene = run.meta["road"], shot(run, 0.0).scene
    base, patch = (where(scene, theme.SURFACES[name])[0].mean() for name in road["surfaces"])
    assert (patch < base) == (road["patch_y"][0] == 0.0)  # left is up
    assert (patch + base) / 2 == pytest.approx(len(scene) / 2, abs=5)


def test_a_jump_passes_under_the_car_when_the_car_reaches_it(episode, shot, where):
    run = episode("abs", "slip", "jump")
    road = run.meta["road"]
    scene = shot(run, run["time"][np.argmin(np.abs(run["x"] - road["patch_x"][0]))]).scene
    edge = where(scene[70:80], theme.SURFACES[road["surfaces"][1]])[1].min()
    assert edge == pytest.approx(scene.shape[1] / 2, abs=5)


def test_the_center_line_agrees_with_the_simulated_path_offset(episode):
    recording = episode("abs", "none", "curve")
    end, line = Run(recording).at(99.0), CenterLine(recording.meta["road"]["curvature"])
    on_road = line.locate(end.position, end)
    assert abs(on_road.imag) > 1.0
    assert on_road.imag == pytest.approx(recording["path_offset"][-1], rel=0.05)
    assert line.to_world(on_road) == pytest.approx(end.position)


def test_only_locked_wheels_light_up_and_leave_marks(stop, locked_stop, shot, where):
    rolling, locked = (shot(run, 1.0, forces=False).scene for run in (stop, locked_stop))
    assert where(locked, theme.ALARM)[0].size > 0 == where(rolling, theme.ALARM)[0].size
    behind = np.s_[len(locked) // 2 - 30 : len(locked) // 2 + 30, :150]
    dark = np.array(theme.SURFACES["dry"]) * 0.75
    assert (locked[behind] < dark).all(axis=-1).sum() > 1000
    assert not (rolling[behind] < dark).all(axis=-1).any()


def test_the_brake_lamps_follow_the_pedal(shot, where):
    run = vehgym.simulate(duration=1.0, brake=lambda time: 0.2 * (time > 0.5))
    before, after = (where(shot(run, time).scene, theme.BRAKE_LAMP)[1] for time in (0.4, 0.6))
    assert not before.size
    assert after.max() < 461  # at the rear


def test_force_arrows_point_where_the_tires_push(stop, shot, where):
    def middle(run):
        arrows, car = (where(shot(run, 1.0, zoom=2.0).scene, c) for c in (theme.FORCE, theme.TIRE))
        return np.mean(arrows, axis=1) - np.mean(car, axis=1)

    assert middle(stop)[1] < -10  # backward
    assert middle(vehgym.simulate(duration=1.0, steer=0.07))[0] < -5  # left is up
    assert not where(shot(stop, 1.0, forces=False).scene, theme.FORCE)[0].size


def test_zoom_and_picture_size_scale_the_car_to_its_length(stop, shot, where):
    def length(**options):
        scene = shot(stop, 0.0, forces=False, **options).scene
        return np.ptp(where(scene, LEAD)[1])

    usual = length()
    assert usual == pytest.approx(stop.meta["vehicle"]["body"]["length"] * 29.5, rel=0.05)
    assert length(zoom=2.0) == pytest.approx(2 * usual, rel=0.05)
    assert length(size=(1920, 1080)) == pytest.approx(1.5 * usual, rel=0.05)


def test_a_car_that_circles_stays_in_view_and_the_chase_camera_turns_with_it(shot, where):
    run = vehgym.simulate(speed=10.0, steer=0.1, duration=8.0)
    time = run["time"][np.argmin(np.abs(run["yaw"] - np.pi / 2))]
    for chase in (False, True):
        rows, columns = where(shot(run, time, chase=chase).scene[40:-40], theme.GLASS)
        assert (np.ptp(columns) > np.ptp(rows)) == chase


def test_cones_stand_where_the_course_has_them(swerve, edited, shot, where):
    course = {"line": [], "cones": [[swerve["x"][0] + 10.0, swerve["y"][0] + 3.0]]}
    scene = shot(edited(swerve, {"course": course}), 0.0).scene
    rows, columns = where(scene, theme.CONE)
    assert columns.mean() - scene.shape[1] / 2 == pytest.approx(10.0 * 24, abs=2)
    assert len(scene) / 2 - rows.mean() == pytest.approx(3.0 * 24, abs=2)


@pytest.mark.parametrize(("shift", "side"), [(300.0, 1), (-300.0, -1)])
def test_a_ghost_out_of_view_is_pointed_at(stop, edited, shot, where, shift, side):
    scene = shot(stop, 1.0, [edited(stop, x=stop["x"] + shift)]).scene
    assert side * (where(scene, GHOST)[1].mean() / scene.shape[1] - 0.5) > 0.3


def test_the_camera_backs_off_for_a_ghost_and_never_loses_the_car(stop, edited, shot, where):
    for gap in (0.0, 30.0, 45.0, 60.0, 80.0, 20j, 9j):
        ghost = edited(stop, x=stop["x"] + gap.real, y=stop["y"] + gap.imag)
        scene = shot(stop, 0.5, [ghost], forces=False).scene
        assert where(scene, theme.GLASS)[0].size > 100
        lamps = where(scene, theme.BRAKE_LAMP)[1]
        assert (np.ptp(lamps) > 400) == (gap in (30.0, 45.0))


def test_cars_on_a_trip_keep_their_own_lanes(launch, shot, where):
    for follow in (0, 1):
        scene = shot(launch, 5.0, [launch], follow=follow).scene
        assert where(scene, LEAD)[0].min() > where(scene, GHOST)[0].max()


def test_a_run_counts_as_stopped_where_the_metrics_say_so(stop):
    run = Run(stop)
    assert [run.at(time).stopped for time in run.time[-2:]] == [False, True]
    assert run.at(99.0)["distance"] == stop.meta["metrics"]["stopping_distance"]


def test_own_surfaces_and_long_names_are_drawn(stop, edited, shot, where):
    road = {**stop.meta["road"], "surfaces": ["gravel"] * 2, "friction": [0.5, 0.5]}
    run = edited(stop, {"road": road, "controller": "runs\0/" * 500})
    assert where(shot(run, 1.0, [run]).scene, theme.surface_color("gravel", 0.5))[0].size > 100_000

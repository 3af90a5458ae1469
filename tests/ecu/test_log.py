import numpy as np
import pytest
from pytest import approx
from support import rms

import vehgym

HEADER = "time (s),handwheel (deg),speed (km/h),yaw rate (deg/s),ay (m/s²),ax (g)"


@pytest.fixture(scope="module")
def drive():
    pins = {"surface": "wet", "speed": 22, "amplitude": 1.15}
    return vehgym.record("esp", "none", scenario="sine-dwell", conditions=pins, seed=1)


@pytest.fixture
def estimate(drive, tmp_path):
    def run(header=HEADER, change=lambda table: table):
        table = np.c_[
            drive["time"] + 100,
            np.degrees(16 * drive["sensed_steer"]),
            3.6 * drive["vx"],
            np.degrees(drive["sensed_yaw_rate"]),
            drive["sensed_ay"],
            drive["sensed_ax"] / 9.80665,
        ]
        path = tmp_path / "log.csv"
        np.savetxt(path, change(table), "%.6f", ",", header=header, comments="", encoding="utf-8")
        return vehgym.estimate(path, "sedan")

    return run


@pytest.mark.parametrize("every", [1, 5])
def test_a_log_gives_the_true_sideslip(estimate, drive, every):
    found, true = estimate(change=lambda table: table[::every]), drive["sideslip"][::every]
    assert np.abs(true).max() > np.radians(4)
    assert rms(found["estimate_sideslip"] - true) < np.radians(0.7)
    assert found["time"][0] == 100


def test_other_columns_units_and_rates_give_the_same(estimate):
    def finer(table):
        time = np.arange(table[0, 0], table[-1, 0] + 1e-6, 0.002)
        return np.stack([np.interp(time, table[:, 0], column) for column in table.T], axis=1)

    plain = estimate()["estimate_sideslip"]
    header = "t [ms],steer [rad],Vx [m/s],YawRate [rad/s],Lat accel [m/s^2],Long accel [m/s2]"
    scales = [1e3, np.pi / 180 / 16, 1 / 3.6, np.pi / 180, 1, 9.80665]
    assert estimate(header, lambda t: t * scales)["estimate_sideslip"] == approx(plain, abs=1e-4)
    assert estimate(change=finer)["estimate_sideslip"][::5] == approx(plain, abs=3e-3)
    without_ax = estimate(HEADER.rpartition(",")[0], lambda table: table[:, :5])
    assert without_ax["estimate_sideslip"] == approx(plain, abs=0.01)


@pytest.mark.parametrize(
    ("header", "change", "message"),
    [
        (HEADER.replace(" (deg/s)", ""), np.copy, "'yaw rate' has no unit"),
        (HEADER.replace("handwheel", "steering angle"), np.copy, "could be the handwheel's"),
        (HEADER.replace("handwheel", "road wheel"), np.copy, "times what the yaw rate needs"),
        (HEADER, lambda table: table * [1, 1, 1, 1, -1, 1], "runs against"),
        (HEADER, lambda table: table * [1, -1, 1, 1, 1, 1], "runs against"),
        (HEADER.replace("km/h", "m/s"), np.copy, "check their units"),
        (HEADER.replace("m/s²", "g"), lambda t: t * [1, 1, 1, 0.5, 0.5, 1], "check their units"),
        (HEADER.replace("deg/s", "rad/s"), np.copy, "check its unit"),
        (HEADER, lambda table: np.delete(table, np.s_[50:90], 0), "line 52: a gap"),
        (HEADER, lambda table: table[::-1], "line 3: time does not advance"),
    ],
)
def test_a_doubtful_log_is_refused_with_the_cause(estimate, header, change, message):
    with pytest.raises(ValueError, match=message):
        estimate(header, change)

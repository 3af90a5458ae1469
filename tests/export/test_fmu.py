import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import fmpy
import numpy as np
import pytest
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu
from pytest import approx
from scipy.optimize import brentq
from support import vehicle

import vehgym
from vehgym.export import export_fmu
from vehgym.export.fmu.package import fmi_headers
from vehgym.params.surface import load_surface
from vehgym.params.tire import load_tire

pytestmark = pytest.mark.xdist_group("fmu")

EXAMPLES = Path(__file__).parents[2] / "examples"
WHEELS = ("fl", "fr", "rl", "rr")
ODD_NAME = 'a "b" <c>&amp; */ %s\x07 ü'
ODD_CAR = vehicle().model_copy(update={"name": ODD_NAME, "tire": load_tire("magic-table")})


class Fmu:
    def __init__(self, path):
        self.path, self.description = path, fmpy.read_model_description(path)
        self.folder = Path(fmpy.extract(path, path.with_suffix("")))
        (self.library,) = self.folder.glob("binaries/*/*")
        self.variables = {v.name: v for v in self.description.modelVariables}
        self.outputs = [name for name, v in self.variables.items() if v.causality == "output"]

    @contextmanager
    def started(self, time=0.0, **values):
        self.slave = fmpy.instantiate_fmu(str(self.folder), self.description)
        try:
            self.slave.setupExperiment(startTime=time)
            self.slave.enterInitializationMode()
            self.set(**values)
            self.slave.exitInitializationMode()
            yield self.slave
        finally:
            self.slave.freeInstance()

    def set(self, **values):
        for name, value in values.items():
            variable = self.variables[name]
            getattr(self.slave, f"set{variable.type}")([variable.valueReference], [value])

    def get(self, *names):
        return self.slave.getReal([self.variables[name].valueReference for name in names])

    def trace(self, duration, inputs=lambda time: {}, step=0.01, **values):
        """Each output after each step, with the inputs of the step's middle."""
        with self.started(**values, **inputs(0.0)) as slave:
            rows = [self.get(*self.outputs)]
            for index in range(round(duration / step)):
                self.set(**inputs((index + 0.5) * step))
                slave.doStep(index * step, step)
                rows.append(self.get(*self.outputs))
        return dict(zip(self.outputs, np.transpose(rows), strict=True))


def build(factory, kind, **options):
    path = factory.mktemp(kind) / f"{kind}.fmu"
    export_fmu(path, kind=kind, **options)
    return Fmu(path)


@pytest.fixture(scope="module")
def car(tmp_path_factory):
    return build(tmp_path_factory, "car")


@pytest.fixture(scope="module")
def declutched(tmp_path_factory):
    return build(tmp_path_factory, "declutched", vehicle=ODD_CAR, surface="wet")


@pytest.fixture(scope="module")
def tire(tmp_path_factory):
    return build(tmp_path_factory, "tire")


def assert_matches(trace, run, inputs):
    """Every channel of `simulate` that is not an input."""
    for name in run.keys() - {"time", "grade", *inputs}:
        for label, expected in run.columns(name).items():
            found, size = trace[f"{name}_{label}" if label else name], np.abs(expected).max()
            np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9 * size, err_msg=name)


@pytest.mark.parametrize("kind", ["car", "declutched", "tire"])
def test_fmpy_validates_and_simulates(kind, request):
    fmu = request.getfixturevalue(kind)
    assert validate_fmu(str(fmu.path)) == []
    assert all(v.description and (v.unit or v.type != "Real") for v in fmu.variables.values())
    braking, force = ({"slip": -0.1}, "fx") if kind == "tire" else ({"brake": 0.3}, "fx_fl")
    result = fmpy.simulate_fmu(str(fmu.path), stop_time=0.5, start_values=braking)
    assert result[force][-1] < -2000


@pytest.mark.skipif(sys.platform != "linux", reason="reads an ELF file")
@pytest.mark.parametrize("kind", ["car", "tire"])
def test_the_library_needs_only_libc_and_libm(kind, request):
    library = request.getfixturevalue(kind).library
    headers = subprocess.check_output(["objdump", "-p", library], text=True)
    assert {"libc.so.6"} <= set(re.findall(r"NEEDED +(\S+)", headers)) <= {"libc.so.6", "libm.so.6"}
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    assert {name[:4] for name in re.findall(r" T (\S+)", symbols)} == {"fmi2"}
    code = subprocess.check_output(["objdump", "-d", library], text=True)
    assert not re.search(r"%[yz]mm", code), "it would crash on an older processor"


def test_units_are_defined_in_base_units(car):
    units = {unit.name: unit.baseUnit for unit in car.description.unitDefinitions}

    def powers(variable):
        base = units[car.variables[variable].unit]
        return base.kg, base.m, base.s, base.K, base.factor, base.offset

    assert powers("pressure_fl") == (1, -1, -2, 0, 1, 0)
    assert powers("engine_torque") == (1, 2, -2, 0, 1, 0)
    assert powers("fuel_rate") == (0, 3, -1, 0, 1e-3, 0)
    assert powers("temperature") == (0, 0, 0, 1, 1, 273.15)


def test_the_driven_car_matches_simulate(car):
    controls = {
        "steer": lambda t: 0.05 * np.sin(2 * t),
        "throttle": lambda t: 0.7 * (t < 4),
        "brake": lambda t: 0.9 * (t > 4.5),
        "gear": lambda t: 1 + (t > 1),
        "lockup": lambda t: t > 2.5,
    }
    names = {"gear": "gear_request", "lockup": "lockup_request"}
    values = {"speed": 6.0, "load": 0.7, "grade": 0.03, "roughness": 1e-4, "grip": 0.8, "seed": 5}
    trace = car.trace(7, lambda t: {names.get(n, n): f(t) for n, f in controls.items()}, **values)
    run = vehgym.simulate(duration=7, **controls, **values)
    assert run["gear"].max() == 2 and run["lockup"].max() > 0.5 and run["slip"].min() < -0.9
    assert_matches(trace, run, ["steer", "throttle", "valve", *names.values()])


def test_a_declutched_car_on_table_tires_matches_simulate(declutched):
    trace = declutched.trace(3, lambda t: {"steer": 0.03 * t, "brake": 0.2 * t}, speed=-15.0)
    run = vehgym.simulate(ODD_CAR, "wet", -15.0, 3, lambda t: 0.03 * t, lambda t: 0.2 * t)
    assert_matches(trace, run, ["steer", "valve"])
    assert "throttle" not in declutched.variables
    assert ODD_NAME.replace("\x07", " ") in declutched.description.description


@pytest.mark.parametrize("step", [0.001, 0.0025, 0.003, 0.007, 0.025, 0.07])
def test_any_communication_step_gives_the_last_whole_tick(car, step):
    def brake(time):  # it changes only when a step begins
        return min(0.5 * step * np.floor(time / step + 1e-9), 1.0)

    trace = car.trace(1.05, lambda t: {"brake": brake(t)}, step)
    run = vehgym.simulate(duration=1.05, brake=brake, gear=0)
    ticks = np.floor(np.arange(len(trace["x"])) * step / 0.01 + 1e-9).astype(int)
    for name in ("x", "vx", "master_pressure"):
        np.testing.assert_allclose(trace[name], run[name][ticks], rtol=1e-9)


def test_wheel_pressures_replace_the_pedal(car):
    given = dict(zip(WHEELS, (30e5, 0.0, 12e5, 5e5), strict=True))
    lines = {f"line_pressure_{wheel}": value for wheel, value in given.items()}
    trace = car.trace(0.5, brake=0.1, by_pressure=True, **lines)
    rise = 1 - np.exp(-0.01 * np.arange(51) / vehicle().brakes.lag)
    for wheel, value in given.items():
        np.testing.assert_allclose(trace[f"pressure_{wheel}"], value * rise, rtol=1e-9)
    assert trace["yaw"][-1] > 0.001


def test_valves_and_pump_work_single_wheels(car):
    trace = car.trace(0.3, lambda t: {"valve_fr": 1 - 2 * (t > 0.1)}, brake=0.1, pump_rl=True)
    brakes = vehicle().brakes
    assert trace["pressure_fl"][-1] == approx(0.1 * brakes.max_pressure)
    assert trace["pressure_fr"][10] > 10e5 and trace["pressure_fr"][-1] < 1e3
    assert np.diff(trace["pressure_rl"])[-1] == approx(0.01 * brakes.pump_rate, rel=1e-3)


def test_grip_changes_during_a_run_and_on_a_patch(car):
    trace = car.trace(1, lambda t: {"grip": 0.5 if t > 0.5 else 1}, patch_grip=0.2, patch_y_from=0)
    dry = load_surface("dry").friction * vehicle().tire.grip
    assert trace["friction_fr"][[0, 50, 51]] == approx([dry, dry, 0.5 * dry])
    assert trace["friction_rl"] == approx(0.2 * trace["friction_fr"])


def test_sensors_are_noisy_by_seed(car):
    first, again, other = (car.trace(2, seed=seed) for seed in (1, 1, 2))
    error = first["sensed_wheel_speed_rl"] - first["wheel_speed_rl"]
    assert error.std() == approx(vehicle().sensors.wheel_speed.noise, rel=0.2)
    assert first["sensed_ax"].tolist() == again["sensed_ax"].tolist() != other["sensed_ax"].tolist()


def test_a_car_that_tips_over_ends_the_run_where_simulate_does(tmp_path_factory, capfd):
    tall = vehicle("suv", body={"height": 1.3}, tire={"grip": 1.5})
    fmu = build(tmp_path_factory, "declutched", vehicle=tall)
    result = fmpy.simulate_fmu(str(fmu.path), stop_time=5, start_values={"steer": 0.2})
    run = vehgym.simulate(tall, steer=0.2)
    assert run.meta["rolled"] and "tipped over" in capfd.readouterr().out
    assert (result["time"][-1], result["roll"][-1]) == approx((run["time"][-1], run["roll"][-1]))


def test_a_saved_state_or_a_reset_repeats_the_run(car):
    def finish(time):
        slave.doStep(time, 101.0 - time)
        return car.get(*car.outputs)

    with car.started(100.0, steer=0.04) as slave:
        slave.doStep(100.0, 0.507)
        state = slave.getFMUstate()
        serialized, end = slave.serializeFMUstate(state), finish(100.507)
        slave.freeFMUstate(state)
        car.set(steer=0.0)
        slave.setFMUstate(state := slave.deSerializeFMUstate(serialized))
        slave.freeFMUstate(state)
        assert finish(100.507) == end
        with pytest.raises(FMICallException):
            slave.deSerializeFMUstate(bytes(len(serialized)))
        slave.reset()
        slave.setupExperiment(startTime=100.0)
        slave.enterInitializationMode()
        slave.exitInitializationMode()
        car.set(steer=0.04)
        assert finish(100.0) == end


def test_bad_calls_are_refused_by_name_and_change_nothing(car, capfd):
    with car.started() as slave:
        for call, message in [
            (lambda: car.set(steer=np.nan), "steer = nan"),
            (lambda: car.set(gear_request=9), "gear_request = 9 is outside its range of -1 to 4"),
            (lambda: car.set(load=0.5), "load cannot be set after initialization"),
            (lambda: car.set(vx=1.0), "vx is an output"),
            (lambda: slave.getReal([10**6]), "value reference 1000000"),
            (lambda: slave.getInteger([0]), "value reference 0"),
            (lambda: slave.doStep(0.0, -0.01), "a step must be"),
            (lambda: slave.doStep(0.0, np.inf), "a step must be"),
            (lambda: slave.doStep(0.5, 0.01), "the last one ended at 0 s"),
            (slave.enterInitializationMode, "out of turn"),
        ]:
            with pytest.raises(FMICallException):
                call()
            assert message in capfd.readouterr().out
        car.set(brake=1.5)
        car.set(brake=1.6)
        assert capfd.readouterr().out.count("is clipped") == 1
        slave.doStep(0.0, 1.0)
        assert car.get("x") == approx([vehgym.simulate(duration=1, brake=1, gear=0)["x"][-1]])
    with pytest.raises(FMICallException), car.started(speed=500.0):
        pass


def test_a_c_host_runs_two_instances_and_does_so_again(car, tmp_path):
    host = tmp_path / "host"
    subprocess.run(
        ["cc", f"-I{fmi_headers()}", EXAMPLES / "fmu_host.c", "-o", host, "-ldl"], check=True
    )
    command = [host, car.folder / "modelDescription.xml", car.library, "4"]
    rounds = np.loadtxt(subprocess.check_output(command, env={}, text=True).splitlines())
    runs = [
        vehgym.simulate(duration=4, steer=0.01, throttle=0.25, gear=3),
        vehgym.simulate(duration=4, steer=-0.02, throttle=0.2, gear=2),
    ]
    expected = [run[name][-1] for run in runs for name in ("x", "y", "vx")]
    np.testing.assert_allclose(rounds[:, :6], [expected] * 3, rtol=1e-9)


def test_the_example_abs_beats_locked_wheels(declutched):
    command = [sys.executable, EXAMPLES / "fmu_abs.py", declutched.path]
    printed = subprocess.check_output(command, text=True)
    locked, controlled = map(float, re.findall(r"([\d.]+) m", printed))
    run = vehgym.simulate(ODD_CAR, "wet", 25.0, 8.0, brake=1.0)
    assert locked == approx(run["distance"][np.argmax(run["vx"] < 0.1)], abs=0.01)
    assert controlled < 0.9 * locked


def test_the_tire_gives_the_forces_of_a_car_in_simulate(tire):
    values = {"temperature": 60.0, "wetness": 4.0, "grip": 0.9, "tire_stiffness": 1.2}
    rigid = vehicle(rear={"cornering_share": 1.0})
    run = vehgym.simulate(
        rigid, speed=30, duration=2, steer=0.03, brake=lambda t: min(0.1 + t * t, 1), **values
    )
    speed = np.hypot(run["vx"], run["vy"])

    def forces(slip, tick):
        angle, load = np.arctan(run["lateral_slip"][tick, 3]), run["fz"][tick, 3]
        tire.set(slip=slip, slip_angle=angle, load=load, speed=speed[tick - 1])
        return tire.get("fx", "fy")

    with tire.started(**values):
        for tick in (10, 20, 30, 40):  # a recording lacks the relaxed slip, so fx tells it
            fx, fy = run["fx"][tick, 3], run["fy"][tick, 3]
            slip = brentq(lambda s, t=tick, f=fx: forces(s, t)[0] - f, -0.1, 0.0, xtol=1e-15)
            assert slip == approx(run["slip"][tick, 3], rel=0.2)
            assert forces(slip, tick)[1] == approx(fy, rel=1e-9)
        for tick in (140, 150, 160):
            assert run["slip"][tick - 30 : tick + 1, 3].max() == -1
            assert forces(-1.0, tick) == approx([run["fx"][tick, 3], run["fy"][tick, 3]], rel=1e-9)


def test_the_tire_is_dugoffs_at_its_nominal_load(tire):
    params, dry = vehicle().tire, load_surface("dry")
    with tire.started(falloff=0.0) as slave:
        for index, (slip, angle) in enumerate([(0.01, 0), (0.3, -0.2), (-0.05, 0.05), (0, 1.5)]):
            tire.set(slip=slip, slip_angle=angle)
            slave.doStep(index * 0.0007, 0.0007)
            demand = np.array([params.cx * slip, -params.cy * np.tan(angle)]) / (1 + slip)
            share = dry.friction * params.grip * params.nominal_load / (2 * np.hypot(*demand))
            expected = demand * (share * (2 - share) if share < 1 else 1)
            assert tire.get("fx", "fy") == approx(expected, rel=1e-9, abs=1e-9)
        tire.set(load=0.0, speed=0.0)
        assert tire.get("fx", "fy") == [0, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "tyre"}, "did you mean 'tire'"),
        ({"kind": "tire", "dt": 1e-4}, "takes no dt"),
        ({"dt": 0.5}, "dt must be"),
        ({"platform": "amiga"}, "unknown platform"),
        ({"out": "car.zip"}, "ends in .fmu"),
        ({}, "needs a C compiler.*install"),
        ({"platform": "win64"}, "install MinGW"),
    ],
)
def test_bad_exports_fail_before_compiling(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    with pytest.raises(ValueError, match=message):
        export_fmu(**{"out": "car.fmu", **options})
    assert not list(tmp_path.iterdir())

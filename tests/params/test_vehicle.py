import re

import pytest

from vehgym import load_vehicle, simulate
from vehgym.params.files import ASSETS

SEDAN = (ASSETS / "vehicles" / "sedan.toml").read_text(encoding="utf-8")


def write(folder, text, name="mine.toml"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_a_copy_saved_on_windows_is_the_same_vehicle(tmp_path):
    (tmp_path / "sedan.toml").write_text(SEDAN, encoding="utf-8-sig", newline="\r\n")
    assert load_vehicle(tmp_path / "sedan.toml") == load_vehicle("sedan")


def test_a_file_can_build_on_a_base_and_name_its_own_tire(tmp_path):
    write(tmp_path, 'base = "touring"\ngrip = 0.5', "worn.toml")
    path = write(tmp_path, 'base = "sedan"\ntire = "worn.toml"\n[body]\nmass = 1500')
    car = load_vehicle(str(path))
    assert (car.name, car.body.mass, car.tire.grip) == ("mine", 1500, 0.5)
    assert car.front == load_vehicle("sedan").front


def test_a_users_surface(tmp_path):
    path = write(tmp_path, "friction = 0.6\nfalloff = 0.1\nwetness_loss = 0")
    assert (simulate(surface=path)["friction"] == 0.6).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mass = 1380", "mass = -1", "body.mass = -1"),
        ("mass = 1380", "mass = nan", "body.mass"),
        ("mass = 1380", 'mass = "1380 kg"', "body.mass"),
        ("mass = 1380", "mass = true", "body.mass"),
        ("mass = 1380", "mass = 1,380", "line 7"),
        ("mass = 1380", "mass = 13800", "body.mass"),
        ("mass = 1380", "", "body.mass is missing"),
        ("yaw_inertia", "yaw_intertia", "body.yaw_intertia (did you mean yaw_inertia?)"),
        ("yaw_inertia = 2900", "yaw_inertia = 29", "body.yaw_inertia"),
        ("max_pressure = 160e5", "max_pressure = 160", "brakes.max_pressure"),
        ("max_angle = 0.6", "max_angle = 35", "steering.max_angle"),
        ("roll_center = 0.07", "roll_center = 0.7", "front.roll_center"),
        ("payload_position = 0.8", "payload_position = 2", "body.payload_position"),
        ("payload = 400", "payload = 9000", "too soft"),
        ('"touring"', '"turing"', "unknown tire 'turing' (did you mean 'touring'?)"),
        ("format = 1", "format = 2", "format is 2"),
        ("format = 1", 'base = "mine.toml"', "circle"),
    ],
)
def test_a_faulty_vehicle_is_refused_by_name(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        load_vehicle(write(tmp_path, SEDAN.replace(old, new, 1)))


@pytest.mark.parametrize(
    ("source", "message"), [("sedna", "did you mean"), ("no.toml", "not found"), (3, "a path")]
)
def test_an_unknown_vehicle(source, message):
    with pytest.raises(ValueError, match=message):
        load_vehicle(source)

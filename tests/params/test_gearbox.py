import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import load_gearbox

from vehgym.params.files import ASSETS, merge
from vehgym.params.gearbox import INPUT, Gearbox
from vehgym.params.vehicle import load_vehicle


@pytest.mark.parametrize(
    ("name", "ratios"),
    [
        ("crcr", {-1: -2.2258, 1: 2.8400, 2: 1.5704, 3: 1.0, 4: 0.6900}),
        ("countershaft", {-1: -1.25 * 2, 1: 1.25 * 2.4, 2: 1.25 * 1.32, 3: 1.0, 4: 1.25 * 0.56}),
    ],
)
def test_ratios_come_out_of_the_constraints(name, ratios):
    assert load_gearbox(name).ratios == approx(ratios, abs=5e-5)


@given(st.floats(1.2, 5), st.floats(1.2, 5))
def test_crcr_ratios_follow_its_teeth(k1, k2):
    data = load_gearbox("crcr").model_dump()
    data["planetary"][0]["ratio"], data["planetary"][1]["ratio"] = k1, k2
    expected = {-1: -k1, 1: 1 + k2, 2: 1 + k2 / (1 + k1), 3: 1, 4: k1 / (1 + k1)}
    assert Gearbox.model_validate(data).ratios == approx(expected)


@given(st.lists(st.floats(1e-4, 10), min_size=7, max_size=7))
def test_reduction_reflects_each_inertia_by_its_speed_squared(inertias):
    speeds = {"input": 1, "countershaft": 0.8, "output": 1 / 3, "first": 0.8}
    speeds |= {"second": 1.32 / 3, "fourth": 0.56 / 3, "reverse": 2 / 3}
    members = dict(zip(speeds, inertias, strict=True))
    data = merge(load_gearbox("countershaft").model_dump(), {"members": members})
    box = Gearbox.model_validate(data)
    reflected = np.dot(inertias, np.square(list(speeds.values())))
    assert 1 / box.train().mobility([INPUT], box.stuck(1)).item() == approx(reflected)


GEARBOX_FAULTS = [
    ('1 = ["A", "D"]', '1 = ["A"]', "gears.1 leaves the output free"),
    ('1 = ["A", "D"]', '1 = ["A", "C", "D"]', "gears.1 locks the input or the output"),
    ('3 = ["A", "B"]', '3 = ["A", "B", "R"]', "one of A, B, R adds nothing"),
    ('1 = ["A", "D"]', '1 = ["A", "X"]', "unknown clutch 'X'"),
    ('1 = ["A", "D"]', '1 = ["B", "C"]', "forward ratios must be positive and fall"),
    ('R = ["R", "D"]', 'R = ["A", "D"]', "and R negative"),
    ('4 = ["B", "C"]', '5 = ["B", "C"]', "gears must be 1, 2 and so on"),
    ('sun = "input_sun"', 'sun = "inptu_sun"', "did you mean 'input_sun'"),
    ("output = 0.06", "outlet = 0.06", "members must include input and output"),
    ("output = 0.06", "output = 0", "members.output = 0"),
    ('["input", "input_sun"]', '["input", "input"]', "gears.R"),
    ("inner_radius = 0.075", "inner_radius = 0.1", "clutches.D: inner_radius must be less"),
    ("slip = [0, 20, 100, 400]", "slip = [0, 20, 100]", "lining: slip and friction"),
    ("ratio = 1.84", "ratio = nan", "planetary.1.ratio = nan"),
    ("ratio = 1.84", "ratio = 1,84", "line 23"),
]
ENGINE_FAULTS = [
    ("power = 110e3", "power = 110", "engine.power = 110"),
    ("power = 110e3", "powr = 110e3", "did you mean power"),
    ("rated_speed = 523.6", "rated_speed = 5000", "engine.rated_speed = 5000"),
    ("max_speed = 837.76", "max_speed = 400", "between twice idle_speed and max_speed"),
    ("max_speed = 837.76", "max_speed = 1000", "max_speed must be at most 1.618"),
]
CONVERTER_FAULTS = [
    ("0.9983, 0.9983, 0.9983", "0.9983, 0.9983", "must be equally long"),
    ("0.0, 0.50, 0.60", "0.0, 0.60, 0.50", "speed_ratio must start at 0, rise"),
    ("2.2320, 1.5462", "2.2320, 2.1", "makes energy between speed ratios 0.0 and 0.5"),
    ("12.2938", "-12.2938", "converter.k_factor.0 = -12.2938"),
    ("surfaces = 2", "", "converter.lockup.surfaces is missing"),
]


@pytest.mark.parametrize(
    ("part", "source", "old", "new", "message"),
    [
        *(("gearbox", "gearboxes/crcr", *fault) for fault in GEARBOX_FAULTS),
        *(("engine", "engines/110kw", *fault) for fault in ENGINE_FAULTS),
        *(("converter", "converters/three-element", *fault) for fault in CONVERTER_FAULTS),
    ],
)
def test_a_bad_file_gets_one_clear_error(tmp_path, part, source, old, new, message):
    text = (ASSETS / f"{source}.toml").read_text(encoding="utf-8")
    (tmp_path / "part.toml").write_text(text.replace(old, new), encoding="utf-8")
    (tmp_path / "car.toml").write_text(f'base = "sedan"\n[driveline]\n{part} = "part.toml"\n')
    with pytest.raises(ValueError) as error:
        load_vehicle(tmp_path / "car.toml")
    assert message in str(error.value)
    assert str(tmp_path) in str(error.value)
    assert "\n" not in str(error.value)

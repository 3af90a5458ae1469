"""Damaging each kind of file, for the short test and for the long benchmark."""

import io
import json
import random
import re
import time
import traceback
import warnings
import zipfile
from collections import Counter

import numpy as np
import openpyxl
from stable_baselines3 import PPO

import vehgym
from vehgym import viewer
from vehgym.params.files import AGENTS, ASSETS, ENVS

ODD_VALUES = [None, "x", [], {}, [[1]], True, 0, -1, 1e300, 10**400, float("nan")]
ODD_TYPES = [bool, np.uint8, np.float16, np.longdouble, ">f4"]
ODD_WORDS = [*b'0 -1 1e308 -1e308 1e-320 nan inf true [] {} [[1]] "x" \' , ; = # \xff \x00'.split()]
ODD_WORDS += [b"", b"\n", b"9" * 5000, b"[" * 2000, "−1,5".encode()]
ODD_FACTORS = [0, -1, 0.1, 0.5, 2, 10, 1e-3, 1e3, 1e-30, 1e30, 1e-300, 1e300]
BRIEF = {"time_limit": 0.1}


def damage_text(content, rng):
    numbers = list(re.finditer(rb"(?<![\w.])\d+\.?\d*(e-?\d+)?", content))
    if numbers and rng.random() < 0.5:  # well formed, so that it gets past the syntax
        number, factor = rng.choice(numbers), rng.choice(ODD_FACTORS)
        other = b"%g" % (float(number[0]) * factor)
        return content[: number.start()] + other + content[number.end() :]
    for _ in range(rng.randint(1, 3)):
        lines, way = content.split(b"\n"), rng.random()
        words = list(re.finditer(rb"[-\w.]+|\S", content))
        if way < 0.65 and words:
            word = rng.choice(words)
            other = rng.choice(ODD_WORDS) if way < 0.5 else rng.choice(words)[0]
            content = content[: word.start()] + other + content[word.end() :]
        elif way < 0.9:
            lines[rng.randrange(len(lines))] = rng.choice([b"", rng.choice(lines)])
            content = b"\n".join(lines)
        else:
            content = damage_bytes(content, rng)
    return content


def damage_bytes(content, rng):
    place = rng.randint(0, len(content))
    return content[:place] + rng.choice([b"", rng.randbytes(1) + content[place + 1 :]])


def damage_archive(content, rng):
    """With a byte, a value of its manifest, an array or a sheet changed."""
    if rng.random() < 0.15:
        return damage_bytes(content, rng)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = rng.choice(list(members))
    if "manifest.json" not in members:
        members[name] = damage_text(members[name], rng)
    elif name == "manifest.json" or rng.random() < 0.55:
        manifest = json.loads(members["manifest.json"])
        members["manifest.json"] = json.dumps(damage_value(manifest, rng))
    elif rng.random() < 0.1:
        del members[name]
    else:
        array = np.load(io.BytesIO(members[name]))
        others = [array.astype(kind) for kind in ODD_TYPES]
        others += [array[None], array.ravel()[:0], array.sum(), array * np.nan, array + 1e30]
        np.save(packed := io.BytesIO(), rng.choice(others))
        members[name] = packed.getvalue()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return packed.getvalue()


def damage_value(value, rng):
    if not isinstance(value, dict | list) or not value or rng.random() < 0.05:
        return rng.choice(ODD_VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if isinstance(value, dict) and rng.random() < 0.8:  # most of a manifest is one level down
        key = next((name for name in ("meta", "journal") if name in value), key)
    value[key] = damage_value(value[key], rng)
    return value


def as_table(header, *columns):
    np.savetxt(text := io.BytesIO(), np.transpose(columns), "%.5g", ",", header=header, comments="")
    return text.getvalue()


def tir(folder):
    slips = np.linspace(-1, 1, 9)
    content = (ASSETS / "tires" / "magic.tir").read_bytes()
    return "a.tir", content, lambda path: vehgym.tire.forces(path, slips, 0.3 * slips, 4000)


def cycle(folder):
    seconds = np.arange(8)
    content = as_table("time (s),speed (km/h),grade (%)", seconds, 3.5 * seconds, seconds / 4)
    return "a.csv", content, lambda path: vehgym.load_cycle(path).speed


def workbook(folder):
    book = openpyxl.Workbook()
    for row in [["Trip"], ["time (s)", "speed (mph)"], *([t, 1.5 * t] for t in range(8))]:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return "a.xlsx", content.getvalue(), lambda path: vehgym.load_cycle(path).speed


def tire_data(folder):
    runs = np.random.default_rng(0).uniform((-0.5, -0.2, 2e3), (0.5, 0.2, 6e3), (40, 3)).T
    header = "slip (-),slip_angle (rad),fz (N),fx (N),fy (N)"
    content = as_table(header, *runs, *vehgym.tire.forces("touring", *runs))
    return "a.csv", content, lambda path: vehgym.tire.fit(path).rms_error


def drive_log(folder):
    seconds, header = np.arange(12) / 50, "time,steer (rad),speed (m/s),yaw rate (rad/s),ay (m/s2)"
    content = as_table(header, seconds, 0.02 * seconds, 20 + seconds, 0.1 * seconds, 2 * seconds)
    return "a.csv", content, lambda path: vehgym.estimate(path)["estimate_sideslip"]


def uncommented(path):
    return re.sub(rb"#.*", b"", path.read_bytes())


def vehicle(folder):
    content = uncommented(ASSETS / "vehicles" / "suv.toml")
    return "a.toml", content, lambda path: scores("esp", "rule", vehicle=path, conditions=BRIEF)


def gearbox(folder):
    (car := folder / "car.toml").write_text('base = "sedan"\n[driveline]\ngearbox = "a.toml"')
    content, pins = uncommented(ASSETS / "gearboxes" / "crcr.toml"), {"time_limit": 2}
    return "a.toml", content, lambda _: scores("shift", "map", vehicle=car, conditions=pins)


def scenario(folder):
    content = uncommented(ENVS / "abs" / "scenarios" / "jump.toml")
    return "a.toml", content, lambda path: scores("abs", "slip", scenario=path, conditions=BRIEF)


def policy(folder):
    content = (AGENTS / "abs" / "policy.npz").read_bytes()
    return "a.npz", content, lambda path: scores("abs", vehgym.load_policy(path), conditions=BRIEF)


def sb3_model(folder):
    settings = {"n_steps": 32, "policy_kwargs": {"net_arch": [4]}, "seed": 0}
    PPO("MlpPolicy", vehgym.make_sb3("abs", 2), **settings).save(folder / "whole.zip")
    with (
        zipfile.ZipFile(folder / "whole.zip") as whole,
        zipfile.ZipFile(folder / "a.zip", "w") as a,
    ):
        for name in ("data", "policy.pth"):  # the others are never read
            a.writestr(name, whole.read(name))
    content = (folder / "a.zip").read_bytes()
    return "a.zip", content, lambda path: scores("abs", path, conditions=BRIEF)


def recording(folder):
    def use(path):
        viewer.render_frame(run := vehgym.load_recording(path), 5, size=(640, 360))
        return vehgym.rerun(run)["vx"]

    vehgym.record("abs", "slip", conditions=BRIEF).save(folder / "whole.npz")
    return "a.npz", (folder / "whole.npz").read_bytes(), use


def checkpoint(folder):
    (recipe := folder / "small.toml").write_text(
        "n_envs = 8\nn_steps = 8\nlayers = [8]\ncheckpoints = 2\nvalidation_episodes = 1"
    )
    settings = {"recipe": recipe, "steps": 512, "resume": True, "conditions": BRIEF}
    saved = []

    def keep(share, *_):
        if share < 1:
            saved.append((folder / "checkpoint.npz").read_bytes())

    vehgym.train("abs", folder, progress=keep, **settings)
    return (
        "checkpoint.npz",
        saved[-1],
        lambda _: vehgym.train("abs", folder, **settings).layers[0][0],
    )


def scores(task, controller, **options):
    return vehgym.evaluate(task, controller, 2, **options)["score"]


KINDS = (tir, cycle, workbook, tire_data, drive_log, vehicle, gearbox, scenario, policy)
KINDS += (sb3_model, recording, checkpoint)


def fuzz(kind, folder, seeds):
    """Counts of `used` and `refused`, each fault by its seed, and the longest time for a file.

    A fault is a warning, a result that is not finite, or an error that is no ValueError of ours.
    """
    name, content, use = kind(folder)
    (path := folder / name).write_bytes(content)
    use(path)
    damage = damage_archive if zipfile.is_zipfile(io.BytesIO(content)) else damage_text
    counts, faults, longest = Counter(), {}, 0.0
    for seed in seeds:
        with warnings.catch_warnings(action="ignore"):
            path.write_bytes(damage(content, random.Random(seed)))
        began = time.perf_counter()
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                assert np.isfinite(use(path)).all(), "the result is not finite"
            counts["used"] += 1
        except Exception as error:
            if isinstance(error, ValueError) and is_ours(error):
                counts["refused"] += 1
            else:
                faults[seed] = error
        longest = max(longest, time.perf_counter() - began)
    return counts, faults, longest


def is_ours(error):
    """Whether a `raise` in vehgym made it, and so its words were written for a user."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    return last.filename.startswith(vehgym.__path__[0]) and last.line.startswith("raise")

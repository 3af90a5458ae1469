import csv
import json
import os
import shlex
import shutil
import signal
import subprocess
from functools import partial
from html.parser import HTMLParser

import numpy as np
import pytest
import scipy.stats
from pytest import approx

import vehgym
from vehgym.bench.statistics import bootstrap, tail_mean
from vehgym.bench.tune import tune
from vehgym.bench.workers import Workers
from vehgym.tasks import get_task
from vehgym.tasks.scenario import load_scenario

NAMES = ("<b>x</b>", "=1+1", r"$\oops$")


def test_the_bootstrap_agrees_with_scipys():
    values = np.random.default_rng(0).lognormal(size=300)
    expected = scipy.stats.bootstrap([values], np.mean, method="percentile", rng=0)
    assert bootstrap(values[None])[0] == approx(
        [values.mean(), *expected.confidence_interval], 0.02
    )
    assert tail_mean(np.arange(100.0)[::-1]) == 2


def test_a_paired_interval_sees_what_two_separate_ones_cannot():
    summary = vehgym.compare(
        "abs", ["threshold", "slip"], 40, tests=False, scenario="uniform"
    ).summary()
    (pair,) = summary["paired"]
    slip, threshold = (
        vehgym.evaluate("abs", name, 40, scenario="uniform")["score"]
        for name in ("slip", "threshold")
    )
    expected = scipy.stats.ttest_rel(slip, threshold).confidence_interval()
    assert (pair["controller"], pair["mean"]) == ("slip", approx((slip - threshold).mean()))
    assert (pair["low"], pair["high"]) == approx(expected, rel=0.1)
    assert summary["risk"]["slip"]["worst_seed"] == slip.argmin()


def fails_when_fast(observation):
    if observation[0] > 0.8:
        raise KeyError("too fast")
    return [np.nan if observation[0] > 0.7 else 0.1] * 4


def test_a_failing_controller_is_reported_and_its_episodes_count():
    comparison = vehgym.compare("abs", [fails_when_fast, "none"], 12, scenario="dry")
    results, none = comparison.results.values()
    failed, summary = results["controller_failed"] == 1, comparison.summary()
    assert 0 < failed.sum() < 12
    assert np.array_equal(results["score"] == none["score"], failed)
    risk = summary["risk"]["fails_when_fast"]
    assert risk["failure_rate"] == failed.mean()
    assert {error["cause"][:20] for error in risk["errors"]} == {
        "KeyError: 'too fast'",
        "it returned the acti",
    }
    assert not summary["tests"]["r13"]["fails_when_fast"]["passed"]
    assert risk["replay"].startswith("vehgym.record(")


def test_failures_in_the_robustness_grid_are_reported():
    class Picky(vehgym.Controller):
        def __call__(self, observations):
            return np.full(
                (len(observations), 4), np.nan if "suv" in self.context.vehicle.name else 1
            )

    summary = vehgym.compare(
        "abs", [Picky], 2, tests=False, robustness=True, scenario="dry"
    ).summary()
    errors = summary["robustness"]["controller_errors"]
    assert (set(errors["sedan"]["Picky"]), set(errors["suv"]["Picky"])) == ({0}, {2})


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    controllers = dict(zip(NAMES, ("slip", "threshold", "agent"), strict=True))
    options = {"scenario": "wet", "conditions": {"speed": [10, 12]}}
    comparison = vehgym.compare("abs", controllers, 6, seed=3, robustness=True, **options)
    comparison.save(folder)
    return folder, comparison


def test_the_files_hold_every_episode_and_names_stay_text(report):
    folder, comparison = report
    with (folder / "episodes.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["controller"] for row in rows[::6]] == ["<b>x</b>", "'=1+1", NAMES[2]]
    assert [float(row["score"]) for row in rows[:6]] == comparison.results[NAMES[0]][
        "score"
    ].tolist()
    assert json.loads((folder / "bench.json").read_text()) == comparison.summary()


def test_the_grid_pins_one_condition_on_the_same_episodes(report):
    grid = report[1].summary()["robustness"]
    pins = {"speed": [10, 12], "sensor_noise": 4}
    alone = vehgym.evaluate("abs", "slip", 6, 3, scenario="wet", vehicle="suv", conditions=pins)
    row = grid["settings"].index("sensor_noise = 4")
    assert grid["scores"]["suv"][NAMES[0]][row] == approx(alone["score"].mean())


def test_the_replay_command_gives_the_worst_episode(report, command):
    risk = report[1].summary()["risk"][NAMES[1]]
    words = shlex.split(risk["replay"])
    out, _ = command(shlex.join(["run", *words[2:], "--json"]))
    assert json.loads(out)["metrics"]["score"] == risk["worst_score"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.links = [], "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("browser", [False, True])
def test_the_page_is_self_contained_and_names_stay_text(report, browser, tmp_path):
    path = report[0] / "report.html"
    html = path.read_text(encoding="utf-8")
    if browser:
        if not shutil.which("chromium"):
            pytest.skip("chromium is not installed")
        flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
        flags += [f"--user-data-dir={tmp_path}", path.as_uri()]
        html = subprocess.run(
            ["chromium", *flags], capture_output=True, text=True, timeout=90
        ).stdout
    page = Page(html)
    assert all(
        name in page.text
        for name in (*NAMES, "speed = [10, 12]", "120 deg", "Robustness", "Test r13")
    )
    assert not {"b", "script", "link"} & set(page.tags)
    assert [link[:18] for link in page.links] == ["data:image/svg+xml"] * 2


@pytest.fixture
def cluster():
    from distributed import LocalCluster

    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with LocalCluster(n_workers=1, scheduler_kwargs={"dashboard": False}, **settings) as running:
        yield running.scheduler_address


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_processes_and_a_cluster_give_the_same_results(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("vehgym.bench.compare._CHUNK", 0.004)
    (tmp_path / "mine.py").write_text("def pump(seen):\n    return 0.4 + seen[8:12]\n")
    controllers = ["agent", f"{tmp_path / 'mine.py'}:pump"]
    here, local, remote = (
        vehgym.compare("abs", controllers, 9, tests=False, scenario="dry", **where).summary()
        for where in ({}, {"workers": 2}, {"cluster": cluster})
    )
    assert here == local == remote
    recipe = tmp_path / "tiny.toml"
    recipe.write_text("n_envs = 64\nvalidation_episodes = 2\ncheckpoints = 1\n")
    here, remote = (
        vehgym.sweep("abs", tmp_path / name, [recipe], 2, 8000, cluster=address)["tiny"]
        for name, address in (("here", None), ("remote", cluster))
    )
    for ours, theirs in zip(here, remote, strict=True):
        assert np.array_equal(ours.layers[0][0], theirs.layers[0][0])


def test_a_killed_workers_job_is_run_again(tmp_path):
    mark = tmp_path / "died"
    code = f"import os; os.path.exists({str(mark)!r}) or "
    code += f"(open({str(mark)!r}, 'w').close(), os.kill(os.getpid(), {int(signal.SIGKILL)}))"
    found = dict(Workers(2).run([partial(exec, code, {}), partial(abs, -3), os.getpid]))
    assert mark.exists() and found[1] == 3 and found[2] != os.getpid()


def test_stress_finds_worse_than_chance_within_the_ranges_and_its_file_repeats_it(tmp_path):
    (tmp_path / "mud.toml").write_text(
        "format = 1\nfriction = 0.5\nfalloff = 0.3\nwetness_loss = 0\n"
    )
    pins = {"surface": str(tmp_path / "mud.toml"), "speed": [8, 12]}
    worst = vehgym.stress("abs", "threshold", "efficiency", 6, scenario="dry", conditions=pins)
    assert worst.value < worst.worst_drawn < worst.typical
    scenario, recording = worst.save(tmp_path / "out")
    ranges = load_scenario(get_task("abs"), scenario).cases[0].ranges
    assert 8 <= ranges["speed"][0] == ranges["speed"][1] <= 12
    again = vehgym.record("abs", "threshold", worst.seed, scenario=scenario)
    assert np.array_equal(again["vx"], vehgym.load_recording(recording)["vx"])


def test_stress_on_a_failure_that_never_comes_falls_back_on_the_score():
    worst = vehgym.stress("abs", "slip", "spun", 3, scenario="dry")
    assert worst.typical == worst.worst_drawn == worst.value == 0
    drawn = vehgym.evaluate("abs", "slip", 2000, scenario="dry")["score"]
    assert worst.recording.meta["metrics"]["score"] < drawn.min()


def test_tuning_recovers_from_bad_gains_away_from_evaluation_seeds(monkeypatch, tmp_path):
    from vehgym.bench import tune as module

    poor = module.load_gains("esp", "rule").changed({"yaw_gain": 0.3, "slip_gain": 0.3})
    plan = module.Plan(generations=4, episodes=16, spread=0.6)
    seeds, evaluate = [], module.evaluate_choice
    monkeypatch.setattr(module, "load_gains", lambda *_: poor)
    monkeypatch.setattr(module, "load_plan", lambda _: plan)
    monkeypatch.setattr(module, "evaluate_choice", lambda *a: seeds.append(a[3]) or evaluate(*a))
    tune("esp", "rule", scenario="sine-dwell").gains.save(tmp_path / "tuned.toml")
    poor.save(tmp_path / "poor.toml")
    tuned, before = (
        vehgym.evaluate("esp", tmp_path / f"{name}.toml", 64, scenario="sine-dwell")["score"].mean()
        for name in ("tuned", "poor")
    )
    assert tuned > before + 1
    assert min(seeds) >= 2**32

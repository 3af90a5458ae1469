"""The shipped agents against the baselines, on unseen episodes: make results"""

import argparse
from collections.abc import Mapping, Sequence
from typing import Any

from pages import publish, table

import vehgym
from vehgym.control.choose import POLICY_FILE, controller_names
from vehgym.formats import number
from vehgym.params.files import ASSETS, shipped
from vehgym.tasks import TASK_NAMES, get_task
from vehgym.tasks.scenario import scenario_names

CYCLES = ("udds", "hwfet", "us06", "wltc")
VEHICLES = shipped(ASSETS / "vehicles")
METRICS = {
    "abs": ("efficiency", "stopping_distance", "lock_time", "lateral_deviation"),
    "esp": ("peak_sideslip", "yaw_rate_error", "speed_loss", "spun", "cone_hit"),
    "shift": ("fuel_l_per_100km", "speed_error", "shifts"),
}
EPISODES = {"abs": 2000, "esp": 2000, "shift": 32}
MIXED_EPISODES = {"abs": 10_000, "esp": 10_000, "shift": 256}

Summary = Mapping[str, Any]


def summarize(task: str, **options: Any) -> Summary:
    options = {"episodes": EPISODES[task], **options}
    return vehgym.compare(task, tests=False, **options).summary()


def mean(summary: Summary, controller: str, figure: str = "score") -> float:
    return summary["controllers"][controller][figure]["mean"]


def lead(summary: Summary) -> tuple[str, bool]:
    """The agent's paired lead over the best baseline without preview, and if it is negative."""
    pairs = [p for p in summary["paired"] if p["controller"] == "agent"]
    pairs = [p for p in pairs if p["against"] not in summary["with_preview"]]
    pair = min(pairs, key=lambda each: each["mean"])
    text = f"{number(pair['mean'])} ({number(pair['low'])} to {number(pair['high'])})"
    return f"{text} over `{pair['against']}`", pair["mean"] < 0.0


def scores(task: str) -> str:
    names = controller_names(get_task(task))
    mixed = summarize(task, episodes=MIXED_EPISODES[task])
    runs = {"`mixed`": mixed}
    others = [name for name in scenario_names(get_task(task)) if name != "mixed"]
    runs |= {f"`{name}`": summarize(task, scenario=name) for name in others}
    runs |= {
        f"`mixed`, {name}": summarize(task, vehicle=name) for name in VEHICLES if name != "sedan"
    }
    rows = [
        (label, *(number(mean(summary, name)) for name in names), lead(summary)[0])
        for label, summary in runs.items()
    ]
    text = table(("Score", *names, "The agent's lead"), rows)
    lost = [label for label, summary in runs.items() if lead(summary)[1]]
    text += f"\n**The agent loses on: {'; '.join(lost)}.**\n" if lost else ""
    rows = [(f"`{m}`", *(number(mean(mixed, name, m)) for name in names)) for m in METRICS[task]]
    rows.append(
        ("worst 5% of scores", *(number(mixed["risk"][n]["worst_5_percent"]) for n in names))
    )
    rows.append(("failures", *(f"{mixed['risk'][n]['failure_rate']:.2%}" for n in names)))
    text += "\n" + table(("On `mixed`", *names), rows)
    extra = {"abs": efficiency, "esp": lane_change, "shift": cycles}[task]
    return f"{text}\n{extra(names, runs)}\n{recipe(task)}"


def verdicts(test: str, names: Sequence[str]) -> list[tuple[str, ...]]:
    return [
        (f"`{test}`, {car}", *("passed" if passed else "failed" for passed in each))
        for car in VEHICLES
        for each in [[vehgym.run_test(test, name, vehicle=car).passed for name in names]]
    ]


def efficiency(names: Sequence[str], runs: Mapping[str, Summary]) -> str:
    alone = {
        "`uniform`": runs["`uniform`"],
        **{s: runs[f"`{s}`"] for s in ("dry", "wet", "snow", "ice")},
    }
    alone["concrete"] = summarize("abs", scenario="dry", conditions={"surface": "concrete"})
    cobble = {"surface": "wet-cobble", "speed": [12, 22]}
    alone["wet-cobble"] = summarize("abs", scenario="wet", conditions=cobble)
    rows = [(k, *(number(mean(s, n, "efficiency")) for n in names)) for k, s in alone.items()]
    return (
        table(("Efficiency", *names), rows) + "\n" + table(("Test", *names), verdicts("r13", names))
    )


def lane_change(names: Sequence[str], runs: Mapping[str, Summary]) -> str:
    speeds = (vehgym.run_test("iso3888", name).summary()["entry_speed"] for name in names)
    rows = [("`iso3888`, sedan", *(f"{3.6 * speed:.1f} km/h" for speed in speeds))]
    return table(("Test", *names), verdicts("fmvss126", names) + rows)


def cycles(names: Sequence[str], runs: Mapping[str, Summary]) -> str:
    def closed(*chosen: str) -> str:
        total = {name: sum(mean(runs[f"`{c}`"], name) for c in chosen) for name in names}
        gap = total["preview"] - total["map"]
        return f"{(total['agent'] - total['map']) / gap:.0%}" if gap > 1.0 else "hardly any gap"

    rows = [
        (f"`{c}`", *(number(mean(runs[f"`{c}`"], n, "fuel_l_per_100km")) for n in names), closed(c))
        for c in CYCLES
    ]
    rows.append(("all four", *[""] * len(names), closed(*CYCLES)))
    return table(("L/100 km", *names, "Score gap from `map` to `preview` closed"), rows)


def recipe(task: str) -> str:
    run = vehgym.load_policy(get_task(task).agents / POLICY_FILE).manifest.training
    cost = f"{run['steps'] / 1e6:.0f} million steps, in {run['seconds'] / 60:.0f} minutes"
    return f"`vehgym train {task} --recipe shipped --out DIR` makes the agent: {cost}.\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TASK_NAMES, default=TASK_NAMES)
    parser.add_argument("--write", action="store_true", help="update docs/results.md")
    arguments = parser.parse_args()
    for each in arguments.only:
        publish("results.md", each, scores(each), arguments.write)

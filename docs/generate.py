"""Fill the pages' generated tables from the declarations in the code: make docs"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel

from vehgym.learn import recipe
from vehgym.params import surface, vehicle
from vehgym.sim.recording import channel_name
from vehgym.tasks import TASK_NAMES, get_task
from vehgym.tasks.scenario import default_scenario, load_scenario, load_weights, scenario_names
from vehgym.tasks.task import Task

FOLDER = Path(__file__).parent
BLOCK = re.compile(r"(<!-- generated: ([^>]*) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "".join(
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |\n" for line in lines
    )


def observations(task: Task) -> str:
    sensors, rows = task.observations["sensors"], []
    for entry in task.observations["state"]:
        signal = task.layout.signals[entry.path]
        name = f"`{entry.name}`" + (" ×4" if signal.per else "")
        scale = f"{entry.scale:g} {signal.unit}".strip()
        rows.append((name, scale, signal.meaning, "" if entry in sensors else "`state`"))
    return table(("Entry", "Divided by", "Meaning", "Only in"), rows)


def actions(task: Task) -> str:
    return table(("`action=`", "Meaning"), ((f"`{n}`", a.meaning) for n, a in task.actions.items()))


def rewards(task: Task) -> str:
    rows = (
        (f"`{name}`", f"{weight:g}", task.layout.signals[f"cost.{name}"].meaning)
        for name, weight in load_weights(task, None).items()
    )
    return table(("Term", "Weight", "Cost"), rows)


def metrics(task: Task) -> str:
    signals = (task.layout.signals[path] for path in task.layout.group("metrics"))
    return table(
        ("Metric", "Unit", "Meaning"), ((f"`{s.name}`", s.unit, s.meaning) for s in signals)
    )


def scenarios(task: Task) -> str:
    rows = ((f"`{name}`", load_scenario(task, name).description) for name in scenario_names(task))
    return table(("Scenario", "What happens"), rows)


def conditions(task: Task) -> str:
    drawn, rows = default_scenario(task).cases[0].ranges, []
    for each in task.conditions:
        usual = " to ".join(f"{end:g}" for end in dict.fromkeys(drawn[each.name]))
        limits = f"{each.low:g} to {each.high:g}"
        rows.append((f"`{each.name}`", each.unit, usual, limits, each.meaning))
    return table(("Value", "Unit", "Unless set", "Allowed", "Meaning"), rows)


def channels() -> str:
    found: dict[tuple[str, str, str], list[str]] = {}
    for task in map(get_task, TASK_NAMES):
        for path in task.layout.channels:
            signal = task.layout.signals[path]
            name = f"`{channel_name(path)}`" + (f" ×{signal.width}" if signal.per else "")
            if not path.startswith("reward."):
                found.setdefault((name, signal.unit, signal.meaning), []).append(task.name)
    rows = (
        (*key, "all" if len(t) == len(TASK_NAMES) else ", ".join(t)) for key, t in found.items()
    )
    return table(("Channel", "Unit", "Meaning", "Tasks"), rows)


def keys(*models: tuple[str, type[BaseModel]]) -> str:
    seen, rows = set(), []
    for prefix, model in models:
        for name, field in model.model_fields.items():
            if field.description and prefix + name not in seen:
                seen.add(prefix + name)
                unit = dict(field.json_schema_extra or {}).get("unit", "")
                rows.append((f"`{prefix}{name}`", f"{unit}: " * bool(unit) + field.description))
    return table(("Key", "Meaning"), rows)


def generate(request: str) -> str:
    parts = (vehicle.Body, vehicle.Axle, vehicle.Steering, vehicle.Brakes)
    recipes = (recipe.PpoRecipe, recipe.SacRecipe, recipe.DqnRecipe)
    general = {
        "channels": channels,
        "vehicle": lambda: keys(
            *zip(("body.", "front.", "steering.", "brakes."), parts, strict=True)
        ),
        "surface": lambda: keys(("", surface.Surface)),
        "recipe": lambda: keys(*(("", each) for each in recipes), ("evolution.", recipe.Evolution)),
    }
    if request in general:
        return general[request]()
    task, kind = request.split()
    tables = (observations, actions, rewards, metrics, scenarios, conditions)
    return {each.__name__: each for each in tables}[kind](get_task(task))


def filled(text: str) -> str:
    return BLOCK.sub(lambda block: block[1] + generate(block[2]) + block[3], text)


if __name__ == "__main__":
    for page in FOLDER.glob("*.md"):
        page.write_text(filled(page.read_text(encoding="utf-8")), encoding="utf-8")

"""`vehgym list`."""

from typing import Any

from vehgym.cli.arguments import Json
from vehgym.cli.output import new_table, show, show_json


def catalog(json: Json = False) -> None:
    """List the tasks, scenarios, vehicles, controllers and rigs."""
    from vehgym.control.choose import controller_names
    from vehgym.params.files import ASSETS, ENVS, shipped
    from vehgym.tasks import TASK_NAMES, get_task
    from vehgym.tasks.scenario import load_scenario, scenario_names

    tasks: dict[str, dict[str, Any]] = {
        task.name: {
            "env_id": task.env_id,
            "description": task.description,
            "scenarios": {n: load_scenario(task, n).description for n in scenario_names(task)},
            "actions": {name: actions.meaning for name, actions in task.actions.items()},
            "controllers": controller_names(task),
        }
        for task in map(get_task, TASK_NAMES)
    }
    assets = {kind: shipped(ASSETS / kind) for kind in ("vehicles", "surfaces", "gearboxes")}
    assets["tires"] = shipped(ASSETS / "tires")
    assets["rigs"] = shipped(ASSETS / "rigs")
    assets["cycles"] = shipped(ASSETS / "cycles", ".csv")
    folders = {"assets": str(ASSETS), "envs": str(ENVS)}
    if json:
        show_json({"tasks": tasks, **assets, "folders": folders})
        return
    for name, task in tasks.items():
        table = new_table(name, task["env_id"], task["description"])
        for kind in ("scenarios", "actions"):
            for row, (item, meaning) in enumerate(task[kind].items()):
                table.add_row("" if row else kind, item, meaning)
        table.add_row("controllers", "", ", ".join(task["controllers"]))
        show(table)
    for kind, names in assets.items():
        show(f"{kind}: {', '.join(names)}")
    show(f"files to copy and edit: {' and '.join(folders.values())}")

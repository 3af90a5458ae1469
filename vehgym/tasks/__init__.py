"""The tasks, and the engine that runs any of them on a batch of cars."""

from importlib import import_module

from vehgym.params.files import unknown
from vehgym.tasks.task import Task

TASK_NAMES = ("abs", "esp", "shift")


def get_task(task: str | Task) -> Task:
    if isinstance(task, Task):
        return task
    if task not in TASK_NAMES:
        raise unknown("task", task, TASK_NAMES)
    return import_module(f"vehgym.tasks.{task}").TASK

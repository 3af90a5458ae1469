"""Training several recipes, each from several seeds."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from vehgym.bench.workers import Workers
from vehgym.control.choose import POLICY_FILE
from vehgym.control.policy import Policy
from vehgym.learn.recipe import load_recipe
from vehgym.learn.training import train
from vehgym.storage import PathLike
from vehgym.tasks import get_task
from vehgym.tasks.options import resolve, whole_number
from vehgym.tasks.task import Task


def sweep(
    task: str | Task,
    out: PathLike,
    recipes: Sequence[PathLike] = ("ppo",),
    seeds: int = 3,
    steps: int | None = None,
    workers: int = 1,
    cluster: str | None = None,
    progress: Callable[[], None] | None = None,
    **options: Any,
) -> dict[str, list[Policy]]:
    """Each run gets the folder `out/RECIPE/seed-N`. Run it again to finish what was interrupted."""
    loaded = {Path(source).stem: load_recipe(get_task(task), None, source) for source in recipes}
    if len(loaded) < len(recipes):
        raise ValueError("two recipes have the same file name, and would share a folder")
    runs = [
        (name, seed) for name in loaded for seed in range(whole_number("seeds", seeds, 1, 1000))
    ]
    folders = [Path(out).resolve() / name / f"seed-{seed}" for name, seed in runs]
    jobs = []
    for (name, seed), folder in zip(runs, folders, strict=True):
        recipe = loaded[name].model_copy(update={"threads": 1})
        resolved = resolve(task, **{"action": recipe.action} | options)
        jobs.append(
            partial(train, resolved, folder, steps=steps, seed=seed, recipe=recipe, resume=True)
        )
    policies: dict[int, Policy] = {}
    for number, policy in Workers(workers, cluster).run(jobs):
        policy.save(folders[number] / POLICY_FILE)  # a worker's disk may not be this one
        policies[number] = policy
        if progress is not None:
            progress()
    return {name: [policies[n] for n, run in enumerate(runs) if run[0] == name] for name in loaded}

"""`vehgym run` and `vehgym bench`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from vehgym.cli import arguments as arg
from vehgym.cli import output

if TYPE_CHECKING:
    from vehgym.bench.compare import Comparison
    from vehgym.tasks.options import Options


@arg.takes_env_options
def run(
    options: dict[str, Any],
    task: arg.TaskName,
    controller: arg.ControllerName = "agent",
    seed: arg.Seed = 0,
    out: Annotated[Path | None, Option(help="Save the recording here, as .npz.")] = None,
    json: arg.Json = False,
) -> None:
    """Run one episode and print its metrics."""
    from vehgym.bench.episodes import record
    from vehgym.tasks import get_task

    recording = record(task, controller, seed, **options)
    if out is not None:
        recording.save(out)
    meta = recording.meta
    if json:
        names = ("env_id", "fingerprint", "scenario", "controller", "seed", "conditions", "metrics")
        output.show_json({name: meta[name] for name in names})
        return
    figures = {name: output.number(value) for name, value in meta["metrics"].items()}
    title = f"{meta['env_id']}, {meta['scenario']}, {meta['vehicle']['name']}, seed {seed}"
    output.show_figures(get_task(task), title, {controller: figures})
    if out is not None:
        output.note(f"Saved {out}")


@arg.takes_env_options
def bench(
    options: dict[str, Any],
    task: arg.TaskName,
    controllers: Annotated[
        list[str] | None,
        Option(
            "--controller", "-c", help=f"{arg.CONTROLLER_HELP} Repeat it; default: all shipped."
        ),
    ] = None,
    episodes: Annotated[int | None, Option(help="Per controller; default: the task's.")] = None,
    seed: arg.Seed = 0,
    out: Annotated[Path | None, Option(help="Folder for bench.json, with every episode.")] = None,
    json: arg.Json = False,
) -> None:
    """Compare controllers on the same episodes."""
    from vehgym.bench.compare import REPORT_FILE
    from vehgym.control.choose import shipped_controllers
    from vehgym.storage import check_writable
    from vehgym.tasks.options import resolve

    resolved = resolve(task, **options)
    episodes = resolved.task.episodes if episodes is None else episodes
    if out is not None:
        check_writable(out / REPORT_FILE)
    names = controllers or shipped_controllers(resolved)
    comparison = compare_with_progress(resolved, {name: name for name in names}, episodes, seed)
    saved = comparison.save(out) if out is not None else None
    if json:
        output.show_json(comparison.summary())
        return
    output.show_comparison(resolved.task, comparison.summary())
    if saved:
        output.note(f"Saved {saved}")


def compare_with_progress(
    options: "Options", controllers: Mapping[str, Any], episodes: int, seed: int
) -> "Comparison":
    from vehgym.bench.compare import compare

    with output.progress_bars() as bars:
        bar = {name: bars.add_task(name, total=episodes) for name in controllers}
        return compare(
            options, controllers, episodes, seed, lambda name, done: bars.advance(bar[name], done)
        )

"""`vehgym run`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from vehgym.cli import arguments as arg
from vehgym.cli import output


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
    from vehgym.sim.recording import check_destination
    from vehgym.storage import check_distinct
    from vehgym.tasks import get_task

    if out is not None:
        check_destination(out)
        given = [*options.values(), *(options.get("conditions") or {}).values()]
        check_distinct([each for each in given if isinstance(each, str | Path)], [out])
    recording = record(task, controller, seed, **options)
    if out is not None:
        recording.save(out)
    meta = recording.meta
    if json:
        names = ("env_id", "fingerprint", "scenario", "controller", "seed", "conditions", "metrics")
        output.show_json({name: meta[name] for name in names})
        return
    figures = {name: output.number(meta["metrics"].get(name)) for name in get_task(task).results}
    title = f"{meta['env_id']}, {meta['scenario']}, {meta['vehicle']['name']}, seed {seed}"
    output.show_figures(get_task(task), title, {controller: figures})
    if out is not None:
        output.note(f"Saved {out}")

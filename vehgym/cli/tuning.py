"""`vehgym tune`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from vehgym.cli import arguments as arg
from vehgym.cli import output


@arg.takes_env_options
def tune(
    options: dict[str, Any],
    task: arg.TaskName,
    controller: Annotated[str, Option("--controller", "-c", help="A baseline that has gains.")],
    out: Annotated[Path | None, Option(help="Save the gains here, as .toml.")] = None,
    generations: Annotated[int | None, Option(help="Of CMA-ES; default: the task's.")] = None,
    seed: Annotated[int, Option(help="Seed of this search.")] = 0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace saved gains.")] = False,
    json: arg.Json = False,
) -> None:
    """Optimize a baseline's gains on the score that agents train on."""
    from vehgym.bench.tune import load_plan, tune
    from vehgym.storage import check_free, check_name
    from vehgym.tasks import get_task

    if out is not None:
        check_name(out, "a gains file", ".toml")
        check_free(out, overwrite)
    with output.progress_bars() as bars:
        bar = bars.add_task("tuning", total=generations or load_plan(get_task(task)).generations)

        def report(done: int, score: float) -> None:
            bars.update(bar, description=f"tuning: {output.number(score)}", completed=done)

        result = tune(task, controller, generations, seed, report, **options)
    if out is not None:
        result.gains.save(out)
    if json:
        output.show_json(
            {"before": result.before, "after": result.after, "gains": result.gains.values}
        )
        return
    table = output.new_table("gain", "value")
    for name, value in result.gains.values.items():
        table.add_row(name, f"{value:g}")
    output.show(table)
    output.show(
        f"objective: {output.number(result.before)} before, {output.number(result.after)} after"
    )
    if out is not None:
        output.note(f"Saved {out}; name it as a controller to use it")

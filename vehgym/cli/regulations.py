"""`vehgym test`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from vehgym.cli import arguments as arg
from vehgym.cli import output
from vehgym.formats import quantity

if TYPE_CHECKING:
    from vehgym.bench.regulations.verdict import Verdict


def test(
    name: Annotated[str, Argument(metavar="fmvss126|iso3888|r13")],
    controller: arg.ControllerName = "agent",
    vehicle: arg.Vehicle = "sedan",
    observation: arg.Observation = "sensors",
    action: arg.Action = None,
    history: arg.History = 1,
    seed: Annotated[int, Option(help="Of the sensors' errors.")] = 0,
    plot: Annotated[Path | None, Option(help="Draw the plots to a .png, .svg or .pdf.")] = None,
    out: Annotated[Path | None, Option(help="Folder for each run's recording.")] = None,
    json: arg.Json = False,
) -> None:
    """Run a test modeled on a regulation. Exits 1 if it is failed."""
    from vehgym.bench.regulations import run_test
    from vehgym.figures import check_picture, save_figure

    if plot is not None:
        check_picture(plot)
    options = {"vehicle": vehicle, "observation": observation, "action": action, "history": history}
    with output.progress_bars() as bars:
        bars.add_task(f"running {name}", total=None)
        verdict = run_test(name, controller, seed, **options)
    if plot is not None:
        from vehgym.bench.regulations.plots import draw

        save_figure(draw(verdict), plot)
        output.note(f"Saved {plot}")
    if out is not None:
        for run, recording in verdict.runs.items():
            recording.save(out / f"{run}.npz")
        output.note(f"Saved {len(verdict.runs)} recordings in {out}")
    if json:
        output.show_json(verdict.summary())
    else:
        _show(verdict)
    raise Exit(0 if verdict.passed else 1)


def _show(verdict: "Verdict") -> None:
    meta = verdict.meta
    output.show(f"{meta['test']}: {meta['controller']} on {meta['vehicle']}")
    for fact in verdict.facts:
        output.show(f"{fact.name}: {quantity(fact.value, fact.unit, fact.shown_in)}")
    table = output.new_table("criterion", "value", "limit", "")
    for each in verdict.criteria:
        limit = f"{each.bound} {quantity(each.limit, each.unit, each.shown_in)}"
        table.add_row(
            each.name,
            quantity(each.value, each.unit, each.shown_in),
            limit,
            "pass" if each.passed else "FAIL",
        )
    output.show(table)
    output.show("passed" if verdict.passed else "failed")

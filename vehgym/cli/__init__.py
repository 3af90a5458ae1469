"""The `vehgym` command. Each subcommand imports what it needs when it runs, so help is quick."""

import sys

import typer

from vehgym.cli import (
    benchmark,
    catalog,
    demo,
    driving,
    episodes,
    estimating,
    exporting,
    hil,
    output,
    regulations,
    rigs,
    tires,
    training,
    tuning,
    viewing,
)
from vehgym.faults import describe_fault, is_users

app = typer.Typer(
    help="Fast Gymnasium environments for chassis and powertrain control.",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"max_content_width": 100},
    rich_markup_mode=None,  # Rich's help takes a third of the start-up
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command("list")(catalog.catalog)
app.command()(episodes.run)
app.command()(training.train)
app.command()(training.sweep)
app.command()(training.convert)
app.command()(tuning.tune)
app.command()(benchmark.bench)
app.command()(benchmark.stress)
app.command()(regulations.test)
app.command()(estimating.estimate)
app.command()(viewing.replay)
app.command()(viewing.plot)
app.command()(driving.drive)
app.command()(rigs.rig)
app.add_typer(tires.app, name="tire")
app.add_typer(exporting.app, name="export")
app.add_typer(hil.app, name="hil")


def main() -> None:
    try:
        with output.keeping_stdout("--json" in sys.argv):
            app()
    except Exception as error:
        if not (is_users(error) or isinstance(error, ValueError)):
            raise
        output.note(f"error: {describe_fault(error) if is_users(error) else error}")
        sys.exit(2)

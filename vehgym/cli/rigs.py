"""`vehgym rig`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vehgym.cli import arguments as arg
from vehgym.cli import output


def rig(
    name: Annotated[str, Argument(metavar="NAME", help="See `vehgym list`.")],
    pins: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Override a parameter, as in duration=20."),
    ] = None,
    out: Annotated[Path, Option(help="Folder for NAME.png and NAME.npz.")] = Path("runs/rigs"),
    json: arg.Json = False,
) -> None:
    """Run a test rig: print its key figures, and write a plot and a recording."""
    from vehgym.figures import check_picture
    from vehgym.lab.plot import write_plot
    from vehgym.lab.rigs import get_rig, load_params, to_recording
    from vehgym.sim.recording import check_destination

    chosen = get_rig(name)
    params = load_params(chosen, arg.parse_pins(pins))
    files = {"plot": out / f"{name}.png", "recording": out / f"{name}.npz"}
    check_picture(files["plot"])
    check_destination(files["recording"])
    outcome = chosen.run(params)
    run = to_recording(chosen, params, outcome)
    run.save(files["recording"])
    write_plot(chosen, outcome, files["plot"])
    if json:
        output.show_json({**run.meta, "files": {kind: str(path) for kind, path in files.items()}})
        return
    table = output.new_table(name, "", "")
    table.columns[1].justify = "right"
    for label, figure in outcome.figures.items():
        table.add_row(label, "none" if figure.value is None else f"{figure.shown:.5g}", figure.unit)
    output.show(table)
    for note in outcome.notes:
        output.show(note)
    output.note(f"Saved {files['plot']} and {files['recording']}")

"""`vehgym export`."""

from pathlib import Path
from typing import Annotated

import typer

from vehgym.cli import output

app = typer.Typer(help="Write files for other tools.", no_args_is_help=True)


@app.command()
def recording(
    source: Annotated[Path, typer.Argument(metavar="RUN.npz", help="A recording.")],
    out: Annotated[Path, typer.Option(help="A .csv, or a .mat for MATLAB.")],
) -> None:
    """Write a recording's channels as CSV or as a MATLAB file."""
    from vehgym.sim.interchange import EXPORTS
    from vehgym.sim.recording import load_recording

    if out.suffix.lower() not in EXPORTS:
        raise ValueError(f"cannot write {out}: its name must end in {' or '.join(EXPORTS)}")
    load_recording(source).save(out)
    output.note(f"Saved {out}")

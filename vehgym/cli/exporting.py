"""`vehgym export`."""

from pathlib import Path
from typing import Annotated

import typer

from vehgym.cli import arguments as arg
from vehgym.cli import output

app = typer.Typer(help="Write files for other tools.", no_args_is_help=True)

PolicyName = Annotated[
    str,
    typer.Option(
        "--controller", "-c", help="`agent`, a policy file or its folder, or an SB3 .zip."
    ),
]


@app.command()
def recording(
    source: Annotated[Path, typer.Argument(metavar="RUN.npz", help="A recording.")],
    out: Annotated[Path, typer.Option(help="A .csv, or a .mat for MATLAB.")],
) -> None:
    """Write a recording's channels as CSV or as a MATLAB file."""
    from vehgym.sim.interchange import EXPORTS
    from vehgym.sim.recording import load_recording
    from vehgym.storage import check_name

    check_name(out, "an export", *EXPORTS)
    load_recording(source).save(out)
    output.note(f"Saved {out}")


@app.command()
def fmu(
    out: Annotated[Path, typer.Option(help="The .fmu file.")],
    vehicle: arg.Vehicle = "sedan",
    kind: Annotated[
        str, typer.Option(help="`car`, `declutched` (no driveline) or `tire`.")
    ] = "car",
    surface: Annotated[str, typer.Option(help="A name or a TOML file.")] = "dry",
    dt: Annotated[float, typer.Option(help="The longest physics step, in seconds.")] = 0.001,
    platform: Annotated[
        str | None, typer.Option(help="`win64` builds for Windows; default: this machine.")
    ] = None,
) -> None:
    """Write the car or its tire as an FMI 2.0 co-simulation FMU that needs no Python."""
    from vehgym.export import export_fmu

    export_fmu(out, vehicle, kind, surface, dt, platform)
    output.note(f"Saved {out}")


@app.command()
def onnx(
    task: arg.TaskName,
    out: Annotated[Path, typer.Option(help="The .onnx file.")],
    controller: PolicyName = "agent",
) -> None:
    """Write a trained policy as an ONNX model, from signals in SI units to actions."""
    from vehgym.export import export_onnx

    export_onnx(task, controller, out)
    output.note(f"Saved {out}")


@app.command()
def c(
    task: arg.TaskName,
    out: Annotated[Path, typer.Option(help="The .c file.")],
    controller: PolicyName = "agent",
    name: Annotated[str, typer.Option(help="Prefix of the C names, as in policy_act.")] = "policy",
) -> None:
    """Write a trained policy as one C file that needs no library."""
    from vehgym.export import export_c

    export_c(task, controller, out, name)
    output.note(f"Saved {out}")

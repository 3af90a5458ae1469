"""`vehgym drive`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from vehgym.cli import arguments as arg
from vehgym.cli import output
from vehgym.cli.viewing import Size, parse_size


def drive(
    vehicle: arg.Vehicle = "sedan",
    surface: Annotated[str, Option(help="At the start: a name or a TOML file.")] = "dry",
    size: Size = "1280x720",
    out: Annotated[Path | None, Option(help="Save the drive since its last restart.")] = None,
) -> None:
    """Drive with the arrow keys. A, E and S switch the ABS, the ESP and the surface."""
    from vehgym.control.drive import Drive
    from vehgym.params.files import ASSETS, shipped
    from vehgym.params.surface import load_surface
    from vehgym.params.vehicle import load_vehicle
    from vehgym.sim.recording import check_destination
    from vehgym.viewer import cockpit

    chosen, first = load_vehicle(vehicle), load_surface(surface)
    others = [name for name in shipped(ASSETS / "surfaces") if name != first.name]
    others.sort(key=lambda name: -load_surface(name).friction)
    if out is not None:
        check_destination(out)
    cockpit.open_cockpit(parse_size(size))
    output.note("Starting the car. A first run also compiles the simulator.")
    car = Drive(chosen, surface)
    cockpit.drive(car, [surface, *others])
    if out is not None:
        car.recording().save(out)
        output.note(f"Saved {out}")

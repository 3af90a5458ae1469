"""`vehgym estimate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from vehgym.cli import arguments as arg
from vehgym.cli import output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from vehgym.sim.recording import Recording


def estimate(
    log: Annotated[Path, Argument(help="A table of time, steering, speed, yaw rate, ay and ax.")],
    vehicle: arg.Vehicle = "sedan",
    out: Annotated[Path | None, Option(help="Save all estimates as .csv, .mat or .npz.")] = None,
    plot: Annotated[Path | None, Option(help="Draw them to a .png, .svg or .pdf.")] = None,
    json: arg.Json = False,
) -> None:
    """Estimate sideslip, friction and tire forces from a logged drive."""
    import numpy as np

    from vehgym.ecu.log import estimate
    from vehgym.figures import check_picture, save_figure
    from vehgym.sim.recording import check_destination
    from vehgym.storage import check_distinct

    if out is not None:
        check_distinct([log], [out])
        check_destination(out)
    if plot is not None:
        check_picture(plot)
    run = estimate(log, vehicle)
    sideslip, time = run["estimate_sideslip"], run["time"]
    figures = {
        "duration": (time[-1] - time[0], "s"),
        "peak_sideslip": (np.abs(sideslip).max(), "rad"),
        "peak_sideslip_time": (time[np.abs(sideslip).argmax()], "s"),
        "friction_at_peak_ay": (run["estimate_friction"][np.abs(run["ay"]).argmax()], ""),
    }
    if out is not None:
        run.save(out)
        output.note(f"Saved {out}")
    if plot is not None:
        save_figure(_draw(run), plot)
        output.note(f"Saved {plot}")
    if json:
        output.show_json({name: float(value) for name, (value, _) in figures.items()})
        return
    table = output.new_table("estimate", "", "")
    for name, (value, unit) in figures.items():
        table.add_row(name, output.number(value), unit)
    output.show(table)


def _draw(run: "Recording") -> "Figure":
    import numpy as np
    from matplotlib.figure import Figure

    from vehgym.physics.common import GRAVITY

    fy = run["observed_fy"] / 1e3
    panels = {
        "yaw rate (deg/s)": {
            "logged": np.degrees(run["yaw_rate"]),
            "reference": np.degrees(run["estimate_reference_yaw_rate"]),
        },
        "sideslip (deg)": {"estimated": np.degrees(run["estimate_sideslip"])},
        "friction": {
            "estimated peak": run["estimate_friction"],
            "in use": np.hypot(run["ax"], run["ay"]) / GRAVITY,
        },
        "side force (kN)": {"front axle": fy[:, :2].sum(1), "rear axle": fy[:, 2:].sum(1)},
    }
    figure = Figure((10.0, 8.0), layout="constrained")
    for axes, (label, traces) in zip(figure.subplots(4, sharex=True), panels.items(), strict=True):
        for name, values in traces.items():
            axes.plot(run["time"], values, label=name, lw=1)
        axes.set(ylabel=label)
        axes.grid(alpha=0.25)
        axes.legend(loc="upper right")
    axes.set(xlabel="time (s)")
    return figure

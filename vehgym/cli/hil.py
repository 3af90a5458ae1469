"""`vehgym hil`."""

import signal
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from vehgym.cli import arguments as arg
from vehgym.cli import output

app = Typer(help="Run the car and its control unit on a CAN bus.", no_args_is_help=True)

BrakeTask = Annotated[str, Argument(metavar="[TASK]", help="abs or esp.")]
Interface = Annotated[str, Option(help="A python-can interface, such as socketcan or slcan.")]
Channel = Annotated[str, Option(help="Its channel, such as can0 or /dev/ttyACM0.")]
Bitrate = Annotated[int | None, Option(help="In bit/s, where the interface sets it.")]
BusOptions = Annotated[
    list[str] | None,
    Option("--bus-option", metavar="NAME=VALUE", help="A further keyword for the interface."),
]
Wait = Annotated[float, Option(help="Seconds to wait for the other node to appear.")]


@app.command()
def plant(
    interface: Interface,
    channel: Channel,
    task: BrakeTask = "abs",
    bitrate: Bitrate = None,
    bus_options: BusOptions = None,
    scenario: arg.Scenario = None,
    vehicle: arg.Vehicle = "sedan",
    seed: Annotated[int, Option(help="Of the episode, as in `vehgym run`.")] = 0,
    pins: arg.Pins = None,
    lock_step: Annotated[
        bool, Option("--lock-step", help="Wait for each command, and not for the clock.")
    ] = False,
    timeout: Annotated[
        float, Option(help="Seconds without a good command until plain braking takes over.")
    ] = 0.05,
    wait: Wait = 60.0,
    patience: Annotated[float, Option(help="In lock-step: seconds to wait for a command.")] = 5.0,
    out: Annotated[Path | None, Option(help="Save the recording here, as .npz.")] = None,
    json: arg.Json = False,
) -> None:
    """Run one episode in soft real time: send the sensors, and obey the commands."""
    from vehgym.hil import Plant
    from vehgym.sim.recording import check_destination
    from vehgym.tasks import get_task

    if out is not None:
        check_destination(out)
    conditions, options = arg.parse_pins(pins), _bus_options(bitrate, bus_options)
    node = Plant(task, scenario, vehicle, seed, conditions, lock_step, timeout, wait, patience)
    with _open(interface, channel, options, "a control unit") as bus:
        # Between ticks, so that the recording is whole.
        stops = (signal.SIGINT, signal.SIGTERM)
        earlier = {number: signal.signal(number, lambda *_: node.stop()) for number in stops}
        try:
            run = node.run(bus)
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)
    meta = run.meta
    if out is not None:
        run.save(out)
        output.note(f"Saved {out}")
    if json:
        names = ("env_id", "fingerprint", "scenario", "seed", "conditions", "metrics")
        output.show_json({name: meta[name] for name in names} | meta["hil"])
        return
    figures = {name: output.number(value) for name, value in meta["metrics"].items()}
    title = f"{meta['env_id']}, {meta['scenario']}, {meta['vehicle']['name']}, seed {seed}"
    output.show_figures(get_task(task), title, {"on the bus": figures})
    _show_report(meta["hil"])


@app.command()
def ecu(
    interface: Interface,
    channel: Channel,
    task: BrakeTask = "abs",
    bitrate: Bitrate = None,
    bus_options: BusOptions = None,
    controller: arg.ControllerName = "agent",
    vehicle: arg.Vehicle = "sedan",
    action: arg.Action = None,
    history: arg.History = 1,
    wait: Wait = 60.0,
    patience: Annotated[float, Option(help="Seconds until a silent plant counts as gone.")] = 5.0,
    json: arg.Json = False,
) -> None:
    """Run a controller and its estimators as the other node, for one episode."""
    from vehgym.hil import Ecu

    options = _bus_options(bitrate, bus_options)
    node = Ecu(task, controller, vehicle, action, history, wait, patience)
    with _open(interface, channel, options, "a plant") as bus:
        report = node.run(bus)
    if json:
        output.show_json(report)
    else:
        _show_report(report)


@app.command()
def dbc(out: Annotated[Path, Option(help="The .dbc file.")], task: BrakeTask = "abs") -> None:
    """Describe the frames for other CAN tools."""
    from vehgym.hil import write_dbc

    write_dbc(task, out)
    output.note(f"Saved {out}")


@app.command()
def wire() -> None:
    """Print two slcan channels that are joined until Ctrl-C: a bus without hardware."""
    from vehgym.hil.wire import open_wire

    with open_wire() as ends, suppress(KeyboardInterrupt):
        print(*ends, sep="\n", flush=True)
        while True:
            time.sleep(3600.0)


def _bus_options(bitrate: int | None, pairs: list[str] | None) -> dict[str, Any]:
    for pair in pairs or ():
        if "=" not in pair or pair.partition("=")[0].strip() in ("interface", "channel"):
            raise ValueError(f"--bus-option takes NAME=VALUE for a further keyword, not {pair!r}")
    return arg.parse_pins(pairs) | ({} if bitrate is None else {"bitrate": bitrate})


def _open(interface: str, channel: str, options: Mapping[str, Any], other: str) -> Any:
    from vehgym.hil import open_bus

    bus = open_bus(interface, int(channel) if channel.isdecimal() else channel, **options)
    output.note(f"Waiting for {other} on {interface} {channel}")
    return bus


def _show_report(report: Mapping[str, Any]) -> None:
    counts = output.new_table("", "")
    times = output.new_table("ms", "median", "99%", "most")
    for name, value in report.items():
        if isinstance(value, dict):
            times.add_row(name, *(f"{1e3 * seconds:.3f}" for seconds in value.values()))
        elif value is not None:
            counts.add_row(name, str(value).lower())
    output.show(counts)
    output.show(times)

"""Arguments that several commands share."""

import inspect
import tomllib
from collections.abc import Callable
from functools import wraps
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

TaskName = Annotated[str, Argument(metavar="TASK", help="See `vehgym list`.")]
CONTROLLER_HELP = (
    "A baseline, `agent`, a policy or its folder, gains, an SB3 .zip, or file.py:name."
)
ControllerName = Annotated[str, Option("--controller", "-c", help=CONTROLLER_HELP)]
Scenario = Annotated[
    str | None, Option("--scenario", "-s", help="A name or a TOML file; default: mixed.")
]
Cycle = Annotated[str | None, Option(help="For shift: a drive cycle's name or file.")]
Unit = Annotated[str | None, Option(help="Of the cycle's speed, if its file names none.")]
Vehicle = Annotated[str, Option(help="A name or a TOML file.")]
Observation = Annotated[str, Option(help="`sensors`, or `state` to add true values.")]
Action = Annotated[str | None, Option(help="The kind of action; see `vehgym list`.")]
History = Annotated[int, Option(help="Observations to stack.")]
Period = Annotated[float | None, Option(help="For shift: seconds between decisions.")]
Seed = Annotated[int, Option(help="Seed of the first episode.")]
Pins = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Pin a scenario value, as in speed=25."),
]
Workers = Annotated[int | None, Option(help="Local processes; default: all cores, for large work.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]


def new_folder(stem: str) -> Path:
    folders = (Path("runs", f"{stem}-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def parse_pins(pins: list[str] | None) -> dict[str, Any]:
    """Values are TOML, and a bare word is text."""
    values = {}
    for pin in pins or ():
        name, equals, text = pin.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {pin!r}")
        try:
            values[name.strip()] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            values[name.strip()] = text
    return values


def _shared(
    scenario: Scenario = None,
    cycle: Cycle = None,
    unit: Unit = None,
    vehicle: Vehicle = "sedan",
    observation: Observation = "sensors",
    action: Action = None,
    history: History = 1,
    period: Period = None,
    pins: Pins = None,
) -> None: ...


def takes_env_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `gym.make`. It gets those that were changed as `options`."""
    shared, own = (dict(inspect.signature(f).parameters) for f in (_shared, command))
    del own["options"]

    @wraps(command)
    def gather(**values: Any) -> None:
        given = {name: values.pop(name) for name in shared}
        options = {name: value for name, value in given.items() if value != shared[name].default}
        if pins := options.pop("pins", None):
            options["conditions"] = parse_pins(pins)
        command(options=options, **values)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (own | shared).values()]
    vars(gather)["__signature__"] = inspect.Signature(parameters)
    gather.__annotations__ = {p.name: p.annotation for p in parameters}
    return gather

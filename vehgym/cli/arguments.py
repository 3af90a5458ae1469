"""Arguments that several commands share."""

import tomllib
from typing import Annotated, Any

from typer import Argument, Option

TaskName = Annotated[str, Argument(metavar="TASK", help="See `vehgym list`.")]
CONTROLLER_HELP = "A baseline, `agent`, a policy file or its folder, a gains file, or file.py:name."
ControllerName = Annotated[str, Option("--controller", "-c", help=CONTROLLER_HELP)]
Scenario = Annotated[str, Option("--scenario", "-s", help="A name or a TOML file.")]
Vehicle = Annotated[str, Option(help="A name or a TOML file.")]
Observation = Annotated[str, Option(help="`sensors`, or `state` to add true values.")]
Action = Annotated[str | None, Option(help="The kind of action; see `vehgym list`.")]
History = Annotated[int, Option(help="Observations to stack.")]
Seed = Annotated[int, Option(help="Seed of the first episode.")]
Pins = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Pin a scenario value, as in speed=25."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]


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


def env_options(
    scenario: str,
    vehicle: str,
    observation: str,
    action: str | None,
    history: int,
    pins: list[str] | None,
) -> dict[str, Any]:
    return {
        "scenario": scenario,
        "vehicle": vehicle,
        "observation": observation,
        "action": action,
        "history": history,
        "conditions": parse_pins(pins),
    }

"""Units as people spell them, and their size in SI."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from vehgym.formats import KMH


class Unit(NamedTuple):
    name: str
    scale: float  # SI value of one unit
    spellings: str  # besides the name; squashed, with spaces between them


@lru_cache(maxsize=4096)
def squash(text: str) -> str:
    """`text` less case, spaces and punctuation, so that `Km / h` equals `kmh`."""
    text = unicodedata.normalize("NFKC", text).casefold().strip()
    return text if text == "-" else re.sub(r"[^\w%‰°\ufffd]|_", "", text)


def find_unit(text: str, units: Iterable[Unit]) -> Unit | None:
    spelled = squash(text)
    return next((u for u in units if spelled in (squash(u.name), *u.spellings.split())), None)


def _per(lengths: str, times: str) -> str:
    """Every spelling of a length over a time: km/h, km per hour, km·h⁻¹."""
    return " ".join(
        f"{length}{time} {length}per{time} {length}{time}1"
        for length in lengths.split()
        for time in times.split()
    )


_SECONDS = "s sec secs second seconds"
_HOURS = "h hr hrs hour hours"

TIME = (
    Unit("s", 1.0, _SECONDS),
    Unit("ms", 1e-3, "msec millis millisecond milliseconds"),
    Unit("min", 60.0, "mins minute minutes"),
    Unit("h", 3600.0, _HOURS),
)
SPEED = (
    Unit("m/s", 1.0, "mps " + _per("m meter meters metre metres", _SECONDS)),
    Unit("km/h", KMH, "kph kmph " + _per("km kilometer kilometers kilometres", _HOURS)),
    Unit("mph", 0.44704, _per("mi mile miles", _HOURS)),
)
RATIO = (
    Unit("ratio", 1.0, "- 1 fraction frac decimal riserun riseoverrun"),
    Unit("%", 0.01, "percent percentage pct perc"),
)
ANGLE = (
    Unit("deg", math.pi / 180, "° degree degrees"),
    Unit("rad", 1.0, "radian radians"),
)
ANGULAR_RATE = (
    Unit("deg/s", math.pi / 180, "dps " + _per("deg ° degree degrees", _SECONDS)),
    Unit("rad/s", 1.0, _per("rad radian radians", _SECONDS)),
)
ACCELERATION = (
    Unit("m/s²", 1.0, "mss mps2 msec2 mpers2"),
    Unit("g", 9.80665, "gs gforce"),
)
LENGTH = (
    Unit("m", 1.0, "meter meters metre metres"),
    Unit("mm", 1e-3, "millimeter millimeters millimetre millimetres"),
    Unit("cm", 1e-2, "centimeter centimeters centimetre centimetres"),
    Unit("inch", 0.0254, "in inches"),
    Unit("foot", 0.3048, "ft feet"),
)
FORCE = (
    Unit("N", 1.0, "newton newtons"),
    Unit("kN", 1e3, "knewton kilonewton kilonewtons"),
    Unit("daN", 10.0, "dekanewton decanewton"),
    Unit("lbf", 4.4482216152605, "lb lbs poundforce"),
    Unit("kgf", 9.80665, "kgforce kilogramforce"),
)

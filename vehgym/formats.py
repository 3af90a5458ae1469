"""How figures are printed and colored."""

import math
from typing import Any

# Okabe and Ito's colors, which color-blind readers can tell apart.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000")
BLUE, _, GREEN, RED = PALETTE[:4]

KMH, RPM = 1.0 / 3.6, math.pi / 30.0  # m/s, rad/s
# Units that people read more easily: the SI unit that each stands for, and its size in that.
FAMILIAR = {
    "%": ("", 0.01),
    "deg": ("rad", math.radians(1.0)),
    "km/h": ("m/s", KMH),
    "rpm": ("rad/s", RPM),
    "kJ": ("J", 1e3),
}


def in_unit(value: Any, unit: str) -> Any:
    """An SI value, or an array of them, as it is shown in `unit`."""
    return value / FAMILIAR[unit][1] if unit in FAMILIAR else value


def quantity(value: float | None, unit: str, shown_in: str = "") -> str:
    """`value` is in the SI `unit`, and is printed in `shown_in` if that is given."""
    if value is None or math.isnan(value):
        return "none"
    return f"{round(in_unit(value, shown_in), 3):.3g} {shown_in or unit}".strip()


def number(value: float | None) -> str:
    """With three or four digits that count."""
    if value is None or not math.isfinite(value):
        return "none"
    size = abs(value)
    if size >= 1e4:
        return f"{value:,.0f}"
    return f"{value:z.{1 if size >= 100 else 2 if size >= 2 else 3}f}"

"""How figures are printed and colored."""

import math

# Okabe and Ito's colors, which color-blind readers can tell apart.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000")
BLUE, _, GREEN, RED = PALETTE[:4]
_PER_SI = {"%": 100.0, "deg": 180.0 / math.pi, "km/h": 3.6}


def quantity(value: float | None, unit: str, shown_in: str = "") -> str:
    """`value` is in the SI `unit`, and is printed in `shown_in` if that is given."""
    if value is None or math.isnan(value):
        return "none"
    return f"{round(value * _PER_SI.get(shown_in, 1.0), 3):.3g} {shown_in or unit}".strip()


def number(value: float | None) -> str:
    """With three or four digits that count."""
    if value is None or not math.isfinite(value):
        return "none"
    size = abs(value)
    if size >= 1e4:
        return f"{value:,.0f}"
    return f"{value:z.{1 if size >= 100 else 2 if size >= 2 else 3}f}"

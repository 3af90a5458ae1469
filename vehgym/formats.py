"""How figures are printed."""

import math


def number(value: float | None) -> str:
    """With three or four digits that count."""
    if value is None or not math.isfinite(value):
        return "none"
    size = abs(value)
    if size >= 1e4:
        return f"{value:,.0f}"
    return f"{value:.{1 if size >= 100 else 2 if size >= 2 else 3}f}"

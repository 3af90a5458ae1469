"""Limits on waiting, and statistics of measured times."""

from collections.abc import Sequence

import numpy as np

from vehgym.sim.conditions import condition
from vehgym.sim.layout import TICK

WAIT = condition("wait", "s", "for the other node to appear", 60.0, TICK, 86400.0)
PATIENCE = condition("patience", "s", "until a silent node counts as gone", 5.0, TICK, 86400.0)


def spread(seconds: Sequence[float]) -> dict[str, float] | None:
    if not len(seconds):
        return None
    return dict(
        zip(("median", "p99", "max"), np.percentile(seconds, (50, 99, 100)).tolist(), strict=True)
    )

"""Timing of the CAN plant in soft real time, with the control unit in another process.

The bus is slcan over two pseudo-terminals. Needs the `hil` extra. Run it on an idle machine:
python benchmarks/hil.py
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import vehgym
from vehgym.hil.wire import open_wire

SCENARIOS = ("dry", "wet", "snow", "split", "jump")


def stop(scenario: str, controller: str, out: Path) -> vehgym.Recording:
    def node(kind: str, end: str, *more: Any) -> list[Any]:
        bus = ["--interface", "slcan", "--channel", end, "--bus-option", "sleep_after_open=0"]
        return [sys.executable, "-m", "vehgym", "hil", kind, *bus, *more]

    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        open_wire() as (one, other),
        subprocess.Popen(node("ecu", other, "-c", controller), **quiet),
    ):
        subprocess.run(node("plant", one, "-s", scenario, "--out", out), check=True, **quiet)
    return vehgym.load_recording(out)


def measure(controller: str, folder: Path) -> dict[str, Any]:
    offline = [vehgym.record("abs", controller, scenario=name) for name in SCENARIOS]
    runs = [stop(name, controller, folder / f"{name}.npz") for name in SCENARIOS]
    reports = [run.meta["hil"] for run in runs]
    figures: dict[str, Any] = {
        name: sum(report[name] for report in reports)
        for name in ("ticks", "missed_deadlines", "late_commands", "fallback_ticks")
    }
    for name in ("tick_time", "jitter"):
        milliseconds = 1e3 * np.concatenate([run[name][1:] for run in runs])
        figures[f"{name}_median_ms"] = np.median(milliseconds)
        figures[f"{name}_p99_ms"] = np.percentile(milliseconds, 99)
    figures["latency_median_ms"] = 1e3 * np.median([r["latency"]["median"] for r in reports])
    figures["latency_worst_p99_ms"] = 1e3 * max(r["latency"]["p99"] for r in reports)
    figures["largest_distance_gap_percent"] = max(
        100 * abs(run["distance"][-1] / other["distance"][-1] - 1)
        for run, other in zip(runs, offline, strict=True)
    )
    return {name: round(value, 3) for name, value in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--controller", default="agent")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        result = measure(arguments.controller, Path(scratch))
    lines = (f"{name}: {value:,g}" for name, value in result.items())
    print(json.dumps(result) if arguments.json else "\n".join(lines))

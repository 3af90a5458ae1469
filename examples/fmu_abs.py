"""A simple ABS around the car FMU, under FMPy. Nothing here imports vehgym.

vehgym export fmu --surface wet --out car.fmu
python examples/fmu_abs.py car.fmu
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import fmpy

STEP = 0.01  # s
SPEED = 25.0  # m/s
WHEELS = ("fl", "fr", "rl", "rr")
Valve = Callable[[float, float, float], float]


def no_abs(speed: float, slip: float, change: float) -> float:
    return 1.0


def simple_abs(speed: float, slip: float, change: float) -> float:
    """Build pressure or dump it, as the slip in four steps' time will be below 12% or above."""
    return 1.0 if speed < 2.0 else max(-1.0, min(1.0, 4.0 * (0.12 + slip + 4.0 * change)))


def stopping_distance(path: Path, valve: Valve) -> float:
    description = fmpy.read_model_description(path)
    references = {v.name: v.valueReference for v in description.modelVariables}
    valves = [references[f"valve_{wheel}"] for wheel in WHEELS]
    outputs = [references[name] for name in ("distance", "vx", *(f"slip_{w}" for w in WHEELS))]

    with tempfile.TemporaryDirectory() as folder:
        car = fmpy.instantiate_fmu(fmpy.extract(path, folder), description)
        car.setupExperiment(startTime=0.0)
        car.setReal([references["speed"], references["brake"]], [SPEED, 1.0])
        car.enterInitializationMode()
        car.exitInitializationMode()
        earlier = [0.0] * len(WHEELS)
        for step in range(round(60.0 / STEP)):
            distance, speed, *slips = car.getReal(outputs)
            if speed < 0.1:
                break
            pairs, earlier = zip(slips, earlier, strict=True), slips
            car.setReal(valves, [valve(speed, slip, slip - before) for slip, before in pairs])
            car.doStep(step * STEP, STEP)
        car.terminate()
        car.freeInstance()
    return distance


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for name, valve in (("locked wheels", no_abs), ("simple ABS", simple_abs)):
        print(f"{name}: {stopping_distance(Path(sys.argv[1]), valve):.2f} m")

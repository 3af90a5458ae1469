"""A billion ticks of violent actions: python benchmarks/soak.py [--write]"""

import argparse
import resource
import runpy
import sys
from itertools import product
from pathlib import Path

import numpy as np
from pages import publish, table

from vehgym.tasks import TASK_NAMES, get_task
from vehgym.tasks.scenario import scenario_names

TESTS = Path(__file__).parents[1] / "tests"
VEHICLES = ("sedan", "hatchback", "suv")


def peak_memory() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3  # MB on Linux


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticks", type=float, default=1e9, help="on the shipped vehicles")
    parser.add_argument("--edges", type=int, default=300, help="vehicles per task")
    parser.add_argument("--write", action="store_true", help="update docs/validation.md")
    arguments = parser.parse_args()
    sys.path.append(str(TESTS))
    tools, rows, failed = runpy.run_path(str(TESTS / "soak_support.py")), [], False
    for task in map(get_task, TASK_NAMES):
        kinds = list(product(scenario_names(task), VEHICLES, task.actions))
        share = arguments.ticks / len(TASK_NAMES) / len(kinds)
        ticks, faults, memory = [0, 0], 0, []
        for number in range(len(kinds) + arguments.edges):
            rng, edge = np.random.default_rng(number), number >= len(kinds)
            scenario, vehicle, action = kinds[number % len(kinds)]
            options = {"scenario": scenario, "vehicle": vehicle, "action": action}
            if edge and number % 3:
                options["vehicle"] = tools["edge_vehicle"](task, vehicle, rng)
            if edge and number % 3 != 1:
                options["conditions"] = tools["edge_conditions"](task, rng)
            try:
                ticks[edge] += tools["soak"](
                    task, *((3e4, rng, 32) if edge else (share, rng, 1024)), **options
                )
            except AssertionError as error:
                faults += 1
                print(
                    f"{task.name}, run {number}: {error}", options.get("conditions", ""), flush=True
                )
            memory.append(peak_memory())
        failed |= bool(faults)
        growth = f"{memory[-1] - memory[5]:.0f} MB"
        rows.append((task.name, f"{ticks[0]:,}", f"{ticks[1]:,}", faults, growth))
    head = (
        "Task",
        "Ticks",
        f"Ticks in {arguments.edges} edge runs",
        "Faults",
        "Growth of peak memory",
    )
    publish("validation.md", "soak", table(head, rows), arguments.write)
    sys.exit(failed)


if __name__ == "__main__":
    main()

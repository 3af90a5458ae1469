"""How fast the car FMU runs, from a plain C host and under FMPy.

Needs the `dev` extra and a C compiler. Run it on an idle machine: python benchmarks/fmu.py
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import fmpy

from vehgym.export import export_fmu
from vehgym.export.fmu.package import fmi_headers

HOST = Path(__file__).parents[1] / "examples" / "fmu_host.c"
SECONDS = 3000  # simulated, for each of the host's two cars in each of its rounds


def measure(folder: Path) -> dict[str, float]:
    path, host = folder / "car.fmu", folder / "host"
    began = time.process_time()
    export_fmu(path)
    built = time.process_time() - began
    fmpy.extract(path, folder / "car")
    (library,) = folder.glob("car/binaries/*/*")
    subprocess.run(["cc", "-O2", f"-I{fmi_headers()}", HOST, "-o", host, "-ldl"], check=True)
    command = [host, folder / "car" / "modelDescription.xml", library, str(SECONDS)]
    rounds = subprocess.run(command, check=True, capture_output=True, text=True).stdout

    began = time.process_time()
    values = {"gear_request": 3, "throttle": 0.25, "steer": 0.01}
    fmpy.simulate_fmu(path, stop_time=600, output_interval=0.01, start_values=values, output=["x"])
    return {
        "c_host_times_real_time": statistics.median(
            float(line.split()[-1]) for line in rounds.splitlines()
        ),
        "fmpy_times_real_time": round(600 / (time.process_time() - began)),
        "export_seconds": round(built, 1),
        "fmu_kilobytes": round(path.stat().st_size / 1e3),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    as_json = parser.parse_args().json
    with tempfile.TemporaryDirectory() as scratch:
        figures = measure(Path(scratch))
    print(json.dumps(figures) if as_json else "\n".join(f"{k}: {v:,g}" for k, v in figures.items()))

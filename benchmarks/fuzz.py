"""Thousands of damaged files of each kind: python benchmarks/fuzz.py [--write]"""

import argparse
import runpy
import sys
import tempfile
import traceback
from pathlib import Path

from pages import publish, table

SUPPORT = Path(__file__).parents[1] / "tests" / "fuzz_support.py"


def main() -> None:
    tools = runpy.run_path(str(SUPPORT))
    kinds = {kind.__name__: kind for kind in tools["KINDS"]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000, help="of each kind")
    parser.add_argument("--only", nargs="+", choices=list(kinds), default=list(kinds))
    parser.add_argument("--write", action="store_true", help="update docs/validation.md")
    arguments, rows = parser.parse_args(), []
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            seeds = range(arguments.files)
            counts, faults, longest = tools["fuzz"](kinds[name], Path(folder), seeds)
        for seed, error in faults.items():
            place = traceback.extract_tb(error.__traceback__)[-1]
            print(f"{name} {seed}: {Path(place.filename).name}:{place.lineno}: {error!r:.150}")
        label = name.replace("_", " ")
        rows.append((label, counts["used"], counts["refused"], len(faults), f"{longest:.1f}"))
    head = ("Kind of file", "Used", "Refused", "Faults", "Slowest (s)")
    publish("validation.md", "fuzz", table(head, rows), arguments.write)
    sys.exit(any(row[3] for row in rows))


if __name__ == "__main__":
    main()

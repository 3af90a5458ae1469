"""Putting measured tables into the manual."""

import platform
import re
import runpy
from pathlib import Path

from llvmlite.binding import get_host_cpu_features

from vehgym.storage import replacing
from vehgym.tasks.threads import usable_cores

DOCS = Path(__file__).parents[1] / "docs"
table = runpy.run_path(str(DOCS / "generate.py"))["table"]


def publish(page: str, name: str, text: str, write: bool) -> None:
    """Print `text`; with `write`, also put it between the page's marks for `name`."""
    print(f"\n{name}\n\n{text}", flush=True)
    if write:
        marks = re.compile(rf"(<!-- measured: {name} -->\n).*?(<!-- end -->)", re.DOTALL)
        changed, count = marks.subn(
            lambda found: found[1] + text + found[2], (DOCS / page).read_text(encoding="utf-8")
        )
        if count != 1:
            raise ValueError(f"{page} has no place for {name}")
        with replacing(DOCS / page) as scratch:
            scratch.write_text(changed, encoding="utf-8")


def machine() -> str:
    info = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    name = names[0] if names else platform.processor()
    has = get_host_cpu_features()
    vectors = " with AVX-512" if has.get("avx512f") else " with AVX2" if has.get("avx2") else ""
    return f"{name}{vectors}, {usable_cores()} cores, Python {platform.python_version()}"

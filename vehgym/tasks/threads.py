"""Running one call on several threads.

The kernels release the interpreter lock. numba's own threading is not used: its OpenMP layer kills
forked children and resets torch's thread count.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

_LEAST_TILES = 16  # per thread; with fewer, waking a thread costs more than it saves


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def automatic_threads(tiles: int) -> int:
    return max(1, min(usable_cores(), tiles // _LEAST_TILES))


@cache
def _pool(process: int, workers: int) -> ThreadPoolExecutor:
    """Keyed by process, since threads do not survive a fork."""
    return ThreadPoolExecutor(workers, "vehgym")


def run_split(
    call: Callable[..., int], arguments: tuple[Any, ...], count: int, threads: int
) -> int:
    """Sum `call(*arguments, first, end)` over equal slices of `count` tiles or episodes."""
    pool = _pool(os.getpid(), max(threads - 1, 1))
    edges = [count * part // threads for part in range(threads + 1)]
    others = [pool.submit(call, *arguments, *edges[p : p + 2]) for p in range(1, threads)]
    return call(*arguments, 0, edges[1]) + sum(other.result() for other in others)

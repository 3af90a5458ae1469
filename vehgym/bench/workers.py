"""Running jobs in this process, in local ones, or on a Dask cluster, with the same results."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from threading import Thread
from typing import TypeVar

from vehgym.extras import require
from vehgym.tasks.options import whole_number

Result = TypeVar("Result")
Job = Callable[[], Result]  # picklable, and safe to run again
_RESTARTS = 3
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    processes: int = 1
    cluster: str | None = None  # a Dask scheduler's address

    def run(self, jobs: Sequence[Job[Result]]) -> Iterator[tuple[int, Result]]:
        """Each job's number and result, as they finish. A killed worker's job is run again."""
        whole_number("workers", self.processes, 1, 1024)
        if self.cluster is not None:
            return _on_cluster(jobs, self.cluster)
        if min(self.processes, len(jobs)) > 1:
            return _in_processes(jobs, min(self.processes, len(jobs)))
        return ((number, job()) for number, job in enumerate(jobs))


def _in_processes(jobs: Sequence[Job[Result]], processes: int) -> Iterator[tuple[int, Result]]:
    waiting = dict(enumerate(jobs))
    for _ in range(1 + _RESTARTS):
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _follow_parent)
        try:
            futures = {pool.submit(job): number for number, job in waiting.items()}
            for future in as_completed(futures):
                yield futures[future], future.result()
                del waiting[futures[future]]
            return
        except BrokenProcessPool:
            continue
        finally:
            if waiting:  # after an error, nobody should wait for the other jobs
                for process in list((pool._processes or {}).values()):
                    process.terminate()
            pool.shutdown(cancel_futures=True)
    raise ValueError(f"worker processes died {1 + _RESTARTS} times; is the memory too small?")


def _follow_parent() -> None:
    """A worker that outlived a killed parent would write into a folder that is being resumed."""
    sys.stdout = sys.stderr  # the parent's may be carrying JSON

    def watch() -> None:
        if (parent := multiprocessing.parent_process()) is not None:
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def _on_cluster(jobs: Sequence[Job[Result]], address: str) -> Iterator[tuple[int, Result]]:
    require("cluster")
    import distributed

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        futures = {client.submit(job, pure=False): number for number, job in enumerate(jobs)}
        for future in distributed.as_completed(futures, loop=client.loop):
            yield futures[future], future.result()

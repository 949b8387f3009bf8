"""A Dask scheduler and its workers as processes that talk to 127.0.0.1 and to nothing else."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Cluster:
    address: str
    workers: list[subprocess.Popen]


def stay_on_loopback() -> None:
    """End this process before it binds or reaches any other address. Dask would catch a mere exception."""

    def check(event: str, arguments: tuple) -> None:
        if event in ("socket.connect", "socket.bind", "socket.sendto") and arguments[1][0] != HOST:
            print(f"{event} {arguments[1]} is not on loopback", file=sys.stderr, flush=True)
            os._exit(70)

    sys.addaudithook(check)


@contextmanager
def cluster(workers: int) -> Iterator[Cluster]:
    """Each worker has one thread, also in its libraries."""
    one_thread = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    started = []

    def start(*arguments: str) -> subprocess.Popen:
        command = [sys.executable, __file__, *arguments]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | one_thread))
        return started[-1]

    try:
        address = start().stdout.readline().strip()
        assert address, "the scheduler did not start"
        processes = [start(address) for _ in range(workers)]
        assert all(process.stdout.readline() for process in processes), "a worker did not start"
        yield Cluster(address, processes)
    finally:
        for process in reversed(started):
            process.kill()
            process.communicate()


async def _serve(scheduler: str | None = None) -> None:
    import dask
    from distributed import Scheduler, Worker

    dask.config.set({"distributed.worker.profile.enabled": False})
    # Status pages are served even with no dashboard, so they too are held to loopback.
    where = {"host": HOST, "protocol": "tcp", "dashboard": False, "dashboard_address": f"{HOST}:0"}
    async with Worker(scheduler, nthreads=1, **where) if scheduler else Scheduler(port=0, **where) as node:
        print(node.address, flush=True)
        await node.finished()


if __name__ == "__main__":
    stay_on_loopback()
    os.environ["DASK_LOGGING__DISTRIBUTED"] = "error"
    asyncio.run(_serve(*sys.argv[1:]))

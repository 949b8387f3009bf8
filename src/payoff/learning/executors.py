"""Where work that can be spread is run."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_executor() -> Iterator[Executor]:
    """A thread for each core, each with one thread of linear algebra."""
    pool = ThreadPoolExecutor(cores())
    try:
        with threadpool_limits(1, "blas"):
            yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)

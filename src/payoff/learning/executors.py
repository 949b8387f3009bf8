"""Where work that can be spread is run."""

import os
import pickle
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from payoff.errors import InputError
from payoff.progress import Progress

# Seconds to wait for a scheduler, and for its first worker.
PATIENCE = 15
_MOST_AT_ONCE = 4
_Outcome = TypeVar("_Outcome")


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


def side_by_side(
    function: Callable[[Any], _Outcome], items: Sequence[Any], doing: str, progress: Progress
) -> list[_Outcome]:
    """For jobs that hand work to an executor and wait for it. With two at once, no core idles between their steps."""
    pool, outcomes = ThreadPoolExecutor(2), []
    try:
        for done, job in enumerate([pool.submit(function, item) for item in items]):
            progress(f"{doing}, {done + 1} of {len(items)}", done / len(items))
            outcomes.append(job.result())
        return outcomes
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def executor_for(scheduler: str | None) -> AbstractContextManager[Executor]:
    return local_executor() if scheduler is None else _cluster_executor(str(scheduler))


class ClusterExecutor(Executor):
    """Runs on a Dask cluster the tasks that come through `sharing`. The small rest stays on this machine."""

    def __init__(self, client: Any, here: Executor) -> None:
        self.client, self.here = client, here

    def submit(self, function: Callable[..., _Outcome], /, *args: Any, **keywords: Any) -> Future[_Outcome]:
        return self.here.submit(function, *args, **keywords)


@contextmanager
def _cluster_executor(address: str) -> Iterator[Executor]:
    if not re.fullmatch(r"((tcp|tls)://)?[^/\s]+:\d{1,5}", address):
        raise InputError(f'--scheduler is a host and a port, such as tcp://10.0.0.5:8786, not "{address}".')
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('--scheduler needs Dask. Install it with pip install ".[dask]".') from error
    with ExitStack() as opened:
        try:
            client = opened.enter_context(Client(address, set_as_default=False, timeout=PATIENCE))  # type: ignore[no-untyped-call]
            client.wait_for_workers(1, PATIENCE)
        except (OSError, ValueError) as error:
            raise InputError(f"found no Dask scheduler with a worker at {address}. Check --scheduler.") from error
        yield ClusterExecutor(client, opened.enter_context(local_executor()))


def sharing(executor: Executor, shared: object) -> Callable[..., Future[Any]]:
    """Submits `function(shared, *args)`. A cluster is sent `shared` once, however many tasks read it."""
    if not isinstance(executor, ClusterExecutor):
        return lambda function, *args: executor.submit(function, shared, *args)

    import cloudpickle  # type: ignore[import-untyped]

    # As a task's result, unlike scattered data, it is made again if its worker is lost.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        sent = executor.client.submit(cloudpickle.loads, cloudpickle.dumps(shared), pure=False)
    remote = executor.client.get_executor(pure=False)

    def submit(function: Callable[..., Any], *args: Any) -> Future[Any]:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return remote.submit(_run_task, sent, cloudpickle.dumps((function, args)))

    return submit


def _run_task(shared: object, task: bytes) -> Any:
    function, args = pickle.loads(task)
    return function(shared, *args)


def in_order(
    executor: Executor, function: Callable[..., _Outcome], shared: object, items: Iterable[object]
) -> Iterator[_Outcome]:
    """`function(shared, item)` for each item, with only a few under way, so that memory stays level."""
    is_cluster = isinstance(executor, ClusterExecutor)
    most = 3 * sum(executor.client.nthreads().values()) if is_cluster else min(cores(), _MOST_AT_ONCE)  # type: ignore[attr-defined]
    submit, waiting = sharing(executor, shared), deque[Future[_Outcome]]()
    for item in items:
        waiting.append(submit(function, item))
        if len(waiting) > most:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()

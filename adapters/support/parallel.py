"""Maps a function over many cores, with the results in order."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from typing import TypeVar

from adapters.support.garbage import collect_rarely

T = TypeVar("T")
R = TypeVar("R")

QUEUED_FOR_A_JOB = 8


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_order(function: Callable[[T], R], inputs: Iterable[T], jobs: int) -> Iterator[R]:
    """So the number of jobs changes no result. With more than one, all three must pickle."""
    if jobs <= 1:
        yield from map(function, inputs)
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _prepare_worker)
    yield from in_pool(pool, function, inputs, jobs * QUEUED_FOR_A_JOB)


def in_pool(
    pool: Executor, function: Callable[[T], R], inputs: Iterable[T], ahead: int
) -> Iterator[R]:
    """As `pool.map`, but it draws only `ahead` inputs early. It shuts the pool down at its end."""
    queued: deque[Future[R]] = deque()
    try:
        for each in inputs:
            queued.append(pool.submit(function, each))
            if len(queued) >= ahead:
                yield queued.popleft().result()
        yield from (future.result() for future in queued)
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it, and ends its workers
    collect_rarely()

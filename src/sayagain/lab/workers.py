"""Shares work among this machine's cores or a Dask cluster, and gives it back in order."""

import gc
import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from sayagain.errors import LabError, OptionError
from sayagain.extras import extra

_AHEAD = 4  # batches for each worker that are handed out at once
_MOST_ON_WINDOWS = 61  # processes in one pool
_CLUSTER_LOST = "the cluster lost its workers or scheduler. The same command carries on from here"
_WORKER_LOST = (
    "a worker process died. The same command carries on from here; a script must call "
    "evaluate under `if __name__ == '__main__':`"
)
_T = TypeVar("_T")
_R = TypeVar("_R")

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Wraps some steps, given their title and number, as `rich.progress.track` does."""
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def batched(items: Iterable[_T], size: int) -> Iterator[list[_T]]:
    rest = iter(items)
    return iter(lambda: list(itertools.islice(rest, size)), [])


@contextmanager
def mapper(workers: int, scheduler: str | None = None) -> Iterator[Map]:
    """Like `map`, and as lazy."""
    if workers == 1 and not scheduler:
        yield map
        return
    with ExitStack() as stack:
        if scheduler:
            dask = extra("distributed", "cluster")
            try:
                client = stack.enter_context(dask.Client(scheduler, timeout=15))
            except (OSError, ValueError) as error:
                raise OptionError(f"cannot reach the scheduler {scheduler}: {error}") from error
            pool, workers = client.get_executor(pure=False), sum(client.nthreads().values()) or 1
            stack.enter_context(_losses((dask.KilledWorker, CancelledError), _CLUSTER_LOST))
        else:
            # A fork shares the loaded network, and is safe only while there is one thread.
            forking = sys.platform == "linux" and threading.active_count() == 1
            context = multiprocessing.get_context("fork" if forking else "spawn")
            gc.collect()  # a child would wait for ever on the threads of a dead audio filter
            if sys.platform == "win32":
                workers = min(workers, _MOST_ON_WINDOWS)
            stack.enter_context(_losses((BrokenExecutor,), _WORKER_LOST))
            pool = ProcessPoolExecutor(workers, context, _start_worker)
            stack.callback(pool.shutdown, cancel_futures=True)
            pool.submit(int)
        yield lambda work, items: _in_order(pool, work, items, _AHEAD * workers)


@contextmanager
def _losses(kinds: tuple[type[BaseException], ...], message: str) -> Iterator[None]:
    try:
        yield
    except kinds as error:
        raise LabError(message) from error


def _start_worker() -> None:
    """Ctrl-C is for the parent to handle, and a worker does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _in_order(
    pool: Executor, work: Callable[[_T], _R], items: Iterable[_T], ahead: int
) -> Iterator[_R]:
    waiting: deque[Future[_R]] = deque()
    for item in items:
        waiting.append(pool.submit(work, item))
        if len(waiting) > ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()

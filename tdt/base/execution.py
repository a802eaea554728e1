"""How work is carried out: threads, batch size and progress bars. None of it changes a result."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from tdt.base.errors import InputError

Item = TypeVar("Item")
Answer = TypeVar("Answer")

SECONDS_BEFORE_A_BAR = 1.0


@dataclass(frozen=True)
class _Settings:
    jobs: int
    batch_size: int | None = None


_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_DEFAULTS = _Settings(_CORES)
_settings = ContextVar("execution", default=_DEFAULTS)


@contextmanager
def execution(jobs: int | None = None, batch_size: int | None = None) -> Iterator[None]:
    """Sets the number of threads (-1 for every core) and of stories in a batch, within a block."""
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"jobs must be at least 1, or -1 for every core, not {jobs}")
    if batch_size is not None and batch_size < 1:
        raise InputError(f"batch_size must be at least 1, not {batch_size}")
    outer = _settings.get()
    threads = _CORES if jobs == -1 else jobs or outer.jobs
    token = _settings.set(_Settings(threads, batch_size or outer.batch_size))
    try:
        yield
    finally:
        _settings.reset(token)


def jobs() -> int:
    """The number of threads that the work in hand may use."""
    return _settings.get().jobs


def batches(count: int, size: int) -> list[slice]:
    """Consecutive slices of `count` rows, `size` each unless `execution` set another size."""
    size = _settings.get().batch_size or size
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def parallel_map(
    work: Callable[[Item], Answer], items: Sequence[Item], label: str | None = None
) -> list[Answer]:
    """Applies `work` on threads, keeping the order. It pays where `work` releases the GIL."""
    if jobs() == 1 or len(items) < 2:
        return [work(item) for item in progress(items, label)]
    with execution(jobs=1):  # a worker that waited for its own pool would never wake
        context = copy_context()
    futures = [_pool(jobs(), os.getpid()).submit(context.copy().run, work, item) for item in items]
    try:
        return [future.result() for future in progress(futures, label)]
    finally:
        for future in futures:
            future.cancel()


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    """Keyed by process, because threads do not survive a fork."""
    return ThreadPoolExecutor(threads, thread_name_prefix="tdt")


def progress(items: Sequence[Item], label: str | None) -> Iterable[Item]:
    """Yields the items, with a bar once the work proves long and standard error is a terminal."""
    started = time.monotonic()
    shown = label is not None and sys.stderr is not None and sys.stderr.isatty()
    for done, item in enumerate(items):
        if shown and time.monotonic() - started > SECONDS_BEFORE_A_BAR:
            from tqdm import tqdm

            yield from tqdm(items[done:], label, total=len(items), initial=done, leave=False)
            return
        yield item

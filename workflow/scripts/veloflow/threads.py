"""Threads of our own, as many as the numerical libraries are allowed."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from threadpoolctl import threadpool_info, threadpool_limits


def allowed_threads() -> int:
    """The largest pool counts, since a library that is loaded but unused may report 0."""
    return max([1, *(pool["num_threads"] for pool in threadpool_info())])


def in_threads(work: Callable[..., None], *arguments: Iterable[Any]) -> None:
    """For many calls that are each too small to share among threads."""
    # BLAS has one limit for the process, and OpenMP one for each thread.
    pool = ThreadPoolExecutor(allowed_threads(), initializer=threadpool_limits, initargs=(1,))
    with threadpool_limits(1), pool:
        list(pool.map(work, *arguments))

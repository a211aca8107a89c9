"""Independent work on all cores. Each piece keeps to one thread, so no result depends on their number."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# More threads than folds would only add memory.
_MOST_THREADS = 6


def threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], most: int = _MOST_THREADS
) -> Generator[Result, None, None]:
    """The results in order. Work that has not begun is dropped when the caller stops asking."""
    with ThreadPoolExecutor(max(min(threads(), most), 1)) as pool:
        yield from pool.map(work, items)

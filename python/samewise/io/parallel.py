"""Work on blocks across all cores, in order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")


def ahead(items: Iterator[Item], threads: int | None = None) -> Iterator[Item]:
    """Yield `items`, making each on another thread while the caller works on the one before. None may be `None`."""
    from concurrent.futures import ThreadPoolExecutor  # deferred, because it imports logging

    if threads == 1:
        yield from items
        return
    with ThreadPoolExecutor(1, thread_name_prefix="samewise-ahead") as pool:
        item = next(items, None)
        while item is not None:
            following = pool.submit(next, items, None)
            yield item
            item = following.result()


def ordered_map(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `work(item)` for each item, running a few ahead on as many threads as `pyarrow.cpu_count()`."""
    from concurrent.futures import Future, ThreadPoolExecutor

    threads = pa.cpu_count()
    pool = ThreadPoolExecutor(threads, thread_name_prefix="samewise-io")
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)

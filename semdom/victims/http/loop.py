"""Running requests from ordinary code. They are coroutines because only those can be cut off at any moment."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from functools import cache
from typing import Any

THREAD_NAME = "semdom-http"


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """It has its own thread, as a notebook's main thread already runs one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=THREAD_NAME, daemon=True).start()
    return loop


def finish[T](work: Coroutine[Any, Any, T]) -> T:
    """Wait for the result. Ctrl-C ends the work as well as the wait."""
    future = asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))
    try:
        return future.result()
    finally:
        future.cancel()


async def each[T](work: Callable[[Any], Awaitable[T]], items: Iterable[Any], at_once: int) -> list[T]:
    """The results in order. An item is drawn only when its turn comes, and the first error ends the rest."""
    waiting, results = enumerate(items), {}

    async def worker() -> None:
        for place, item in waiting:
            results[place] = await work(item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(at_once):
                group.create_task(worker())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [results[place] for place in range(len(results))]

"""Running requests from ordinary code. They are coroutines because only those can be cut off at any moment."""

import asyncio
import os
import threading
from collections.abc import Coroutine, Iterable
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
THREAD_NAME = "semdom-http"


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """It has its own thread, as a notebook's main thread already runs one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=THREAD_NAME, daemon=True).start()
    return loop


def finish(work: Coroutine[Any, Any, T]) -> T:
    """Wait for the result. Ctrl-C ends the work as well as the wait."""
    future = asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))
    try:
        return future.result()
    finally:
        future.cancel()


async def together(works: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """The results in order. The first error ends the rest."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(work) for work in works]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]

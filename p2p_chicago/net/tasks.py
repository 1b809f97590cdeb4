"""Small habits of trio that the routes share."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

import trio

LONGEST_PAUSE = 3.0
#: A relay or a mailbox server may be a volunteer's.
LONGEST_SERVER_PAUSE = 30.0


@asynccontextmanager
async def background() -> AsyncIterator[trio.Nursery]:
    """A nursery whose tasks are cancelled when the block ends, and which leaves a lone error unwrapped."""
    try:
        async with trio.open_nursery() as nursery:
            yield nursery
            nursery.cancel_scope.cancel()
    except BaseExceptionGroup as group:
        if len(group.exceptions) > 1:
            raise
        [error] = group.exceptions
    else:
        return
    raise error


@asynccontextmanager
async def closed_on_error(resource: trio.abc.AsyncResource) -> AsyncIterator[None]:
    try:
        yield
    except BaseException:
        await trio.aclose_forcefully(resource)
        raise


def back_off(longest: float = LONGEST_PAUSE, pause: float = 0.1) -> Iterator[float]:
    """The pauses between attempts, for ever."""
    while True:
        yield pause
        pause = min(2 * pause, longest)

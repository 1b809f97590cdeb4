"""Helpers for running trio tasks, shared by the network code."""

import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import TypeVar

import trio

from p2p_chicago.errors import Foreseen, first_error, sole_error
from p2p_chicago.log import log

T = TypeVar("T")
#: An attempt for `first_success`: the seconds to wait after starting the previous one, and what to run.
Contender = tuple[float, Callable[[], Awaitable[T]]]


@asynccontextmanager
async def background() -> AsyncIterator[trio.Nursery]:
    """A nursery whose tasks are cancelled when the block ends, and whose error comes out unwrapped."""
    with sole_error(trio.Cancelled):
        async with trio.open_nursery() as nursery:
            yield nursery
            nursery.cancel_scope.cancel()


@contextmanager
def contained(what: str) -> Iterator[None]:
    """Run a block that a game can do without. Any exception from it, even a bug, is only logged."""
    try:
        yield
    except* Exception as errors:
        _log_fault(what, first_error(errors))


def _log_fault(what: str, error: BaseException) -> None:
    """Log where a bug was raised, but not its message, which may quote a secret."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    log("fault", what, type(error).__name__, f"at {Path(place.filename).name}:{place.lineno}")


@asynccontextmanager
async def closed_on_error(resource: trio.abc.AsyncResource) -> AsyncIterator[None]:
    try:
        yield
    except BaseException:
        await trio.aclose_forcefully(resource)
        raise


async def first_success(
    attempts: Sequence[Contender[T]],
    discard: Callable[[T], Awaitable[None]] | None = None,
    explain: Callable[[list[Foreseen]], Foreseen] = lambda failures: failures[0],
) -> T:
    """Start each attempt after its delay, or as soon as the one before has failed; stop at the first result.

    Any other result is passed to `discard`. If all fail, raise what `explain` makes of their failures, in
    order. An unexpected exception is logged, and is raised only if no attempt failed in a foreseen way.
    """
    results: list[T] = []
    errors: dict[int, BaseException] = {}

    async def run(index: int, failed: trio.Event) -> None:
        try:
            results.append(await attempts[index][1]())
            nursery.cancel_scope.cancel()
        except* Exception as group:
            errors[index] = first_error(group)
            if not isinstance(errors[index], Foreseen):
                _log_fault("a route", errors[index])
            failed.set()

    try:
        with sole_error():
            async with trio.open_nursery() as nursery:
                failed = None
                for index, (delay, _) in enumerate(attempts):
                    if failed is not None:
                        with trio.move_on_after(delay):
                            await failed.wait()
                    failed = trio.Event()
                    nursery.start_soon(run, index, failed)
        await trio.lowlevel.checkpoint_if_cancelled()
        if results:
            return results.pop(0)
    finally:
        with trio.CancelScope(shield=True):
            while discard and results:
                await discard(results.pop())
    failures = [error for _, error in sorted(errors.items()) if isinstance(error, Foreseen)]
    raise explain(failures) if failures else errors[0]

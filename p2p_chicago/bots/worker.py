"""A second process to think in, so that the screen never waits for a search."""

import os
import pickle
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TypeVar, TypeVarTuple, cast

import trio

from p2p_chicago.bots import worker_main
from p2p_chicago.bots.external import BotFailed
from p2p_chicago.bots.worker_main import HEADER, framed
from p2p_chicago.child import Child, open_child
from p2p_chicago.errors import ChicagoError, sole_error
from p2p_chicago.text import Text, excerpt

Returned = TypeVar("Returned")
Arguments = TypeVarTuple("Arguments")


class Worker:
    def __init__(self, child: Child) -> None:
        self._child = child
        self._received = bytearray()
        self._unanswered = 0
        self._lock = trio.Lock()
        #: Whether a call has found that the worker process has ended.
        self.stopped = False

    async def call(self, function: Callable[[*Arguments], Returned], *arguments: *Arguments) -> Returned:
        """Run a module-level function in the worker process, and return its result.

        If the call is cancelled, the function still runs and its result is thrown away.
        """
        async with self._lock:
            # The send cannot be cancelled, since half a message would garble every later call. If the worker
            # has died, the read below reports that.
            with trio.CancelScope(shield=True), suppress(trio.BrokenResourceError):
                self._unanswered += 1
                await self._child.pipe.send_all(framed((function, arguments)))
            while self._unanswered:
                result = await self._receive()
                self._unanswered -= 1
        if isinstance(result, ChicagoError):
            raise result
        return cast(Returned, result)

    async def _receive(self) -> object:
        while len(self._received) < (end := HEADER + int.from_bytes(self._received[:HEADER])):
            if not (data := await self._child.pipe.receive_some()):
                self.stopped = True
                raise BotFailed(
                    Text(
                        "The computer player's process stopped ({reason}). Try again.",
                        reason=excerpt(await self._child.last_words(), 200) or Text("ended from outside"),
                    )
                )
            self._received += data
        body = self._received[HEADER:end]
        self._received = self._received[end:]
        return pickle.loads(body)


@asynccontextmanager
async def open_worker() -> AsyncIterator[Worker]:
    # In a POSIX session of its own, the worker gets no SIGHUP when the terminal closes, so it has time to
    # stop an `exec:` bot.
    async with open_child("-m", worker_main.__name__, own_session=True) as child:
        yield Worker(child)


@asynccontextmanager
async def open_workers(count: int) -> AsyncIterator[list[Worker]]:
    async with AsyncExitStack() as stack:
        yield [await stack.enter_async_context(open_worker()) for _ in range(count)]


_kept: trio.lowlevel.RunVar[Worker | None] = trio.lowlevel.RunVar("kept worker", None)


async def kept_worker() -> Worker:
    """A shared worker that lasts until `trio.run` ends, so that a quick call need not start a process."""
    worker = _kept.get()
    if worker is None or worker.stopped:
        stack = AsyncExitStack()
        worker = await stack.enter_async_context(open_worker())
        trio.lowlevel.spawn_system_task(_close_at_the_end, stack)
        _kept.set(worker)
    return worker


async def _close_at_the_end(stack: AsyncExitStack) -> None:
    async with stack:
        await trio.sleep_forever()


async def share_out(
    job: Callable[[int], Returned],
    numbers: Sequence[int],
    workers: Sequence[Worker],
    deliver: Callable[[Returned], None],
) -> None:
    """Do `job` for each number, in whichever worker is free. Results are delivered as they come."""

    async def work(worker: Worker, remaining: Iterator[int]) -> None:
        for number in remaining:
            deliver(await worker.call(job, number))

    remaining = iter(numbers)
    with sole_error():
        async with trio.open_nursery() as nursery:
            for worker in workers:
                nursery.start_soon(work, worker, remaining)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

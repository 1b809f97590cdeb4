"""A second process to think in, so that the screen never waits for a search."""

import os
import pickle
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TypeVar, TypeVarTuple, cast

import trio

from p2p_chicago.bots import worker_main
from p2p_chicago.bots.external import BotFailed
from p2p_chicago.bots.worker_main import HEADER, framed
from p2p_chicago.child import Child, open_child
from p2p_chicago.errors import ChicagoError, sole_error
from p2p_chicago.text import Text, excerpt

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Worker:
    def __init__(self, child: Child) -> None:
        self._child = child
        self._received = bytearray()
        self._unanswered = 0
        self._lock = trio.Lock()

    async def call(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Run a module-level function there. If this is cancelled, its result is dropped when it comes."""
        async with self._lock:
            # Half a frame would garble every later call. If the worker has died, the next read fails.
            with trio.CancelScope(shield=True), suppress(trio.BrokenResourceError):
                self._unanswered += 1
                await self._child.pipe.send_all(framed((function, arguments)))
            while self._unanswered:
                result = await self._receive()
                self._unanswered -= 1
        if isinstance(result, ChicagoError):
            raise result
        return cast(Result, result)

    async def _receive(self) -> object:
        while len(self._received) < (end := HEADER + int.from_bytes(self._received[:HEADER])):
            if not (data := await self._child.pipe.receive_some()):
                raise BotFailed(
                    Text(
                        "The computer player's process stopped ({reason}). Try again.",
                        reason=excerpt(await self._child.last_words(), 200) or Text("ended from outside"),
                    )
                )
            self._received += data
        body, self._received = self._received[HEADER:end], self._received[end:]
        return pickle.loads(body)


@asynccontextmanager
async def open_worker() -> AsyncIterator[Worker]:
    # In its own session the worker gets no hang-up signal, so it has time to stop an exec: bot.
    async with open_child("-m", worker_main.__name__, own_session=True) as child:
        yield Worker(child)


async def share_out(
    job: Callable[[int], Result], numbers: Sequence[int], workers: int, deliver: Callable[[Result], None]
) -> None:
    """Do `job` for each number, over several processes. Results are delivered as they come."""

    async def work(remaining: Iterator[int]) -> None:
        async with open_worker() as worker:
            for number in remaining:
                deliver(await worker.call(job, number))

    remaining = iter(numbers)
    with sole_error():
        async with trio.open_nursery() as nursery:
            for _ in range(min(workers, len(numbers))):
                nursery.start_soon(work, remaining)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

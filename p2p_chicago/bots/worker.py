"""A second process to think in, so that the screen never waits for a search."""

import os
import pickle
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar, TypeVarTuple, cast

import trio

from p2p_chicago.bots import worker_main
from p2p_chicago.bots.external import BotFailed
from p2p_chicago.bots.worker_main import HEADER, framed
from p2p_chicago.errors import ChicagoError, sole_error
from p2p_chicago.text import Text, excerpt

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

# Out of reach of the terminal's signals, it outlives a hang-up long enough to stop an exec: bot.
_OWN_SESSION: dict[str, Any] = {} if sys.platform == "win32" else {"start_new_session": True}


class Worker:
    def __init__(self, process: trio.Process) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, process.stderr
        self._received = bytearray()
        self._unanswered = 0
        self._lock = trio.Lock()

    async def call(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Run a module-level function there. If this is cancelled, its result is dropped when it comes."""
        async with self._lock:
            # Half a frame would garble every later call. A dead worker shows when we read.
            with trio.CancelScope(shield=True), suppress(trio.BrokenResourceError):
                self._unanswered += 1
                await self._stdin.send_all(framed((function, arguments)))
            while self._unanswered:
                result = await self._receive()
                self._unanswered -= 1
        if isinstance(result, ChicagoError):
            raise result
        return cast(Result, result)

    async def _receive(self) -> object:
        while len(self._received) < (end := HEADER + int.from_bytes(self._received[:HEADER])):
            if not (data := await self._stdout.receive_some()):
                words = bytes(await self._stderr.receive_some()).decode(errors="replace").strip()
                raise BotFailed(
                    Text(
                        "The computer player's process stopped ({reason}). Try again.",
                        reason=excerpt(words.rpartition("\n")[2], 200) or Text("ended from outside"),
                    )
                )
            self._received += data
        body, self._received = self._received[HEADER:end], self._received[end:]
        return pickle.loads(body)


@asynccontextmanager
async def open_worker() -> AsyncIterator[Worker]:
    pipe = subprocess.PIPE
    # -P keeps the current folder off its import path.
    process = await trio.lowlevel.open_process(
        [sys.executable, "-P", "-m", worker_main.__name__],
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        **_OWN_SESSION,
    )
    try:
        yield Worker(process)
    finally:
        with trio.CancelScope(shield=True):
            for stream in filter(None, (process.stdin, process.stdout, process.stderr)):
                await stream.aclose()
            await process.wait()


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

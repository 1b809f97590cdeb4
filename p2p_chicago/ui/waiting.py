"""What both clients need to sit at a table: answers to wait for, requests to send, a way out."""

import math
import signal
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import trio

from p2p_chicago.errors import sole_error
from p2p_chicago.session.events import Leave, Outcome, Player, Request
from p2p_chicago.ui.story import Story

T = TypeVar("T")
Sitting = Callable[[Player], Awaitable[Outcome]]

ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
#: Seconds that a sitting has for its goodbyes.
GRACE = 5


class Answer(Generic[T]):
    """Given once; whatever is given after that is ignored."""

    def __init__(self) -> None:
        self._given = trio.Event()

    def give(self, value: T) -> None:
        if not self._given.is_set():
            self._value = value
            self._given.set()

    async def wait(self) -> T:
        await self._given.wait()
        return self._value


class Requests:
    """The player's requests, on their way to one sitting."""

    def __init__(self) -> None:
        self._send, self._receive = trio.open_memory_channel[Request](math.inf)
        self._scope = trio.CancelScope()
        self.leaving = False

    def make(self, request: Request) -> None:
        self._send.send_nowait(request)

    def leave(self) -> None:
        if not self.leaving:
            self.leaving = True
            self.make(Leave())
            self._scope.relative_deadline = GRACE

    async def next(self) -> Request:
        return await self._receive.receive()

    async def attend(self, sitting: Sitting, player: Player, story: Story) -> Outcome:
        """Run the sitting until it returns, or overstays a `leave`."""
        with self._scope, sole_error():
            return await sitting(player)
        return Outcome("finished" if story.ended else "unfinished", story.began.game if story.began else None)

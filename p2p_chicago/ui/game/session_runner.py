"""Running a session for a display: awaiting the player's answers, queueing their actions, and leaving."""

import math
import signal
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import trio

from p2p_chicago.errors import sole_error
from p2p_chicago.session.events import Intent, Leave, Player, SessionResult
from p2p_chicago.ui.game.session_view import SessionView

T = TypeVar("T")
SessionRunner = Callable[[Player], Awaitable[SessionResult]]

ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
#: Seconds that a session gets to tell the opponent that we leave, before it is cancelled: enough on a slow
#: connection, and short enough for a player who pressed Ctrl-C.
GRACE = 5


class Future(Generic[T]):
    """A value that a task waits for. Only the first value given counts."""

    def __init__(self) -> None:
        self._given = trio.Event()

    @property
    def given(self) -> bool:
        return self._given.is_set()

    def give(self, value: T) -> None:
        if not self.given:
            self._value = value
            self._given.set()

    async def wait(self) -> T:
        await self._given.wait()
        return self._value


class IntentQueue:
    """A queue, read by the session, of what the player does besides moves: chat, resign, leave and so on."""

    def __init__(self) -> None:
        self._send, self._receive = trio.open_memory_channel[Intent](math.inf)
        self._scope = trio.CancelScope()
        self.leaving = False

    def make(self, intent: Intent) -> None:
        self._send.send_nowait(intent)

    def leave(self) -> None:
        if not self.leaving:
            self.leaving = True
            self.make(Leave())
            self._scope.relative_deadline = GRACE

    async def next(self) -> Intent:
        return await self._receive.receive()

    async def run(
        self, run_session: SessionRunner, player: Player, session_view: SessionView
    ) -> SessionResult:
        """Run the session. Once the player leaves, cancel it if it lasts over `GRACE` more seconds."""
        with self._scope, sole_error():
            return await run_session(player)
        return SessionResult(
            "finished" if session_view.ended else "unfinished",
            session_view.began.game if session_view.began else None,
        )

"""Lines from standard input, without blocking trio."""

import codecs
import os
import sys
from collections import deque
from contextlib import suppress
from functools import cache
from threading import Thread

import trio

from p2p_chicago.ui.intents import Future

_LONGEST_LINE = 8192
#: Seconds of silence that end a paste.
_PAUSE = 0.05


class Keyboard:
    def __init__(self) -> None:
        #: A pipe is a script, whose lines wait their turn; a person's lines are for now.
        self.scripted = not (sys.stdin and sys.stdin.isatty())
        self._decoder = codecs.getincrementaldecoder(sys.stdin.encoding if sys.stdin else "ascii")("replace")
        self._lines: deque[str] = deque()
        self._rest = ""
        self._open = sys.stdin is not None
        self._reading: Future[bytes] | None = None

    async def line(self) -> str | None:
        """None at the end of the input."""
        await trio.lowlevel.checkpoint()
        while self._open and not self._lines:
            data = await self._read()
            self._open = bool(data)
            *whole, rest = (self._rest + self._decoder.decode(data or b"\n")).split("\n")
            self._lines += (line.strip().lstrip("\ufeff") for line in whole)
            self._rest = rest[:_LONGEST_LINE]
        return self._lines.popleft() if self._lines else None

    async def drain(self) -> bool:
        """Drop the lines that a person pasted behind the last one. Return whether there were any."""
        dropped = False
        while self._open and not self.scripted:
            with trio.move_on_after(_PAUSE) as pause:
                dropped |= bool(await self.line())
            if pause.cancelled_caught:
                break
        return dropped

    async def _read(self) -> bytes:
        """A read outlives a cancelled wait, so that the next wait gets its bytes."""
        if self._reading is None:
            self._reading = Future()
            Thread(
                target=_read, args=(trio.lowlevel.current_trio_token(), self._reading), daemon=True
            ).start()
        data = await self._reading.wait()
        self._reading = None
        return data


@cache
def keyboard() -> Keyboard:
    """There is one standard input, and lines that were read ahead belong to whoever asks next."""
    return Keyboard()


def _read(token: trio.lowlevel.TrioToken, answer: Future[bytes]) -> None:
    data = b""
    with suppress(OSError):
        # Not through sys.stdin, whose lock this thread would hold while Python shuts down.
        data = os.read(sys.stdin.fileno(), _LONGEST_LINE)
    with suppress(trio.RunFinishedError):
        token.run_sync_soon(answer.give, data)

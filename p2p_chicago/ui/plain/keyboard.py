"""Lines from standard input, without blocking trio."""

import codecs
import io
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from threading import Thread
from typing import TYPE_CHECKING, TypeVar, cast

import trio

from p2p_chicago.language.i18n import _
from p2p_chicago.ui.frontend import TypingAids
from p2p_chicago.ui.game.session_runner import Future
from p2p_chicago.ui.terminal.output import on_terminal
from p2p_chicago.ui.terminal.writer import printing_without_waiting

if TYPE_CHECKING:
    from p2p_chicago.ui.plain.editor import Editor

T = TypeVar("T")

_LONGEST_LINE = 8192
#: Seconds of silence that end a paste. A terminal sends its lines faster, and nobody types so fast.
_PASTE_GAP_SECONDS = 0.05


class Keyboard:
    def __init__(self) -> None:
        #: Whether the input is a pipe. A script's lines wait until they are needed; a person's do not.
        self.scripted = not sys.stdin.isatty()
        self.aids = TypingAids()
        self._decoder = codecs.getincrementaldecoder(sys.stdin.encoding)("replace")
        self._lines: deque[str] = deque()
        self._rest = ""
        self._open = True
        self._reading: Future[bytes] | None = None
        self._editor: Editor | None = None
        self._arrived = trio.lowlevel.ParkingLot()

    @contextmanager
    def editing(self, prompt: str) -> Iterator[None]:
        """Let the line be edited, if this is a terminal that can move its cursor."""
        if not on_terminal() or os.environ.get("TERM") == "dumb":
            with printing_without_waiting():
                yield
            return
        from p2p_chicago.ui.plain.editor import Editor

        self._editor = Editor(prompt, lambda: self.aids, _in_trio(self._edited))
        try:
            with self._editor.running():
                yield
        finally:
            self._editor = None
            self._open = True

    def _edited(self, line: str | None) -> None:
        if line is None:
            self._open = self._editor is None  # The input stays open if we closed the editor ourselves.
        else:
            self._lines.append(line.strip())
        self._arrived.unpark_all()

    def show(self, text: str, end: str = "\n") -> None:
        """Print, above the line that is being edited."""
        if self._editor:
            self._editor.show(text, end)
        else:
            print(text, end=end, flush=True)

    def offer(self, text: str) -> None:
        """Start the next line with `text`, where lines can be edited."""
        if self._editor:
            self._editor.offer(text)

    async def line(self) -> str | None:
        """Wait for the next line. Return None at the end of the input."""
        await trio.lowlevel.checkpoint()
        while self._open and not self._lines:
            if self._editor:
                await self._arrived.park()
            else:
                await self._read()
        return self._lines.popleft() if self._lines else None

    async def drain(self) -> bool:
        """Drop the lines that a person pasted behind the last one. Return whether there were any."""
        dropped = False
        while self._open and not self.scripted:
            with trio.move_on_after(_PASTE_GAP_SECONDS) as pause:
                dropped |= bool(await self.line())
            if pause.cancelled_caught:
                break
        return dropped

    async def _read(self) -> None:
        """Read more input. The read outlives a cancelled wait, so that the next wait gets its bytes."""
        if self._reading is None:
            self._reading = Future()
            Thread(target=_read, args=(_in_trio(self._reading.give),), daemon=True).start()
        data = await self._reading.wait()
        self._reading = None
        self._open = bool(data)
        *whole, rest = (self._rest + self._decoder.decode(data or b"\n")).split("\n")
        for line in whole:
            if "\x1b" in line and not self.scripted:
                self.show(_("Arrow keys do not work here. Type the line again, mending it with Backspace."))
            else:
                self._lines.append(line.strip().lstrip("\ufeff"))
        self._rest = rest[:_LONGEST_LINE]


@cache
def keyboard() -> Keyboard:
    """The one keyboard. It is shared, because lines that were read ahead belong to whoever asks next."""
    return Keyboard()


def _in_trio(function: Callable[[T], None]) -> Callable[[T], None]:
    """Wrap `function` so that another thread can have it run in trio's."""
    token = trio.lowlevel.current_trio_token()

    def call(value: T) -> None:
        with suppress(trio.RunFinishedError):
            token.run_sync_soon(function, value)

    return call


def _read(give: Callable[[bytes], None]) -> None:
    data = b""
    with suppress(OSError):
        # The raw stream has no lock for this thread to hold while Python shuts down. Unlike `os.read`,
        # it gives a Windows console's text as UTF-8.
        data = cast(io.BufferedReader, sys.stdin.buffer).raw.read(_LONGEST_LINE) or b""
    give(data)

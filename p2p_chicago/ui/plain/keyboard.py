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
#: A pause of this many seconds ends a paste. Pasted lines arrive faster, and typed lines far slower.
_PASTE_GAP_SECONDS = 0.05


class Keyboard:
    def __init__(self) -> None:
        #: Whether input is piped from a script. A script's line waits until the game asks for input; a
        #: person's line is handled at once.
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
        """Run the line editor during the `with` block, if the terminal can move its cursor."""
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
            # None ends the input, unless `editing` stopped the editor: stdin can then still be read.
            self._open = self._editor is None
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
        """Pre-fill the input line with `text`. Without a line editor, do nothing."""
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
        """Discard any further lines pasted along with the line just read. Return whether there were any."""
        dropped = False
        while self._open and not self.scripted:
            with trio.move_on_after(_PASTE_GAP_SECONDS) as pause:
                dropped |= bool(await self.line())
            if pause.cancelled_caught:
                break
        return dropped

    async def _read(self) -> None:
        """Read more of stdin. If this call is cancelled, the reading thread goes on, for the next call."""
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
    """The single `Keyboard` that menus and games share, so that no line already read from stdin is lost."""
    return Keyboard()


def _in_trio(function: Callable[[T], None]) -> Callable[[T], None]:
    """Wrap `function` so that a call from any thread runs it in trio's thread."""
    token = trio.lowlevel.current_trio_token()

    def call(value: T) -> None:
        with suppress(trio.RunFinishedError):
            token.run_sync_soon(function, value)

    return call


def _read(give: Callable[[bytes], None]) -> None:
    data = b""
    with suppress(OSError):
        # Read the raw stream: the buffered one has a lock, which this thread could still hold when Python
        # shuts down. Unlike `os.read`, the raw stream gives a Windows console's text as UTF-8.
        data = cast(io.BufferedReader, sys.stdin.buffer).raw.read(_LONGEST_LINE) or b""
    give(data)

"""Records prompt_toolkit's output calls, and has a `Writer` thread run them, one repaint at a time.

The calls are recorded, and not the bytes, because on Windows each flush must also switch the console's mode.
"""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

from prompt_toolkit.data_structures import Size
from prompt_toolkit.output import ColorDepth, Output
from prompt_toolkit.styles import Attrs

from p2p_chicago.ui.terminal.writer import Writer

#: The methods of `Output` that only return a value. They are called directly, and not recorded.
_QUESTIONS = ("encoding", "fileno", "get_default_color_depth", "responds_to_cpr")


def _obeys_escapes(output: Output) -> bool:
    """Whether the terminal obeys escape sequences. Wine's console and Windows' legacy one print them."""
    if sys.platform == "win32":
        from prompt_toolkit.output.win32 import Win32Output

        return not isinstance(output, Win32Output)
    return True


class FrameOutput:
    """Stands in for an `Output`, and records the calls that make up each frame."""

    def __init__(self, output: Output, writer: Writer) -> None:
        self._output = output
        self._writer = writer
        self._calls: list[tuple[Callable[..., object], tuple[object, ...]]] = []
        self._size = output.get_size()

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._output, name)
        if name in _QUESTIONS:
            return found
        return lambda *arguments: self._calls.append((found, arguments))

    def get_size(self) -> Size:
        """The terminal's size, or the last known size during a write, when asking would block on Windows."""
        if self._writer.idle:
            self._size = self._output.get_size()
        return self._size

    def flush(self) -> None:
        calls = self._calls
        self._calls = []

        def play() -> None:
            for call, arguments in calls:
                call(*arguments)
            self._output.flush()

        if calls:
            # Measure while the writer may still be idle: after a resize, prompt_toolkit erases the screen and
            # then asks for the size, when `get_size` would return the old one.
            self.get_size()
            self._writer.do(play)

    def escape(self, sequence: str) -> None:
        if _obeys_escapes(self._output):
            self.write_raw(sequence)

    def join_rows(self, top: int, rows: Sequence[str], look: Attrs, depth: ColorDepth) -> None:
        """Rewrite `rows` as one line that the terminal wraps, so that copying them adds no line breaks."""
        if _obeys_escapes(self._output):
            self._calls.append((self._join_rows, (top, rows, look, depth)))

    def _join_rows(self, top: int, rows: Sequence[str], look: Attrs, depth: ColorDepth) -> None:
        # On Windows, prompt_toolkit reports one column fewer than the terminal wraps at.
        columns = os.get_terminal_size(self._output.fileno()).columns or self._size.columns
        padded = [row.ljust(columns) for row in rows]
        start = f"\x1b[{top + 1};1H"
        self._output.write_raw("\x1b7")
        self._output.set_attributes(look, depth)
        self._output.write_raw(f"{start}\x1b[?7h{''.join(padded).rstrip()}\x1b[?7l")
        # Write the first row again, in case the console did not wrap and so overwrote that row's end.
        self._output.write_raw(f"{start}{padded[0]}\x1b[0m\x1b8")

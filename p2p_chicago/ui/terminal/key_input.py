"""Turns a terminal's input into whole keystrokes, for the full screen and for `--plain`.

prompt_toolkit reports Alt+Enter, or an escape sequence that it does not know, as Esc followed by other keys.
The Esc would clear the typed line, and the other keys could answer a prompt. On Windows, prompt_toolkit also
reports an emoji in two halves, and the classic console leaves the program to paste on Ctrl+V and
Shift+Insert.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from prompt_toolkit.input import Input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.key_binding.bindings.mouse import typical_mouse_events
from prompt_toolkit.keys import Keys

from p2p_chicago.ui.terminal import clipboard

#: Seconds to wait after Esc in case it begins an escape sequence. A terminal sends a sequence all at once, so
#: the wait can be too short to notice.
ESCAPE_SECONDS = 0.05

# Matches an escape sequence (ECMA-48) that is not complete yet: an X10 mouse report, a CSI or SS3 sequence,
# or a control string that still lacks its terminator (BEL or ST).
_UNFINISHED = re.compile(
    r"\x1b+(\[M.{0,2}|\[[0-?]*[ -/]*|O[0-9;]*|[\]P_^X](?:(?!\x1b\\)[^\x07])*)?", re.DOTALL
)
_CHARACTERS: dict[str, str] = {Keys.Escape: "\x1b", Keys.ShiftEscape: "\x1b[", Keys.ControlG: "\x07"}
#: Keys and events that are never part of an escape sequence, and so end any unfinished one.
_STANDALONE = (
    Keys.ControlC,
    Keys.BracketedPaste,
    Keys.CPRResponse,
    Keys.Vt100MouseEvent,
    Keys.WindowsMouseEvent,
)
_ENTER = (Keys.ControlM, Keys.ControlJ)
#: The escape sequences of Shift+Insert and Ctrl+Insert, which prompt_toolkit does not recognise.
_UNNAMED = {"\x1b[2;2~": Keys.ShiftInsert, "\x1b[2;5~": Keys.ControlInsert}
_FIRST_HALF = re.compile("[\ud800-\udbff]")
_MOUSE_REPORT = re.compile(r"\x1b\[(?:<?\d{1,5};\d{1,5};\d{1,5}[mM]|M(.)..)")


class WholeKeys(Input):
    """Wraps an input. Escape is always followed by one key: the one typed with Alt, or else `Keys.Ignore`.

    Unknown sequences, and Enter with a modifier, are dropped.
    """

    def __init__(self, source: Input) -> None:
        self._source = source
        #: The characters received so far of an unfinished escape sequence.
        self._pending = ""
        #: The first half of an emoji that Windows sends in two parts (a UTF-16 surrogate pair).
        self._half = ""

    def read_keys(self) -> list[KeyPress]:
        return [whole for key in self._source.read_keys() for whole in self._feed(key)]

    def flush_keys(self) -> list[KeyPress]:
        """End any unfinished sequence: the input has paused, so nothing more belongs to it."""
        return [*(whole for key in self._source.flush_keys() for whole in self._feed(key)), *self._finish()]

    def _feed(self, key: KeyPress) -> Iterator[KeyPress]:
        if _FIRST_HALF.fullmatch(key.key):
            self._half = key.key
            return
        if key.key == Keys.BracketedPaste:
            key = KeyPress(key.key, _paired(key.data))
        elif self._half and len(whole := _paired(self._half + key.key)) == 1:
            key = KeyPress(whole)
        self._half = ""
        if named := _UNNAMED.get(self._pending + key.key):
            self._pending = ""
            key = KeyPress(named, "")
        if key.key in (Keys.ControlV, Keys.ShiftInsert):
            self._pending = ""
            if text := clipboard.paste():
                yield KeyPress(Keys.BracketedPaste, text)
        else:
            yield from self._in_sequence(key)

    def _in_sequence(self, key: KeyPress) -> Iterator[KeyPress]:
        if key.key in _STANDALONE:
            yield from self._finish()
        sequence = self._pending + _CHARACTERS.get(key.key, "\0" if isinstance(key.key, Keys) else key.key)
        if _UNFINISHED.fullmatch(sequence):
            self._pending = sequence
            return
        before = self._pending
        self._pending = ""
        if not before and _is_sound(key):
            yield key
        elif _is_escape(before) and key.key not in (*_ENTER, Keys.Ignore, Keys.ShiftEscape):
            yield from (KeyPress(Keys.Escape), key)

    def _finish(self) -> Iterator[KeyPress]:
        before = self._pending
        self._pending = ""
        if _is_escape(before):
            yield from (KeyPress(Keys.Escape), KeyPress(Keys.Ignore))

    def fileno(self) -> int:
        return self._source.fileno()

    def typeahead_hash(self) -> str:
        return self._source.typeahead_hash()

    @property
    def closed(self) -> bool:
        return self._source.closed

    def raw_mode(self) -> AbstractContextManager[None]:
        return self._source.raw_mode()

    def cooked_mode(self) -> AbstractContextManager[None]:
        return self._source.cooked_mode()

    def attach(self, input_ready_callback: Callable[[], None]) -> AbstractContextManager[None]:
        return self._source.attach(input_ready_callback)

    def detach(self) -> AbstractContextManager[None]:
        return self._source.detach()


def _paired(text: str) -> str:
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _is_escape(sequence: str) -> bool:
    """Whether `sequence` holds only Esc characters.

    There may be two, as some terminals send Alt+← as Esc and then the arrow's own escape sequence.
    """
    return set(sequence) == {"\x1b"}


def _is_sound(key: KeyPress) -> bool:
    if key.key == Keys.Vt100MouseEvent:  # prompt_toolkit would crash on a malformed mouse report.
        report = _MOUSE_REPORT.fullmatch(key.data)
        return report is not None and (not report[1] or ord(report[1]) in typical_mouse_events)
    return not (key.key in _ENTER and key.data.startswith("\x1b"))

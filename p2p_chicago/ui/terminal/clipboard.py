"""The system's clipboard. Terminal.app and Windows' classic console cannot be asked to reach it for us."""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock, Thread

#: Seconds to wait for the clipboard. pyperclip tries a busy one for half a second, and the link to the
#: opponent survives a far longer pause.
_PATIENCE = 2

_in_use = Lock()


def copy(text: str) -> None:
    """Copy `text`. Nothing happens where there is no clipboard, as on a Linux with no desktop."""
    import pyperclip

    _attempt(lambda: pyperclip.copy(text))


def paste() -> str:
    """The clipboard's text, or nothing."""
    import pyperclip

    return _attempt(pyperclip.paste) or ""


def _attempt(call: Callable[[], str | None]) -> str | None:
    """The answer, or None if there was none in time.

    The program that owns the clipboard may hang. It is waited for once, and then not until it has answered.
    """
    answers: list[str | None] = []

    def ask() -> None:
        with suppress(Exception):  # pyperclip raises a bare Exception too
            answers.append(call())
        _in_use.release()

    if _in_use.acquire(blocking=False):
        thread = Thread(target=ask, daemon=True)
        thread.start()
        thread.join(_PATIENCE)
    return answers[0] if answers else None

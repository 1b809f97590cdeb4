"""The system's clipboard, through pyperclip.

Terminal.app and Windows' classic console ignore the escape sequence that asks a terminal to copy text.
"""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock, Thread

#: Seconds to wait for the clipboard. pyperclip retries a busy clipboard for half a second, and the connection
#: to the opponent survives a far longer pause than this.
_PATIENCE = 2

_in_use = Lock()


def copy(text: str) -> None:
    """Copy `text`. Nothing happens where there is no clipboard, as on a Linux with no desktop."""
    import pyperclip

    _attempt(lambda: pyperclip.copy(text))


def paste() -> str:
    """The clipboard's text, or "" if the clipboard is empty or cannot be read."""
    import pyperclip

    return _attempt(pyperclip.paste) or ""


def _attempt(call: Callable[[], str | None]) -> str | None:
    """Run a clipboard call in a thread, and return its result, or None if it fails or takes too long.

    The program that owns the clipboard may hang. While an earlier call is still stuck, return None at once.
    """
    answers: list[str | None] = []

    def ask() -> None:
        with suppress(Exception):  # Some of pyperclip's errors have no narrower class than Exception.
            answers.append(call())
        _in_use.release()

    if _in_use.acquire(blocking=False):
        thread = Thread(target=ask, daemon=True)
        thread.start()
        thread.join(_PATIENCE)
    return answers[0] if answers else None

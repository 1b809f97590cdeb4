"""Distinguishes an Enter key that is held down from one that is pressed again.

A terminal does not report that a key is released. A held key sends one Enter, pauses, then repeats quickly,
so the first repeat looks like a second press. When such an Enter would answer a prompt that has only just
appeared, it is delayed for a moment, and dropped if another Enter follows.
"""

from functools import partial
from typing import TYPE_CHECKING

import trio

if TYPE_CHECKING:
    from p2p_chicago.ui.screen.toolkit.page_stack import PageStack

#: The longest pause before a key repeats: Windows' slowest setting is 1 s, and X11's default 0.66 s.
FIRST_REPEAT_SECONDS = 1.1
#: The longest gap between repeats: 30 to 40 ms by default on Windows and X11, and 83 to 90 ms on a Mac.
REPEAT_SECONDS = 0.1


class HeldEnter:
    def __init__(self, stack: "PageStack") -> None:
        self._stack = stack
        #: The time of the last Enter, or None if another key or the mouse has been used since.
        self._last: float | None = None
        self._waiting: trio.CancelScope | None = None

    def press(self) -> None:
        stack = self._stack
        last = self._last
        self._last = stack.now()
        if self._stop_waiting():
            stack.top.ignore_enter()
        elif last is not None and self._last - last < FIRST_REPEAT_SECONDS and stack.top.asks_anew(last):
            self._waiting = trio.CancelScope()
            stack.start(partial(self._press_later, self._waiting))
            return
        stack.top.press("enter")

    def release(self) -> None:
        """Note that another key or a click has come, so Enter is not being held."""
        self._last = None
        if self._stop_waiting():
            self._stack.top.press("enter")
            self._stack.refresh()

    def _stop_waiting(self) -> bool:
        waiting = self._waiting
        self._waiting = None
        if waiting:
            waiting.cancel()
        return waiting is not None

    async def _press_later(self, waiting: trio.CancelScope) -> None:
        with waiting:
            await trio.sleep(REPEAT_SECONDS)
        if self._waiting is waiting:
            self._waiting = None
            self._stack.top.press("enter")
            self._stack.refresh()

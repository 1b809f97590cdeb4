"""Telling the player what happens on the network, without letting strangers fill the log."""

from typing import Protocol

import trio

from p2p_chicago.text import Text

FREE_NOTICES = 3
#: The first pause between repeats of a notice. It doubles, so endless calls give about ten lines an hour.
FIRST_SILENCE_SECONDS = 30


class Notify(Protocol):
    """Shows the player a sentence."""

    def __call__(self, text: Text, *, warning: bool = False) -> None: ...


def tell_nobody(text: Text, *, warning: bool = False) -> None:
    pass


class Notices:
    """Shows each kind of notice three times freely, then only after a pause that doubles each time."""

    def __init__(self, notify: Notify) -> None:
        self._notify = notify
        self._kinds: dict[str, tuple[int, float]] = {}

    def __call__(self, text: Text, *, warning: bool = False) -> None:
        now = trio.current_time()
        shown, last = self._kinds.get(text.template, (0, now))
        if shown < FREE_NOTICES or now - last >= FIRST_SILENCE_SECONDS * 2 ** (shown - FREE_NOTICES):
            self._kinds[text.template] = shown + 1, now
            self._notify(text, warning=warning)

"""What `--log FILE` records: routes tried, states entered and the kinds of messages.

Two friends send this file to each other or to us, so nothing passed to `log` may be a key, a secret, a token,
an invite, a code, a card, a move or chat. Log the kind of a message, say, and never its contents.
"""

import time
from typing import TextIO

from p2p_chicago.text import printable

_file: TextIO | None = None


def log_to(file: TextIO | None) -> None:
    global _file
    _file = file


def log(topic: str, *words: object) -> None:
    """Write one line. A full disk must not stop a game, so the log then just ends."""
    if _file:
        now = time.time()
        clock = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f".{int(now % 1 * 1000):03}Z"
        try:
            print(clock, f"{topic}:", *(printable(str(word)) for word in words), file=_file, flush=True)
        except OSError:
            log_to(None)

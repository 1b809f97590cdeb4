"""A progress bar on standard error, shown only on a terminal."""

import sys
import time
from typing import Self

from p2p_chicago.language.i18n import _

_WIDTH = 30


class ProgressBar:
    def __init__(self, total: int, ascii: bool) -> None:
        self._total = total
        self._done = 0
        self._drawn = 0
        self._signs = "#." if ascii else "█░"
        self._started = time.monotonic()
        self._shown = total > 1 and sys.stderr.isatty()

    def __enter__(self) -> Self:
        self.advance(0)
        return self

    def __exit__(self, *_exit: object) -> None:
        self.clear()

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        if self._shown:
            full = _WIDTH * self._done // self._total
            bar = f"{self._signs[0] * full}{self._signs[1] * (_WIDTH - full)} {self._done}/{self._total}"
            if 0 < self._done < self._total:
                left = round((time.monotonic() - self._started) * (self._total - self._done) / self._done)
                clock = f"{left // 60}:{left % 60:02}"
                bar += "  " + _("{time} left", time=clock)
            bar = bar.ljust(self._drawn)
            print(f"\r{bar}", end="", file=sys.stderr, flush=True)
            self._drawn = len(bar)

    def clear(self) -> None:
        """Erase the bar, so that a line of output can be printed in its place."""
        if self._drawn:
            print(f"\r{' ' * self._drawn}\r", end="", file=sys.stderr, flush=True)
        self._drawn = 0

"""A limit on how often something may happen."""

from collections import deque

import trio


class Rate:
    def __init__(self, most: int, seconds: float) -> None:
        self._times: deque[float] = deque(maxlen=most)
        self._seconds = seconds

    def admits(self) -> bool:
        """Return whether one more event is within the limit, and count it if so."""
        now = trio.current_time()
        if len(self._times) == self._times.maxlen and now - self._times[0] < self._seconds:
            return False
        self._times.append(now)
        return True

"""How long nothing has come over a link. Every rule about silence is timed here.

Each side sends a frame every `BEAT_SECONDS`. After a short silence, both try to make a new link, and keep the
old one meanwhile. After a longer one the player is told, and in the end the link is given up.
"""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import trio

#: How often each side sends a frame. Play must be back four seconds after a change of network: two missed
#: beats show the loss, and a new link takes up to two seconds.
BEAT_SECONDS = 1
LEAST_SILENT_SECONDS = 2 * BEAT_SECONDS
#: The longest silence before we look for a new link. TCP has resent a packet four times by then.
MOST_SILENT_SECONDS = 6
#: How many recent waits between frames are remembered. Half a minute's worth shows a lossy line.
GAPS_KEPT = 30
#: After this long a silence the player is told, since by then reconnecting should have worked.
QUIET_SECONDS = 10
#: After this long a silence the link is given up. TCP has resent a packet six times by then.
DEAD_SECONDS = 22


class Silence:
    def __init__(self) -> None:
        #: When the current wait for a frame began. Infinite while we are not reading, so that no silence
        #: counts.
        self._since = math.inf
        self._gaps: deque[float] = deque(maxlen=GAPS_KEPT)
        self._frames = 0
        self._ended = False
        self._changed = trio.lowlevel.ParkingLot()

    @property
    def unusual(self) -> float:
        """How many seconds of silence suggest that this link is dead.

        A line that often stalls gets longer.
        """
        longest = max(self._gaps, default=0)
        return min(max(0.5 + 1.5 * longest, LEAST_SILENT_SECONDS), MOST_SILENT_SECONDS)

    @contextmanager
    def until_a_frame(self) -> Iterator[None]:
        self._since = trio.current_time()
        try:
            yield
            self._gaps.append(trio.current_time() - self._since)
            self._frames += 1
            self._changed.unpark_all()
        finally:
            self._since = math.inf

    def end(self) -> None:
        """Wake every task that is waiting for a frame or a silence, because the link is closed."""
        self._ended = True
        self._changed.unpark_all()

    async def lasts(self, seconds: float | None = None) -> None:
        """Return once no frame has come for `seconds` (by default `self.unusual`), or the link has closed."""
        while await self.frame_comes_within(seconds):
            pass

    async def frame_comes_within(self, seconds: float | None = None) -> bool:
        """Whether a frame comes before the silence has lasted `seconds` (by default `self.unusual`)."""
        frames = self._frames
        while not self._ended and self._frames == frames:
            deadline = self._since + (seconds or self.unusual)
            if trio.current_time() >= deadline:
                return False
            await self._sleep(min(deadline, trio.current_time() + BEAT_SECONDS))
        return not self._ended

    async def _sleep(self, due: float) -> None:
        """Sleep until the time `due`, or until a frame comes.

        Time for which this program was suspended does not count as the peer's silence.
        """
        with trio.move_on_at(due):
            await self._changed.park()
        now = trio.current_time()
        if now - due > BEAT_SECONDS and self._since < now:
            self._since = now

"""A limit on incoming connections that have not been let in yet."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from p2p_chicago.net.link.frames import LinkLost

MOST_PENDING = 100


class PendingConnections:
    """A bounded set of connections. When full, it drops the oldest one from the busiest source.

    Turning newcomers away instead would let a stranger lock the friend out with idle connections.
    """

    def __init__(self) -> None:
        self._sources: dict[trio.CancelScope, str] = {}

    @contextmanager
    def place(self, source: str) -> Iterator[None]:
        """Count a connection during the block.

        Raise `LinkLost` if it is dropped to make room for a newer one.
        """
        if len(self._sources) >= MOST_PENDING:
            [(busiest, _)] = Counter(self._sources.values()).most_common(1)
            oldest = next(scope for scope, other in self._sources.items() if other == busiest)
            del self._sources[oldest]
            oldest.cancel()
        with trio.CancelScope() as scope:
            self._sources[scope] = source
            try:
                yield
            finally:
                self._sources.pop(scope, None)
        if scope.cancelled_caught:
            raise LinkLost("made way for a newer connection")

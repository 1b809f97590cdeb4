"""The opponent's seat: which player's key is our opponent, and which link leads to them.

Both players may call each other at once, which makes two links. The player with the lower key alone chooses
between them, by never finishing an outgoing and an incoming handshake at the same time. A side that gets a
new link cancels every other handshake that is under way.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.link.link import Link
from p2p_chicago.net.local_peer import LocalPeer


class OpponentsSeat:
    def __init__(self, local: LocalPeer, nursery: trio.Nursery, on_link: Callable[[Link], None]) -> None:
        self._local = local
        self._nursery = nursery
        self._on_link = on_link
        self.holder = local.expected
        #: The latest link, whether or not it is still open.
        self.link: Link | None = None
        #: The random id of the opponent's running program, as sent in the handshake of `link`.
        self.program_nonce: str | None = None
        #: The keys let in with no invite and no question: ours, the friend we expect, and any let in before.
        self.trusted = {local.identity.key, *([local.expected] if local.expected else [])}
        self._choosing = defaultdict[str, trio.Lock](trio.Lock)
        self._rivals: set[trio.CancelScope] = set()
        self._waiting: Link | ChicagoError | None = None
        self._arrived = trio.lowlevel.ParkingLot()

    def choosing(self, key: str | None) -> AbstractAsyncContextManager[None]:
        """A lock to hold over the last step of a handshake with `key`, so that only one finishes at a time.

        Only the side with the lower key really locks.
        """
        return self._choosing[key] if key and self._local.identity.key < key else nullcontext()

    @contextmanager
    def until_taken(self) -> Iterator[trio.CancelScope]:
        """Cancel the block when a new link to the opponent is accepted."""
        with trio.CancelScope() as scope:
            self._rivals.add(scope)
            try:
                yield scope
            finally:
                self._rivals.remove(scope)

    def take(self, link: Link, program_nonce: str) -> None:
        self.drop_link()
        self.holder = link.peer.key
        self.link = link
        self.program_nonce = program_nonce
        self.trusted.add(link.peer.key)
        for scope in self._rivals:
            scope.cancel()
        self._on_link(link)

    def drop_link(self) -> None:
        if self.link and not self.link.closed:
            self.link.give_up()
            self._nursery.start_soon(self.link.aclose)

    def free(self) -> bool:
        """Forget the opponent so that another may join, and return whether we did.

        We do not while their link is open, or if they are the one friend whom we expect.
        """
        if self.link is None or not self.link.closed or self.holder == self._local.expected:
            return False
        self.holder = None
        self.program_nonce = None
        return True

    def hand_over(self, outcome: Link | ChicagoError) -> None:
        """Give the session a newly accepted link, or the error that explains why none will come."""
        self._waiting = outcome
        self._arrived.unpark_all()

    def untaken(self) -> Link | None:
        return self._waiting if isinstance(self._waiting, Link) else None

    async def next_link(self) -> Link:
        await trio.lowlevel.checkpoint()
        while self._waiting is None:
            await self._arrived.park()
        outcome = self._waiting
        self._waiting = None
        if isinstance(outcome, ChicagoError):
            raise outcome
        return outcome

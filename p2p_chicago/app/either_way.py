"""Reaching one friend by several ways at once, each of which listens or dials."""

import random

import trio
from msgspec import Struct

from p2p_chicago.net.link import Connector, Link
from p2p_chicago.net.tasks import background
from p2p_chicago.storage.game_meta import ResumeInfo

#: Two links that come this close together have crossed. A later one means that the first is dead.
CROSSING_SECONDS = 5
#: Of one way that dials over the next, since both may lead to the same table.
HEAD_START_SECONDS = 2
#: A link by a later way waits for the first way's. If each friend took the call that they answered, and so
#: gave up their own, both links would die.
HOLD_SECONDS = 1
#: Should both die all the same, the next calls are spread, and widely enough for one to outlast a hold.
SPREAD_SECONDS = 3


class Way(Struct, frozen=True):
    connector: Connector
    #: How to take this way again.
    info: ResumeInfo

    @property
    def dials(self) -> bool:
        return self.info.command == "join"


class EitherWay:
    """A connector. Of links that cross it keeps the first way's, which both friends list first."""

    def __init__(self, ways: list[Way], nursery: trio.Nursery) -> None:
        self._ways = ways
        #: The latest link that was kept, its way, and when it came.
        self._kept: tuple[Link, Way, float] | None = None
        self._taken: Link | None = None
        self._arrived = trio.lowlevel.ParkingLot()
        self._nursery, self._info = nursery, ways[0].info
        for way in ways:
            if not way.dials:
                nursery.start_soon(self._listen, way)

    def latest_way(self) -> ResumeInfo:
        return self._info

    async def next_link(self) -> Link:
        async with background() as nursery:
            for index, way in enumerate(way for way in self._ways if way.dials):
                nursery.start_soon(self._dial, way, index * HEAD_START_SECONDS)
            while not self._kept or self._kept[0] is self._taken:
                await self._arrived.park()
            with trio.move_on_after(HOLD_SECONDS):
                while self._is_held(*self._kept[:2]):
                    await self._arrived.park()
        link, way, _ = self._kept
        self._taken, self._info = link, way.info
        return link

    def free_seat(self) -> None:
        """The seat is the friend's alone."""

    def _is_held(self, link: Link, way: Way) -> bool:
        """Calls in one direction come together only at a relay, where both were waiting. Elsewhere a hold
        would let our second call reach the same table, and be announced there as another player."""
        first = self._ways[0]
        return way is not first and (way.dials != first.dials or link.via == "relay")

    async def _listen(self, way: Way) -> None:
        """All the time, so that a link which crosses one that we dialled is seen."""
        while True:
            self._offer(way, await way.connector.next_link())

    async def _dial(self, way: Way, delay: float) -> None:
        if self._kept and self._kept[1] is not way:
            await self._kept[0].wait_closed()
        if self._kept and trio.current_time() - self._kept[2] < CROSSING_SECONDS:
            delay += random.uniform(0, SPREAD_SECONDS)
        await trio.sleep(delay)
        self._offer(way, await way.connector.next_link())

    def _offer(self, way: Way, link: Link) -> None:
        now = trio.current_time()
        if self._kept and not self._kept[0].closed:
            old, old_way, since = self._kept
            if now - since < CROSSING_SECONDS and self._ways.index(old_way) < self._ways.index(way):
                self._nursery.start_soon(link.aclose)
                return
            self._nursery.start_soon(old.aclose)
        self._kept = link, way, now
        self._nursery.start_soon(_close_at_the_end, link)
        self._arrived.unpark_all()


async def _close_at_the_end(link: Link) -> None:
    """The player may leave before the session has taken it."""
    async with link:
        await link.wait_closed()

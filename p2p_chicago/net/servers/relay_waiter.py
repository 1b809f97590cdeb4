"""Waiting at relays to be called."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import trio

from p2p_chicago.log import log
from p2p_chicago.net.notice_limit import Notify
from p2p_chicago.net.retry import LONGEST_SERVER_PAUSE, BackOff, again_after_changes
from p2p_chicago.net.servers.relay import WAIT_SECONDS, Dropped, Relay, gave_up, patience
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.unreachable import SEE_DOCTOR, OwnNetwork, Unreachable
from p2p_chicago.net.tasks import background, closed_on_error, contained
from p2p_chicago.text import Text

#: A connection that stays open this long counts as working: a relay rejects a bad request at once, and says
#: nothing to a good one.
KEPT_SECONDS = 1
#: How many hang-ups in a row mark a relay as down. One is normal: once two players have met, the relay closes
#: their spare connections.
DROPS_TO_WARN = 2


class RelayWaiter:
    """Keeps one connection waiting at each relay, and warns the player when no relay works."""

    def __init__(
        self,
        relays: list[Relay],
        request: bytes,
        answer: Callable[[trio.abc.Stream, Address], None],
        notify: Notify,
    ) -> None:
        self._relays = relays
        self._request = request
        self._answer = answer
        self._notify = notify
        self._down: dict[Relay, Unreachable] = {}
        self._drops = Counter[Relay]()

    async def run(self) -> None:
        """Wait at the relays. Return only if there are none, or our time limit has run out at all of them."""
        if self._relays:
            await again_after_changes(partial(self._wait_at_each, trio.current_time()))
            self._notify(gave_up(), warning=True)

    async def _wait_at_each(self, since: float) -> None:
        async with trio.open_nursery() as nursery:
            for relay in self._relays:
                nursery.start_soon(self._wait_at, relay, since)

    async def _wait_at(self, relay: Relay, since: float) -> None:
        with trio.move_on_at(since + patience(relay.address)), contained("waiting at a relay"):
            await self._keep_waiting(relay)
        log("route", "relay", relay.address, "given up")

    async def _keep_waiting(self, relay: Relay) -> None:
        back_off = BackOff(LONGEST_SERVER_PAUSE)
        while True:
            try:
                await self._wait_once(relay, back_off)
            except Unreachable as failure:
                self._note_failure(relay, failure)
            await back_off.pause(self._down.get(relay))

    async def _wait_once(self, relay: Relay, back_off: BackOff) -> None:
        async def note_if_kept() -> None:
            await trio.sleep(KEPT_SECONDS)
            self._note_working(relay)
            # Only a connection that lasts resets the back-off. Otherwise a relay that joined us to somebody
            # at once, every time, would be called in a tight loop.
            back_off.reset()

        stream = await relay.dial()
        log("route", "relay", relay.address, "waiting")
        with trio.move_on_after(WAIT_SECONDS) as wait:
            async with closed_on_error(stream), background() as nursery:
                nursery.start_soon(note_if_kept)
                await relay.pair(stream, self._request)
            self._note_working(relay)
            self._answer(stream, relay.last_reached)
        if wait.cancelled_caught:
            relay.prefer_websocket()

    @property
    def _all_down(self) -> bool:
        return len(self._down) == len(self._relays)

    def _note_failure(self, relay: Relay, failure: Unreachable) -> None:
        log("route", "relay", relay.address, "failed:", failure.text)
        self._drops[relay] += isinstance(failure, Dropped)
        if isinstance(failure, Dropped) and self._drops[relay] < DROPS_TO_WARN:
            return
        told = self._all_down
        self._down[relay] = failure
        if self._all_down and not told:
            own = [each for each in self._down.values() if isinstance(each, OwnNetwork)]
            why = own[0].in_full if own else Text("{lines} {line}", lines=failure.in_full, line=SEE_DOCTOR)
            self._notify(why, warning=True)

    def _note_working(self, relay: Relay) -> None:
        if self._all_down:
            self._notify(Text("The relay {address} works again.", address=relay.address))
        self._down.pop(relay, None)
        self._drops[relay] = 0

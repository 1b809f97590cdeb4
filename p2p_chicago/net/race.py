"""Trying every route to the host at once, and keeping the first on which the host proves their key."""

import math
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import trio
from msgspec import Struct

from p2p_chicago.errors import ChicagoError
from p2p_chicago.log import log
from p2p_chicago.net import tls
from p2p_chicago.net.address import Address
from p2p_chicago.net.handshake import HANDSHAKE_SECONDS, GuestHandshake
from p2p_chicago.net.handshake_messages import Refused, Trust
from p2p_chicago.net.invite import Invite, Route
from p2p_chicago.net.link import LinkLost, Peer
from p2p_chicago.net.local_peer import LocalPeer
from p2p_chicago.net.no_route import GaveUp, HostAbsent, SeatRefused, broken, explain, silent, somebody_else
from p2p_chicago.net.retry import LONGEST_PAUSE, LONGEST_SERVER_PAUSE, BackOff, again_after_changes
from p2p_chicago.net.routes.proxy import Proxy
from p2p_chicago.net.routes.relay import WAIT_SECONDS, Dropped, Relay, patience, request
from p2p_chicago.net.routes.tcp_dial import dial
from p2p_chicago.net.routes.unreachable import Unreachable, timed_out
from p2p_chicago.net.tasks import Attempt, closed_on_error, first_success

#: The head start of each route over the next, and of the last direct one over the relays.
STAGGER_SECONDS = 0.25
RELAY_DELAY_SECONDS = 0.5
#: A relay may pair us with a connection that the host left behind on another network, which uses that one
#: up. So we ask again if the host is slow to answer, and keep the first in case it is only slow.
STALE_SECONDS = 1.5
PAIRINGS = 3
#: A first try that is not paired by then goes on by WebSocket as well.
WEBSOCKET_SECONDS = 3

T = TypeVar("T")


class Reached(Struct, frozen=True):
    """The host has proved their key. Only one of these goes on to ask for the seat."""

    shake: GuestHandshake
    route: Route


async def _discard(result: Reached | ChicagoError) -> None:
    if isinstance(result, Reached):
        await trio.aclose_forcefully(result.shake.stream)


class Race:
    """`judge` says how far a host is trusted, or None if it is the wrong one."""

    def __init__(
        self,
        local: LocalPeer,
        target: Invite | Address,
        proxy: Proxy | None,
        judge: Callable[[Peer], Trust | None],
    ) -> None:
        self._local, self._proxy, self._judge = local, proxy, judge
        self._routes = target.routes if isinstance(target, Invite) else (Route(target),)
        self._relays = {route: Relay(route, proxy) for route in self._routes if route.relayed}
        invites = local.relay_invites(target) if isinstance(target, Invite) else []
        self._requests = [request(invite, "guest") for invite in invites]

    async def once(self) -> Reached:
        """Raise why, if every route fails."""
        attempts = self._attempts(partial(self._try, seconds=HANDSHAKE_SECONDS), RELAY_DELAY_SECONDS)
        attempts += [
            (WEBSOCKET_SECONDS, partial(self._try_websocket, route))
            for route, relay in self._relays.items()
            if relay.ports[1:]
        ]
        return await first_success(attempts, _discard, explain)

    async def until_reached(self, report: Callable[[ChicagoError], None], since: float) -> Reached:
        """Try each route again and again, at its own pace, while a host that we know is away.

        `report` hears why, whenever every route has failed, and may raise. Waiting began at `since`.
        """
        failures: dict[Route, ChicagoError] = {}
        for relay in self._relays.values():
            relay.prefer_websocket()

        async def keep_trying(route: Route, line: bytes) -> Reached | ChicagoError:
            back_off = BackOff(LONGEST_SERVER_PAUSE if route.relayed else LONGEST_PAUSE)
            seconds = float(HANDSHAKE_SECONDS)
            with trio.move_on_at(since + (patience(route.address) if route.relayed else math.inf)):
                while True:
                    try:
                        return await self._try(route, line, seconds)
                    except ChicagoError as failure:
                        failures[route] = failure
                    if len(failures) == len(set(self._routes)):
                        try:
                            report(explain([failures[route] for route in self._routes]))
                        except ChicagoError as final:
                            return final  # Raising would end this route alone.
                    # A relay holds our connection until the host comes: there is no need to keep asking.
                    seconds = WAIT_SECONDS
                    if isinstance(failures[route], HostAbsent):
                        back_off.reset()
                    await back_off.pause(failures[route])
            log("route", "relay", route.address, "given up")
            report(GaveUp())
            raise GaveUp

        race = partial(first_success, self._attempts(keep_trying, STAGGER_SECONDS), _discard)
        result = await again_after_changes(race, _discard)
        if isinstance(result, ChicagoError):
            raise result
        return result

    def _attempts(
        self, attempt: Callable[[Route, bytes], Awaitable[T]], relay_delay: float
    ) -> list[Attempt[T]]:
        """A relay is asked under each token at once."""
        direct = [
            (STAGGER_SECONDS, partial(attempt, route, b"")) for route in self._routes if not route.relayed
        ]
        relayed = [partial(attempt, route, line) for line in self._requests for route in self._relays]
        return [
            *direct,
            *((STAGGER_SECONDS if index else relay_delay, each) for index, each in enumerate(relayed)),
        ]

    async def _try_websocket(self, route: Route) -> Reached:
        self._relays[route].prefer_websocket()
        return await self._try(route, self._requests[0], HANDSHAKE_SECONDS - WEBSOCKET_SECONDS)

    async def _try(self, route: Route, line: bytes, seconds: float) -> Reached:
        kind = "relay" if route.relayed else "direct"
        log("route", kind, route.address, "trying")
        try:
            reached = await (self._by_relay(route, line, seconds) if route.relayed else self._directly(route))
        except ChicagoError as failure:
            log("route", kind, route.address, "failed:", failure.text)
            raise
        except trio.Cancelled:
            log("route", kind, route.address, "dropped")
            raise
        log("route", kind, route.address, "reached the host")
        return reached

    async def _directly(self, route: Route) -> Reached:
        too_slow = timed_out(route.address)
        with trio.move_on_after(HANDSHAKE_SECONDS):
            stream = await dial(route.address, self._proxy)
            too_slow = silent(route.address)
            return await self._challenge(stream, route)
        raise too_slow

    async def _by_relay(self, route: Route, line: bytes, seconds: float, pairings: int = PAIRINGS) -> Reached:
        async def challenge() -> Reached:
            with trio.move_on_after(HANDSHAKE_SECONDS):
                return await self._challenge(stream, Route(self._relays[route].last_reached, relayed=True))
            raise HostAbsent(route.address)

        again = partial(self._by_relay, route, line, HANDSHAKE_SECONDS, pairings - 1)
        try:
            stream = await self._pair(self._relays[route], line, seconds)
        except Dropped:
            if pairings == 1:
                raise
            return await again()
        attempts: list[Attempt[Reached]] = [(0.0, challenge), (STALE_SECONDS, again)]
        return await first_success(attempts[:pairings], _discard)

    async def _pair(self, relay: Relay, line: bytes, seconds: float) -> trio.abc.Stream:
        too_slow: Unreachable = relay.down(timed_out(relay.address))
        with trio.move_on_after(seconds):
            stream = await relay.dial()
            too_slow = HostAbsent(relay.address)
            async with closed_on_error(stream):
                await relay.pair(stream, line)
            return stream
        relay.prefer_websocket()
        raise too_slow

    async def _challenge(self, stream: trio.abc.Stream, route: Route) -> Reached:
        try:
            async with closed_on_error(stream):
                shake = GuestHandshake(*await tls.connect(stream), self._local)
                trust = self._judge(await shake.greet())
                if trust is None:
                    raise somebody_else(route.address)
                await shake.challenge(trust)
        except Refused as refusal:
            raise SeatRefused(refusal.reason) from None
        except LinkLost as error:
            raise broken(route.address, error) from None
        return Reached(shake, route)

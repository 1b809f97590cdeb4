"""Trying every route to the host at once, and keeping the first that answers as it should.

Direct routes get a short head start, and are faster anyway wherever they work. Each route runs the handshake
until the host has proved its key, without saying who we are. The first to get there wins and the others are
dropped, so that we ask to be let in on one connection only.
"""

import math
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import trio
from msgspec import Struct

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.log import log
from p2p_chicago.net.guest.no_route import (
    GaveUp,
    HostAbsent,
    broken,
    explain,
    not_this_invite,
    silent,
    somebody_else,
)
from p2p_chicago.net.invite import Invite, Route
from p2p_chicago.net.link import tls
from p2p_chicago.net.link.handshake import HANDSHAKE_SECONDS, GuestHandshake
from p2p_chicago.net.link.handshake_messages import Refused
from p2p_chicago.net.link.link import LinkLost
from p2p_chicago.net.link.pair_secret import pair_secret
from p2p_chicago.net.local_peer import LocalPeer
from p2p_chicago.net.retry import LONGEST_PAUSE, LONGEST_SERVER_PAUSE, BackOff, again_after_changes
from p2p_chicago.net.servers.relay import (
    WAIT_SECONDS,
    Dropped,
    Relay,
    Relays,
    invite_request,
    pair_request,
    patience,
)
from p2p_chicago.net.sockets.tcp_dial import dial
from p2p_chicago.net.sockets.unreachable import Unreachable, timed_out
from p2p_chicago.net.tasks import Contender, closed_on_error, first_success

#: The delay between starting one direct route and the next: enough to connect within one home.
STAGGER_SECONDS = 0.05
#: The delay between starting the last direct route and the first relay. It can be short, since a relay needs
#: five more round trips anyway.
RELAY_DELAY_SECONDS = 0.1
#: The head start of each relay over the next (RFC 8305), so that the second relay is seldom called.
RELAY_STAGGER_SECONDS = 0.25
#: A relay may pair us with a dead connection that the host left behind on another network. So if the host is
#: silent this long (four usual round trips), we ask for another pairing, and keep the first in case the host
#: is only slow.
STALE_SECONDS = 1.5
PAIRINGS = 3
#: If a relay has not connected us to the host in this time, we also try it over its WebSocket.
WEBSOCKET_SECONDS = 3

T = TypeVar("T")


class Credentials(Struct, frozen=True):
    """What we know about the host that we call. Both fields are None if we only have an address."""

    invite: Invite | None = None
    #: The host's public key, if we have met them. Their key and ours give a secret that only we two know.
    friend: str | None = None

    def admits(self, key: str) -> bool:
        return (
            key == self.friend
            if self.friend or not self.invite
            else fingerprint(key) == self.invite.fingerprint
        )


class Reached(Struct, frozen=True):
    """A host has answered. They have also proved their key, unless we called with only an address."""

    shake: GuestHandshake
    route: Route


async def _discard(result: Reached | ChicagoError) -> None:
    if isinstance(result, Reached):
        await trio.aclose_forcefully(result.shake.stream)


class Race:
    def __init__(
        self, local: LocalPeer, routes: list[Route], relays: Relays, credentials: Credentials
    ) -> None:
        self.proxy = relays.proxy
        self._local = local
        self._routes = routes
        self._relays = {route: relays[route] for route in routes if route.relayed}
        self._credentials = credentials
        self._pair_secret = pair_secret(local.identity, credentials.friend) if credentials.friend else None

    async def once(self) -> Reached:
        """Try each route once. If all fail, raise an error that explains why."""
        attempts = self._attempts(partial(self._try, seconds=HANDSHAKE_SECONDS))
        attempts += [
            (WEBSOCKET_SECONDS, partial(self._try_websocket, route))
            for route, relay in self._relays.items()
            if relay.ports[1:]
        ]
        return await first_success(attempts, _discard, explain)

    async def until_reached(self, report: Callable[[ChicagoError], None], since: float) -> Reached:
        """Retry each route, each at its own pace, until a known host answers.

        Whenever every route has failed, `report` is called with the reason, and may raise to stop us. `since`
        is the time at which the waiting began.
        """
        failures: dict[Route, ChicagoError] = {}

        async def keep_trying(route: Route) -> Reached | ChicagoError:
            back_off = BackOff(LONGEST_SERVER_PAUSE if route.relayed else LONGEST_PAUSE)
            seconds = float(HANDSHAKE_SECONDS)
            with trio.move_on_at(since + (patience(route.address) if route.relayed else math.inf)):
                while True:
                    try:
                        return await self._try(route, seconds)
                    except ChicagoError as failure:
                        failures[route] = failure
                    if len(failures) == len(set(self._routes)):
                        try:
                            report(explain([failures[route] for route in self._routes]))
                        except ChicagoError as final:
                            # The error is returned, which stops the whole race. Raising it would stop only
                            # this route.
                            return final
                    # Later tries wait longer, since a relay holds our connection open until the host comes.
                    seconds = WAIT_SECONDS
                    if isinstance(failures[route], HostAbsent):
                        back_off.reset()
                    await back_off.pause(failures[route])
            log("route", "relay", route.address, "given up")
            report(GaveUp())
            raise GaveUp

        race = partial(first_success, self._attempts(keep_trying), _discard)
        result = await again_after_changes(race, _discard)
        if isinstance(result, ChicagoError):
            raise result
        return result

    def _attempts(self, attempt: Callable[[Route], Awaitable[T]]) -> list[Contender[T]]:
        attempts: list[Contender[T]] = [
            (STAGGER_SECONDS, partial(attempt, route)) for route in self._routes if not route.relayed
        ]
        for index, route in enumerate(self._relays):
            attempts.append(
                (RELAY_STAGGER_SECONDS if index else RELAY_DELAY_SECONDS, partial(attempt, route))
            )
        return attempts

    async def _try_websocket(self, route: Route) -> Reached:
        self._relays[route].prefer_websocket()
        return await self._try(route, HANDSHAKE_SECONDS - WEBSOCKET_SECONDS)

    async def _try(self, route: Route, seconds: float) -> Reached:
        kind = "relay" if route.relayed else "direct"
        log("route", kind, route.address, "trying")
        try:
            reached = await (self._by_relay(route, seconds) if route.relayed else self._directly(route))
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
            stream = await dial(route.address, self.proxy)
            too_slow = silent(route.address)
            return await self._challenge(stream, route)
        raise too_slow

    async def _by_relay(self, route: Route, seconds: float, pairings: int = PAIRINGS) -> Reached:
        async def challenge() -> Reached:
            with trio.move_on_after(HANDSHAKE_SECONDS):
                return await self._challenge(stream, Route(self._relays[route].last_reached, relayed=True))
            raise HostAbsent(route.address)

        again = partial(self._by_relay, route, HANDSHAKE_SECONDS, pairings - 1)
        try:
            stream = await self._pair(self._relays[route], seconds)
        except Dropped:
            if pairings == 1:
                raise
            return await again()
        attempts: list[Contender[Reached]] = [(0.0, challenge), (STALE_SECONDS, again)]
        return await first_success(attempts[:pairings], _discard)

    async def _pair(self, relay: Relay, seconds: float) -> trio.abc.Stream:
        too_slow: Unreachable = relay.down(timed_out(relay.address))
        with trio.move_on_after(seconds):
            stream = await relay.dial()
            too_slow = HostAbsent(relay.address)
            async with closed_on_error(stream):
                await relay.pair(stream, self._relay_request())
            return stream
        relay.prefer_websocket()
        raise too_slow

    def _relay_request(self) -> bytes:
        if invite := self._credentials.invite:
            return invite_request(invite, "guest")
        assert self._pair_secret, "a bare address names no relay"
        return pair_request(self._pair_secret, "guest")

    async def _challenge(self, stream: trio.abc.Stream, route: Route) -> Reached:
        invite = self._credentials.invite
        try:
            async with closed_on_error(stream):
                shake = GuestHandshake(*await tls.connect(stream), self._local)
                await shake.call(invite.token if invite else None, self._pair_secret)
                if shake.host_key and not self._credentials.admits(shake.host_key):
                    raise somebody_else(route.address)
        # A refusal is not signed, so it fails only this route: another may reach the real host.
        except Refused:
            raise (not_this_invite if invite else somebody_else)(route.address) from None
        except LinkLost as error:
            raise broken(route.address, error) from None
        return Reached(shake, route)

"""The connector between two computers: it gets the first link, and a new one after each loss.

The first link comes from a guest who joins us, or from our call to a host. If each player types the other's
code, either may come first. From then on we know the friend's key. Whenever the link is lost or silent we
look for the friend, using the pair secret that our two keys share: at the relays of our last meeting, at the
port on which we have hosted them, and at the addresses where we have joined them. `meet` and `resume` begin
with that search. The search restarts whenever a link is made or lost.
"""

import math
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import trio
from msgspec import structs

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.log import log
from p2p_chicago.net.direct.leave_relay import LinkMover
from p2p_chicago.net.guest.dialer import Dialer, routes_to_dial, target_of
from p2p_chicago.net.guest.no_route import GaveUp
from p2p_chicago.net.guest.race import Credentials, Race
from p2p_chicago.net.host.admission import Admission
from p2p_chicago.net.host.listener import Listener, open_listener, relays_of
from p2p_chicago.net.invite import Invite, Route
from p2p_chicago.net.link.handshake import HANDSHAKE_SECONDS
from p2p_chicago.net.link.link import Link
from p2p_chicago.net.link.opponents_seat import OpponentsSeat
from p2p_chicago.net.link.pair_secret import pair_secret
from p2p_chicago.net.local_peer import LocalPeer
from p2p_chicago.net.retry import LONGEST_SERVER_PAUSE, BackOff
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.servers import operators
from p2p_chicago.net.servers.code import Code, server_of
from p2p_chicago.net.servers.mailbox_connection import mailbox_servers
from p2p_chicago.net.servers.relay import Relays, pair_request
from p2p_chicago.net.servers.relay_waiter import RelayWaiter
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.proxy import proxy_of
from p2p_chicago.net.sockets.websocket import WebServer
from p2p_chicago.net.tasks import background
from p2p_chicago.text import Text

#: How long to call a known friend by their invite alone, before also looking for them by our shared secret. A
#: host who is waiting has answered by then, on all but the slowest lines.
TABLE_SECONDS = 2


class Switchboard:
    """The `Connector` over a network. It listens, dials and waits at relays to reach one opponent."""

    def __init__(self, local: LocalPeer, latest: RouteOptions, nursery: trio.Nursery) -> None:
        # Going direct would show the address that a proxy or `direct: false` hides, so it is not offered.
        self._local = structs.replace(local, direct=not (latest.proxy or latest.relay_only))
        self._nursery = nursery
        self._seat = OpponentsSeat(self._local, nursery, self._on_link)
        self._admission = Admission(self._local, self._seat, nursery)
        self._relays = Relays(proxy_of(latest))
        self._mover = LinkMover(nursery, self._local)
        self.listener: Listener | None = None
        #: The options given to `open`, updated with the port really bound, and with the invite in place of a
        #: code.
        self._opened: list[RouteOptions] = []
        #: The options of the call to a host now under way, and those by which each key was reached.
        self._calling: RouteOptions | None = None
        self._called: dict[str, RouteOptions] = {}
        self._friend = local.expected
        self._wanted = True
        self._round = trio.CancelScope()
        self._back_off = BackOff(LONGEST_SERVER_PAUSE)
        self._linked_at = -math.inf

    @property
    def ways(self) -> list[RouteOptions]:
        """The sets of options by which to reconnect to the latest opponent.

        The first names the relays to use.
        """
        called = self._called.get(self._friend or "")
        return [called, *(way for way in self._opened if way.address is None)] if called else self._opened

    async def next_link(self) -> Link:
        link = await self._seat.next_link()
        self._mover.watch(link, _mailboxes(self.ways[0]), self.listener.bound if self.listener else [])
        return link

    def free_seat(self) -> None:
        if self._seat.free() and self.listener:
            self.listener.open_table()
            self._round.cancel()

    def stop_looking(self) -> None:
        if self._seat.link and not self._seat.link.closed:  # The friend has already reconnected.
            return
        self._wanted = False
        self._round.cancel()

    async def call(self, routes: RouteOptions) -> None:
        """Call a host, while still accepting guests if we host too. Return once either gives a link."""
        with self._seat.until_taken():
            await self._call(await self._trade_code(routes))

    async def open(self, ways: list[RouteOptions], stack: AsyncExitStack, *, fresh: bool) -> None:
        """Start listening or calling for each of `ways`.

        Only the first must work: the other is a fallback.
        """
        for way in ways:
            try:
                self._opened.append(await self._open_way(way, stack))
            except ChicagoError as error:
                log("route", "not opened:", error.text.template)
                if way is ways[0]:
                    raise
        calls_first = ways[0].address is not None and (fresh or self._friend is None)
        self._nursery.start_soon(self._run, self._opened[0] if calls_first else None)
        if self._friend is None and self.listener:
            await self.listener.open_first_table()

    async def release(self) -> None:
        """Close a link that the session has not taken."""
        if link := self._seat.untaken():
            await link.aclose()

    async def _open_way(self, way: RouteOptions, stack: AsyncExitStack) -> RouteOptions:
        if way.address is None:
            opening = open_listener(self._local, way, self._admission, self._relays)
            self.listener = await stack.enter_async_context(opening)
            return self.listener.routes
        way = await self._trade_code(way)
        routes_to_dial(way)
        return way

    async def _trade_code(self, routes: RouteOptions) -> RouteOptions:
        if not isinstance(code := target_of(routes), Code):
            return routes
        from p2p_chicago.net.servers.code_guest import fetch_invite  # Slow to import.

        server = server_of(code, routes.mailbox)
        self._local.notify(Text("Looking for the table of this code..."))
        for operator in operators.OPERATORS[code.server : code.server + 1]:
            # The invite will most likely name the relay run alongside this code's server, so connect early.
            self._nursery.start_soon(self._relays[Route(operator.relay, relayed=True)].dial_ahead)
        invite = await fetch_invite(code, server, self._relays.proxy, self._local.notify, self._nursery)
        return structs.replace(routes, address=invite.encode(), internet=True)

    async def _run(self, first_call: RouteOptions | None) -> None:
        """Make `first_call`, if any, then reconnect whenever the link is lost.

        If that call fails and we know no friend to look for, the session gets the error.
        """
        try:
            if first_call and not (self._friend and isinstance(target_of(first_call), Address)):
                await self.call(first_call)
        except ChicagoError as error:
            if self._friend is None:
                self._seat.hand_over(error)
        await self._keep_looking()

    async def _call(self, routes: RouteOptions) -> None:
        target = target_of(routes)
        invite = target if isinstance(target, Invite) else None
        known = {fingerprint(key): key for key in self._local.known_keys}
        friend = self._local.expected or (known.get(invite.fingerprint) if invite else None)
        dialled = routes_to_dial(routes)
        race = Race(self._local, dialled, self._relays, Credentials(invite, friend))
        self._calling = routes
        try:
            async with background() as nursery:
                if friend and not self.listener:
                    nursery.start_soon(self._look_beyond_the_table, friend, routes)
                await Dialer(self._local, self._seat, race).call_once()
        finally:
            self._calling = None

    async def _look_beyond_the_table(self, friend: str, routes: RouteOptions) -> None:
        """Also look for a known friend by our shared secret, in case their invite is no longer open."""
        await trio.sleep(TABLE_SECONDS)
        self._seat.trusted.add(friend)
        # `_call` is calling by the invite meanwhile, and reports its own failure.
        with suppress(ChicagoError):
            await self._look_for(friend, _relays_of(routes), [], tell_why_not=False)

    def _on_link(self, link: Link) -> None:
        self._friend = link.peer.key
        if self._calling and not (link.answered and self.listener):
            self._called[link.peer.key] = self._calling
        link.their_table = link.peer.key in self._called
        self._wanted = True
        self._linked_at = trio.current_time()
        self._round.cancel()
        if self.listener:
            self.listener.close_table()

    async def _keep_looking(self) -> None:
        while True:
            with trio.CancelScope() as self._round:
                link = self._seat.link
                if link:
                    await link.silence.lasts()
                async with background() as nursery:
                    if link:
                        nursery.start_soon(self._stop_when_heard, link)
                    if self._friend and self._wanted:
                        await self._look_until_given_up(self._friend)
                    await trio.sleep_forever()

    async def _stop_when_heard(self, link: Link) -> None:
        if await link.silence.frame_comes_within(math.inf):
            self._round.cancel()

    async def _look_until_given_up(self, friend: str) -> None:
        if trio.current_time() - self._linked_at > HANDSHAKE_SECONDS:
            self._back_off.reset()
        else:  # Links that break as soon as they are made must not turn into a busy loop.
            await self._back_off.pause()
        ways = self.ways
        dialled = [route for way in ways if way.address is not None for route in routes_to_dial(way)]
        direct = [route for route in dialled if not route.relayed]
        relays = _relays_of(ways[0])
        # Failed calls are reported only if calling is our main way to reconnect, not if we wait to be called.
        calls_only = not self._answers_at_relays(friend) if relays else ways[0].address is not None
        try:
            await self._look_for(friend, relays, direct, tell_why_not=calls_only)
        except ChicagoError as error:
            self._seat.hand_over(error)
            return
        if self.listener is None:
            self._seat.hand_over(GaveUp())

    async def _look_for(
        self, friend: str, relays: list[Route], direct: list[Route], *, tell_why_not: bool
    ) -> None:
        """Try to reach `friend` by `relays` and `direct`. Return once there is no route left to try."""
        secret = pair_secret(self._local.identity, friend)
        if secret is None:
            raise BadInput(Text("The key stored for this friend is damaged. Meet again with a new code."))
        # Try each relay's WebSocket first. When reconnecting, we could not tell a firewall that silently
        # blocks the plain port from a friend who is not there yet.
        for route in relays:
            self._relays[route].prefer_websocket()
        answers = self._answers_at_relays(friend)
        routes = direct if answers else [*direct, *relays]
        waiter = RelayWaiter(
            [self._relays[route] for route in relays if answers],
            pair_request(secret, "host"),
            self._admission.answer_relayed,
            self._local.notify,
        )
        if not routes:
            await waiter.run()
            return
        race = Race(self._local, routes, self._relays, Credentials(friend=friend))
        async with background() as nursery:
            nursery.start_soon(waiter.run)
            with suppress(GaveUp):
                await Dialer(self._local, self._seat, race).keep_calling(tell_why_not=tell_why_not)
                await trio.sleep_forever()  # `_on_link` cancels this search, now that there is a link.

    def _answers_at_relays(self, friend: str) -> bool:
        """Whether we act as host at the relays, rather than as guest, when reconnecting to `friend`.

        The lower key is the host, so no role need be stored. Two terminals of one player have equal keys, and
        keep their first roles.
        """
        ours = self._local.identity.key
        return ours < friend if ours != friend else self.ways[0].address is None


def _relays_of(way: RouteOptions) -> list[Route]:
    return (
        relays_of(way) if way.address is None else [route for route in routes_to_dial(way) if route.relayed]
    )


def _mailboxes(way: RouteOptions) -> list[WebServer]:
    """The mailbox servers that we may ask for our public address."""
    if way.address is None:
        return mailbox_servers(way.mailbox) if way.internet else []
    public = any(operators.is_public(route.address) for route in _relays_of(way))
    return mailbox_servers(way.mailbox) if way.mailbox or way.internet or public else []


@asynccontextmanager
async def open_switchboard(
    local: LocalPeer, *ways: RouteOptions, fresh: bool = False
) -> AsyncIterator[Switchboard]:
    """Open a switchboard. `ways` has the latest first: one that listens, one that dials, or one of each.

    `fresh` means that the player has just given the invite, so its host may still be waiting under it.
    Whoever gets a link from `next_link` must close it.
    """
    async with AsyncExitStack() as stack:
        switchboard = Switchboard(local, ways[0], await stack.enter_async_context(background()))
        stack.push_async_callback(switchboard.release)
        await switchboard.open(list(ways), stack, fresh=fresh)
        yield switchboard

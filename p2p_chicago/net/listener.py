"""Opening a table: every route that the player asked for, behind one connector and one invite."""

import math
import re
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import trio
from msgspec import structs

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.log import log
from p2p_chicago.net.address import LAST_PORT, Address, parse_address
from p2p_chicago.net.admission import Admission
from p2p_chicago.net.direct.handover import LinkMover
from p2p_chicago.net.invite import MOST_ROUTES, TOKEN_BYTES, Invite, Route, entries_for
from p2p_chicago.net.link import Link
from p2p_chicago.net.local_peer import LocalPeer
from p2p_chicago.net.notices import Notify, tell_nobody
from p2p_chicago.net.routes import lan, operators, relay, upnp
from p2p_chicago.net.routes.mailbox import mailbox_servers, parse_mailbox
from p2p_chicago.net.routes.options import Routes
from p2p_chicago.net.routes.proxy import proxy_of
from p2p_chicago.net.routes.reach import Reach, classify_public, interfaces, worth_offering
from p2p_chicago.net.routes.relay_waiter import RelayWaiter
from p2p_chicago.net.routes.tcp_listen import (
    PortUnusable,
    accept_for_ever,
    listen,
    local_address,
    resolve_bind,
)
from p2p_chicago.net.routes.websocket import WebServer
from p2p_chicago.net.tasks import background, contained
from p2p_chicago.text import Text

SLOW_CODE_SECONDS = 3


def relays_of(routes: Routes) -> list[Route]:
    if routes.relay:
        return [relay.parse_relay(routes.relay)]
    public = operators.OPERATORS if routes.internet and not routes.mailbox else []
    return [Route(each.relay, relayed=True) for each in public]


def _mailboxes(routes: Routes) -> list[WebServer]:
    """The servers that may give us a code, and tell us our outside address."""
    return mailbox_servers(routes.mailbox) if routes.internet else []


class Listener:
    """A connector, with what to show while waiting at it."""

    def __init__(
        self,
        admission: Admission,
        notify: Notify,
        mover: LinkMover,
        routes: Routes,
        invite: Invite,
        reach: dict[Route, Reach],
    ) -> None:
        self._admission, self._mover = admission, mover
        #: With the real port and token, so that hosting with it again keeps the invite good.
        self.routes = routes
        #: 0 when only a relay is offered.
        self.port = 0 if routes.relay_only else routes.local_port
        self.invite = invite.encode()
        #: None unless one was asked for, and works just now.
        self.code: str | None = None
        self.own_mailbox = parse_mailbox(routes.mailbox).url if routes.mailbox else None
        #: Called when the code is replaced or withdrawn while the seat is free.
        self.on_new_code: Callable[[], None] = lambda: None
        self.offered = tuple((str(route.address), _label(route, reach[route])) for route in invite.routes)
        self.advice = None if Reach.INTERNET in reach.values() else _advice(set(reach.values()), routes)
        self._proxy = proxy_of(routes)
        self._relays = [relay.Relay(route, self._proxy) for route in invite.routes if route.relayed]
        self._waiting = trio.CancelScope()
        self._tell = notify
        self._last_notice: Text | None = None
        self._link: Link | None = None
        self._linked = trio.lowlevel.ParkingLot()
        self._seat_freed = trio.Event()

    async def next_link(self) -> Link:
        self._link = await self._admission.next_link()
        self._mover.watch(self._link)
        self._last_notice = None
        self._linked.unpark_all()
        if self._seat_freed.is_set():
            self._seat_freed = trio.Event()
        return self._link

    def free_seat(self) -> None:
        self._admission.free_seat()
        if self._link and self._link.closed:
            self._seat_freed.set()

    async def wait_at_relays(
        self, local: LocalPeer, invite: Invite, answer: Callable[[trio.abc.Stream, Address], None]
    ) -> None:
        """Whenever there is no link or it is silent, and only then."""
        relays = self._relays

        async def wait() -> None:
            async with trio.open_nursery() as nursery:
                for index, each in enumerate(local.relay_invites(invite)):
                    # The relays are the same for each token: their troubles are told once.
                    notify = self._notify if index == 0 else tell_nobody
                    nursery.start_soon(RelayWaiter(relays, relay.request(each, "host"), answer, notify).run)

        async def stop_when_heard(link: Link, scope: trio.CancelScope) -> None:
            if await link.is_alive(math.inf):
                scope.cancel()

        while relays:
            if self._link or local.expected:  # No code will tell us that a guest is late.
                for each in relays:
                    each.prefer_websocket()
            async with background() as nursery:
                if self._link:
                    nursery.start_soon(stop_when_heard, self._link, nursery.cancel_scope)
                self._waiting = nursery.cancel_scope
                nursery.start_soon(wait)
                await self._linked.park()
            if self._link:
                local = structs.replace(local, by_invite=True)  # There may now be a game to resume.
            link = None
            while self._link and link is not self._link:
                link = self._link
                await link.wait_silent()

    async def offer_codes(self, answered: trio.Event) -> None:
        """Whenever the seat is free. `answered` is set once there is a first code, or word of none."""
        from p2p_chicago.net.routes.code_host import CodeOffer  # Slow to import.

        def show(code: str | None) -> None:
            answered.set()
            if code:
                self._last_notice = None
            if code != self.code:
                self.code = code
                self.on_new_code()

        async def offer() -> None:
            with contained("offering a code"):
                await CodeOffer(
                    self.invite, _mailboxes(self.routes), self._proxy, show, self._notify, self._wait_afresh
                ).run()
            show(None)

        while True:
            if self._link is None or self._link.closed:
                async with background() as nursery:
                    nursery.start_soon(offer)
                    await self._linked.park()
            await self._seat_freed.wait()
            show(None)

    def _wait_afresh(self) -> None:
        """A guest has the invite and has not come. Our connections to the relays may lead nowhere."""
        for each in self._relays:
            each.prefer_websocket()
        self._waiting.cancel()

    def _notify(self, text: Text, *, warning: bool = False) -> None:
        """The code and the relays fail for the same reason when the fault is our own network's."""
        if text != self._last_notice:
            self._last_notice = text
            self._tell(text, warning=warning)


def check_listening(routes: Routes) -> None:
    """Raise `BadInput` for routes that are misspelt or at odds, without opening anything."""
    if not 0 <= routes.local_port <= LAST_PORT:
        raise BadInput(Text("--port takes a number from 1 to 65535, or 0 for any free port."))
    if routes.advertise:
        parse_address(routes.advertise)
    relays_of(routes)
    if routes.mailbox:
        mailbox_servers(routes.mailbox)
    if proxy_of(routes) and (routes.lan or routes.upnp):
        raise BadInput(
            Text(
                '"Local network" (--lan) and "Router" (--upnp) would go round the proxy. Do without '
                "either those or the proxy (--proxy)."
            )
        )
    if routes.relay_only and not relays_of(routes):
        raise BadInput(
            Text(
                "With direct connections off (--no-direct), there is no way in. Name a relay (--relay"
                " HOST:PORT), or host with a short code (--internet)."
            )
        )
    if routes.relay_only and (routes.lan or routes.upnp or routes.advertise):
        raise BadInput(
            Text(
                "With direct connections off (--no-direct), the table offers the relay alone. Do "
                'without "Local network" (--lan), "Router" (--upnp) and "Public address" '
                "(--advertise)."
            )
        )
    if routes.token is not None and not re.fullmatch("[0-9a-f]{2}" * TOKEN_BYTES, routes.token):
        raise BadInput(
            Text('The stored invite of this game is damaged. Meet again by "Invite somebody" (chicago host).')
        )
    if routes.upnp:
        upnp.check_installed()


@asynccontextmanager
async def open_listener(local: LocalPeer, routes: Routes) -> AsyncIterator[Listener]:
    """Listen until the block ends. Each link is its taker's to close."""
    check_listening(routes)
    token = bytes.fromhex(routes.token) if routes.token else secrets.token_bytes(TOKEN_BYTES)
    local = local.keeping_to(routes)
    admission = Admission(local, token)
    async with AsyncExitStack() as stack:
        listeners = [await stack.enter_async_context(each) for each in await _listeners(routes)]
        nursery = await stack.enter_async_context(background())

        def answer(stream: trio.abc.Stream, source: str) -> None:
            route = Text("directly from {address}", address=source)
            nursery.start_soon(admission.answer, stream, source, route, "direct")

        def answer_relayed(stream: trio.abc.Stream, address: Address) -> None:
            nursery.start_soon(admission.answer, stream, str(address), relay.through(address), "relay")

        for each in listeners:
            nursery.start_soon(accept_for_ever, each, answer)
        port = local_address(listeners[0]).port if listeners else routes.local_port
        routes = structs.replace(routes, port=port, token=token.hex())
        own = worth_offering(map(local_address, listeners), interfaces())
        reach = await _offered(nursery, local, routes, own)
        invite = Invite(fingerprint(local.identity.key), token, tuple(reach))
        for route in reach:
            log("route", "relay" if route.relayed else "direct", route.address, "offered")
        bound = [local_address(each).host for each in listeners]
        mover = LinkMover(nursery, local, "host", _mailboxes(routes), bound)
        listener = Listener(admission, local.notify, mover, routes, invite, reach)
        nursery.start_soon(listener.wait_at_relays, local, invite, answer_relayed)
        if routes.internet and not local.expected:  # An opponent who is expected already has the invite.
            answered = trio.Event()
            nursery.start_soon(listener.offer_codes, answered)
            with trio.move_on_after(SLOW_CODE_SECONDS):
                await answered.wait()
            if not answered.is_set():
                local.notify(Text("The servers are slow to give a code..."))
                await answered.wait()
        yield listener


async def _listeners(routes: Routes) -> list[trio.SocketListener]:
    if routes.relay_only:
        return []
    # Somebody behind a proxy does not want their own addresses open, or written in the invite.
    bind = routes.bind if routes.bind is not None or not routes.proxy else "localhost"
    hosts = await resolve_bind(bind)
    if routes.port is None and not routes.advertise:
        with suppress(PortUnusable):
            return listen(hosts, routes.local_port)
        return listen(hosts, 0)
    return listen(hosts, routes.local_port)


async def _offered(
    nursery: trio.Nursery, local: LocalPeer, routes: Routes, own: dict[Address, Reach]
) -> dict[Route, Reach]:
    """Start what `--lan` and `--upnp` ask for, and list every route in the order in which to try them."""
    if (routes.lan or routes.upnp) and routes.bind and set(own.values()) == {Reach.MACHINE}:
        raise BadInput(
            Text(
                '"Local network" (--lan) and "Router" (--upnp) need an address that others can reach.'
                " Do without them, or listen on every address (no --bind)."
            )
        )
    public: list[Address] = []
    if routes.advertise:
        public.append(parse_address(routes.advertise, routes.local_port))
    if routes.lan:
        nursery.start_soon(lan.announce, local.name, list(own), local.notify)
    if routes.upnp and (
        mapped := await nursery.start(upnp.keep_mapped, list(own), routes.local_port, local.notify)
    ):
        public.append(mapped)
    direct = {address: classify_public(address) for address in public} | own
    relays = {route: classify_public(route.address) for route in relays_of(routes)}
    room = MOST_ROUTES - max(sum(len(entries_for(route)) for route in relays), 1)
    return {Route(address): direct[address] for address in list(direct)[:room]} | relays


def _label(route: Route, reach: Reach) -> Text:
    return Text("relay: {reach}", reach=reach.label) if route.relayed else reach.label


def _advice(reaches: set[Reach], routes: Routes) -> Text:
    if routes.internet:
        return Text(
            "A friend elsewhere also needs a relay that they can reach: name one (--relay HOST:PORT)."
        )
    if reaches == {Reach.MACHINE}:
        return Text(
            "Only this machine can reach the table. For a friend elsewhere, check your network "
            "and any address or proxy that you set (--bind, --proxy), host with a short code "
            "(--internet), or let them host."
        )
    if Reach.CARRIER in reaches:
        return Text(
            "Your provider shares one public address among many homes. For a friend elsewhere, "
            "host with a short code (--internet), share a VPN such as Tailscale, or let them "
            "host."
        )
    return Text(
        "A friend in another home may not get through. If so, host with a short code "
        "(--internet) or through your router (--upnp), share a VPN such as Tailscale, or let "
        "them host."
    )

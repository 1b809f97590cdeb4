"""Opening a table: every route that the player asked for, behind one connector and one invite."""

import re
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import trio
from msgspec import structs

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.net.address import LAST_PORT, Address, parse_address
from p2p_chicago.net.admission import Admission
from p2p_chicago.net.invite import MOST_ROUTES, TOKEN_BYTES, Invite, Route
from p2p_chicago.net.link import Link
from p2p_chicago.net.local_peer import LocalPeer
from p2p_chicago.net.routes import lan, relay, upnp
from p2p_chicago.net.routes.options import RouteOptions
from p2p_chicago.net.routes.reach import Reach, classify_public, interfaces, worth_offering
from p2p_chicago.net.routes.tcp_dial import parse_proxy
from p2p_chicago.net.routes.tcp_listen import accept_for_ever, listen, local_address, resolve_bind
from p2p_chicago.net.tasks import background
from p2p_chicago.text import Text


class ListenOptions(RouteOptions, frozen=True, kw_only=True):
    """How to be reached this time. It is stored for `resume`, and its token is a secret."""

    bind: str | None = None
    #: None makes a fresh one.
    token: str | None = None


class Listener:
    """A connector, with what to show while waiting at it."""

    def __init__(
        self, admission: Admission, options: ListenOptions, invite: Invite, reach: dict[Route, Reach]
    ) -> None:
        self._admission = admission
        #: With the real port and token, so that hosting with it again keeps the invite good.
        self.options = options
        #: 0 when only a relay is offered.
        self.port = options.local_port if options.direct else 0
        self.invite = invite.encode()
        self.routes = tuple((str(route.address), _label(route, reach[route])) for route in invite.routes)
        self.advice = None if Reach.INTERNET in reach.values() else _advice(set(reach.values()))

    async def next_link(self) -> Link:
        return await self._admission.next_link()

    def free_seat(self) -> None:
        self._admission.free_seat()


def check_listen_options(options: ListenOptions) -> None:
    """Raise `BadInput` for options that are misspelt or at odds, without opening anything."""
    if not 0 <= options.local_port <= LAST_PORT:
        raise BadInput(Text("--port takes a number from 1 to 65535, or 0 for any free port."))
    for address in (options.advertise, options.relay):
        if address:
            parse_address(address)
    if options.proxy:
        parse_proxy(options.proxy)
        if options.lan or options.upnp:
            raise BadInput(
                Text("--lan and --upnp would go round the proxy. Leave out either those or --proxy.")
            )
    if not options.direct and not options.relay:
        raise BadInput(Text("--no-direct leaves no way in: add --relay HOST:PORT."))
    if not options.direct and (options.lan or options.upnp or options.advertise):
        raise BadInput(Text("--no-direct offers the relay alone: leave out --lan, --upnp and --advertise."))
    if options.token is not None and not re.fullmatch("[0-9a-f]{2}" * TOKEN_BYTES, options.token):
        raise BadInput(Text("The stored invite of this game is damaged. Meet again with 'chicago host'."))
    if options.upnp:
        upnp.check_installed()


@asynccontextmanager
async def open_listener(local: LocalPeer, options: ListenOptions) -> AsyncIterator[Listener]:
    """Listen until the block ends. Each link is its taker's to close."""
    check_listen_options(options)
    token = bytes.fromhex(options.token) if options.token else secrets.token_bytes(TOKEN_BYTES)
    admission = Admission(local, token)
    async with AsyncExitStack() as stack:
        listeners = [await stack.enter_async_context(each) for each in await _listeners(options)]
        nursery = await stack.enter_async_context(background())

        def answer(stream: trio.abc.Stream, source: str) -> None:
            nursery.start_soon(
                admission.answer, stream, source, Text("directly from {address}", address=source)
            )

        for listener in listeners:
            nursery.start_soon(accept_for_ever, listener, answer)
        port = local_address(listeners[0]).port if listeners else options.local_port
        options = structs.replace(options, port=port, token=token.hex())
        own = worth_offering(map(local_address, listeners), interfaces())
        reach = await _routes(nursery, local, options, own)
        invite = Invite(fingerprint(local.identity.key), token, tuple(reach))
        if options.relay:
            nursery.start_soon(_wait_at_relay, nursery, admission, invite, options.proxy)
        yield Listener(admission, options, invite, reach)


async def _listeners(options: ListenOptions) -> list[trio.SocketListener]:
    if not options.direct:
        return []
    # Somebody behind a proxy does not want their own addresses open, or written in the invite.
    bind = options.bind if options.bind is not None or not options.proxy else "localhost"
    return listen(await resolve_bind(bind), options.local_port)


async def _routes(
    nursery: trio.Nursery, local: LocalPeer, options: ListenOptions, own: dict[Address, Reach]
) -> dict[Route, Reach]:
    """Start what `--lan` and `--upnp` ask for, and list every route in the order in which to try them."""
    if (options.lan or options.upnp) and options.bind and set(own.values()) == {Reach.MACHINE}:
        raise BadInput(Text("--lan and --upnp need more than this machine's own address: leave --bind out."))
    public: list[Address] = []
    if options.advertise:
        public.append(parse_address(options.advertise, options.local_port))
    if options.lan:
        nursery.start_soon(lan.announce, local.name, list(own), local.notify)
    if options.upnp and (
        mapped := await nursery.start(upnp.keep_mapped, list(own), options.local_port, local.notify)
    ):
        public.append(mapped)
    direct = {address: classify_public(address) for address in public} | own
    routes = {Route(address): direct[address] for address in list(direct)[: MOST_ROUTES - 1]}
    if options.relay:
        address = parse_address(options.relay, relay.RELAY_PORT)
        routes[Route(address, relayed=True)] = classify_public(address)
    return routes


async def _wait_at_relay(
    nursery: trio.Nursery, admission: Admission, invite: Invite, proxy: str | None
) -> None:
    waiter = relay.RelayWaiter(invite, parse_proxy(proxy) if proxy else None, admission.notify)
    while True:
        stream = await waiter.next_guest()
        nursery.start_soon(admission.answer, stream, str(waiter.address), relay.through(waiter.address))


def _label(route: Route, reach: Reach) -> Text:
    return Text("relay: {reach}", reach=reach.label) if route.relayed else reach.label


def _advice(reaches: set[Reach]) -> Text:
    if reaches == {Reach.MACHINE}:
        return Text(
            "Only this machine can reach the table. For a friend elsewhere, check your network and any "
            "--bind or --proxy, host with --relay HOST:PORT, or let them host."
        )
    if Reach.CARRIER in reaches:
        return Text(
            "Your provider shares one public address among many homes. For a friend elsewhere, host with "
            "--relay HOST:PORT, share a VPN such as Tailscale, or let them host."
        )
    return Text(
        "A friend in another home may not get through. If so, host with --upnp or --relay HOST:PORT, "
        "share a VPN such as Tailscale, or let them host."
    )

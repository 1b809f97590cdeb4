"""Opening a table: every route that the player asked for, behind one door and one invite."""

import re
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import trio
from msgspec import Struct, structs

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.net import lan, relay, upnp
from p2p_chicago.net.address import DEFAULT_PORT, LAST_PORT, Address, parse_address
from p2p_chicago.net.dial import parse_proxy
from p2p_chicago.net.invite import MOST_ROUTES, TOKEN_BYTES, Invite, Route
from p2p_chicago.net.link import Link
from p2p_chicago.net.listen import accept_for_ever, listen, local_address, resolve_bind
from p2p_chicago.net.meeting import Caller
from p2p_chicago.net.reach import Reach, classify_public, interfaces, worth_offering
from p2p_chicago.net.seat import Seat
from p2p_chicago.net.tasks import background
from p2p_chicago.text import Text


class Hosting(Struct, frozen=True):
    """How to be reached. It is stored for `resume`, and its token is a secret."""

    bind: str | None = None
    port: int = DEFAULT_PORT
    advertise: str | None = None
    relay: str | None = None
    lan: bool = False
    upnp: bool = False
    direct: bool = True
    proxy: str | None = None
    #: None makes a fresh one.
    token: str | None = None


class HostDoor:
    """A door, with what to show while waiting at it."""

    def __init__(self, seat: Seat, hosting: Hosting, invite: Invite, reach: dict[Route, Reach]) -> None:
        self._seat = seat
        #: With the real port and token, so that hosting with it again keeps the invite good.
        self.hosting = hosting
        #: 0 when only a relay is offered.
        self.port = hosting.port if hosting.direct else 0
        self.invite = invite.encode()
        self.routes = tuple((str(route.address), _label(route, reach[route])) for route in invite.routes)
        self.advice = None if Reach.INTERNET in reach.values() else _advice(set(reach.values()))

    async def next_link(self) -> Link:
        return await self._seat.next_link()

    def free_seat(self) -> None:
        self._seat.free_seat()


def check_hosting(hosting: Hosting) -> None:
    """Raise `BadInput` for options that are misspelt or at odds, without opening anything."""
    if not 0 <= hosting.port <= LAST_PORT:
        raise BadInput(Text("--port takes a number from 1 to 65535, or 0 for any free port."))
    for address in (hosting.advertise, hosting.relay):
        if address is not None:
            parse_address(address)
    if hosting.proxy is not None:
        parse_proxy(hosting.proxy)
        if hosting.lan or hosting.upnp:
            raise BadInput(
                Text("--lan and --upnp would go round the proxy. Leave out either those or --proxy.")
            )
    if not hosting.direct and not hosting.relay:
        raise BadInput(Text("--no-direct leaves no way in: add --relay HOST:PORT."))
    if not hosting.direct and (hosting.lan or hosting.upnp or hosting.advertise):
        raise BadInput(Text("--no-direct offers the relay alone: leave out --lan, --upnp and --advertise."))
    if hosting.token is not None and not re.fullmatch("[0-9a-f]{2}" * TOKEN_BYTES, hosting.token):
        raise BadInput(Text("The stored invite of this game is damaged. Meet again with 'chicago host'."))
    if hosting.upnp:
        upnp.check_installed()


@asynccontextmanager
async def open_host(caller: Caller, hosting: Hosting) -> AsyncIterator[HostDoor]:
    """Listen until the block ends. Each link is its taker's to close."""
    check_hosting(hosting)
    token = bytes.fromhex(hosting.token) if hosting.token else secrets.token_bytes(TOKEN_BYTES)
    seat = Seat(caller, token)
    async with AsyncExitStack() as stack:
        listeners = [await stack.enter_async_context(each) for each in await _listeners(hosting)]
        nursery = await stack.enter_async_context(background())

        def answer(stream: trio.abc.Stream, source: str) -> None:
            nursery.start_soon(seat.answer, stream, source, Text("directly from {address}", address=source))

        for listener in listeners:
            nursery.start_soon(accept_for_ever, listener, answer)
        port = local_address(listeners[0]).port if listeners else hosting.port
        hosting = structs.replace(hosting, port=port, token=token.hex())
        own = worth_offering(map(local_address, listeners), interfaces())
        reach = await _routes(nursery, caller, hosting, own)
        invite = Invite(fingerprint(caller.identity.key), token, tuple(reach))
        if hosting.relay:
            nursery.start_soon(_attend_relay, nursery, seat, invite, hosting.proxy)
        yield HostDoor(seat, hosting, invite, reach)


async def _listeners(hosting: Hosting) -> list[trio.SocketListener]:
    if not hosting.direct:
        return []
    # Somebody behind a proxy does not want their own addresses open, or written in the invite.
    bind = hosting.bind if hosting.bind is not None or not hosting.proxy else "localhost"
    return listen(await resolve_bind(bind), hosting.port)


async def _routes(
    nursery: trio.Nursery, caller: Caller, hosting: Hosting, own: dict[Address, Reach]
) -> dict[Route, Reach]:
    """Start what `--lan` and `--upnp` ask for, and list every route in the order in which to try them."""
    if (hosting.lan or hosting.upnp) and hosting.bind and set(own.values()) == {Reach.MACHINE}:
        raise BadInput(Text("--lan and --upnp need more than this machine's own address: leave --bind out."))
    public: list[Address] = []
    if hosting.advertise:
        public.append(parse_address(hosting.advertise, hosting.port))
    if hosting.lan:
        nursery.start_soon(lan.announce, caller.name, list(own), caller.notify)
    if hosting.upnp and (
        mapped := await nursery.start(upnp.keep_mapped, list(own), hosting.port, caller.notify)
    ):
        public.append(mapped)
    direct = {address: classify_public(address) for address in public} | own
    routes = {Route(address): direct[address] for address in list(direct)[: MOST_ROUTES - 1]}
    if hosting.relay:
        address = parse_address(hosting.relay, relay.RELAY_PORT)
        routes[Route(address, relayed=True)] = classify_public(address)
    return routes


async def _attend_relay(nursery: trio.Nursery, seat: Seat, invite: Invite, proxy: str | None) -> None:
    attendant = relay.Attendant(invite, parse_proxy(proxy) if proxy else None, seat.notify)
    while True:
        stream = await attendant.next_guest()
        nursery.start_soon(seat.answer, stream, str(attendant.address), relay.through(attendant.address))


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

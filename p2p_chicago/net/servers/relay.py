"""Meeting at a magic-wormhole transit relay, which joins two connections that bring the same token."""

from contextlib import suppress
from functools import partial

import trio

from p2p_chicago.errors import BadInput, Foreseen
from p2p_chicago.fairplay.keys import digest
from p2p_chicago.log import log
from p2p_chicago.net.invite import LONGEST_PATH, Invite, Route
from p2p_chicago.net.link.handshake import Role
from p2p_chicago.net.servers import operators
from p2p_chicago.net.sockets.address import Address, parse_address
from p2p_chicago.net.sockets.proxy import Proxy
from p2p_chicago.net.sockets.tcp_dial import DIAL_SECONDS, dial_server
from p2p_chicago.net.sockets.unreachable import OwnNetwork, Unreachable, most_telling, timed_out
from p2p_chicago.net.sockets.websocket import WebServer, open_websocket, parse_url
from p2p_chicago.net.tasks import contained, first_success
from p2p_chicago.text import Text

RELAY_PORT = 4001
#: How long one connection waits at a relay before we replace it, since it can die with no error. Web servers
#: in front of a relay commonly drop a connection that is idle for 60 seconds.
WAIT_SECONDS = 45
#: How long to wait for a relay's TCP port before also trying its WebSocket. A slower call has lost a SYN.
PROMPT_SECONDS = 1
#: How long to wait for a preferred WebSocket before also trying the TCP port. Opening one takes three round
#: trips to the port's one, so with less a slow line would always pick the port.
WEBSOCKET_OPENING_SECONDS = 4
#: How long `dial_ahead` keeps its spare connection: the time to look up a short code on a slow line.
AHEAD_SECONDS = 8
#: The largest WebSocket message accepted from a relay. A relay forwards smaller chunks than this.
LARGEST_MESSAGE = 256 * 1024

_PAIRED = b"ok\n"


def parse_relay(typed: str) -> Route:
    if not typed.strip().lower().startswith(("ws:", "wss:")):
        return Route(parse_address(typed, RELAY_PORT), relayed=True)
    server = parse_url(typed)
    if not server or len(server.path) > LONGEST_PATH:
        raise BadInput(
            Text(
                "A relay (--relay) is given as HOST:PORT, or as a short address such as "
                "wss://example.org/relay."
            )
        )
    return Route(server.address, relayed=True, websocket=server)


def invite_request(invite: Invite, role: Role) -> bytes:
    return _request(bytes.fromhex(invite.fingerprint) + invite.token, role)


def pair_request(secret: bytes, role: Role) -> bytes:
    return _request(secret, role)


def _request(secret: bytes, role: Role) -> bytes:
    """The line that asks a relay to join us to whoever brings the same secret.

    The relay sees the line unencrypted, but it holds only the secret's hash.
    """
    # A relay never joins two connections with the same `side`, so a host cannot be joined to an old
    # connection of its own.
    side = ("0" if role == "host" else "1") * 16
    return f"please relay {digest('connection/relay', secret).hex()} for side {side}\n".encode("ascii")


def through(address: Address) -> Text:
    return Text("through the relay {address}", address=address)


def patience(address: Address) -> float:
    """For how many seconds we may wait at that relay. Only the public ones have a limit."""
    return 60 * operators.PATIENCE_MINUTES if operators.is_public(address) else float("inf")


def gave_up() -> Text:
    return Text(
        "After {minutes} minutes, we no longer wait at the public relays. When your friend is"
        " ready, leave, then resume the game (chicago resume) or pick them again (chicago "
        "meet).",
        minutes=operators.PATIENCE_MINUTES,
    )


class Dropped(Unreachable):
    """The relay accepted our connection, but closed it without joining us to the other player."""


class Relay:
    """One relay and its ports, in the order in which to try them."""

    def __init__(self, route: Route, proxy: Proxy | None) -> None:
        self.address = route.address
        self._proxy = proxy
        self._ahead: trio.abc.Stream | None = None
        also = [
            parse_url(each.relay_websocket or "")
            for each in operators.OPERATORS
            if each.relay == route.address
        ]
        self.ports: list[Address | WebServer] = [route.websocket or route.address, *filter(None, also)]
        self._reached = self.ports[0]

    @property
    def last_reached(self) -> Address:
        return self._reached if isinstance(self._reached, Address) else self._reached.address

    def prefer_websocket(self) -> None:
        """Try the WebSocket first from now on.

        On the plain TCP port, a relay that is waiting for the other player looks just like a firewall that
        discards our data: both are silent. A WebSocket that opens shows that we have reached the relay
        itself.
        """
        self.ports.sort(key=lambda port: isinstance(port, Address))

    async def dial_ahead(self) -> None:
        """Connect now and keep the connection for `AHEAD_SECONDS`, so that the next `dial` is instant."""
        with contained("dialling ahead"), suppress(Unreachable):
            stream = await self.dial()
            self._ahead = stream
        try:
            await trio.sleep(AHEAD_SECONDS)
        finally:
            if unused := self._take_ahead():
                await trio.aclose_forcefully(unused)

    def _take_ahead(self) -> trio.abc.Stream | None:
        stream = self._ahead
        self._ahead = None
        return stream

    async def dial(self) -> trio.abc.Stream:
        if ready := self._take_ahead():
            return ready

        async def discard(made: tuple[trio.abc.Stream, Address | WebServer]) -> None:
            await trio.aclose_forcefully(made[0])

        head_start = WEBSOCKET_OPENING_SECONDS if isinstance(self.ports[0], WebServer) else PROMPT_SECONDS
        attempts = [(head_start, partial(self._dial_port, port)) for port in self.ports]
        stream, self._reached = await first_success(attempts, discard, self._explain)
        if isinstance(self._reached, WebServer):
            self.prefer_websocket()
        return stream

    async def pair(self, stream: trio.abc.Stream, line: bytes) -> None:
        """Wait, with no deadline, until the relay has joined `stream` to the other player's."""
        reply = b""
        with suppress(trio.BrokenResourceError):
            await stream.send_all(line)
            # We read no further than the reply, since the other player's first bytes may follow at once.
            while len(reply) < len(_PAIRED) and (
                chunk := await stream.receive_some(len(_PAIRED) - len(reply))
            ):
                reply += chunk
        if reply != _PAIRED:
            # The relay's other port is tried first next time.
            self.ports.sort(key=lambda port: port == self._reached)
            raise Dropped(Text("{address} hung up, or is not a relay.", address=self.address), self._hint())

    async def _dial_port(self, port: Address | WebServer) -> tuple[trio.abc.Stream, Address | WebServer]:
        if isinstance(port, Address):
            return await dial_server(port, self._proxy), port
        log("route", "relay", port, "trying as a WebSocket")
        stream = await dial_server(port.address, self._proxy)
        with trio.move_on_after(DIAL_SECONDS):
            return await open_websocket(port, stream, LARGEST_MESSAGE), port
        raise timed_out(port.address)

    def _explain(self, failures: list[Foreseen]) -> Foreseen:
        failure = most_telling(failures)
        return self.down(failure) if isinstance(failure, Unreachable) else failure

    def down(self, failure: Unreachable) -> Unreachable:
        if isinstance(failure, OwnNetwork):
            return failure
        return Unreachable(Text("The relay cannot be reached. {why}", why=failure.text), self._hint())

    def _hint(self) -> Text:
        if operators.is_public(self.address):
            return Text(
                "Your network blocks the public relays, or they are down. Try from another, such as a "
                "phone's hotspot."
            )
        return Text("Check that the relay is running and that its port is open, or swap who invites.")


class Relays(dict[Route, Relay]):
    """One `Relay` for each route, kept for the session so that we remember which of its ports works."""

    def __init__(self, proxy: Proxy | None) -> None:
        self.proxy = proxy

    def __missing__(self, route: Route) -> Relay:
        return self.setdefault(route, Relay(route, self.proxy))

"""One connection to a Magic Wormhole mailbox server: JSON over a WebSocket."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated, Any, TypeVar

import msgspec
import trio
from msgspec import Meta, Struct, field

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net.servers import operators
from p2p_chicago.net.sockets.address import LAST_PORT, Address, as_ip
from p2p_chicago.net.sockets.unreachable import HungUp
from p2p_chicago.net.sockets.websocket import NotWebSocket, WebServer, WebSocket, open_websocket, parse_url
from p2p_chicago.text import Text, excerpt

LARGEST_REPLY = 16 * 1024
LONGEST_QUOTE = 300


def parse_mailbox(typed: str) -> WebServer:
    if server := parse_url(typed, "/v1"):
        return server
    raise BadInput(
        Text("A server for codes (--mailbox) has a WebSocket address, such as ws://example.org:4000/v1.")
    )


def mailbox_servers(own: str | None) -> list[WebServer]:
    """The player's own server if they name one, or else the public ones."""
    return [parse_mailbox(url) for url in ([own] if own else [each.mailbox for each in operators.OPERATORS])]


class MailboxError(ChicagoError):
    """The server refuses us, or is not a mailbox server. A server that is just down raises `Unreachable`."""


class Occupied(MailboxError):
    """The server refuses this mailbox number, because others have claimed it and not all have released it."""


class Reply(Struct, frozen=True, tag=str.lower):
    """A message from the mailbox server. Unknown fields are ignored."""


class MailboxGreeting(Struct, frozen=True):
    motd: str | None = None
    error: str | None = None
    #: Our address as the server sees it. It is untyped so that a malformed value does not fail the greeting.
    your_address: Any = field(default=None, name="your-address")


class Greeted(Reply, frozen=True, tag="welcome"):
    welcome: MailboxGreeting


class Allocated(Reply, frozen=True):
    nameplate: Annotated[str, Meta(pattern=r"\A[1-9][0-9]{0,5}\Z")]


class Claimed(Reply, frozen=True):
    mailbox: str


class Posted(Reply, frozen=True, tag="message"):
    side: str
    phase: str
    body: Annotated[str, Meta(pattern=r"\A(?:[0-9a-fA-F]{2})*\Z")]


class Pong(Reply, frozen=True):
    pass


class Closed(Reply, frozen=True):
    pass


class Complaint(Reply, frozen=True, tag="error"):
    error: str


class _AnyReply(Struct):
    type: str


_REPLIES = {
    kind.__struct_config__.tag: kind
    for kind in (Greeted, Allocated, Claimed, Posted, Pong, Closed, Complaint)
}
R = TypeVar("R", bound=Reply)


def parse_reply(data: bytes, server: WebServer) -> Reply | None:
    """Read a reply. Return None for a kind that we have no use for, such as `ack`."""
    try:
        kind = _REPLIES.get(msgspec.json.decode(data, type=_AnyReply).type)
        return msgspec.json.decode(data, type=kind) if kind else None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise _not_a_mailbox(server) from None


class MailboxConnection(trio.abc.AsyncResource):
    def __init__(self, server: WebServer, socket: WebSocket) -> None:
        self._server = server
        self._socket = socket

    async def send(self, kind: str, **fields: object) -> None:
        try:
            await self._socket.send_all(msgspec.json.encode({"type": kind, **fields}))
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            raise HungUp(self._server.address) from None

    async def receive(self, *kinds: type[R]) -> R:
        """Return the next reply of one of these kinds, skipping others.

        An error reply raises `MailboxError`.
        """
        with suppress(trio.BrokenResourceError):
            while message := await self._socket.receive_some():
                reply = parse_reply(message, self._server)
                if isinstance(reply, Complaint):
                    kind = Occupied if reply.error in ("crowded", "reclaimed") else MailboxError
                    raise kind(says(self._server, reply.error))
                if isinstance(reply, kinds):
                    return reply
        raise _not_a_mailbox(self._server) if self._socket.garbled else HungUp(self._server.address)

    async def aclose(self) -> None:
        await self._socket.aclose()

    async def greeting(self) -> MailboxGreeting:
        """Wait for the server's greeting. An error in it is how its operator tells us to stay away."""
        greeting = (await self.receive(Greeted)).welcome
        if greeting.error is not None:
            raise MailboxError(says(self._server, greeting.error))
        return greeting


async def connect_mailbox(server: WebServer, stream: trio.abc.Stream) -> MailboxConnection:
    """Speak to `server` over a stream that the caller dialled, with no deadline."""
    try:
        return MailboxConnection(server, await open_websocket(server, stream, LARGEST_REPLY))
    except NotWebSocket:
        raise _not_a_mailbox(server) from None


@asynccontextmanager
async def outside_address(server: WebServer, stream: trio.abc.Stream) -> AsyncIterator[Address | None]:
    """The public address and port from which `server` sees `stream` come, if it tells us of one."""
    async with await connect_mailbox(server, stream) as connection:
        yield public_address((await connection.greeting()).your_address)


def public_address(told: object) -> Address | None:
    """Parse what a server says our address is.

    Return None unless it is a public address. A server behind a reverse proxy may report the proxy's private
    address instead.
    """
    match told:
        case {"ipv4": str(host), "port": int(port)} | {"ipv6": str(host), "port": int(port)}:
            if (ip := as_ip(host)) and ip.is_global and not ip.is_multicast and "%" not in host:
                return Address(str(ip), int(port)) if 0 < port <= LAST_PORT else None
    return None


def says(server: WebServer, words: str) -> Text:
    return Text("The server {server} says: {words}", server=server, words=excerpt(words, LONGEST_QUOTE))


def _not_a_mailbox(server: WebServer) -> MailboxError:
    return MailboxError(Text("{server} does not answer as a mailbox server should.", server=server))

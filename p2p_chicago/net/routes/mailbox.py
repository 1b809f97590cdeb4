"""One connection to a Magic Wormhole mailbox server: JSON over a WebSocket."""

import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Annotated, Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import trio
from msgspec import Meta, Struct, field

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net.address import LAST_PORT, Address, as_ip, parse_address
from p2p_chicago.net.routes import operators
from p2p_chicago.net.tasks import background
from p2p_chicago.text import Text, excerpt

if TYPE_CHECKING:
    from websockets.trio.client import ClientConnection

LARGEST_REPLY = 16 * 1024
LONGEST_QUOTE = 300
PING_SECONDS = 30
CLOSING_SECONDS = 0.5

# With no handler, the library's warnings would be printed over the screen.
logging.getLogger("websockets").addHandler(logging.NullHandler())


class MailboxServer(Struct, frozen=True):
    url: str
    address: Address

    def __str__(self) -> str:
        return str(self.address)


def parse_mailbox(typed: str) -> MailboxServer:
    with suppress(ValueError, BadInput):
        parts = urlsplit(typed.strip())
        path = parts.path.rstrip("/") or "/v1"
        if parts.scheme in ("ws", "wss") and path.isascii() and path.isprintable() and " " not in path:
            address = parse_address(parts.netloc, 443 if parts.scheme == "wss" else 80)
            return MailboxServer(f"{parts.scheme}://{address}{path}", address)
    raise BadInput(Text("--mailbox takes a WebSocket address, such as ws://example.org:4000/v1."))


def mailbox_servers(own: str | None) -> list[MailboxServer]:
    """The player's own server if they name one, or else the public ones."""
    return [parse_mailbox(url) for url in ([own] if own else [each.mailbox for each in operators.OPERATORS])]


class MailboxError(ChicagoError):
    """This server cannot be used. Only after `MailboxDown` is it worth trying again."""


class MailboxDown(MailboxError):
    """The server may be back in a moment."""


class Crowded(MailboxError):
    """Two others have had this number."""


class Reply(Struct, frozen=True, tag=str.lower):
    """Unknown fields are ignored."""


class MailboxGreeting(Struct, frozen=True):
    motd: str | None = None
    error: str | None = None
    #: Left untyped: an odd one is of no use to us, but no reason to leave.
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


def parse_reply(data: bytes, server: MailboxServer) -> Reply | None:
    """None for a kind that we have no use for, such as `ack`."""
    try:
        kind = _REPLIES.get(msgspec.json.decode(data, type=_AnyReply).type)
        return msgspec.json.decode(data, type=kind) if kind else None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise _not_a_mailbox(server) from None


class MailboxConnection:
    def __init__(self, server: MailboxServer, socket: "ClientConnection") -> None:
        self._server = server
        self._socket = socket

    async def send(self, kind: str, **fields: object) -> None:
        from websockets import ConnectionClosed

        try:
            await self._socket.send(msgspec.json.encode({"type": kind, **fields}))
        except ConnectionClosed:
            raise _hung_up(self._server) from None

    async def receive(self, *kinds: type[R]) -> R:
        """The next reply of one of these kinds. Others are passed over, but for an error."""
        from websockets import ConnectionClosed

        while True:
            await trio.lowlevel.checkpoint()
            try:
                reply = parse_reply(await self._socket.recv(decode=False), self._server)
            except ConnectionClosed as closed:
                # If we closed first, and not for want of a pong (1011), it is the library refusing a frame.
                refused = closed.sent and not closed.rcvd_then_sent and closed.sent.code != 1011
                raise (_not_a_mailbox if refused else _hung_up)(self._server) from None
            if isinstance(reply, Complaint):
                raise (Crowded if reply.error == "crowded" else MailboxError)(says(self._server, reply.error))
            if isinstance(reply, kinds):
                return reply

    async def greeting(self) -> MailboxGreeting:
        """The server speaks first. An error there is how its operator tells us to stay away."""
        greeting = (await self.receive(Greeted)).welcome
        if greeting.error is not None:
            raise MailboxError(says(self._server, greeting.error))
        return greeting


@asynccontextmanager
async def open_mailbox(server: MailboxServer, stream: trio.abc.Stream) -> AsyncIterator[MailboxConnection]:
    """Speak to `server` over a stream that the caller dialled, with no deadline, and close the stream.

    The connection outlives a cancellation until the block ends, so that the block can still say goodbye.
    """
    finished, holding = trio.Event(), trio.CancelScope()

    async def hold(task_status: trio.TaskStatus[MailboxConnection]) -> None:
        from websockets import WebSocketException
        from websockets.trio.client import connect

        try:
            with holding:
                async with connect(
                    server.url,
                    stream=stream,
                    ssl=_trusting_the_system() if server.url.startswith("wss:") else None,
                    compression=None,
                    user_agent_header="p2p-chicago",
                    open_timeout=None,
                    ping_interval=PING_SECONDS,
                    max_size=LARGEST_REPLY,
                ) as socket:
                    holding.shield = True
                    task_status.started(MailboxConnection(server, socket))
                    await finished.wait()
        except (WebSocketException, trio.BrokenResourceError, ValueError) as error:  # The last: a redirect.
            raise _why_no_websocket(server, error) from None
        finally:
            await trio.aclose_forcefully(stream)

    async with background() as nursery:
        try:
            yield await nursery.start(hold)
        finally:
            holding.relative_deadline = CLOSING_SECONDS
            finished.set()


@asynccontextmanager
async def outside_address(server: MailboxServer, stream: trio.abc.Stream) -> AsyncIterator[Address | None]:
    """The public address and port from which `server` sees `stream` come, if it tells us of one."""
    async with open_mailbox(server, stream) as connection:
        yield public_address((await connection.greeting()).your_address)


def public_address(told: object) -> Address | None:
    """Behind a proxy, a server may tell us the proxy's own address, which is a private one."""
    match told:
        case {"ipv4": str(host), "port": int(port)} | {"ipv6": str(host), "port": int(port)}:
            if (ip := as_ip(host)) and ip.is_global and not ip.is_multicast and "%" not in host:
                return Address(str(ip), int(port)) if 0 < port <= LAST_PORT else None
    return None


def says(server: MailboxServer, words: str) -> Text:
    return Text("The server {server} says: {words}", server=server, words=excerpt(words, LONGEST_QUOTE))


def _trusting_the_system() -> ssl.SSLContext:
    import truststore  # Python's own build for macOS has no root certificates.

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _why_no_websocket(server: MailboxServer, error: Exception) -> MailboxError:
    from websockets import InvalidStatus

    cause = error.__cause__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return MailboxError(
            Text(
                "The certificate of {server} cannot be trusted: your clock is wrong, this network "
                "intercepts connections, or the server is badly set up.",
                server=server,
            )
        )
    if isinstance(error, InvalidStatus) and error.response.status_code >= 500:
        return _hung_up(server)  # A web server in front of one that is restarting.
    if isinstance(cause, EOFError | OSError | trio.BrokenResourceError) and type(cause) is not ssl.SSLError:
        return _hung_up(server)
    return _not_a_mailbox(server)


def _hung_up(server: MailboxServer) -> MailboxDown:
    return MailboxDown(Text("{server} hung up.", server=server))


def _not_a_mailbox(server: MailboxServer) -> MailboxError:
    return MailboxError(Text("{server} does not answer as a mailbox server should.", server=server))

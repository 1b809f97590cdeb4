"""A WebSocket to a mailbox server or a relay, as a trio stream.

It drives the `websockets` library's protocol and has no task of its own, so it can outlive the task that
opened it.
"""

import logging
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import trio
from msgspec import Struct

from p2p_chicago.errors import BadInput
from p2p_chicago.net.sockets.address import Address, parse_address
from p2p_chicago.net.sockets.server_tls import secure
from p2p_chicago.net.sockets.unreachable import HungUp, Unreachable
from p2p_chicago.net.tasks import closed_on_error
from p2p_chicago.text import Text

if TYPE_CHECKING:
    from websockets.client import ClientProtocol

#: The time limit on answering a server's ping. The answer is a few bytes, so only a stuck socket is slower.
PONG_SECONDS = 2

# With no handler, the library's warnings would be printed over the screen.
logging.getLogger("websockets").addHandler(logging.NullHandler())


class WebServer(Struct, frozen=True):
    secure: bool
    address: Address
    path: str

    @property
    def url(self) -> str:
        return f"{'wss' if self.secure else 'ws'}://{self.address}{self.path}"

    def __str__(self) -> str:
        return str(self.address)


def parse_url(typed: str, default_path: str = "") -> WebServer | None:
    with suppress(ValueError, BadInput):
        parts = urlsplit(typed.strip())
        path = parts.path.rstrip("/") or default_path
        secure = parts.scheme == "wss"
        if parts.scheme in ("ws", "wss") and path.isascii() and path.isprintable() and " " not in path:
            return WebServer(secure, parse_address(parts.netloc, 443 if secure else 80), path)
    return None


class NotWebSocket(Unreachable):
    def __init__(self, server: WebServer) -> None:
        super().__init__(
            Text("{server} does not answer as a WebSocket.", server=server),
            Text("Check the server's address, or try from another network."),
        )


class WebSocket(trio.abc.HalfCloseableStream):
    """Each `send_all` is one binary message, and each `receive_some` with no limit is one message."""

    def __init__(self, stream: trio.abc.Stream, protocol: "ClientProtocol") -> None:
        self._stream = stream
        self._protocol = protocol
        self._messages: deque[bytes] = deque()
        self._unfinished = b""
        self._ended = False
        self._sending = trio.StrictFIFOLock()

    @property
    def garbled(self) -> bool:
        """Whether the WebSocket ended because the server sent a malformed or oversized frame."""
        return not isinstance(self._protocol.parser_exc, EOFError | None)

    async def shake_hands(self) -> int | None:
        """Return the server's HTTP status, or None if it gave none. Only 101 opens the WebSocket."""
        from websockets import InvalidStatus
        from websockets.protocol import CONNECTING

        request = self._protocol.connect()
        request.headers["User-Agent"] = "p2p-chicago"
        self._protocol.send_request(request)
        await self._flush()
        while self._protocol.state is CONNECTING and not self._protocol.handshake_exc:
            await self._read()
        error = self._protocol.handshake_exc
        if error and isinstance(error.__cause__, EOFError):
            raise trio.BrokenResourceError
        return error.response.status_code if isinstance(error, InvalidStatus) else None if error else 101

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        from websockets.protocol import OPEN

        if self._protocol.state is not OPEN:
            raise trio.BrokenResourceError
        self._protocol.send_binary(bytes(data))
        await self._flush()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        """Wait for a message, or for `max_bytes` of it. Cancelling loses nothing."""
        await trio.lowlevel.checkpoint()
        while not self._messages:
            if self._ended:
                return b""
            await self._read()
        message = self._messages.popleft()
        if max_bytes is not None and len(message) > max_bytes:
            self._messages.appendleft(message[max_bytes:])
        return message[:max_bytes]

    async def wait_send_all_might_not_block(self) -> None:
        await self._stream.wait_send_all_might_not_block()

    async def send_eof(self) -> None:
        from websockets.protocol import OPEN

        if self._protocol.state is OPEN:
            self._protocol.send_close(1000)
        await self._flush()

    async def aclose(self) -> None:
        await trio.aclose_forcefully(self._stream)

    async def _read(self) -> None:
        from websockets.frames import DATA_OPCODES, Frame, Opcode

        if data := await self._stream.receive_some():
            self._protocol.receive_data(data)
        else:
            self._protocol.receive_eof()
        frames = [event for event in self._protocol.events_received() if isinstance(event, Frame)]
        for frame in frames:
            if frame.opcode in DATA_OPCODES:
                self._unfinished += frame.data
                if frame.fin and self._unfinished:
                    self._messages.append(self._unfinished)
                    self._unfinished = b""
        self._ended = not data or bool(self._protocol.close_rcvd or self._protocol.parser_exc)
        if any(frame.opcode is Opcode.PING for frame in frames):
            # Answer the ping, shielded from cancellation: a half-sent answer would corrupt the stream.
            with trio.move_on_after(PONG_SECONDS, shield=True), suppress(trio.BrokenResourceError):
                await self._flush()

    async def _flush(self) -> None:
        async with self._sending:
            if data := b"".join(self._protocol.data_to_send()):
                await self._stream.send_all(data)


async def open_websocket(server: WebServer, stream: trio.abc.Stream, largest: int) -> WebSocket:
    """Open a WebSocket on a stream that is already dialled, with no deadline. `largest` limits a message."""
    from websockets.client import ClientProtocol  # Slow to import.
    from websockets.uri import parse_uri

    async with closed_on_error(stream):
        inner = await secure(stream, server.address) if server.secure else stream
        websocket = WebSocket(inner, ClientProtocol(parse_uri(server.url), max_size=largest))
        try:
            status = await websocket.shake_hands()
        except trio.BrokenResourceError:
            raise HungUp(server.address) from None
        if status and status >= 500:  # A reverse proxy answers 5xx while the server behind it restarts.
            raise HungUp(server.address)
        if status != 101:
            raise NotWebSocket(server)
        return websocket

"""The two operators, a proxy and a captive portal. The mailbox's logic is the real server's."""

import json
import sqlite3
import ssl
from contextlib import suppress
from functools import cache, partial
from types import SimpleNamespace

import trio
import trustme
from websockets.server import ServerProtocol
from wormhole_mailbox_server.database import create_channel_db
from wormhole_mailbox_server.server import make_server
from wormhole_mailbox_server.server_websocket import WebSocketServer

from p2p_chicago.net.servers.operators import Operator
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.websocket import WebSocket
from tests.simulation.internet.computers import Computer
from tests.simulation.internet.sockets import here

OPERATORS = [
    Operator("wss://mailbox.one.invalid/v1", Address("relay.one.invalid", 4001)),
    Operator("wss://mailbox.two.invalid/v1", Address("relay.two.invalid", 4001), "wss://relay.two.invalid"),
]
BROKEN = (trio.BrokenResourceError, trio.ClosedResourceError, OSError)


@cache
def certificates():
    """The players' TLS context, the operators', and the portal's."""
    trusted, client = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusted.configure_trust(client)
    servers = [ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER) for _ in range(2)]
    for authority, context in zip((trusted, trustme.CA()), servers, strict=True):
        # With names enough to fill more than one packet, as a real chain does.
        names = ["*.one.invalid", "*.two.invalid", *(f"padding-{number}.invalid" for number in range(40))]
        authority.issue_cert(*names).configure_cert(context)
    return client, *servers


class Server(Computer):
    def __init__(self, internet, nursery, name, **handlers):
        super().__init__(internet)
        internet.names[name] = self
        self._nursery, self._handlers = nursery, {int(port[1:]): each for port, each in handlers.items()}
        self.start()

    def start(self):
        self._life = trio.CancelScope()
        self._nursery.start_soon(self._serve, self._life)

    def stop(self):
        self._life.cancel()

    async def _serve(self, life):
        async def handle(handler, stream):
            with suppress(*BROKEN):
                await handler(stream)

        here.set(self)
        with life:
            async with trio.open_nursery() as nursery:
                for port, handler in self._handlers.items():
                    both = [
                        trio.SocketListener(self.internet.listening(ip, port)) for ip in ("0.0.0.0", "::")
                    ]
                    nursery.start_soon(trio.serve_listeners, partial(handle, handler), both)


async def accept_websocket(stream, context=None):
    secured = trio.SSLStream(stream, context or certificates()[1], server_side=True, https_compatible=True)
    protocol = ServerProtocol()
    while not (requests := protocol.events_received()):
        if not (data := await secured.receive_some()):
            raise trio.BrokenResourceError
        protocol.receive_data(data)
    protocol.send_response(protocol.accept(requests[0]))
    await secured.send_all(b"".join(protocol.data_to_send()))
    return WebSocket(secured, protocol)


class Mailboxes(Server):
    def __init__(self, internet, nursery, name, *, tells_address):
        self._tells_address = tells_address
        self.forget()
        super().__init__(internet, nursery, name, _443=self._talk)

    def forget(self):
        self.database = create_channel_db(":memory:")
        self._server = make_server(self.database)

    async def _talk(self, stream):
        async def write():
            with suppress(*BROKEN):
                async for reply in unsent:
                    await websocket.send_all(reply)

        websocket, real = await accept_websocket(stream), WebSocketServer()
        replies, unsent = trio.open_memory_channel(1000)
        real.factory = SimpleNamespace(_server=self._server)
        real.sendMessage = lambda payload, _: replies.send_nowait(payload)
        ip, port = stream.socket.remote if self._tells_address else ("127.0.0.1", 1)
        real._peer_addr_port = "ipv6" if ":" in ip else "ipv4", ip, port
        real.onOpen()
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(write)
                with suppress(*BROKEN):
                    while (message := await websocket.receive_some()) and _handles(real, message):
                        pass
                nursery.cancel_scope.cancel()
        finally:
            real.onClose(True, 1000, None)


def _handles(real, message):
    """The real server can trip on its own database at a `close`. It then drops that connection."""
    try:
        real.onMessage(message, True)
    except sqlite3.IntegrityError:
        if json.loads(message)["type"] != "close":
            raise
        return False
    return True


class Relay(Server):
    """As the real one: any waiter of the other side may be chosen, and the others are dropped."""

    def __init__(self, internet, nursery, name, *, websocket):
        self.waiting = {}
        super().__init__(
            internet, nursery, name, _4001=self._relay, **({"_443": self._web} if websocket else {})
        )

    async def _web(self, stream):
        await self._relay(await accept_websocket(stream))

    async def _relay(self, stream):
        if not (line := await stream.receive_some()):
            return
        _, _, token, _, _, side = line.split()
        sent, unsent = trio.open_memory_channel(1000)
        me, waiters = SimpleNamespace(side=side, sent=sent, partner=None), self.waiting.setdefault(token, [])
        if others := [each for each in waiters if each.side != side]:
            me.partner = self.internet.dice.choice(others)
            me.partner.partner = me
            for each in me, *waiters:
                each.sent.send_nowait(b"ok\n" if each.partner else b"")
            waiters.clear()
        else:
            waiters.append(me)

        async def write():
            with suppress(*BROKEN):
                while data := await unsent.receive():
                    await stream.send_all(data)
            nursery.cancel_scope.cancel()

        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(write)
                with suppress(*BROKEN):
                    while (data := await stream.receive_some()) and me.partner:
                        me.partner.sent.send_nowait(data)
                nursery.cancel_scope.cancel()
        finally:
            waiters[:] = [each for each in waiters if each is not me]
            if me.partner:
                me.partner.sent.send_nowait(b"")


async def connect_to_443(stream):
    """An HTTP proxy's handler."""

    async def copy(source, sink):
        with suppress(*BROKEN):
            async for data in source:
                await sink.send_all(data)
        nursery.cancel_scope.cancel()

    host, _, port = (
        (await stream.receive_some()).decode().removeprefix("CONNECT ").partition(" ")[0].rpartition(":")
    )
    if port != "443":
        return await stream.send_all(b"HTTP/1.1 403 Forbidden\r\n\r\n")
    try:
        server = await trio.open_tcp_stream(host, 443)
    except OSError:
        return await stream.send_all(b"HTTP/1.1 502 Bad Gateway\r\n\r\n")
    async with server:
        await stream.send_all(b"HTTP/1.1 200 OK\r\n\r\n")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(copy, stream, server)
            nursery.start_soon(copy, server, stream)
    return None


async def ask_to_sign_in(stream):
    """A captive portal's handler."""
    await accept_websocket(stream, certificates()[2])

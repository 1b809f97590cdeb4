"""Testing each mailbox server and relay for `chicago doctor`, by acting as both host and guest."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

import msgspec
import trio
from msgspec import Struct

from p2p_chicago.errors import ChicagoError, Foreseen, first_error, sole_error
from p2p_chicago.fairplay.keys import FINGERPRINT_BYTES
from p2p_chicago.net.invite import TOKEN_BYTES, Invite, Route
from p2p_chicago.net.link.handshake import Role
from p2p_chicago.net.notice_limit import tell_nobody
from p2p_chicago.net.servers import operators
from p2p_chicago.net.servers.code import Code, random_words, server_number
from p2p_chicago.net.servers.code_guest import Invitation, fetch_invite
from p2p_chicago.net.servers.mailbox import Mailbox
from p2p_chicago.net.servers.mailbox_connection import connect_mailbox, public_address
from p2p_chicago.net.servers.relay import Relay, invite_request
from p2p_chicago.net.servers.wormhole import Wormhole
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.proxy import Proxy
from p2p_chicago.net.sockets.tcp_dial import dial_server, look_up, uses_system_proxy
from p2p_chicago.net.sockets.unreachable import HungUp, Intercepted, OwnNetwork, Untrusted, timed_out
from p2p_chicago.net.sockets.websocket import WebServer
from p2p_chicago.net.tasks import background
from p2p_chicago.text import Text

#: Test data to send through a relay. It fills several packets, since some lines drop full-size packets.
SAMPLE = bytes(4000)

ProbeStep = Literal["name", "certificate", "answer", "code", "outside address", "pairing"]
_HIDDEN = Text("[hidden address]")


class ServerFinding(Struct):
    """The result of one test step at one server. It holds no private address, so it is safe to share."""

    step: ProbeStep
    kind: Literal["mailbox", "relay"]
    #: The address of a public server. None for the player's own server, whose address stays private.
    server: str | None
    #: Why the step failed, or None. It starts as "timed out", which stands if the step is cancelled.
    failure: Text | None
    #: What to do, if the fault is on this computer's side.
    own_fault: Text | None = None


class _Failed(Foreseen):
    """A step has failed, and its finding says why."""


class Probe:
    """Tries one server and port. Each step adds a finding as it begins, and a failure ends the steps."""

    def __init__(self, proxy: Proxy | None) -> None:
        self.findings: list[ServerFinding] = []
        self._proxy = proxy
        self._kind: Literal["mailbox", "relay"] = "mailbox"

    async def try_mailbox(self, server: WebServer) -> None:
        with suppress(_Failed):
            await self._look_up(server.address)
            with self._first_answer(server):
                stream = await dial_server(server.address, self._proxy)
                async with await connect_mailbox(server, stream) as connection:
                    told = public_address((await connection.greeting()).your_address)
            with self._step("code", server.address):
                await self._trade_a_code(server)
            if not self._by_proxy(server.address):
                with self._step("outside address", server.address):
                    if not told:
                        raise ChicagoError(Text("It is not told. A game can do without."))

    async def try_relay(self, route: Route, port: Address | WebServer) -> None:
        address = port if isinstance(port, Address) else port.address
        relay = Relay(route, self._proxy)
        streams = []
        relay.ports = [port]
        self._kind = "relay"
        try:
            with suppress(_Failed):
                await self._look_up(address)
                if isinstance(port, WebServer) and port.secure:
                    with self._first_answer(port):
                        streams.append(await relay.dial())
                with self._step("pairing", address):
                    while len(streams) < 2:
                        streams.append(await relay.dial())
                    await _pair(relay, streams)
        finally:
            with trio.CancelScope(shield=True):
                for stream in streams:
                    await trio.aclose_forcefully(stream)

    def _by_proxy(self, server: Address) -> bool:
        return bool(self._proxy) or uses_system_proxy(server)

    async def _look_up(self, server: Address) -> None:
        """Look the server's name up, unless a proxy will do that for us."""
        if not server.ip and not self._by_proxy(server):
            with self._step("name", server):
                await look_up(server)

    async def _trade_a_code(self, server: WebServer) -> None:
        async def be_the_host() -> None:
            await wormhole.agree()
            await wormhole.send("0", msgspec.json.encode(Invitation(_made_up_invite().encode())))

        mailbox = Mailbox(server, self._proxy)
        await mailbox.open()
        assert mailbox.nameplate
        code = Code(server_number(server), mailbox.nameplate, random_words())
        wormhole = Wormhole(mailbox, code.password)
        async with mailbox.listening(), background() as nursery:
            await wormhole.start()
            nursery.start_soon(be_the_host)
            await fetch_invite(code, server, self._proxy, tell_nobody, nursery)

    @contextmanager
    def _first_answer(self, server: WebServer) -> Iterator[None]:
        """Test that the server answers. Over TLS, a success is reported as a good certificate."""
        with self._step("answer", server.address):
            yield
        if server.secure:
            self.findings[-1].step = "certificate"

    @contextmanager
    def _step(self, step: ProbeStep, server: Address) -> Iterator[None]:
        finding = ServerFinding(
            step,
            self._kind,
            str(server) if operators.is_public(server) else None,
            _shareable(timed_out(server).text),
        )
        self.findings.append(finding)
        try:
            yield
        except Exception as errors:  # Any error is reported as a finding, since the doctor must not crash.
            error = first_error(errors)
            finding.failure = _shareable(why_it_failed(error))
            finding.own_fault = _shareable(error.in_full) if isinstance(error, OwnNetwork) else None
            # Report only the symptom: one server's failure cannot show whether it or our network is at fault.
            if isinstance(error, Intercepted | Untrusted):
                finding.step = "certificate"
                finding.failure = Text("This computer does not trust it.")
            elif step == "name":
                finding.failure = Text("It was not found.")
            raise _Failed from None
        finding.failure = None


def why_it_failed(error: BaseException) -> Text:
    return error.text if isinstance(error, ChicagoError) else Text("{why}", why=repr(error))


async def _pair(relay: Relay, streams: list[trio.abc.Stream]) -> None:
    async def be(role: Role, stream: trio.abc.Stream) -> None:
        await relay.pair(stream, invite_request(invite, role))
        received = b""
        with suppress(trio.BrokenResourceError):
            await stream.send_all(SAMPLE)
            while len(received) < len(SAMPLE) and (chunk := await stream.receive_some()):
                received += chunk
        if received != SAMPLE:
            raise HungUp(relay.address)

    invite = _made_up_invite()
    with sole_error():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(be, "host", streams[0])
            nursery.start_soon(be, "guest", streams[1])


def _made_up_invite() -> Invite:
    return Invite(
        secrets.token_hex(FINGERPRINT_BYTES),
        secrets.token_bytes(TOKEN_BYTES),
        (Route(Address("localhost", 1)),),
    )


def _shareable(text: Text) -> Text:
    """Hide private addresses in `text`, even in a server's own words: they show where the player is."""

    def hide(value: object) -> object:
        if isinstance(value, Text):
            return _shareable(value)
        if isinstance(value, Address | WebServer):
            return (
                value
                if operators.is_public(value if isinstance(value, Address) else value.address)
                else _HIDDEN
            )
        return re.sub(r"\S+[.:]\w\S*", "[...]", str(value))

    blanks = {name: _HIDDEN if name == "name" else hide(value) for name, value in text.blanks.items()}
    return Text(text.template, **blanks)

"""Players, tables and go-betweens for the tests of the network. Everything stays on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import pytest
import trio
from msgspec import structs

from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.net.invite import Route, parse_invite
from p2p_chicago.net.link import tls
from p2p_chicago.net.link.handshake import GuestHandshake
from p2p_chicago.net.local_peer import LocalPeer
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.switchboard import Switchboard, open_switchboard
from p2p_chicago.net.tasks import background

LOOPBACK = "127.0.0.1"
PATIENCE = 30
CONNECTION_PAGE = (Path(__file__).parents[2] / "protocol" / "CONNECTION.md").read_text(encoding="utf-8")


class Table:
    """A host's switchboard and its listener, as one."""

    def __init__(self, switchboard):
        self.switchboard = switchboard
        self.next_link = switchboard.next_link
        self.free_seat = switchboard.free_seat

    def __getattr__(self, name):
        return getattr(self.switchboard.listener, name)


class Person:
    """A player who gives `answer` to each question. None keeps them thinking until it is set."""

    def __init__(self, name, *, answer=True, identity=None, knows=(), expects=None, rules=1):
        self.name = name
        self.identity = identity or Identity.generate()
        self.key = self.identity.key
        self.answer = answer
        #: Each check phrase as a `FirstContact`, and each known key without the invite as a `Peer`.
        self.questions = []
        self.open_questions = 0
        self.notices = []
        self.warnings = []
        self._known = {person.key: person.name for person in knows}
        self._expected = expects and expects.key
        self._rules = rules

    @property
    def local(self):
        """As in a program that has just started."""
        known, expected = self._known, self._expected
        return LocalPeer(
            self.identity, self.name, self._rules, known, expected, self._ask, self._ask, self._notify
        )

    @asynccontextmanager
    async def host(self, **options):
        async with open_switchboard(
            self.local, RouteOptions(**{"bind": LOOPBACK, "port": 0} | options)
        ) as switchboard:
            yield Table(switchboard)

    def calling(self, address, **options):
        return open_switchboard(self.local, RouteOptions(address=address, **options))

    async def join(self, address, proxy=None, **options):
        """The first link. Nothing replaces it, or moves it off its relay."""
        with trio.fail_after(PATIENCE):
            async with self.calling(address, proxy=proxy, **options) as switchboard:
                return await switchboard.next_link()

    async def hears(self, words):
        await until(lambda: any(words in notice for notice in self.notices))

    async def _ask(self, question):
        self.questions.append(question)
        self.open_questions += 1
        try:
            await until(lambda: self.answer is not None)
            return self.answer
        finally:
            self.open_questions -= 1

    def _notify(self, text, warning=False):
        self.notices.append(str(text))
        if warning:
            self.warnings.append(str(text))


async def until(condition):
    with trio.fail_after(PATIENCE):
        while not condition():  # noqa: ASYNC110
            await trio.sleep(0.005)


async def in_this_thread(function, **_):
    """In place of a worker thread, which virtual time would not wait for."""
    await trio.lowlevel.checkpoint()
    return function()


def bare(connector):
    return f"{LOOPBACK}:{connector.port}"


def rerouted(invite, *ports):
    """The same invite, leading to other loopback ports."""
    routes = tuple(Route(Address(LOOPBACK, port)) for port in ports)
    return structs.replace(parse_invite(invite), routes=routes).encode()


async def assert_joined(connector, guest_link):
    """Check that frames pass both ways, and return the host's end."""
    with trio.fail_after(PATIENCE):
        host_link = await connector.next_link()
        await assert_carries(host_link, guest_link)
    return host_link


async def assert_carries(one, other):
    for sender, receiver in (one, other), (other, one):
        await sender.send(b"ciao")
        assert await receiver.receive() == b"ciao"


def friends():
    """Two who wait for each other alone, the lower key first."""
    lower, higher = sorted((Person("Léa"), Person("Tom")), key=lambda person: person.key)
    return (
        Person("Léa", identity=lower.identity, expects=higher),
        Person("Tom", identity=higher.identity, expects=lower),
    )


@asynccontextmanager
async def inside_tls(port):
    """A TLS stream to that port, and the certificate that was shown."""
    async with await trio.open_tcp_stream(LOOPBACK, port) as tcp:
        yield await tls.connect(tcp)


@asynccontextmanager
async def called(person, port, token=None, pair=None):
    """A guest's handshake, stopped before it says who it is."""
    async with inside_tls(port) as (stream, certificate):
        shake = GuestHandshake(stream, certificate, person.local)
        await shake.call(token, pair)
        yield shake


@asynccontextmanager
async def server(handler):
    """Run `handler` on each connection to a fresh loopback port, which is yielded."""

    async def handle(stream):
        with suppress(trio.BrokenResourceError):
            await handler(stream)

    async with background() as nursery:
        listeners = await trio.open_tcp_listeners(0, host=LOOPBACK)
        await nursery.start(trio.serve_listeners, handle, listeners)
        yield listeners[0].socket.getsockname()[1]


async def splice(one, other, seen=None):
    """Copy both ways until either side ends."""

    async def copy(source, sink):
        with suppress(trio.BrokenResourceError):
            async for chunk in source:
                if seen is not None:
                    seen.extend(chunk)
                await sink.send_all(chunk)
        nursery.cancel_scope.cancel()

    async with one, other, trio.open_nursery() as nursery:
        nursery.start_soon(copy, one, other)
        nursery.start_soon(copy, other, one)


def forwarder(port, seen=None):
    async def forward(stream):
        await splice(stream, await trio.open_tcp_stream(LOOPBACK, port), seen)

    return server(forward)


async def stay_silent(stream):
    await trio.sleep_forever()


@contextmanager
def closed_port():
    """A loopback port that is ours, and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind((LOOPBACK, 0))
        yield reserved.getsockname()[1]


class Service:
    """Somebody else's server program, on a loopback port. `{port}` in its arguments is filled in."""

    def __init__(self, *command):
        with closed_port() as self.port:
            self.address = f"{LOOPBACK}:{self.port}"
        self._command = [word.format(port=self.port) for word in command]

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        deadline = time.monotonic() + PATIENCE
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(ConnectionRefusedError), socket.create_connection((LOOPBACK, self.port)):
                return
            time.sleep(0.02)
        self.stop()
        pytest.fail(f"{self._command} did not start")

    def stop(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


def transit_relay():
    with closed_port() as web:
        relay = Service(
            *(sys.executable, "-m", "twisted", "transitrelay", f"--port=tcp:{{port}}:interface={LOOPBACK}"),
            f"--websocket=tcp:{web}:interface={LOOPBACK}",
        )
    relay.url = f"ws://{LOOPBACK}:{web}"
    return relay


def mailbox_server(folder, *options):
    """Its database is in `folder`, and so outlives a restart."""
    service = Service(
        *(sys.executable, "-m", "twisted", "wormhole-mailbox", f"--port=tcp:{{port}}:interface={LOOPBACK}"),
        *(f"--channel-db={folder / 'mailbox.sqlite'}", *options),
    )
    service.url = f"ws://{service.address}/v1"
    return service


def microsocks(*options):
    program = shutil.which("microsocks")
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("microsocks is not installed")
    return Service(program, "-i", LOOPBACK, "-p", "{port}", *options)


@pytest.fixture(autouse=True)
def close_the_links_that_were_taken(monkeypatch):
    """A link is its taker's to close. Any other socket that stays open fails a test, by its warning."""
    taken = []
    real = Switchboard.next_link

    async def next_link(switchboard):
        taken.append(link := await real(switchboard))
        return link

    async def close():
        for link in taken:
            link.give_up()
            await link.aclose()

    monkeypatch.setattr(Switchboard, "next_link", next_link)
    yield
    trio.run(close)

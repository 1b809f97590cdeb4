"""Mailbox servers that misbehave. They are mocks, on loopback."""

import json
import ssl
import sys
from contextlib import asynccontextmanager, suppress
from functools import partial

import pytest
import trio
import trustme
from websockets import ConnectionClosed
from websockets.trio.server import serve

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net.servers import code_host
from p2p_chicago.net.servers.code import OWN_SERVER, Code
from p2p_chicago.net.servers.mailbox_connection import LARGEST_REPLY, parse_mailbox, public_address
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.tasks import background
from tests.net.parts import LOOPBACK, Person, closed_port, server

CODE = Code(OWN_SERVER, 7, ("kiwi", "piano", "zoo")).encode()
WELCOME = {"type": "welcome", "welcome": {}}
OPENED = (WELCOME, {"type": "claimed", "mailbox": "m"}, {"type": "pong", "pong": 0})


@asynccontextmanager
async def replying(*replies, visits=None, tls=None):
    """A server that says these things to everybody, and then echoes what is posted. It yields its URL."""

    async def talk(socket):
        if visits is not None:
            visits.append(socket)
        with suppress(ConnectionClosed):
            for reply in replies:
                await socket.send(reply if isinstance(reply, bytes) else json.dumps(reply))
            async for data in socket:
                match json.loads(data):
                    case {"type": "bind", "side": side}:
                        pass
                    case {"type": "add"} as added:
                        await socket.send(json.dumps(added | {"type": "message", "side": side}))
                    case {"type": "close"}:
                        await socket.send(json.dumps({"type": "closed"}))

    async with background() as nursery:
        listeners = await trio.open_tcp_listeners(0, host=LOOPBACK)
        await nursery.start(partial(serve, talk, listeners=listeners, ssl=tls))
        yield f"{'wss' if tls else 'ws'}://{LOOPBACK}:{listeners[0].socket.getsockname()[1]}/v1"


async def failure(url):
    with pytest.raises(ChicagoError) as error:
        await Person("Tom").join(CODE, mailbox=url)
    assert all(line.isprintable() for line in str(error.value.text).split("\n"))
    return str(error.value.text)


def posted(phase, body):
    return {"type": "message", "side": "them", "phase": phase, "body": body.hex()}


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("ws://localhost:4000/v1", "ws://localhost:4000/v1"),
        (" WSS://Example.org/v1/ ", "wss://example.org:443/v1"),
        ("ws://[::1]:4000", "ws://[::1]:4000/v1"),
    ],
)
def test_a_mailbox_address_is_accepted(typed, url):
    assert parse_mailbox(typed).url == url


@pytest.mark.parametrize("typed", ["localhost:4000", "http://localhost/v1", "ws://", "ws://a:0", "ws://a/é"])
def test_a_wrong_mailbox_address_gets_an_example(typed):
    with pytest.raises(BadInput, match="ws://example"):
        parse_mailbox(typed)


@pytest.mark.parametrize(
    ("told", "believed"),
    [
        ({"ipv4": "11.0.0.2", "port": 5}, Address("11.0.0.2", 5)),
        ({"ipv6": "2a01:0::2", "port": 5}, Address("2a01::2", 5)),
        *(({"ipv4": ip, "port": 5}, None) for ip in ("127.0.0.1", "10.0.0.1", "224.0.0.1", "example.org")),
        *(({"ipv4": "11.0.0.2", "port": port}, None) for port in (0, 65536, "5", None)),
        (None, None),
    ],
)
def test_only_a_public_outside_address_is_believed(told, believed):
    assert public_address(told) == believed


@pytest.mark.parametrize(
    "replies",
    [
        [b"<html>"],
        [b"\xff"],
        [b"[" * 5000],
        [[]],
        [{"type": 5}],
        [{"type": "welcome"}],
        [WELCOME | {"padding": "x" * LARGEST_REPLY}],
        [WELCOME, {"type": "claimed", "mailbox": None}],
        [*OPENED, posted("pake", b"") | {"body": "not hex"}],
    ],
    ids=lambda replies: str(replies[-1])[:30],
)
async def test_a_malformed_reply_is_blamed_on_the_server(replies):
    async with replying(*replies) as url:
        assert "does not answer as a mailbox server should" in await failure(url)


@pytest.mark.parametrize(
    "nameplate", ["", "0", "07", "seven", "7\n", "9" * 5000, 7], ids=lambda n: repr(n)[:9]
)
async def test_a_host_given_a_strange_number_shows_no_code(nameplate):
    lea = Person("Léa")
    async with (
        replying(WELCOME, {"type": "allocated", "nameplate": nameplate}) as url,
        lea.host(internet=True, mailbox=url) as listener,
    ):
        assert listener.code is None
        await lea.hears("does not answer as a mailbox server should")


@pytest.mark.parametrize(
    "body", [b"", b"{}", b'{"pake_v1":"zz"}', b'{"pake_v1":"53"}', b'{"pake_v1":"41%s"}' % (b"00" * 32)]
)
async def test_a_malformed_message_from_the_other_side_is_a_wrong_code(body):
    async with replying(*OPENED, {"type": "news"}, posted("chat", b""), posted("pake", body)) as url:
        assert "not the host's" in await failure(url)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (b"SSH-2.0-x\r\n\r\n", "does not answer as"),
        (b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", "does not answer as"),
        (
            b"HTTP/1.1 302 Found\r\nLocation: ws://localhost:1/\r\nContent-Length: 0\r\n\r\n",
            "does not answer as",
        ),
        (b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n", "hung up"),
        (b"", "hung up"),
    ],
)
async def test_what_is_no_websocket_server_is_told_from_one_that_is_down(answer, words, capfd):
    async def talk(stream):
        await stream.receive_some()
        await stream.send_all(answer)

    async with server(talk) as port:
        assert words in await failure(f"ws://{LOOPBACK}:{port}/v1")
    assert capfd.readouterr() == ("", "")


async def test_a_proxy_that_is_down_is_blamed_and_not_bypassed():
    lea, visits = Person("Léa"), []
    with closed_port() as dead:
        proxy = f"socks5://{LOOPBACK}:{dead}"
        async with replying(WELCOME, visits=visits) as url, lea.host(internet=True, mailbox=url, proxy=proxy):
            await lea.hears("Your proxy at")
            with pytest.raises(ChicagoError, match="Your proxy at"):
                await Person("Tom").join(CODE, mailbox=url, proxy=proxy)
    assert not visits


async def test_an_operators_stop_is_shown_as_text_and_obeyed(monkeypatch):
    monkeypatch.setattr(code_host, "FIRST_PAUSE", 0)
    lea, visits = Person("Léa"), []
    async with replying(WELCOME | {"welcome": {"error": "Go\x1b[2J\naway" * 99}}, visits=visits) as url:
        message = await failure(url)
        assert "says: Go?[2J away" in message and message.count("away") < 40
        async with lea.host(internet=True, mailbox=url):
            await lea.hears("says: Go?[2J away")
            await trio.sleep(0.2)
    assert len(visits) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take no roots from SSL_CERT_FILE")
async def test_a_certificate_is_checked_and_a_bad_one_is_not_called_down(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(LOOPBACK).configure_cert(tls)
    async with replying(WELCOME | {"welcome": {"error": "hello"}}, tls=tls) as url:
        assert "certificate" in await failure(url)
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert "says: hello" in await failure(url)
        assert "certificate" in await failure(url.replace(LOOPBACK, "localhost"))

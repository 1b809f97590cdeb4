"""What a network that lets only the web through needs: a relay as a WebSocket, and HTTP proxies."""

import base64
import ssl

import pytest
import trio
import trustme

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net import invite
from p2p_chicago.net.guest.join_target import parse_target
from p2p_chicago.net.servers import operators
from p2p_chicago.net.servers.relay import parse_relay
from p2p_chicago.net.sockets import server_tls, tcp_dial
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.proxy import Proxy, parse_proxy, system_proxy
from p2p_chicago.net.sockets.unreachable import Unreachable
from tests.net.parts import (
    LOOPBACK,
    Person,
    assert_joined,
    closed_port,
    server,
    splice,
    stay_silent,
    transit_relay,
)


@pytest.fixture(scope="module")
def relay():
    with transit_relay() as running:
        yield running


def http_proxy(asked, password=None):
    async def connect(stream):
        request = bytes(await stream.receive_some())
        if password and base64.b64encode(password) not in request:
            return await stream.send_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
        asked.append(port := int(request.split()[1].rpartition(b":")[2]))
        onward = await trio.open_tcp_stream(LOOPBACK, port)
        await stream.send_all(b"HTTP/1.1 200 OK\r\n\r\n")
        return await splice(stream, onward)

    return server(connect)


async def test_a_relay_of_ones_own_may_be_a_websocket_and_last_frames_arrive(relay):
    async with Person("Léa").host(direct=False, relay=relay.url) as listener:
        guest = await Person("Tom").join(listener.invite)
        host = await assert_joined(listener, guest)
        await guest.send(b"x" * 30000)
        await guest.aclose()
        assert await host.receive() == b"x" * 30000


async def test_the_real_relay_pairs_a_websocket_with_a_plain_connection(relay, monkeypatch):
    monkeypatch.setattr(operators, "OPERATORS", [])
    async with Person("Léa").host(direct=False, relay=relay.address) as listener:
        ours = invite.parse_invite(listener.invite)
        by_the_web = invite.Invite(ours.fingerprint, ours.token, (parse_relay(relay.url),))
        await assert_joined(listener, await Person("Tom").join(by_the_web.encode()))


@pytest.mark.parametrize("url", ["wss://example.org", "ws://[::1]:4002", "WSS://example.org:8443/My/Relay/"])
def test_an_invite_names_a_websocket_and_no_host_that_does_not_exist(url):
    ours = invite.Invite("ab" * 16, bytes(10), (invite.Route(Address(LOOPBACK, 7420)), parse_relay(url)))
    assert parse_target(ours.encode()) == ours
    assert b"invalid" not in invite._from_base32(ours.encode().removeprefix("chi"))


def test_a_stored_invite_that_marks_its_websocket_by_a_second_relay_still_opens():
    word = (
        "chiaeaaaaaaaaaaaaaaacv2xk5lvov2xk5lvov2xk5lvovq6c3fpbqw24dmmuxg"
        "64thag5qwftggv5go2ztmrrhazjoo5zxgltjnz3gc3djmr34w"
    )

    assert invite.parse_invite(word).routes == (parse_relay("wss://example.org/relay"),)


@pytest.mark.parametrize("url", ["wss://", "wss://example.org/" + "a" * 39, "ws://a/é"])
def test_a_wrong_relay_address_gets_an_example(url):
    with pytest.raises(BadInput, match="wss://example"):
        parse_relay(url)


async def test_an_http_proxy_carries_a_link_and_its_password_is_never_shown(relay):
    asked = []
    async with (
        http_proxy(asked, b"tom:s3cret") as port,
        Person("Léa").host(direct=False, relay=relay.url) as listener,
    ):
        with pytest.raises(ChicagoError, match="password") as error:
            await Person("Tom").join(listener.invite, f"http://tom:wr0ng@{LOOPBACK}:{port}")
        assert "wr0ng" not in str(error.value.text)
        await assert_joined(
            listener, await Person("Tom").join(listener.invite, f"http://tom:s3cret@{LOOPBACK}:{port}")
        )
    assert asked == [parse_relay(relay.url).address.port]


@pytest.mark.parametrize("login", ["to%3Am:s3cret", "tom:" + "s3cr" * 64], ids=["colon", "long"])
def test_a_login_that_no_proxy_could_be_sent_is_refused_unquoted(login):
    with pytest.raises(BadInput, match="user name and password") as error:
        parse_proxy(f"http://{login}@proxy")
    assert "s3cr" not in str(error.value.text)


async def test_https_proxy_serves_for_the_relay_and_not_for_the_host(relay, monkeypatch):
    asked = []
    async with http_proxy(asked) as port:
        monkeypatch.setenv("HTTPS_PROXY", f"{LOOPBACK}:{port}")
        async with Person("Léa").host(direct=False, relay=relay.address) as listener:
            await assert_joined(listener, await Person("Tom").join(listener.invite))
        async with Person("Léa").host() as listener:
            await assert_joined(listener, await Person("Tom").join(listener.invite))
    assert set(asked) == {relay.port}


@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "ALL_PROXY"])
@pytest.mark.parametrize("fault", ["down", "slow"])
async def test_a_call_never_goes_round_the_systems_proxy(monkeypatch, variable, fault):
    visits = []

    async def note(stream):
        visits.append(stream)

    monkeypatch.setattr(tcp_dial, "DIAL_SECONDS", 0.3)
    with closed_port() as dead:
        async with server(note) as relay_port, server(stay_silent) as slow:
            monkeypatch.setenv(variable, f"http://{LOOPBACK}:{dead if fault == 'down' else slow}")
            word = invite.Invite("ab" * 16, bytes(10), (parse_relay(f"{LOOPBACK}:{relay_port}"),)).encode()
            with pytest.raises(ChicagoError, match=r"(?i)(your|a) proxy at"):
                await Person("Tom").join(word)
    assert not visits


def test_the_systems_socks_setting_is_read_and_an_unknown_kind_is_said_to_be_so(monkeypatch):
    relay = Address("relay.invalid", 4001)
    monkeypatch.setenv("ALL_PROXY", "socks://proxy.invalid:1080/")
    assert system_proxy(relay) == parse_proxy("socks5://proxy.invalid")
    monkeypatch.setenv("ALL_PROXY", "socks4://proxy.invalid:1080")
    with pytest.raises(Unreachable, match="kind of proxy"):
        system_proxy(relay)


LOGINS = [
    ("léa:s3crét", "léa:s3crét"),
    ("lea@home:p@ss", "lea@home:p@ss"),
    ("l%C3%A9a:x", "léa:x"),
    ("lea", "lea:"),
]


@pytest.mark.parametrize(("typed", "sent"), LOGINS)
async def test_an_http_proxy_is_sent_a_login_as_people_type_it(typed, sent):
    async with http_proxy([], sent.encode()) as port, Person("Léa").host() as listener:
        await assert_joined(
            listener, await Person("Tom").join(listener.invite, f"http://{typed}@{LOOPBACK}:{port}")
        )


@pytest.mark.parametrize(("typed", "sent"), LOGINS)
async def test_a_socks_proxy_is_sent_a_login_as_people_type_it(typed, sent):
    heard = []

    async def ask_for_login(stream):
        assert 2 in (await stream.receive_some())[2:]
        await stream.send_all(b"\5\2")
        heard.append(await stream.receive_some())

    async with server(ask_for_login) as port:
        with pytest.raises(ChicagoError, match="Your proxy at"):
            await Person("Tom").join(f"{LOOPBACK}:{port}", f"socks5://{typed}@{LOOPBACK}:{port}")
    assert heard == [b"\1" + b"".join(bytes([len(word)]) + word for word in sent.encode().split(b":"))]


@pytest.mark.parametrize(
    ("exempt", "host", "proxied"),
    [
        ("", "relay.example.org", True),
        ("*", "relay.example.org", False),
        ("localhost, .Example.org", "relay.example.org", False),
        ("example.org", "example.org", False),
        ("ample.org", "relay.example.org", True),
        ("10.1.2.3", "10.1.2.3", False),
    ],
)
def test_no_proxy_exempts_a_server(monkeypatch, exempt, host, proxied):
    monkeypatch.setenv("https_proxy", "proxy:3128")
    monkeypatch.setenv("NO_PROXY", exempt)
    wanted = Proxy(Address("proxy", 3128), http=True) if proxied else None
    assert system_proxy(Address(host, 443)) == wanted


@pytest.mark.parametrize("failure", [None, OSError("the system could not build a chain")])
async def test_the_system_checks_a_servers_certificate(monkeypatch, failure):
    authority = trustme.CA()
    client, theirs = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.configure_trust(client)
    authority.issue_cert(LOOPBACK).configure_cert(theirs)

    class Checking(ssl.SSLObject):
        def do_handshake(self):
            super().do_handshake()
            if failure:
                raise failure

    async def greet(stream):
        await trio.SSLStream(stream, theirs, server_side=True).send_all(b"ciao")
        await trio.sleep_forever()

    client.sslobject_class = Checking
    monkeypatch.setattr(server_tls, "trusting_the_system", lambda: client)
    async with server(greet) as port, await trio.open_tcp_stream(LOOPBACK, port) as stream:
        if failure:
            with pytest.raises(Unreachable, match="certificate"):
                await server_tls.secure(stream, Address(LOOPBACK, port))
        else:
            assert await (await server_tls.secure(stream, Address(LOOPBACK, port))).receive_some() == b"ciao"

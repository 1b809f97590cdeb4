"""What a network that lets only the web through needs: a relay as a WebSocket, and HTTP proxies."""

import base64
import ssl
import threading

import pytest
import trio
import trustme

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net import invite
from p2p_chicago.net.address import Address
from p2p_chicago.net.routes import operators, server_tls
from p2p_chicago.net.routes.proxy import Proxy, parse_proxy, proxy_in_environment
from p2p_chicago.net.routes.relay import parse_relay
from p2p_chicago.net.routes.unreachable import Unreachable
from tests.net.parts import LOOPBACK, Person, assert_joined, closed_port, server, splice, transit_relay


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
def test_an_invite_with_a_websocket_is_still_of_version_1(url, monkeypatch):
    ours = invite.Invite("ab" * 16, bytes(10), (invite.Route(Address(LOOPBACK, 7420)), parse_relay(url)))
    word = ours.encode()
    assert invite.parse_invite(word) == ours
    monkeypatch.setattr(invite, "_with_websockets", tuple)  # All that earlier releases lack.
    direct, _, marker = invite.parse_invite(word).routes
    assert direct == ours.routes[0]
    assert marker.address.host.endswith(".invalid")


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


@pytest.mark.parametrize("login", ["to%3Am:s3cret", "tom:s3crét"])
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


async def test_an_https_proxy_of_another_network_is_gone_round(relay, monkeypatch):
    with closed_port() as dead:
        monkeypatch.setenv("HTTPS_PROXY", f"http://{LOOPBACK}:{dead}")
        async with Person("Léa").host(direct=False, relay=relay.address) as listener:
            await assert_joined(listener, await Person("Tom").join(listener.invite))


@pytest.mark.parametrize(
    ("exempt", "host", "proxied"),
    [
        ("", "relay.example.org", True),
        ("*", "relay.example.org", False),
        ("localhost, .Example.org", "relay.example.org", False),
        ("example.org", "example.org", False),
        ("ample.org", "relay.example.org", True),
        ("10.0.0.0/8", "10.1.2.3", False),
        ("10.0.0.0/8,example.org", "11.1.2.3", True),
    ],
)
def test_no_proxy_is_read_as_curl_does(monkeypatch, exempt, host, proxied):
    monkeypatch.setenv("https_proxy", "proxy:3128")
    monkeypatch.setenv("NO_PROXY", exempt)
    wanted = Proxy(Address("proxy", 3128), http=True) if proxied else None
    assert proxy_in_environment(Address(host, 443)) == wanted


@pytest.mark.parametrize("failure", [None, OSError("the system could not build a chain")])
async def test_a_certificate_is_checked_off_the_screens_thread(monkeypatch, failure):
    threads, authority = set(), trustme.CA()
    client, theirs = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.configure_trust(client)
    authority.issue_cert(LOOPBACK).configure_cert(theirs)

    class Checking(ssl.SSLObject):
        def do_handshake(self):
            super().do_handshake()
            threads.add(threading.current_thread())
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
    assert threads
    assert threading.main_thread() not in threads

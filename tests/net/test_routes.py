"""Listening, dialling, the race between routes, the relay and the proxy."""

import errno
import socket
from ipaddress import ip_address

import pytest
import trio

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net import route_options
from p2p_chicago.net.guest import race
from p2p_chicago.net.invite import parse_invite
from p2p_chicago.net.link.pair_secret import pair_secret
from p2p_chicago.net.servers import relay
from p2p_chicago.net.sockets import own_addresses, tcp_dial
from p2p_chicago.net.tasks import background
from tests.net.parts import (
    LOOPBACK,
    Person,
    assert_joined,
    bare,
    closed_port,
    forwarder,
    friends,
    microsocks,
    rerouted,
    server,
    stay_silent,
    transit_relay,
    until,
)


@pytest.fixture(scope="module")
def real_relay():
    with transit_relay() as running:
        yield running


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(race, "HANDSHAKE_SECONDS", 2)


class NoNames(trio.abc.HostnameResolver):
    """Stands in for the name server: it knows no name, and notes those it is asked."""

    def __init__(self, seconds=0):
        self.asked, self._seconds = [], seconds
        trio.socket.set_custom_hostname_resolver(self)

    async def getaddrinfo(self, host, *_):
        self.asked.append(host)
        await trio.sleep(self._seconds)
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    async def getnameinfo(self, *_):
        raise NotImplementedError


async def failure(address, proxy=None):
    with pytest.raises(ChicagoError) as error:
        await Person("Tom").join(address, proxy)
    return str(error.value.text)


async def on_a_network():
    await trio.lowlevel.checkpoint()
    return {ip_address("192.168.1.20")}


async def test_a_name_that_takes_seconds_to_be_unknown_is_not_a_dead_connection(monkeypatch, autojump_clock):
    NoNames(seconds=5)  # As for a name in .local on a Mac.
    monkeypatch.setattr(tcp_dial, "own_addresses", on_a_network)
    assert "The name leas-mac.invalid is unknown" in await failure("leas-mac.invalid")


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


async def test_a_taken_port_is_named_with_the_way_out():
    async with Person("Léa").host() as first:
        with pytest.raises(ChicagoError, match=f"Port {first.port} is taken.*--port"):
            async with Person("Tom").host(port=first.port):
                pass


@pytest.mark.parametrize("wanted", ["the usual one", "last time's"])
async def test_a_busy_port_that_nobody_named_gives_way(monkeypatch, wanted):
    async with Person("Léa").host() as first:
        monkeypatch.setattr(route_options, "DEFAULT_PORT", first.port)
        last_port = first.port if wanted == "last time's" else None
        async with Person("Tom").host(port=None, last_port=last_port) as second:
            await assert_joined(second, await Person("Max").join(second.invite))


async def test_a_forbidden_port_is_named_with_the_way_out(monkeypatch):
    def forbid(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(socket, "create_server", forbid)
    with pytest.raises(ChicagoError, match=r"not allowed to listen on port 80\..*--port"):
        async with Person("Léa").host(port=80):
            pass


@pytest.mark.skipif(not has_ipv6(), reason="this machine has no IPv6")
@pytest.mark.parametrize("host", [LOOPBACK, "[::1]"])
async def test_any_port_is_one_port_for_both_families(host):
    async with Person("Léa").host(bind="localhost") as connector:
        await assert_joined(connector, await Person("Tom").join(f"{host}:{connector.port}"))


async def test_hosting_works_with_ipv6_switched_off(monkeypatch):
    create_server = socket.create_server

    def ipv4_only(address, *, family, **options):
        if family == socket.AF_INET6:
            raise OSError(errno.EAFNOSUPPORT, "Address family not supported by protocol")
        return create_server(address, family=family, **options)

    monkeypatch.setattr(socket, "create_server", ipv4_only)
    async with Person("Léa").host(bind="localhost") as connector:
        await assert_joined(connector, await Person("Tom").join(connector.invite))


@pytest.mark.parametrize(
    ("routes", "words"),
    [
        ({"port": 70000}, "--port"),
        ({"bind": "no such thing"}, "--bind"),
        ({"bind": ""}, "--bind"),
        ({"advertise": "localhost:0"}, "port"),
        ({"proxy": "localhost"}, "socks5://"),
        ({"direct": False}, "Name a relay"),
        ({"direct": False, "relay": "localhost", "advertise": "localhost"}, "relay alone"),
        ({"proxy": "socks5://localhost", "lan": True}, "round the proxy"),
    ],
)
async def test_options_at_odds_are_refused(routes, words):
    with pytest.raises(BadInput, match=words):
        async with Person("Léa").host(**routes):
            pass


async def test_an_error_of_the_callers_comes_out_unwrapped():
    with pytest.raises(KeyError):
        async with Person("Léa").host():
            raise KeyError


async def test_the_ways_round_are_given_only_when_the_internet_has_no_route():
    async with Person("Léa").host() as connector:
        assert [(address, str(reach)) for address, reach in connector.offered] == [
            (bare(connector), "this machine")
        ]
        assert "--internet" in str(connector.advice)
    async with Person("Léa").host(advertise="example.org:9000") as connector:
        assert (connector.offered[0][0], str(connector.offered[0][1])) == ("example.org:9000", "the internet")
        assert connector.advice is None


@pytest.mark.parametrize(
    ("ip", "label", "advice"),
    [
        ("192.168.1.20", "this network", "through your router (--upnp)"),
        ("100.64.0.30", "your provider's network, not the internet", "shares one public address"),
    ],
)
async def test_a_private_or_carrier_grade_address_comes_with_the_ways_round(ip, label, advice):
    async with Person("Léa").host(advertise=ip) as connector:
        assert str(connector.offered[0][1]) == label
        assert advice in str(connector.advice)


async def test_an_advertised_port_is_tried_first(monkeypatch):
    monkeypatch.setattr(race, "STAGGER_SECONDS", 1000)
    with closed_port() as inner:
        pass
    async with (
        forwarder(inner) as outer,
        Person("Léa").host(port=inner, advertise=f"localhost:{outer}") as connector,
    ):
        guest = await Person("Tom").join(connector.invite)
        await assert_joined(connector, guest)
    assert str(guest.route_text) == f"directly to localhost:{outer}"


async def test_the_race_passes_over_dead_silent_and_wrong_routes(monkeypatch):
    monkeypatch.setattr(race, "STAGGER_SECONDS", 0.01)
    lea, neighbour = Person("Léa"), Person("Max")
    async with lea.host() as connector, neighbour.host() as other, server(stay_silent) as silent:
        with closed_port() as dead:
            guest = await Person("Tom").join(
                rerouted(connector.invite, dead, silent, other.port, connector.port)
            )
        await assert_joined(connector, guest)
    assert str(guest.route_text) == f"directly to {bare(connector)}"
    assert lea.notices == neighbour.warnings == neighbour.questions == []


async def test_of_routes_that_finish_together_only_one_is_seated(monkeypatch):
    monkeypatch.setattr(race, "STAGGER_SECONDS", 0)
    lea = Person("Léa")
    async with lea.host() as connector:
        await assert_joined(
            connector, await Person("Tom").join(rerouted(connector.invite, *[connector.port] * 4))
        )
        with trio.move_on_after(0.2) as waiting:
            await connector.next_link()
    assert waiting.cancelled_caught
    assert lea.notices == []


async def test_a_refusal_an_unknown_name_and_a_time_out_each_get_their_own_advice(hasty, monkeypatch):
    NoNames()
    monkeypatch.setattr(own_addresses, "interfaces", lambda: [(ip_address("192.168.1.20"), "eth0")])
    with closed_port() as dead:
        refusal = await failure(f"{LOOPBACK}:{dead}")
    unknown = await failure("nobody.invalid")
    monkeypatch.setattr(tcp_dial, "_call", lambda *_: stay_silent(None))
    time_out = await failure(f"{LOOPBACK}:{dead}")
    assert f"{dead} refused" in refusal and "still waiting" in refusal
    assert "nobody.invalid is unknown" in unknown and "spelling" in unknown
    assert f"{dead} did not answer" in time_out and "--internet" in time_out and "swap who hosts" in time_out


async def test_a_failed_race_lists_all_that_was_tried(hasty):
    async def web_server(stream):
        await stream.send_all(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        await trio.sleep_forever()

    async with Person("Léa").host() as connector, server(stay_silent) as silent, server(web_server) as web:
        with closed_port() as dead:
            lines = (await failure(rerouted(connector.invite, web, silent, dead))).splitlines()
    assert f"Something other than this game answers at {LOOPBACK}:{web}" in lines[1]
    assert f"{silent} took the connection" in lines[2]
    assert f"{dead} refused" in lines[3]
    assert "swap who hosts" in lines[4]


async def test_a_resuming_guest_waits_for_the_host_and_says_why_once():
    lea, links = Person("Léa"), []
    tom = Person("Tom", expects=lea)

    async def resume():
        links.append(await tom.join(f"{LOOPBACK}:{port}"))

    async with background() as nursery:
        with closed_port() as port:
            nursery.start_soon(resume)
            await tom.hears("Still trying")
            await trio.sleep(0.35)
        async with Person("Léa", identity=lea.identity, expects=tom).host(port=port) as connector:
            await until(lambda: links)
            await assert_joined(connector, links[0])
    assert len(tom.notices) == 1


async def test_the_relay_carries_the_link_and_never_sees_the_token(real_relay):
    seen = bytearray()
    async with (
        forwarder(real_relay.port, seen) as port,
        Person("Léa").host(direct=False, relay=f"{LOOPBACK}:{port}") as connector,
    ):
        guest = await Person("Tom").join(connector.invite)
        host = await assert_joined(connector, guest)
    assert str(guest.route_text) == str(host.route_text) == f"through the relay {LOOPBACK}:{port}"
    assert connector.port == 0
    assert b"please relay" in seen
    token = parse_invite(connector.invite).token
    assert token not in seen and token.hex().encode() not in seen


async def test_a_direct_route_beats_the_relay(real_relay, monkeypatch):
    monkeypatch.setattr(race, "RELAY_DELAY_SECONDS", 1000)
    async with Person("Léa").host(relay=real_relay.address) as connector:
        assert "directly" in str((await Person("Tom").join(connector.invite)).route_text)


async def test_a_dead_connection_at_the_relay_does_not_keep_the_guest_out(real_relay):
    lea, tom = friends()
    links = []
    options = {"direct": False, "relay": real_relay.address}
    async with lea.host(**options) as connector:
        pass

    async def join():
        links.append(await tom.join(connector.invite))

    async with background() as nursery:
        async with await trio.open_tcp_stream(LOOPBACK, real_relay.port) as stale:
            nursery.start_soon(join)
            await relay.Relay(parse_invite(connector.invite).routes[0], None).pair(
                stale, relay.pair_request(pair_secret(lea.identity, tom.key), "host")
            )
        async with lea.host(**options) as connector:
            await until(lambda: links)
            await assert_joined(connector, links[0])


async def test_an_absent_host_and_a_dead_relay_are_told_apart(real_relay, hasty):
    async with Person("Léa").host(direct=False, relay=real_relay.address) as connector:
        pass
    assert "friend is not at the relay" in await failure(connector.invite)
    lea = Person("Léa")
    with closed_port() as dead:
        async with lea.host(direct=False, relay=f"{LOOPBACK}:{dead}") as connector:
            assert "relay is running" in await failure(connector.invite)
            await lea.hears("relay cannot be reached")


async def test_with_a_proxy_not_even_a_name_look_up_goes_round_it(real_relay, monkeypatch):
    names = NoNames()
    monkeypatch.setattr(tcp_dial, "_call", None)
    with microsocks("-u", "lea", "-P", "secret") as socks:
        proxy = f"socks5://lea:secret@{socks.address}"
        async with Person("Léa").host(
            direct=False, relay=f"localhost:{real_relay.port}", proxy=proxy
        ) as connector:
            guest = await Person("Tom").join(connector.invite, proxy)
            await assert_joined(connector, guest)
    assert "proxy" in str(guest.route_text)
    assert names.asked == []


async def test_a_host_behind_a_proxy_listens_on_this_machine_alone():
    async with Person("Léa").host(bind=None, proxy=f"socks5://{LOOPBACK}:1") as connector:
        assert [address for address, _ in connector.offered] == [bare(connector)]


async def test_a_broken_proxy_is_blamed_and_not_bypassed():
    async def not_socks(stream):
        await stream.send_all(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    async with Person("Léa").host() as connector, server(not_socks) as web:
        with closed_port() as dead, microsocks("-u", "lea", "-P", "secret") as socks:
            for proxy in f"{LOOPBACK}:{dead}", f"{LOOPBACK}:{web}", f"lea:wrong@{socks.address}":
                assert "proxy is running" in await failure(connector.invite, f"socks5://{proxy}")
            assert "refused" in await failure(f"{LOOPBACK}:{dead}", f"socks5://lea:secret@{socks.address}")


async def test_a_proxy_whose_reply_cannot_be_decoded_is_blamed():
    async def garbled(stream):
        for reply in b"\x05\x00", b"\x05\x00\x00\x03\x02\xff\xfe\x00\x00":
            await stream.receive_some()
            await stream.send_all(reply)

    async with server(garbled) as port:
        assert "proxy is running" in await failure(f"{LOOPBACK}:{port}", f"socks5://{LOOPBACK}:{port}")


@pytest.mark.parametrize(("platform", "blamed"), [("darwin", True), ("linux", False)])
async def test_a_mac_that_is_denied_the_local_network_is_told_where_to_allow_it(
    monkeypatch, platform, blamed
):
    async def denied(*_):
        raise tcp_dial._CallFailed(errno.EHOSTUNREACH)

    monkeypatch.setattr(tcp_dial, "_call", denied)
    monkeypatch.setattr(tcp_dial, "own_addresses", on_a_network)
    monkeypatch.setattr(tcp_dial, "platform", lambda: platform)
    assert ("Privacy & Security" in await failure("192.168.1.20")) == blamed


@pytest.mark.parametrize("target", ["an address", "an invite"])
async def test_with_direct_connections_off_a_table_with_no_relay_is_never_dialled(monkeypatch, target):
    monkeypatch.setattr(tcp_dial, "_call", None)
    async with Person("Léa").host() as connector:
        with pytest.raises(BadInput, match="needs a relay"):
            await Person("Tom").join(
                bare(connector) if target == "an address" else connector.invite, direct=False
            )

"""Which addresses are given and dialled when going direct, and the sockets. Only loopback is dialled."""

import ipaddress
import itertools
import json
from contextlib import asynccontextmanager

import pytest
import trio
from msgspec import structs
from trio.testing import open_stream_to_socket_listener
from websockets.trio.server import serve

from p2p_chicago.net.direct import candidates, leave_relay, simultaneous_open
from p2p_chicago.net.direct.candidates import OwnPort, may_dial, open_port
from p2p_chicago.net.invite import parse_invite
from p2p_chicago.net.servers.mailbox_connection import parse_mailbox
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.tasks import background
from tests.net.parts import (
    LOOPBACK,
    PATIENCE,
    Person,
    assert_carries,
    closed_port,
    microsocks,
    server,
    stay_silent,
    transit_relay,
)

ANY_IPV4, ANY_IPV6 = ipaddress.ip_address("0.0.0.0"), ipaddress.ip_address("::")
OURS = OwnPort(Address("0.0.0.0", 50000), Address("11.0.0.10", 50000))


@pytest.fixture
def own_addresses(monkeypatch):
    def have(*hosts):
        found = [(ipaddress.ip_address(host), "eth0") for host in hosts]
        monkeypatch.setattr(candidates, "interfaces", lambda: found)

    have("192.168.1.20")
    monkeypatch.setattr(candidates, "reserve_port", lambda _: simultaneous_open.reserve_port(LOOPBACK))
    return have


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.7.1", "169.254.1.1", "100.64.0.1"),
        *("224.0.0.251", "255.255.255.255", "240.0.0.1", "::", "::1", "fe80::1", "fd00::1", "ff02::1"),
        *("::ffff:127.0.0.1", "::ffff:11.0.0.20", "64:ff9b::a00:1", "2002:c0a8:101::1", "2001::1", "fec0::1"),
        *("11.0.0.10", "12.0.0.7", "12.0.0.1", "2a00:1::20", "2a00:1::1", "2a00:1:0:1::1"),
    ],
)
def test_no_candidate_that_is_private_or_on_our_own_network_is_dialled(own_addresses, host):
    own_addresses("192.168.1.20", "12.0.0.7", "2a00:1::20")
    assert not may_dial(Address(host, 50000), OURS)


@pytest.mark.parametrize("host", ["11.0.0.20", "2a00:2::20"])
def test_another_home_is_dialled_but_not_at_a_service_port(own_addresses, host):
    own_addresses("192.168.1.20", "2a00:1::20")
    assert may_dial(Address(host, 1024), OURS)
    assert not may_dial(Address(host, 1023), OURS)


async def test_a_simultaneous_open_needs_no_listener():
    # A socket that dials its own port meets its own call, which is the one such meeting that is certain.
    with simultaneous_open.reserve_port(LOOPBACK) as port:
        async with await simultaneous_open.punch(port, port) as stream:
            await stream.send_all(b"ciao")
            assert await stream.receive_some() == b"ciao"


async def test_a_port_that_refuses_gets_a_bounded_number_of_calls(monkeypatch):
    calls, dial_from = [], simultaneous_open.dial_from
    monkeypatch.setattr(simultaneous_open, "LONGEST_PAUSE", 0)
    monkeypatch.setattr(simultaneous_open, "dial_from", lambda *ends: calls.append(ends) or dial_from(*ends))
    with (
        simultaneous_open.reserve_port(LOOPBACK) as port,
        closed_port() as closed,
        pytest.raises(ConnectionRefusedError),
    ):
        await simultaneous_open.punch(port, Address(LOOPBACK, closed))
    assert len(calls) == simultaneous_open.MOST_CALLS


@asynccontextmanager
async def greeter(welcome, callers):
    async def greet(socket):
        callers.append(socket.remote_address[1])
        await socket.send(json.dumps({"type": "welcome", "welcome": welcome}))
        await socket.wait_closed()

    async with background() as nursery:
        listeners = await trio.open_tcp_listeners(0, host=LOOPBACK)
        await nursery.start(lambda task_status: serve(greet, listeners=listeners, task_status=task_status))
        yield parse_mailbox(f"ws://{LOOPBACK}:{listeners[0].socket.getsockname()[1]}")


async def test_the_outside_address_comes_from_the_first_mailbox_that_tells_it(own_addresses):
    callers = []
    async with (
        greeter({"error": "Go away"}, callers) as refusing,
        greeter({}, callers) as old,
        greeter({"your-address": {"ipv4": "10.0.0.1", "port": 5}}, callers) as behind_a_proxy,
        greeter({"your-address": {"ipv4": "11.0.0.10", "port": 4242}}, callers) as good,
    ):
        with closed_port() as closed:
            down = parse_mailbox(f"ws://{LOOPBACK}:{closed}")
            mailboxes = [down, refusing, old, behind_a_proxy, good, old]
            async with open_port(ANY_IPV4, mailboxes) as ours:
                assert ours.outside == Address("11.0.0.10", 4242)
                assert callers == [ours.inside.port] * 4
    assert mailboxes == [down, old, behind_a_proxy, good, old]


async def test_a_silent_mailbox_is_given_up(own_addresses, monkeypatch):
    monkeypatch.setattr(candidates, "MAILBOX_SECONDS", 0.05)
    async with (
        server(stay_silent) as port,
        open_port(ANY_IPV4, [parse_mailbox(f"ws://{LOOPBACK}:{port}")]) as ours,
    ):
        assert ours is None


@pytest.mark.parametrize("bind", [ANY_IPV6, ipaddress.ip_address(LOOPBACK)])
async def test_no_mailbox_is_asked_for_ipv6_or_by_a_host_bound_to_this_machine(own_addresses, bind):
    callers = []
    async with greeter({}, callers) as mailbox, open_port(bind, [mailbox]) as ours:
        assert (ours, callers) == (None, [])


@pytest.fixture(scope="module")
def relay():
    with transit_relay() as relay:
        yield relay


@pytest.fixture
def ports_opened(monkeypatch):
    opened = []

    @asynccontextmanager
    async def note(bind, mailboxes):
        opened.append(mailboxes)
        yield None

    monkeypatch.setattr(leave_relay, "open_port", note)
    return opened


async def meet_at_the_relay(relay, hosting, joining):
    """Both ends of a link, whatever routes the invite has."""
    async with Person("Léa").host(relay=relay.address, **hosting) as listener:
        with trio.fail_after(PATIENCE):
            async with Person("Tom").calling(by_relay_alone(listener.invite), **joining) as dialer:
                links = await dialer.next_link(), await listener.next_link()
                await assert_carries(*links)
    for link in links:
        await link.aclose()
    return links


def by_relay_alone(invite):
    invite = parse_invite(invite)
    return structs.replace(invite, routes=invite.routes[-1:]).encode()


async def test_with_a_relay_alone_both_sides_try_and_ask_no_mailbox(relay, ports_opened):
    await meet_at_the_relay(relay, {}, {})
    assert ports_opened == [[], [], []]  # The host is bound to IPv4.


async def test_over_real_sockets_the_relay_takes_over_and_is_left_again(relay, monkeypatch):
    calls, answers = trio.open_memory_channel(0)
    ports = itertools.count(50000)

    @asynccontextmanager
    async def any_port(bind, mailboxes):
        port = Address(LOOPBACK, next(ports))
        yield OwnPort(port, port) if bind.version == 4 else None

    async def meet(source, target):
        if source.port > target.port:
            return await answers.receive()
        async with (await trio.open_tcp_listeners(0, host=LOOPBACK))[0] as listener:
            await calls.send(await open_stream_to_socket_listener(listener))
            return await listener.accept()

    for name, stand_in in ("open_port", any_port), ("punch", meet), ("may_dial", lambda *_: True):
        monkeypatch.setattr(leave_relay, name, stand_in)
    with trio.fail_after(PATIENCE):
        async with (
            Person("Léa").host(relay=relay.address) as listener,
            Person("Tom").calling(by_relay_alone(listener.invite)) as dialer,
        ):
            for _ in range(2):
                links = await dialer.next_link(), await listener.next_link()
                assert [link.via for link in links] == ["relay", "relay"]
                while any(link.via == "relay" for link in links):
                    await assert_carries(*links)
                await assert_carries(*links)
                for link in links:
                    await link.aclose()


@pytest.mark.parametrize(
    ("side", "option"),
    [("host", False), ("guest", False), ("host", "proxy"), ("guest", "proxy")],
)
async def test_one_side_with_a_proxy_or_no_direct_stops_both(relay, ports_opened, side, option):
    with microsocks() as socks:
        options = {"proxy": f"socks5://{socks.address}"} if option == "proxy" else {"direct": option}
        links = await meet_at_the_relay(relay, *((options, {}) if side == "host" else ({}, options)))
    assert not ports_opened
    assert not any(link.peer.direct for link in links)


@pytest.mark.parametrize(("direct", "via"), [(True, "direct"), (False, "relay")])
async def test_a_guest_who_hides_their_address_takes_the_relay(relay, direct, via):
    async with (
        Person("Léa").host(relay=relay.address) as listener,
        Person("Tom").calling(listener.invite, direct=direct) as dialer,
    ):
        assert (await dialer.next_link()).via == via

"""Two friends find each other by their pair secret, whoever hosted and however their calls cross."""

from contextlib import AsyncExitStack

import pytest
import trio

from p2p_chicago.net import switchboard
from p2p_chicago.net.guest import race
from p2p_chicago.net.invite import parse_invite
from p2p_chicago.net.link.pair_secret import pair_secret
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.servers import relay
from p2p_chicago.net.switchboard import open_switchboard
from tests.net.parts import (
    LOOPBACK,
    PATIENCE,
    Person,
    assert_carries,
    assert_joined,
    closed_port,
    forwarder,
    friends,
    transit_relay,
)


@pytest.fixture(scope="module")
def real_relay():
    with transit_relay() as running:
        yield running


@pytest.mark.parametrize("order", [1, -1], ids=["the lower key hosted", "the higher key hosted"])
async def test_the_relay_sees_one_token_that_is_neither_their_secret_nor_an_invites(real_relay, order):
    host, guest = friends()[::order]
    seen = bytearray()
    async with (
        forwarder(real_relay.port, seen) as port,
        host.host(direct=False, relay=f"{LOOPBACK}:{port}") as connector,
    ):
        await assert_joined(connector, await guest.join(connector.invite))
    secret = pair_secret(host.identity, guest.key)
    assert secret not in seen and secret.hex().encode() not in seen
    assert seen.count(relay.pair_request(secret, "host").split()[2]) == seen.count(b"please relay") > 0
    assert relay.invite_request(parse_invite(connector.invite), "host").split()[2] not in seen


async def test_two_who_each_believe_that_they_hosted_meet_at_the_relay(real_relay):
    lea, tom = friends()
    options = {"direct": False, "relay": real_relay.address}
    async with lea.host(**options) as hers, tom.host(**options) as his:
        await assert_joined(hers, await his.next_link())


@pytest.mark.parametrize("order", [1, -1])
async def test_a_friend_who_joins_again_by_the_invite_of_a_table_that_has_closed_is_found(
    real_relay, monkeypatch, order
):
    monkeypatch.setattr(switchboard, "TABLE_SECONDS", 0.05)
    host, guest = friends()[::order]
    async with host.host(direct=False, relay=real_relay.address) as connector:
        guest = Person("Tom", identity=guest.identity, knows=[host])
        await assert_joined(connector, await guest.join(connector.invite))
    assert host.questions == guest.questions == []


@pytest.mark.parametrize("again", range(5))  # The order of trio's tasks differs from run to run.
async def test_of_links_that_cross_both_keep_the_same_one(real_relay, monkeypatch, again):
    monkeypatch.setattr(race, "RELAY_DELAY_SECONDS", 0)
    with closed_port() as first, closed_port() as second:
        ports = first, second
    async with AsyncExitStack() as stack:
        stack.enter_context(trio.fail_after(PATIENCE))
        boards = []
        for person, ours, theirs in zip(friends(), ports, ports[::-1], strict=True):
            listening = RouteOptions(bind=LOOPBACK, port=ours, relay=real_relay.address)
            dialling = RouteOptions(address=f"{LOOPBACK}:{theirs}")
            boards.append(
                await stack.enter_async_context(open_switchboard(person.local, listening, dialling))
            )
        for _ in range(3):
            links = [await board.next_link() for board in boards]
            await trio.sleep(0.05)
            await assert_carries(*links)
            async with trio.open_nursery() as nursery:
                for link in links:
                    nursery.start_soon(link.aclose)

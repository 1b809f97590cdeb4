"""Two friends find each other at a real relay by the token that they share."""

import pytest
from msgspec.structs import replace

from p2p_chicago.net import race
from p2p_chicago.net.invite import parse_invite
from p2p_chicago.net.routes import relay
from tests.net.parts import LOOPBACK, Person, assert_joined, forwarder, transit_relay

TOKEN = bytes(range(32))


@pytest.fixture(scope="module")
def real_relay():
    with transit_relay() as running:
        yield running


def friends(host_has_game, guest_has_game):
    lea, tom = Person("Léa"), Person("Tom")
    lea.local = replace(lea.local, expected=tom.key, friend_token=TOKEN, by_invite=host_has_game)
    tom.local = replace(tom.local, expected=lea.key, friend_token=TOKEN, by_invite=guest_has_game)
    return lea, tom


async def test_the_relay_sees_neither_their_token_nor_anything_of_the_old_invite(real_relay):
    (lea, tom), seen = friends(False, False), bytearray()
    async with (
        forwarder(real_relay.port, seen) as port,
        lea.host(direct=False, relay=f"{LOOPBACK}:{port}") as connector,
    ):
        await assert_joined(connector, await tom.join(connector.invite))
    assert b"please relay" in seen and TOKEN not in seen and TOKEN.hex().encode() not in seen
    assert relay.request(parse_invite(connector.invite), "host").split()[2] not in seen


@pytest.mark.parametrize("host_has_game", [False, True])
async def test_they_meet_when_only_one_holds_an_unfinished_game(real_relay, monkeypatch, host_has_game):
    monkeypatch.setattr(race, "HANDSHAKE_SECONDS", 2)
    lea, tom = friends(host_has_game, not host_has_game)
    async with lea.host(direct=False, relay=real_relay.address) as connector:
        await assert_joined(connector, await tom.join(connector.invite))

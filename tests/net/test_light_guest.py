"""How little we ask of other people's servers. Time is virtual, and nothing is dialled."""

import pytest
import trio
import trio.testing

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net.guest import race
from p2p_chicago.net.invite import parse_invite
from p2p_chicago.net.servers import operators, relay
from p2p_chicago.net.sockets import own_addresses, tcp_dial
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.unreachable import timed_out
from tests.net.parts import Person, assert_joined, friends, in_this_thread, splice

ONE, TWO, OWN = (Address(f"relay.{name}.invalid", 4001) for name in ("one", "two", "own"))
HOUR = 3600
PATIENCE = 60 * operators.PATIENCE_MINUTES


class Servers:
    """Relays that work unless they are `down`, and mailbox servers that never answer."""

    def __init__(self, nursery):
        self.down = set()
        self.dialled = []
        self.waiting = {}
        self._nursery = nursery

    def times(self, address):
        return [when for when, where in self.dialled if where == address]

    async def dial(self, address, proxy):
        self.dialled.append((trio.current_time(), address))
        if address in self.down:
            raise timed_out(address)
        if not address.host.startswith("relay"):
            await trio.sleep_forever()
        ours, theirs = trio.testing.memory_stream_pair()
        self._nursery.start_soon(self._relay, address, ours)
        return theirs

    async def _relay(self, address, stream):
        side = bytes(await stream.receive_some())[-2:-1]
        if partner := self.waiting.pop((address, b"0" if side == b"1" else b"1"), None):
            other, watching = partner
            watching.cancel()
            for each in stream, other:
                await each.send_all(b"ok\n")
            await splice(stream, other)
        elif side:
            with trio.CancelScope() as watching:
                self.waiting[address, side] = stream, watching
                await stream.receive_some()
                del self.waiting[address, side]


@pytest.fixture
async def servers(nursery, monkeypatch):
    stand_ins = Servers(nursery)
    public = [operators.Operator(f"ws://mailbox{n}.invalid/v1", each) for n, each in enumerate((ONE, TWO))]
    monkeypatch.setattr(operators, "OPERATORS", public)
    for module in race, tcp_dial:
        monkeypatch.setattr(module, "dial", stand_ins.dial)
    monkeypatch.setattr(own_addresses, "interfaces", list)
    monkeypatch.setattr(trio.to_thread, "run_sync", in_this_thread)
    return stand_ins


async def invite_of(host, **options):
    async with host.host(direct=False, **options) as listener:
        return listener.invite


async def test_when_every_server_is_silent_the_host_is_told_within_15_seconds(servers, autojump_clock):
    lea, servers.down = Person("Léa"), {ONE, TWO}
    async with lea.host(internet=True, direct=False) as listener:
        assert trio.current_time() < 15 and listener.code is None
        assert len(lea.warnings) == 2 and "No server could give a code" in lea.warnings[1]
        await trio.sleep(HOUR)
    assert max(when for when, _ in servers.dialled) < PATIENCE
    assert len(servers.times(Address("mailbox0.invalid", 80))) < 15
    assert len(servers.times(ONE)) < 40


async def test_a_guest_is_not_told_to_mend_a_public_relay(servers, autojump_clock):
    invite, servers.down = await invite_of(friends()[0], internet=True), {ONE, TWO}
    with pytest.raises(ChicagoError, match="blocks the public relays, or they are down"):
        await Person("Tom").join(invite)
    servers.down = {TWO}
    with pytest.raises(ChicagoError, match="still waiting"):
        await Person("Tom").join(invite)


async def test_one_relay_that_is_down_is_not_worth_a_warning(servers, autojump_clock):
    (lea, tom), servers.down = friends(), {ONE}
    async with lea.host(internet=True, direct=False) as listener:
        await trio.sleep(60)
        link = await tom.join(listener.invite)
        await assert_joined(listener, link)
    assert str(TWO) in str(link.route_text) and lea.warnings == tom.warnings == []


async def test_nothing_waits_at_a_relay_during_a_link_and_the_host_is_back_when_it_ends(
    servers, autojump_clock
):
    lea, tom = friends()
    async with lea.host(internet=True, direct=False) as listener:
        link = await assert_joined(listener, await tom.join(listener.invite))
        await trio.sleep(1)
        servers.dialled.clear()
        await trio.sleep(HOUR)
        assert not servers.dialled and not servers.waiting

        await link.aclose()
        await trio.sleep(0.2)
        assert set(servers.waiting) == {(ONE, b"0"), (TWO, b"0")}


async def test_a_host_leaves_the_public_relays_and_says_what_to_do(servers, autojump_clock):
    lea, _ = friends()
    async with lea.host(internet=True, direct=False):
        await trio.sleep(PATIENCE + 1)
        assert not servers.waiting and len(servers.times(ONE)) <= PATIENCE / relay.WAIT_SECONDS
    assert len(lea.warnings) == 1 and "chicago resume" in lea.warnings[0]


@pytest.mark.parametrize("down", [set(), {ONE, TWO}])
async def test_a_guest_calls_back_seldom_and_then_gives_up(servers, autojump_clock, down):
    (lea, tom), servers.down = friends(), down
    async with tom.calling(await invite_of(lea, internet=True)) as dialer:
        with pytest.raises(ChicagoError, match=r"no longer wait.*chicago resume"):
            await dialer.next_link()
    assert trio.current_time() == PATIENCE
    assert len(servers.times(ONE)) < 40


async def test_a_guest_who_gave_up_the_relays_still_tries_the_direct_routes(servers, autojump_clock):
    lea, tom = friends()
    async with lea.host(internet=True) as listener:
        direct = parse_invite(listener.invite).routes[0].address
    servers.down = {direct}
    async with tom.calling(listener.invite):
        await trio.sleep(PATIENCE + 10)
    assert max(servers.times(ONE)) < PATIENCE < max(servers.times(direct))
    assert sum("no longer wait" in warning for warning in tom.warnings) == 1


async def test_at_their_own_relay_a_guest_is_waiting_whenever_the_host_comes(servers, autojump_clock):
    lea, tom = friends()
    options = {"relay": str(OWN)}
    async with tom.calling(await invite_of(lea, **options)):
        await trio.sleep(HOUR)
        async with lea.host(direct=False, **options) as listener:
            await listener.next_link()
    assert trio.current_time() < HOUR + 1


@pytest.mark.parametrize(
    ("options", "contacted"),
    [
        ({}, set()),
        ({"internet": False, "mailbox": "ws://own.invalid"}, set()),
        ({"relay": str(OWN)}, {OWN.host}),
        ({"internet": True, "relay": str(OWN)}, {OWN.host, "mailbox0.invalid", "mailbox1.invalid"}),
        ({"internet": True, "mailbox": "ws://own.invalid"}, {"own.invalid"}),
        ({"internet": True, "mailbox": "ws://own.invalid", "relay": str(OWN)}, {"own.invalid", OWN.host}),
    ],
)
async def test_a_host_contacts_only_the_servers_asked_for(servers, autojump_clock, options, contacted):
    async with Person("Léa").host(**options):
        await trio.sleep(60)
    assert {address.host for _, address in servers.dialled} == contacted


async def test_a_guest_with_their_own_server_contacts_no_public_relay(servers, autojump_clock):
    lea, tom = friends()
    with pytest.raises(BadInput, match="only to public relays"):
        await tom.join(await invite_of(lea, internet=True), mailbox="ws://own.invalid")
    async with lea.host(internet=True) as listener:
        pass
    servers.dialled.clear()
    async with tom.calling(listener.invite, mailbox="ws://own.invalid"):
        await trio.sleep(60)
    assert {address for _, address in servers.dialled} == {parse_invite(listener.invite).routes[0].address}

"""Moving a link off its relay. The internet here is in memory: its addresses are never dialled."""

import ipaddress
import itertools
import random
from contextlib import asynccontextmanager, suppress

import pytest
import trio
from trio.testing import memory_stream_pair

from p2p_chicago.net.direct import candidates, leave_relay
from p2p_chicago.net.direct.candidates import OwnPort
from p2p_chicago.net.direct.leave_relay import ATTEMPT_SECONDS, IN_SECONDS, MOST_ATTEMPTS, LinkMover
from p2p_chicago.net.direct.messages import Candidate, Moved, encode
from p2p_chicago.net.link.frames import Garbled
from p2p_chicago.net.link.link import Link, LinkLost, Peer
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.tasks import background
from p2p_chicago.text import Text
from tests.net.parts import Person, assert_carries

OUTSIDE = {"host": {4: "11.0.0.10", 6: "2a00:1::20"}, "guest": {4: "11.0.0.20", 6: "2a00:2::20"}}
LONG_ENOUGH = 2 * ATTEMPT_SECONDS


class Cable:
    """Two ends of a connection. Each write takes up to `delay`, and the write numbered `cut_at` cuts it."""

    def __init__(self, chance, delay, cut_at=None):
        self.ends = memory_stream_pair()
        self.writes = 0
        self.closed = set()
        for end in self.ends:

            async def write(data, send=end.send_all):
                await trio.sleep(chance.uniform(0, delay))
                self.writes += 1
                if cut_at and self.writes >= cut_at:
                    for each in self.ends:
                        each.send_stream.close()
                    raise trio.BrokenResourceError
                await send(data)

            async def close(end=end, close=end.aclose):
                self.closed.add(end)
                await close()

            end.send_all, end.aclose = write, close

    @property
    def released(self):
        return len(self.closed) == 2


class World:
    """Two players. Calls that name each other meet, in the IP versions that get `through`."""

    def __init__(self):
        self.chance = random.Random(0)
        self.through = {4, 6}
        self.cut_at = {}
        self.people = {"host": Person("Léa"), "guest": Person("Tom")}
        self.dialled, self.cables, self.movers, self._waiting = [], [], {}, {}

    @asynccontextmanager
    async def open_port(self, bind, mailboxes):
        port = Address(OUTSIDE[mailboxes[0]][bind.version], 50000)
        async with background() as nursery:
            if bind.version == 4:
                nursery.start_soon(self._hold_mailbox)
            yield OwnPort(port, port)

    async def _hold_mailbox(self):
        """The real connection takes a moment to close too."""
        try:
            await trio.sleep_forever()
        finally:
            with trio.CancelScope(shield=True):
                await trio.sleep(0.1)

    async def punch(self, source, target):
        self.dialled.append(target)
        if source.ip.version not in self.through:
            await trio.sleep_forever()
        if waiting := self._waiting.pop((target, source), None):
            self.cables.append(Cable(self.chance, 0.02, self.cut_at.get("direct")))
            waiting.send_nowait(self.cables[-1].ends[0])
            return self.cables[-1].ends[1]
        self._waiting[source, target], answer = trio.open_memory_channel(1)
        try:
            return await answer.receive()
        finally:
            self._waiting.pop((source, target), None)

    def links(self, nursery, direct=True, watched=("host", "guest"), via="relay"):
        """The host's end of a relayed link, and the guest's."""
        self.relay = Cable(self.chance, 0.05, self.cut_at.get("relay"))
        links = []
        for end, role, other in zip(self.relay.ends, ("host", "guest"), ("guest", "host"), strict=True):
            links.append(
                Link(
                    end,
                    Peer(self.people[other].key, other, direct),
                    Text("relayed"),
                    via,
                    answered=role == "host",
                )
            )
            if role in watched:
                mover = LinkMover(nursery, self.people[role].local)
                self.movers.setdefault(role, mover).watch(links[-1], [role])
        return links


@pytest.fixture
def world(monkeypatch):
    world = World()
    monkeypatch.setattr(leave_relay, "open_port", world.open_port)
    monkeypatch.setattr(leave_relay, "punch", world.punch)
    monkeypatch.setattr(candidates, "interfaces", lambda: [(ipaddress.ip_address("192.168.1.20"), "eth0")])
    return world


async def talk(links, count, pause=0):
    """Each side sends `count` numbered frames at once. Returns what each heard before any loss."""
    heard = [[] for _ in links]

    async def write(link):
        with suppress(LinkLost):
            for number in range(count):
                await link.send(b"%d" % number)
                await trio.sleep(pause)

    async def read(link, numbers):
        try:
            while len(numbers) < count:
                numbers.append(int(await link.receive()))
        except LinkLost:
            await link.aclose()

    with trio.fail_after(10 * LONG_ENOUGH):
        async with trio.open_nursery() as nursery:
            for link, numbers in zip(links, heard, strict=True):
                nursery.start_soon(write, link)
                nursery.start_soon(read, link, numbers)
    return heard


async def assert_talk_for_long(links):
    assert await talk(links, LONG_ENOUGH, pause=1) == [list(range(LONG_ENOUGH))] * 2


@pytest.mark.parametrize("through", [{4}, {6}, {4, 6}])
@pytest.mark.parametrize("seed", range(4))
async def test_a_busy_link_moves_without_losing_a_frame_and_lets_the_relay_go(
    autojump_clock, world, through, seed
):
    world.through = through
    world.chance.seed(seed)
    async with background() as nursery:
        host, guest = world.links(nursery)
        assert await talk([host, guest], 200) == [list(range(200))] * 2
        assert (host.via, guest.via) == ("direct", "direct")
        assert any(OUTSIDE["host"][version] in str(guest.route_text) for version in through)
        assert world.relay.released
        [direct] = [cable for cable in world.cables if not cable.released]
        assert world.relay.writes > 10 and direct.writes > 200  # It happened in mid-flow.
        await assert_carries(host, guest)
        await host.aclose()
        with pytest.raises(LinkLost):
            await guest.receive()


async def test_one_ip_version_may_fail_just_as_the_other_succeeds(autojump_clock, world, monkeypatch):
    async def punch(source, target):
        if source.ip.version == 6:
            return await world.punch(source, target)
        while not any(cable.writes >= 6 for cable in world.cables):  # noqa: ASYNC110
            await trio.sleep(0.001)
        raise LinkLost("the other side chose IPv6, and hung up")

    monkeypatch.setattr(leave_relay, "punch", punch)
    async with background() as nursery:
        links = world.links(nursery)
        await assert_talk_for_long(links)
    assert [link.via for link in links] == ["direct", "direct"]


async def test_the_link_stays_on_the_relay_when_no_call_gets_through(autojump_clock, world):
    world.through = set()
    async with background() as nursery:
        links = world.links(nursery)
        await assert_talk_for_long(links)
        assert [link.via for link in links] == ["relay", "relay"]
        assert len(world.dialled) == 4


@pytest.mark.parametrize("which", ["direct", "relay"])
async def test_a_cut_at_any_step_leaves_a_working_link_or_a_lost_one_and_never_a_gap(
    autojump_clock, world, which
):
    world.through = {4}
    outcomes = set()
    for step in range(1, 25):
        world.cut_at, world.cables, world.movers = {which: step}, [], {}
        async with background() as nursery:
            links = world.links(nursery)
            heard = await talk(links, LONG_ENOUGH, pause=0.1)
            assert all(numbers == list(range(len(numbers))) for numbers in heard)
            [outcome] = {"lost" if link.closed else link.via for link in links}
            assert outcome == "lost" or all(len(numbers) == LONG_ENOUGH for numbers in heard)
            outcomes.add(outcome)
            for link in links:
                await link.aclose()
        assert all(cable.released for cable in [world.relay, *world.cables])
    assert outcomes == {"lost", "relay" if which == "direct" else "direct"}


@pytest.mark.parametrize("impostor", ["host", "guest"])
async def test_a_link_never_moves_to_another_key(autojump_clock, world, impostor):
    async with background() as nursery:
        world.movers[impostor] = LinkMover(nursery, Person("Eve").local)
        links = world.links(nursery)
        await assert_talk_for_long(links)
        assert world.cables
        assert [link.via for link in links] == ["relay", "relay"]


@pytest.mark.parametrize("link", [{"direct": False}, {"via": "direct"}, {"via": "proxy"}])
async def test_nothing_is_sent_to_a_peer_who_did_not_offer_it_or_on_a_link_that_is_not_relayed(
    autojump_clock, world, link
):
    async with background() as nursery:
        await assert_talk_for_long(world.links(nursery, watched=["host"], **link))
    assert world.relay.writes == 2 * LONG_ENOUGH
    assert not world.dialled


async def test_links_that_keep_dying_are_left_on_the_relay_for_a_while(autojump_clock, world):
    async def next_link_goes(nursery):
        links = world.links(nursery)
        await talk(links, 5, pause=1)
        for link in links:
            await link.aclose()
        return links[0].via

    async with background() as nursery:
        ways = [await next_link_goes(nursery) for _ in range(MOST_ATTEMPTS + 1)]
        assert ways == ["direct"] * MOST_ATTEMPTS + ["relay"]
        await trio.sleep(IN_SECONDS)
        assert await next_link_goes(nursery) == "direct"


@pytest.mark.parametrize(("ip", "port"), [("127.0.0.1", 7420), ("192.168.1.1", 8080), ("::1", 7420)])
async def test_a_peer_cannot_aim_us_at_home(autojump_clock, world, ip, port):
    async with background() as nursery:
        host, liar = world.links(nursery, watched=["host"])
        liar.on_control = len
        await liar.send(encode(Candidate(ip, port)))
        await assert_talk_for_long([host, liar])
    assert not world.dialled


LIES = [
    [encode(Candidate("11.0.0.20", 5000)), encode(Candidate("11.0.0.21", 5000))],
    [encode(Moved("00" * 32))],
    [encode(Candidate("localhost", 5000))],
    [encode(Candidate("2a00:2::20%eth0", 5000))],
    [encode(Candidate("11.0.0.20", 65536))],
    [b"\0"],
    [b'\0{"type":"later"}'],
]


@pytest.mark.parametrize(("frames", "role"), list(itertools.product(LIES, ["host", "guest"])))
async def test_a_control_frame_that_is_malformed_or_out_of_turn_loses_the_link(
    autojump_clock, world, frames, role
):
    async with background() as nursery:
        links = world.links(nursery, watched=[role])
        honest, liar = links if role == "host" else reversed(links)
        for frame in frames:
            await liar.send(frame)
        with pytest.raises(Garbled):
            await honest.receive()


async def test_a_move_to_another_connection_than_ours_loses_the_link(autojump_clock, world):
    async with background() as nursery:
        host, guest = world.links(nursery)
        move_sending = host.move_sending
        host.move_sending = lambda stream, _: move_sending(stream, encode(Moved("00" * 32)))
        await talk([host, guest], 50)
        assert guest.closed and guest.via == "relay"

"""Two friends who each listen and dial, on virtual time."""

import math
import random
from contextlib import suppress
from itertools import permutations

import pytest
import trio
from trio.testing import memory_stream_pair

from p2p_chicago.app import either_way
from p2p_chicago.app.either_way import HEAD_START_SECONDS, HOLD_SECONDS, EitherWay, Way
from p2p_chicago.fairplay.records import SEATS
from p2p_chicago.net.link import Link, LinkLost
from p2p_chicago.net.tasks import background
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import Ended, LinkChanged
from p2p_chicago.session.match import Match
from p2p_chicago.session.session import run_session
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.text import Text
from tests.pair import IDENTITIES, NAMES, Pair, entries
from tests.session.harness import ScriptedPlayer, notices, settle
from tests.simulation.network import PEERS, Dialer, Listener, Network

HOST, JOIN = ResumeInfo("host", {}), ResumeInfo("join", {})


@pytest.mark.parametrize("again", range(3))  # trio's order of tasks differs from run to run
async def test_links_that_cross_leave_one(harness, nursery, autojump_clock, again):
    to_lea, to_tom = Network(), Network({"host": PEERS["guest"], "guest": PEERS["host"]})
    ways = {
        "host": [Way(Listener(to_lea), HOST), Way(Dialer(to_tom), JOIN)],
        "guest": [Way(Dialer(to_lea), JOIN), Way(Listener(to_tom), HOST)],
    }
    pair, players = Pair().play(entries(80)), [ScriptedPlayer(0), ScriptedPlayer(0)]
    for who, player in zip(SEATS, players, strict=True):
        harness.store(pair, who)
        connector, match = (
            EitherWay(ways[who], nursery),
            Match.resume(harness.games(who)[0].journal, IDENTITIES[who]),
        )
        config = SessionConfig(
            harness.homes[who], IDENTITIES[who], NAMES[who], HOST, True, latest_way=connector.latest_way
        )
        nursery.start_soon(run_session, config, connector, player, match)
    await settle(3)
    changes = [len(player.saw(LinkChanged)) for player in players]
    await trio.sleep(60)
    assert [len(player.saw(LinkChanged)) for player in players] == changes
    for player in players:
        player.moves = 99
    await settle()
    assert all(player.saw(Ended) for player in players)
    assert [notices(player) for player in players] == ["", ""]


class Door:
    """A connector whose links the test lets in."""

    def __init__(self):
        self._arrive, self._arrivals = trio.open_memory_channel(math.inf)

    def let_in(self, via="direct"):
        link = Link(memory_stream_pair()[0], PEERS["guest"], Text("memory"), via)
        self._arrive.send_nowait(link)
        return link

    async def next_link(self):
        return await self._arrivals.receive()


@pytest.mark.parametrize("asked", [False, True])
async def test_a_link_that_nobody_took_is_closed_on_leaving(autojump_clock, asked):
    door = Door()
    async with background() as nursery:
        either, link = EitherWay([Way(Door(), JOIN), Way(door, HOST)], nursery), door.let_in()
        if asked:
            nursery.start_soon(either.next_link)
        await trio.sleep(HOLD_SECONDS / 2)
        assert not link.closed
    assert link.closed


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
async def test_of_three_links_that_cross_the_first_ways_is_taken(nursery, autojump_clock, order):
    doors, links = [Door(), Door(), Door()], {}
    either = EitherWay(list(map(Way, doors, (JOIN, HOST, HOST))), nursery)

    async def call():
        for index in order:
            links[index] = doors[index].let_in()
            await trio.sleep(HOLD_SECONDS / 4)

    nursery.start_soon(call)
    taken = await either.next_link()
    await trio.sleep(HOLD_SECONDS)
    assert [link for link in links.values() if not link.closed] == [taken] == [links[0]]
    assert either.latest_way() == JOIN


async def test_a_link_that_was_replaced_before_anybody_asked_is_not_handed_out(nursery, autojump_clock):
    door = Door()
    either = EitherWay([Way(door, HOST), Way(Door(), JOIN)], nursery)
    _, second = door.let_in(), door.let_in()
    await trio.sleep(1)
    assert await either.next_link() is second


@pytest.mark.parametrize("infos", [(HOST, JOIN), (JOIN, HOST)], ids=["listening first", "dialling first"])
async def test_friends_who_list_the_ways_in_opposite_orders_end_with_one_link(
    nursery, autojump_clock, monkeypatch, infos
):
    monkeypatch.setattr(either_way, "random", random.Random(1))
    networks, holding = [Network(), Network()], {}

    async def stay_linked(mine, theirs):
        ways = [Way(Listener(mine) if info is HOST else Dialer(theirs), info) for info in infos]
        either = EitherWay(ways, nursery)
        while True:
            async with await either.next_link() as holding[mine]:
                with suppress(LinkLost):
                    await holding[mine].receive()

    nursery.start_soon(stay_linked, *networks)
    nursery.start_soon(stay_linked, *networks[::-1])
    await trio.sleep(30)
    links = list(holding.values())
    await trio.sleep(30)
    assert [link.closed for link in links] == [False, False]


@pytest.mark.parametrize(("via", "held"), [("direct", 0), ("relay", HOLD_SECONDS)])
@pytest.mark.parametrize(("info", "delay"), [(HOST, 0), (JOIN, HEAD_START_SECONDS)], ids=["listen", "dial"])
async def test_ways_in_one_direction_wait_for_each_other_only_at_a_relay(
    nursery, autojump_clock, info, delay, via, held
):
    door = Door()
    either, link = EitherWay([Way(Door(), info), Way(door, info)], nursery), door.let_in(via)
    assert await either.next_link() is link
    assert trio.current_time() == delay + held

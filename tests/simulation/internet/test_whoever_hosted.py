"""Two friends connect within five seconds by any mix of `meet` and `resume`, which the menu requests too."""

import math
from contextlib import asynccontextmanager
from copy import deepcopy
from itertools import cycle, product

import pytest
import trio

from p2p_chicago.app.drop import drop_game
from p2p_chicago.app.requests import (
    HostRequest,
    JoinRequest,
    MeetRequest,
    PlayerOptions,
    ResumeRequest,
    Routes,
)
from p2p_chicago.app.setup import SessionSetup
from p2p_chicago.session.events import (
    Began,
    CarryOn,
    Ended,
    Leave,
    LinkChanged,
    Listening,
    Met,
    Notice,
    Resign,
)
from p2p_chicago.storage.friends import known_friends
from tests.simulation.internet.world import Person, run_in_world

ROUTES = {"relay": Routes(internet=True, direct=False), "direct": Routes(internet=False)}
PASTS = ["a later game", "two unfinished", "Ann dropped it", "Bob dropped it"]


class Friend(Person):
    """A person who makes no move, and stays until they are told to leave."""

    carries_on = False

    @property
    def options(self):
        return PlayerOptions(name=self.name)

    @property
    def game(self):
        return next((event.game for _, event in reversed(self.events) if isinstance(event, Began)), None)

    def asks(self, intent):
        self._send_intent.send_nowait(intent)

    async def choose(self, view):
        await trio.sleep(math.inf)

    async def confirm(self, question):
        return self.carries_on or not isinstance(question, CarryOn)

    def request(self, command, game):
        if command == "meet":
            return MeetRequest(player=self.options, friend=known_friends(self.home)[0])
        return ResumeRequest(player=self.options, game=game)

    @asynccontextmanager
    async def running(self, request):
        self.events = []
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.run, request)
            yield
            self.asks(Leave())


async def deal(host, guest, routes, *, finish):
    async with host.running(HostRequest(player=host.options, routes=routes)):
        await host.until(lambda: host.times(Listening))
        invite = next(event.invite for _, event in host.events if isinstance(event, Listening))
        async with guest.running(JoinRequest(player=guest.options, routes=Routes(address=invite))):
            await host.began()
            await guest.began()
            if finish:
                host.asks(Resign())
                await guest.until(lambda: guest.times(Ended))
    return host.game


async def every_way_to_meet(world, route, past, waits):
    """Return the seconds from each second start until both are connected."""
    network = {"open_to": (6,)} if route == "direct" else {}
    ann, bob = friends = [Friend(world, name, **network) for name in ("Ann", "Bob")]
    first = await deal(ann, bob, ROUTES[route], finish=False)
    later = await deal(bob, ann, ROUTES[route], finish=past != "two unfinished")
    games = {ann: first, bob: later if past == "two unfinished" else first}
    commands, seconds = {ann: ["meet", "resume"], bob: ["meet", "resume"]}, []
    for friend in friends:
        friend.carries_on = True
        if past == f"{friend.name} dropped it":
            drop_game(friend.home, first)
            commands[friend].remove("resume")
    homes = [friend.home for friend in friends]
    for (*chosen, order), wait in zip(product(*commands.values(), (1, -1)), cycle(waits)):
        ann.home, bob.home = deepcopy(homes)
        requests = {
            friend: friend.request(each, games[friend]) for friend, each in zip(friends, chosen, strict=True)
        }
        early, late = friends[::order]
        async with early.running(requests[early]):
            await trio.sleep(wait)
            started = trio.current_time()
            async with late.running(requests[late]):
                await trio.sleep(5)
                seconds.append(max(friend.times(Met)[0] for friend in friends) - started)
                assert ann.game == bob.game is not None
                assert [friend.times(Notice, warning=True) for friend in friends] == [[], []]
                assert [friend.times(LinkChanged, state="offline") for friend in friends] == [[], []]
    return seconds


@pytest.mark.parametrize("past", PASTS)
@pytest.mark.parametrize("route", ROUTES)
def test_they_reach_one_board_whoever_hosted_and_whoever_starts(route, past):
    assert max(run_in_world(1, every_way_to_meet, route, past, (0, 2, 12))) < 5


async def tokens_after_a_game(world):
    friends = [Friend(world, name) for name in ("Ann", "Bob")]
    await deal(*friends, ROUTES["relay"], finish=True)
    setups = [
        SessionSetup(each.options, each.home, each, friend=known_friends(each.home)[0]) for each in friends
    ]
    return [setup.local_peer().friend_token for setup in setups]


def test_they_pair_by_their_token_as_a_friend_on_an_earlier_release_expects():
    ann, bob = run_in_world(1, tokens_after_a_game)
    assert ann == bob is not None

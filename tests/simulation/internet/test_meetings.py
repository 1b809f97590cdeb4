"""Two friends meet again, whatever has happened since. These are whole programs, from the request down."""

import math
from contextlib import asynccontextmanager
from itertools import cycle, product

import pytest
import trio

from p2p_chicago.app.drop import drop_game
from p2p_chicago.app.requests import HostRequest, JoinRequest, MeetRequest, ResumeRequest, RouteOptions
from p2p_chicago.errors import ChicagoError
from p2p_chicago.rules import PRESETS
from p2p_chicago.session.events import (
    AcceptRules,
    AdmitKnown,
    Began,
    Ended,
    Leave,
    LinkChanged,
    Listening,
    Met,
    Notice,
    Rematch,
    Resign,
    TypedCode,
)
from p2p_chicago.storage.friends import known_friends
from p2p_chicago.storage.history import past_games
from tests.simulation.internet.world import Person, run_in_world

ROUTES = {"relay": RouteOptions(internet=True, direct=False), "direct": RouteOptions(internet=False)}
#: With the first, the host of each story has the lower key. With the second, the higher.
KEY_ORDERS = [1, -1]


class Friend(Person):
    """A person who makes no move, and stays until they are told to leave."""

    kind = "person"

    def __init__(self, *arguments, **network):
        super().__init__(*arguments, **network)
        self.questions = []
        self.says = lambda question: True

    @property
    def game(self):
        return next((event.game for event in reversed(self.saw(Began))), None)

    @property
    def invite(self):
        return self.saw(Listening)[0].invite

    def react(self, event):
        pass

    async def choose(self, view):
        await trio.sleep(math.inf)

    async def confirm(self, question):
        self.questions.append(question)
        while (answer := self.says(question)) is None:  # noqa: ASYNC110
            await trio.sleep(1)
        return answer

    def hosting(self, routes, **more):
        return HostRequest(player=self.options, routes=routes, **more)

    def joining(self, address):
        return JoinRequest(player=self.options, routes=RouteOptions(address=address))

    def meeting(self, **flags):
        return MeetRequest(
            player=self.options, friend=known_friends(self.home)[0], routes=RouteOptions(**flags)
        )

    @asynccontextmanager
    async def running(self, request, *, killed=False):
        self.forget_events()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.run, request)
            await trio.lowlevel.checkpoint()
            with trio.fail_after(120):
                yield
            if killed:
                await self.laptop.reset(0)
                nursery.cancel_scope.cancel()
            else:
                self.asks(Leave())


def two_friends(world, order=1, route="relay"):
    network = {"open_to": (6,)} if route == "direct" else {}
    friends = [Friend(world, name, **network) for name in ("Ann", "Bob")]
    homes = sorted((friend.home for friend in friends), key=lambda home: home.identity().key)
    friends[0].home, friends[1].home = homes[::order]
    return friends


async def both_begin(*friends):
    for friend in friends:
        await friend.began()
    assert len({friend.game for friend in friends}) == 1


async def resign(loser, winner):
    loser.asks(Resign())
    for friend in loser, winner:
        await friend.until(lambda friend=friend: friend.times(Ended))


async def deal(host, guest, routes, *, finish):
    async with host.running(host.hosting(routes)):
        await host.until(lambda: host.times(Listening))
        async with guest.running(guest.joining(host.invite)):
            await both_begin(host, guest)
            if finish:
                await resign(host, guest)
    return host.game


async def meet_by_name(ann, bob, **flags):
    async with ann.running(ann.meeting(**flags)), bob.running(bob.meeting(**flags)):
        with trio.fail_after(5):
            await both_begin(ann, bob)
    return ann.game


def in_a_world(*cases):
    """Run the test as a scenario, once for each case."""

    def decorate(scenario):
        @pytest.mark.parametrize("case", cases or [()], ids=lambda case: "-".join(map(str, case)))
        def test(case):
            run_in_world(0, scenario, *case)

        return test

    return decorate


@in_a_world(*product(ROUTES, KEY_ORDERS, ["swapped", "not swapped"]))
async def test_they_reach_one_board_by_any_mix_of_meet_and_resume_whoever_starts(world, route, order, past):
    ann, bob = friends = two_friends(world, order, route)
    await deal(*(friends[::-1] if past == "swapped" else friends), ROUTES[route], finish=True)
    game = await deal(ann, bob, ROUTES[route], finish=False)
    for (*commands, first), wait in zip(product(*[["meet", "resume"]] * 2, (1, -1)), cycle((0, 2, 12))):
        requests = {
            friend: friend.meeting() if command == "meet" else ResumeRequest(player=friend.options)
            for friend, command in zip(friends, commands, strict=True)
        }
        early, late = friends[::first]
        async with early.running(requests[early]):
            await trio.sleep(wait)
            async with late.running(requests[late]):
                await trio.sleep(5)
                for friend in friends:
                    assert friend.times(Met) and friend.game == game
                    assert not friend.times(Notice, warning=True), friend.notices
                    assert not friend.times(LinkChanged, state="offline")
    assert ann.questions == bob.questions == []


@in_a_world(*product(["host", "guest"], KEY_ORDERS))
async def test_a_program_that_dies_at_the_result_picks_the_name_of_one_who_chooses_rematch(
    world, dies, order
):
    ann, bob = two_friends(world, order)
    async with trio.open_nursery() as nursery:
        lives = {ann: trio.CancelScope(), bob: trio.CancelScope()}

        async def live(friend, request):
            with lives[friend]:
                await friend.run(request)

        nursery.start_soon(live, ann, ann.hosting(RouteOptions(internet=True)))
        nursery.start_soon(live, bob, bob.joining(await ann.code_on_screen()))
        await both_begin(ann, bob)
        await resign(ann, bob)
        dead, alive = (ann, bob) if dies == "host" else (bob, ann)
        first = ann.game
        lives[dead].cancel()
        await trio.sleep(30)
        async with dead.running(dead.meeting()):
            alive.asks(Rematch())
            await trio.sleep(5)
            assert dead.game == alive.game != first
        nursery.cancel_scope.cancel()


@in_a_world(*product([0, 0.02, 0.1, 0.2, 0.3], KEY_ORDERS))
async def test_both_invite_and_each_types_the_others_code(world, later, order):
    ann, bob = two_friends(world, order)
    async with (
        ann.running(ann.hosting(RouteOptions(internet=True))),
        bob.running(bob.hosting(RouteOptions(internet=True))),
    ):
        codes = await ann.code_on_screen(), await bob.code_on_screen()
        ann.asks(TypedCode(codes[1]))
        await trio.sleep(later)
        bob.asks(TypedCode(codes[0]))
        await both_begin(ann, bob)
        await trio.sleep(30)
        for friend in ann, bob:
            assert len(past_games(friend.home)) == len(friend.times(Met)) == 1
            assert not friend.times(Notice, warning=True)
    assert await meet_by_name(ann, bob)


@in_a_world()
async def test_your_own_code_stays_good_and_the_table_that_is_joined_sets_the_rules(world):
    ann, bob = two_friends(world, -1)
    hers = ann.hosting(RouteOptions(internet=True), ruleset=PRESETS["short"])
    async with ann.running(hers), bob.running(bob.hosting(RouteOptions(internet=True))):
        code = await ann.code_on_screen()
        await bob.code_on_screen()
        ann.asks(TypedCode(f"chicago join {code.upper()}"))
        await trio.sleep(5)
        assert "That is your own code" in ann.notices[-1] and ann.codes == [code]
        bob.asks(TypedCode(code))
        await both_begin(ann, bob)
    assert bob.questions == [AcceptRules("Ann", PRESETS["short"])]


@in_a_world(*((route,) for route in ROUTES))
async def test_after_a_drop_and_a_no_to_a_new_game_each_is_told_once_and_all_is_quiet(world, route):
    ann, bob = two_friends(world, route=route)
    drop_game(ann.home, await deal(ann, bob, ROUTES[route], finish=False))
    bob.says = lambda question: type(question).__name__ == "AgreeToCallOff"
    ann.forget_events()
    bob.forget_events()
    async with trio.open_nursery() as nursery:
        nursery.start_soon(bob.run, bob.meeting())
        with pytest.raises(ChicagoError, match="Bob declined the game"):
            await ann.run(ann.meeting())
    assert [type(question).__name__ for question in bob.questions] == ["AgreeToCallOff", "NewGame"]
    for friend in ann, bob:
        assert sum("is called off" in notice for notice in friend.notices) == len(friend.times(Met)) == 1
        assert [game.dropped for game in past_games(friend.home)] == [True]


@in_a_world(("person",), ("bot",))
async def test_a_second_window_says_at_once_that_the_game_is_open_elsewhere(world, kind):
    ann, bob = two_friends(world)
    await deal(ann, bob, ROUTES["relay"], finish=False)
    window = Friend(world, "Ann")
    window.home, window.kind = ann.home, kind
    async with ann.running(ann.meeting()):
        await ann.began()
        calls = len(world.internet.calls)
        with pytest.raises(ChicagoError, match="open in another terminal"):
            await window.run(window.meeting())
        assert len(world.internet.calls) == calls


@in_a_world()
async def test_a_second_window_is_turned_away_even_with_no_game_open(world):
    ann, bob = two_friends(world)
    await deal(ann, bob, ROUTES["relay"], finish=True)
    window = Friend(world, "Ann")
    window.home = ann.home
    async with ann.running(ann.meeting()):
        await trio.sleep(1)
        with pytest.raises(ChicagoError, match="meeting Bob in another terminal"):
            await window.run(window.meeting())


@in_a_world()
async def test_a_past_opponent_who_is_turned_away_changes_no_file_and_holds_no_seat(world):
    ann, mal = two_friends(world, route="direct")
    await deal(ann, mal, ROUTES["direct"], finish=True)
    mal.name = "Queen Mal"
    tom = Friend(world, "Tom")
    ann.says = lambda question: False
    async with ann.running(ann.hosting(ROUTES["direct"])), mal.running(mal.meeting()):
        await ann.until(lambda: ann.times(Listening))
        files = {path: file.data for path, file in ann.home.disk.contents.files.items()}
        await trio.sleep(60)
        assert files == {path: file.data for path, file in ann.home.disk.contents.files.items()}
        async with tom.running(tom.joining(ann.invite)):
            await both_begin(ann, tom)
    assert [(type(question), question.name) for question in ann.questions] == [(AdmitKnown, "Bob")]
    assert sum("did not let you in" in notice for notice in mal.notices) == 1 and not mal.times(Met)


@in_a_world(*product(["script", "bot"], [False, True]))
async def test_a_piped_host_refuses_a_past_opponent_who_has_no_invite_unless_told_yes(world, kind, yes):
    ann, mal = two_friends(world, route="direct")
    await deal(ann, mal, ROUTES["direct"], finish=True)
    ann.kind, ann.yes = kind, yes
    address = f"[{ann.laptop.public[0]}]:7420"
    async with ann.running(ann.hosting(ROUTES["direct"])):
        await ann.until(lambda: ann.times(Listening))
        if yes:
            async with mal.running(mal.joining(address)):
                await both_begin(ann, mal)
        else:
            with pytest.raises(ChicagoError, match="did not let you in"):
                await mal.run(mal.joining(address))
            assert "--yes" in ann.notices[0] and not ann.times(Met)
    assert ann.questions == []


@in_a_world(*product(ROUTES, KEY_ORDERS, ["Ann", "Bob"]))
async def test_a_folder_restored_from_before_they_swapped_who_hosts_still_meets(world, route, order, who):
    ann, bob = two_friends(world, order, route)
    restored = {"Ann": ann, "Bob": bob}[who]
    await deal(ann, bob, ROUTES[route], finish=True)
    backup = restored.home.disk.contents.copy()
    await deal(bob, ann, ROUTES[route], finish=True)
    restored.use_disk(backup)
    await meet_by_name(ann, bob)


@in_a_world(*product(ROUTES, KEY_ORDERS))
async def test_a_host_who_is_killed_at_the_guests_first_question_picks_their_name(world, route, order):
    ann, bob = two_friends(world, order, route)
    bob.says = lambda question: None
    async with trio.open_nursery() as nursery:
        async with ann.running(ann.hosting(ROUTES[route], ruleset=PRESETS["short"]), killed=True):
            await ann.until(lambda: ann.times(Listening))
            nursery.start_soon(bob.run, bob.joining(ann.invite))
            await trio.sleep(5)
            assert bob.questions
        bob.says = lambda question: True
        async with ann.running(ann.meeting()):
            await both_begin(ann, bob)
        nursery.cancel_scope.cancel()


@in_a_world(*((order,) for order in KEY_ORDERS))
async def test_a_link_lost_before_the_deal_comes_back_with_the_tables_rules(world, order):
    ann, bob = two_friends(world, order)
    bob.says = lambda question: None
    async with (
        ann.running(ann.hosting(ROUTES["relay"], ruleset=PRESETS["short"])),
        bob.running(bob.joining(await ann.code_on_screen())),
    ):
        await trio.sleep(5)
        await bob.laptop.reset(0)
        await trio.sleep(5)
        bob.says = lambda question: True
        await both_begin(ann, bob)
    assert past_games(bob.home)[0].journal.replay().ledger.offer.ruleset == PRESETS["short"]
    assert ann.questions == []


@in_a_world(*((order,) for order in KEY_ORDERS))
async def test_friends_with_no_stored_way_meet_once_both_name_the_public_relays(world, order):
    ann, bob = two_friends(world, order)
    for friend, other in (ann, bob), (bob, ann):
        friend.home.remember(other.home.identity().key, other.name)
    game = await meet_by_name(ann, bob, internet=True)
    assert await meet_by_name(ann, bob) == game


@in_a_world(*((order,) for order in KEY_ORDERS))
async def test_a_resumed_game_can_be_taken_to_the_friends_new_table(world, order):
    ann, bob = two_friends(world, order, "direct")
    game = await deal(ann, bob, ROUTES["direct"], finish=False)
    async with (
        ann.running(ann.hosting(ROUTES["relay"])),
        bob.running(bob.meeting(address=await ann.code_on_screen())),
    ):
        await ann.began()
    assert ann.game == game
    assert await meet_by_name(ann, bob) == game


@in_a_world()
async def test_the_setting_that_turns_direct_connections_off_has_no_exception(world):
    ann, bob = two_friends(world, route="direct")
    await deal(ann, bob, ROUTES["direct"], finish=False)
    bob.home.change_settings(direct=False)
    calls = len(world.internet.calls)
    for request in bob.joining(ann.invite), bob.meeting(), ResumeRequest(player=bob.options):
        with pytest.raises(ChicagoError, match="needs a relay"):
            await bob.run(request)
    assert len(world.internet.calls) == calls

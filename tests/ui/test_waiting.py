"""What a person can do, and is told, while their friend has yet to come."""

import re
from functools import partial

import pytest
import trio

from p2p_chicago.app.requests import HostRequest, JoinRequest, MeetRequest, ResumeRequest
from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.session.events import (
    Began,
    BoardCleared,
    CallOff,
    Leave,
    LinkChanged,
    Listening,
    Met,
    NewGame,
    Notice,
    SessionResult,
    TypedCode,
    Updated,
)
from p2p_chicago.session.states import TrackedPlayer
from p2p_chicago.storage.friends import Friend
from p2p_chicago.storage.history import Score
from p2p_chicago.text import Text
from p2p_chicago.ui.menu import start_game
from p2p_chicago.ui.menu.waiting import A_WHILE_SECONDS
from tests.pair import Pair, entries
from tests.stored import store
from tests.ui.fake_session import NAMES, FakeSession
from tests.ui.headless import in_session, running
from tests.ui.typist import Typist

CODE, STALE = "74-kiwi-piano-zoo", "173-horizon-rugby-sofa"
MEETING = MeetRequest(friend=Friend("ab" * 32, "Tom", ()), routes=RouteOptions(internet=True))
MET = Met("Tom", "ab12", Text("directly"))


def board(resumed):
    return [Began("5eed", "tony", NAMES, resumed, Score()), Updated(FakeSession(30, 35).game.view("tony"))]


SCREENS = {
    "hosting": (
        HostRequest(routes=RouteOptions(internet=True)),
        [Listening(7420, "chi", (), code="8-a-b-c")],
    ),
    "meeting": (MEETING, []),
    "board": (MEETING, board(resumed=True)),
}


@pytest.fixture(params=SCREENS)
def waiting(request, home, monkeypatch):
    """Each waiting screen. `screen.requests` lists what was asked for, and nothing is opened."""
    first, events = SCREENS[request.param]

    async def show(screen):
        async def wait(request, home, player):
            screen.requests.append(request)
            if isinstance(request, JoinRequest) and request.routes.address == STALE:
                raise ChicagoError(Text("No table has this code."))
            screen.player = TrackedPlayer(player)
            for event in events:
                screen.player.notify(event)
            while (intent := await player.next_intent()) != Leave():
                screen.intents.append(intent)
            return SessionResult("unfinished", screen.game)

        screen.requests, screen.intents, screen.game = [], [], None
        monkeypatch.setattr(start_game, "run_request", wait)
        await start_game.start_game(screen.frontend, home, first)

    return running(show)


async def open_puzzles(screen):
    if "Puzzles" not in screen.text:
        await screen.press("escape")
    while "►Puzzles" not in screen.text.replace(" ", ""):
        await screen.press("right")
    await screen.press("enter")


@pytest.mark.parametrize("waiting", ["hosting"], indirect=True)
async def test_a_table_stays_open_for_a_code_that_is_typed_there(waiting):
    async with waiting as screen:
        await screen.enter(CODE)
        assert (len(screen.requests), screen.intents) == (1, [TypedCode(CODE)])
        assert "8-a-b-c" in screen.text


async def test_a_friend_to_whom_no_way_is_stored_is_met_where_the_player_says(home, monkeypatch):
    async def run(request, home, player):
        requests.append(request)
        await player.next_intent()
        return SessionResult("unfinished", None)

    requests = []
    monkeypatch.setattr(start_game, "run_request", run)
    request = MeetRequest(friend=MEETING.friend)
    async with running(lambda screen: start_game.start_game(screen.frontend, home, request)) as screen:
        assert "Where is your friend?" in screen.text and not requests
        await screen.press("down")
        await screen.press("enter")
        assert requests == [MEETING]


@pytest.mark.parametrize("waiting", ["board"], indirect=True)
async def test_a_game_is_called_off_from_its_menu_and_leaves_the_screen(waiting):
    async with waiting as screen:
        await screen.press("escape")
        assert "Call off" in screen.text
        await screen.press("escape")
        await screen.enter("calloff")
        assert screen.intents == [CallOff()]
        await screen.notify(MET)
        await screen.notify(BoardCleared())
        assert "Your cards" not in screen.text and "How to play" in screen.text


@pytest.mark.parametrize("waiting", ["meeting", "board"], indirect=True)
@pytest.mark.parametrize("typed", [CODE, f"chicago join {CODE}"])
async def test_a_code_can_be_typed(waiting, typed):
    async with waiting as screen:
        await screen.enter(typed)
        assert [type(request) for request in screen.requests[1:]] == [JoinRequest]
        assert screen.requests[1].routes.address == CODE


@pytest.mark.parametrize("waiting", ["meeting", "board"], indirect=True)
async def test_a_code_that_leads_nowhere_leads_back_to_the_wait(waiting):
    async with waiting as screen:
        await screen.enter(STALE)
        assert "No table has this code." in screen.text
        await screen.press("enter")
        first, _join, again = screen.requests
        assert again == first


async def test_a_code_that_leads_nowhere_leads_back_to_a_game_dealt_since(waiting):
    async with waiting as screen:
        for event in (MET, *board(resumed=False), LinkChanged("offline")):
            await screen.notify(event)
        screen.game = "5eed"
        await screen.enter(STALE)
        await screen.press("enter")
        assert [(type(request), request.game) for request in screen.requests[2:]] == [(ResumeRequest, "5eed")]


@pytest.mark.parametrize("waiting", ["meeting"], indirect=True)
async def test_a_friend_who_is_still_at_the_last_result_is_to_ask_for_a_rematch(waiting, mock_clock):
    async with waiting as screen:
        mock_clock.jump(A_WHILE_SECONDS)
        await screen.settle()
        assert 'or "Rematch", if they still have your last game' in screen.prose


async def test_advice_comes_again_when_the_friend_is_lost_in_a_game(waiting, mock_clock):
    async with waiting as screen:
        for event in (MET, *board(resumed=False), LinkChanged("offline")):
            await screen.notify(event)
        assert "Your friend should" not in screen.prose
        mock_clock.jump(A_WHILE_SECONDS)
        await screen.settle()
        assert "then your name. If they are showing a code, type it here." in screen.prose


async def test_a_rematch_with_a_friend_who_has_left_waits_for_them_by_name(home, monkeypatch):
    pair, requests = Pair().play(entries(6)), []
    game = store(home, pair, "host").game
    home.remember(pair.identities["guest"].key, "Tom")

    async def show(screen):
        async def run(request, home, player):
            requests.append(request)
            screen.player = TrackedPlayer(player)
            if isinstance(request, MeetRequest):
                await player.next_intent()
                return SessionResult("unfinished", None)
            await FakeSession(30, 999)(screen.player)
            return SessionResult("finished", game)

        monkeypatch.setattr(start_game, "run_request", run)
        screen.result = await start_game.start_game(screen.frontend, home, SCREENS["hosting"][0])

    async with running(show) as screen:
        await screen.click("rematch")
        assert len(requests) == 1
        await screen.notify(LinkChanged("left"))
        await screen.click("rematch")
        assert requests[1].friend.name == "Tom"
        await screen.click("quit")
        assert screen.result == SessionResult("finished", game)


async def test_a_slip_in_a_code_is_named_and_the_wait_goes_on(waiting):
    async with waiting as screen:
        await screen.enter(CODE + "x")
        assert "Did you mean 'zoo'" in screen.prose and len(screen.requests) == 1


async def test_a_new_game_is_asked_for_under_the_result_that_it_hides(home):
    async with in_session(FakeSession(30, 999), home) as screen:
        screen.stack.start(partial(screen.player.confirm, NewGame("Tom")))
        await screen.settle()
        assert re.search("is the new boss.*Tom is here. Start a new game", screen.prose)


async def test_after_a_while_it_says_what_the_friend_should_do(waiting, mock_clock):
    async with waiting as screen:
        assert "Your friend should" not in screen.prose
        mock_clock.jump(A_WHILE_SECONDS)
        await screen.settle()
        assert 'Your friend should choose "Play a friend"' in screen.prose


async def test_no_advice_comes_once_the_friend_has(waiting, mock_clock):
    async with waiting as screen:
        await screen.notify(MET)
        mock_clock.jump(A_WHILE_SECONDS)
        await screen.settle()
        assert "Your friend should" not in screen.prose


async def test_a_puzzle_stays_when_the_friend_comes_and_one_key_goes_to_the_table(waiting):
    async with waiting as screen:
        await open_puzzles(screen)
        assert "Puzzle 1" in screen.lines[0]
        for event in (MET, *board(resumed=False)):
            await screen.notify(event)
        assert screen.stack.ringing
        assert screen.lines[0] == " Tom is here. Esc goes to the table."
        assert "Tom is choosing" not in screen.text
        await screen.press("escape")
        assert "Tom is choosing a card." in screen.text
        assert "Esc goes" not in screen.text


@pytest.mark.parametrize("gone", ["left", "offline"])
@pytest.mark.parametrize("dealt", [True, False])
async def test_the_banner_ends_when_the_friend_goes(waiting, gone, dealt):
    async with waiting as screen:
        await open_puzzles(screen)
        for event in (MET, *board(resumed=False) * dealt, LinkChanged(gone)):
            await screen.notify(event)
        assert "Puzzle 1" in screen.lines[0] and "is here" not in screen.stack.cue
        await screen.press("?")
        assert "is here" not in screen.text


@pytest.mark.parametrize("page", ["puzzle", "help"])
async def test_giving_up_the_wait_is_seen_on_any_page(waiting, page):
    given_up = Notice(Text("After 15 minutes, we no longer wait. " * 4), warning=True, until_linked=True)
    async with waiting as screen:
        if page == "puzzle":
            await open_puzzles(screen)
        await screen.press("?")
        await screen.notify(given_up)
        assert screen.prose.startswith(str(given_up.text))
        await screen.press("escape")
        assert len(screen.stack.pages) == 2 and "After 15 minutes" in screen.prose
        await screen.press("?")
        assert "After 15 minutes" not in screen.prose


async def test_a_warning_over_a_puzzle_outlasts_a_key_on_its_way_and_yields_to_the_next(waiting):
    async with waiting as screen:
        await open_puzzles(screen)
        screen.player.notify(Notice(Text("Still waiting."), warning=True))
        await screen.press("right")
        assert "Still waiting." in screen.lines[0]
        await screen.press("right")
        assert "Puzzle 1" in screen.lines[0]


async def test_ctrl_c_in_a_puzzle_ends_the_wait_too(waiting):
    async with waiting as screen:
        await open_puzzles(screen)
        screen.stack.interrupt()
        await screen.settle()
        await trio.testing.wait_all_tasks_blocked()
        assert len(screen.stack.pages) == 1


@pytest.mark.parametrize("waiting", ["meeting"], indirect=True)
async def test_a_friend_picked_by_name_is_sent_no_invite_unless_it_is_asked_for(waiting):
    async with waiting as screen:
        await screen.notify(Listening(7420, "chiaaaa", ()))
        assert "chiaaaa" not in screen.text
        await screen.click("other")
        assert "chicago join chiaaaa" in screen.text


async def test_a_code_can_be_typed_line_by_line(home, monkeypatch):
    requests = []

    async def wait(request, home, player):
        requests.append(request)
        await player.next_intent()
        return SessionResult("unfinished", None)

    monkeypatch.setattr(start_game, "run_request", wait)
    await start_game.start_game(Typist([CODE, "quit"]).frontend(), home, MEETING)
    assert requests[1].routes.address == CODE

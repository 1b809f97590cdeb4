"""What a person can do, and is told, while their friend has yet to come."""

import pytest
import trio

from p2p_chicago.app.requests import HostRequest, JoinRequest, MeetRequest
from p2p_chicago.net.routes.options import Routes
from p2p_chicago.session.events import Began, Leave, Listening, Met, SessionResult, Updated
from p2p_chicago.session.states import TrackedPlayer
from p2p_chicago.storage.friends import Friend
from p2p_chicago.storage.history import Score
from p2p_chicago.text import Text
from p2p_chicago.ui.menu import start_game
from p2p_chicago.ui.menu.waiting import A_WHILE_SECONDS
from tests.ui.fake_session import NAMES, FakeSession
from tests.ui.headless import running
from tests.ui.test_ladder import lines
from tests.ui.test_plain import Script

CODE = "74-kiwi-piano-zoo"
MEETING = MeetRequest(friend=Friend("ab" * 32, "Tom", ()))
MET = Met("Tom", "ab12", Text("directly"))


def board(resumed):
    return [Began("5eed", "tony", NAMES, resumed, Score()), Updated(FakeSession(30, 35).game.view("tony"))]


SCREENS = {
    "hosting": (
        HostRequest(routes=Routes(internet=True)),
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
            screen.player = TrackedPlayer(player)
            for event in events:
                screen.player.notify(event)
            assert await player.next_intent() == Leave()
            return SessionResult("unfinished", None)

        screen.requests = []
        monkeypatch.setattr(start_game, "run_request", wait)
        await start_game.start_game(screen.frontend, home, first)

    return running(show)


async def open_puzzles(screen):
    if "Puzzles" not in screen.text:
        await screen.press("escape")
    while "▸Puzzles" not in screen.text.replace(" ", ""):
        await screen.press("right")
    await screen.press("enter")


@pytest.mark.parametrize("typed", [CODE, f"chicago join {CODE}"])
async def test_a_code_can_be_typed(waiting, typed):
    async with waiting as screen:
        await screen.enter(typed)
        assert [type(request) for request in screen.requests[1:]] == [JoinRequest]
        assert screen.requests[1].routes.address == CODE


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
    monkeypatch.setattr(Script, "scripted", False)
    await start_game.start_game(lines(monkeypatch, CODE, "quit"), home, MEETING)
    assert requests[1].routes.address == CODE

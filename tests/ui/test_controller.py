"""A move is shown and played only in the position in which it was chosen."""

import random

import pytest
import trio

from p2p_chicago.bots.hints_and_analysis import Hint
from p2p_chicago.rules import STANDARD, Game, Trade
from p2p_chicago.session.events import Began, Leave, Met, SessionResult, TookHint, Updated
from p2p_chicago.session.states import TrackedPlayer
from p2p_chicago.storage.history import Score
from p2p_chicago.text import Text
from p2p_chicago.ui.game import controller
from p2p_chicago.ui.game.session_view import moves_in_common
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.screen.pages import game as game_page
from tests.ui.fake_session import NAMES, FakeSession, reacting, some_move, trading
from tests.ui.headless import in_session
from tests.ui.typist import Typist


def view_after(moves):
    return FakeSession(30, moves).game.view("tony")


def other_line(moves):
    """The same game for ten moves, then played otherwise."""
    game = Game.deal(STANDARD, random.Random(30).randrange)
    chance = random.Random(7)
    shared = FakeSession(30, 10).game.history
    while len(game.history) < moves:
        step = len(game.history)
        game.play(shared[step].move if step < len(shared) else some_move(game.view(), chance))
    return game.view("tony")


ELSEWHERE = {
    "8 ahead": view_after(46),
    "30 ahead": view_after(68),
    "a shorter line": other_line(20),
    "a longer line": other_line(60),
}
elsewhere = pytest.mark.parametrize("elsewhere", ELSEWHERE.values(), ids=ELSEWHERE)


class Jumping:
    """A session that asks for one move, and is slow to take the question back when the game jumps."""

    def __init__(self, view):
        self._view = view
        self.asking = trio.CancelScope()
        self.moves = []
        self.intents = []

    async def __call__(self, player):
        self.player = player if isinstance(player, TrackedPlayer) else TrackedPlayer(player)
        self.player.notify(Met("Tom", "ab12", Text("directly")))
        self.player.notify(Began("5eed", "tony", NAMES, False, Score()))
        self.player.notify(Updated(self._view))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._ask)
            while (intent := await player.next_intent()) != Leave():
                self.intents.append(intent)
            nursery.cancel_scope.cancel()
        return SessionResult("unfinished", "5eed")

    async def _ask(self):
        with self.asking:
            self.moves.append(await self.player.choose(self._view))


def district(screen):
    return [line[:48] for line in screen.lines[1:15]]


async def district_of(view, home):
    """As it is drawn when nothing is asked."""
    session = Jumping(view)
    session.asking.cancel()
    async with in_session(session, home) as screen:
        return district(screen)


@elsewhere
@pytest.mark.parametrize("keys", [[], ["enter"], ["enter"] * 3, [*"trade d1 b1"]], ids=len)
async def test_a_move_that_was_being_chosen_goes_with_its_position(home, elsewhere, keys):
    session = Jumping(trading().game.view())
    expected = await district_of(elsewhere, home)
    async with in_session(session, home) as screen:
        await screen.press(*keys)
        await screen.notify(Updated(elsewhere))
        assert "YOUR TURN" not in screen.text
        assert district(screen) == expected
        await screen.press("enter", "enter")
    assert session.moves == []


@elsewhere
async def test_a_move_that_was_answered_as_the_game_jumped_is_not_returned(home, elsewhere):
    session = Jumping(trading().game.view())
    async with in_session(session, home) as screen:
        screen.burst(*"trade d1 b1", "enter")
        await screen.notify(Updated(elsewhere))
    assert session.moves == []


@elsewhere
async def test_an_only_move_goes_with_its_position(home, elsewhere, monkeypatch, mock_clock):
    monkeypatch.setattr(game_page, "_ONLY_MOVE_SECONDS", 1)
    session = Jumping(reacting(raid=False).game.view())
    async with in_session(session, home, against_computer=True) as screen:
        assert "You hold no Raid." in screen.text
        await screen.notify(Updated(elsewhere))
        assert "You hold no Raid." not in screen.text
        mock_clock.jump(2)
        await screen.settle()
    assert session.moves == []


@pytest.mark.parametrize("cancelled", [True, False])
async def test_a_hint_that_comes_too_late_is_neither_shown_nor_counted(home, monkeypatch, cancelled):
    thought = trio.Event()

    async def hint(view):
        await thought.wait()
        return Hint(Trade("d1", "b1"), Text("Because."))

    monkeypatch.setattr(controller, "hint", hint)
    session = Jumping(trading().game.view())
    async with in_session(session, home, against_computer=True) as screen:
        await screen.press("*", "y")
        if cancelled:
            session.asking.cancel()
        else:
            screen.player.notify(Updated(ELSEWHERE["8 ahead"]))
        await screen.settle()
        thought.set()
        await screen.settle()
        assert "Because" not in screen.text
    assert TookHint() not in session.intents


async def test_the_same_position_shown_again_keeps_the_picks(home):
    session = Jumping(trading().game.view())
    async with in_session(session, home) as screen:
        await screen.press(*"trade d1 b1")
        await screen.notify(Updated(trading().game.view()))
        await screen.press("enter")
    assert session.moves == [Trade("d1", "b1")]


@elsewhere
async def test_line_by_line_a_move_is_dropped_if_the_game_jumps_just_after_it_is_typed(home, elsewhere):
    session = Jumping(trading().game.view())
    typist = Typist(["trade d1 b1", "moves", "quit"])

    async def jump():
        session.player.notify(Updated(elsewhere))

    typist.drain = jump
    await typist.play(session, home)
    assert session.moves == []
    assert typist.heard[-2] == ["That cannot be done now. Type help for the commands."]


@pytest.mark.parametrize("spoken", [True, False])
@pytest.mark.parametrize("moves", [20, 60])
def test_another_line_is_told_from_where_it_parts(spoken, moves):
    def told_after(view):
        lines = []
        printer = Printer(False, spoken, lines.append)
        printer.notify(Began("5eed", "tony", NAMES, False, Score()))
        printer.notify(Updated(view_after(0)))
        printer.notify(Updated(view))
        printer.tell_the_rest()
        lines.clear()
        printer.notify(Updated(other_line(moves)))
        printer.tell_the_rest()
        return lines

    shared = moves_in_common(view_after(38), other_line(moves))
    assert 10 <= shared < 20
    assert told_after(view_after(38)) == told_after(view_after(shared)) != []

"""The full screen while the friend is away, and the warnings about them."""

import pytest
import trio

from p2p_chicago.fairplay.outcome import Outcome
from p2p_chicago.rules import Discard, Place, Trade
from p2p_chicago.session.events import (
    Began,
    Decided,
    KeptMoveChanged,
    Leave,
    LinkChanged,
    Listening,
    Met,
    Notice,
    RematchOffered,
    RouteChanged,
    SessionResult,
    TakeBack,
    Updated,
)
from p2p_chicago.session.states import TrackedPlayer
from p2p_chicago.storage.history import Score
from p2p_chicago.text import Text
from tests.ui.fake_session import FakeSession
from tests.ui.headless import in_session
from tests.ui.typist import Typist

NAMES = {"tony": "Léa", "tino": "Tom"}
MET = Met("Tom", "ab12", Text("directly"))


def resumed(moves, *, ask=False, names=NAMES):
    view = FakeSession(30, moves).game.view("tony")

    async def run_session(player):
        player.notify(Began("5eed", "tony", names, True, Score()))
        player.notify(Updated(view))
        async with trio.open_nursery() as nursery:
            if ask:
                nursery.start_soon(player.choose, view)
            assert await player.next_intent() == Leave()
            nursery.cancel_scope.cancel()
        return SessionResult("unfinished", "5eed")

    return run_session


async def test_a_resumed_game_opens_quietly_and_rings_when_the_friend_comes(home):
    async with in_session(resumed(38, ask=True), home) as screen:
        assert "YOUR TURN" in screen.text and "Tom is not here yet" in screen.text
        assert not screen.stack.ringing and screen.text.count("takes street 2") == 1  # in the log alone
        await screen.notify(MET)
        assert screen.stack.ringing and "not here" not in screen.text


async def test_an_absent_friend_is_not_said_to_be_choosing(home):
    async with in_session(resumed(35), home) as screen:
        assert "Waiting for Tom to come back." in screen.text and "choose a move" not in screen.text
        await screen.notify(MET)
        assert "Tom is choosing a card." in screen.text


async def test_a_kept_move_is_previewed(home, language):
    async with in_session(resumed(40, names={**NAMES, "tino": "W" * 16}), home) as screen:
        await screen.notify(KeptMoveChanged(Place(1, "a5")))
        assert "═[1]═" in screen.lines[10] and screen.lines[19].endswith(" 1 a5")


@pytest.mark.parametrize(("winner", "shown"), [("tony", "YOU WIN"), ("tino", "YOU LOSE")])
async def test_after_a_resignation_one_can_only_leave(home, winner, shown):
    async with in_session(resumed(38), home) as screen:
        await screen.notify(Decided("5eed", "tony", NAMES, Outcome(winner, "resignation", "host")))
        assert shown in screen.text and "resigned" in screen.lines[20]
        assert "WAIT" not in screen.text and "Next tile" not in screen.text
        await screen.press("escape")
        assert "Resign" not in screen.text and "resumed" not in screen.text
        await screen.press("escape", "enter")
        assert screen.result.game == "5eed"


async def test_a_move_after_a_resignation_is_told_that_the_game_is_over(home):
    async with in_session(resumed(38), home) as screen:
        await screen.notify(Decided("5eed", "tony", NAMES, Outcome("tino", "resignation", "guest")))
        await screen.enter("place 1 a5")
        assert "The game is over." in screen.text


async def test_a_winning_lead_stays_in_sight_while_play_goes_on(home):
    async with in_session(resumed(38, ask=True), home) as screen:
        await screen.notify(Decided("5eed", "tony", NAMES, Outcome("tony", "lead", "host")))
        await screen.notify(MET)
        await screen.press("right")
        assert "YOUR TURN" in screen.text and "You win, even if" in "".join(screen.lines[20:23])
        assert screen.stack.cue == "Your turn"


async def test_a_resuming_host_finds_the_line_to_send(home):
    async with in_session(resumed(35), home) as screen:
        await screen.notify(Listening(7420, "chi" + "a" * 50, ()))
        assert "The line to send is in the menu" in screen.text
        await screen.press("escape", "down", "enter", "enter")
        assert screen.stack.clipboard == f"chicago join chi{'a' * 50}"
        await screen.notify(MET)
        assert "Tom is choosing a card." in screen.text and "line to send" not in screen.text


async def test_a_host_sees_the_warnings_about_their_opponent_on_the_board(home):
    async def run_session(player):
        player.notify(Notice(Text("A stranger knocked."), warning=True))
        player.notify(MET)
        player.notify(Notice(Text("This key has cheated."), warning=True))
        player.notify(Began("5eed", "tony", NAMES, False, Score()))
        player.notify(Updated(FakeSession(30, 35).game.view("tony")))
        await player.next_intent()

    async with in_session(run_session, home) as screen:
        assert screen.lines[20] == " This key has cheated." and "stranger" not in screen.text
        await screen.press("right")
        assert "cheated" not in screen.text


async def test_a_notice_about_reaching_the_friend_ends_when_they_come(home):
    async with in_session(resumed(35), home) as screen:
        await screen.notify(Notice(Text("Still trying."), warning=True, until_linked=True))
        assert "Still trying." in screen.lines[20]
        await screen.notify(MET)
        assert "Still trying." not in "".join(screen.lines[19:])


async def test_an_offer_of_a_rematch_ends_when_the_friend_leaves(home):
    async with in_session(FakeSession(1, 999), home) as screen:
        await screen.notify(RematchOffered(mine=True))
        assert "Rematch offered" in screen.text
        await screen.notify(LinkChanged("left"))
        assert "Rematch offered" not in screen.text


async def test_a_kept_move_says_how_to_change_it(home):
    async with in_session(fake := FakeSession(30, 35), home) as screen:
        await screen.notify(KeptMoveChanged(Place(1, "a5")))
        await screen.press("c-z")
        assert "Ctrl-Z undo" in screen.text
        assert fake.intents == [TakeBack()]


async def test_a_game_that_was_resigned_alone_is_not_one_to_carry_on(home):
    async with in_session(resumed(38), home) as screen:
        await screen.notify(Decided("5eed", "tony", NAMES, Outcome("tino", "resignation", "guest")))
        await screen.press("enter")
        assert screen.result is not None
        assert screen.frontend.unfinished is None


TAKE_BACK = {"en": "You can take your move back until Tom", "fr": "retour de Tom, un coup peut être repris"}
TILE_WAITS = {"en": "Your tile must wait", "fr": "Votre pion doit attendre"}


@pytest.mark.parametrize("gone", ["left", "offline"])
async def test_before_she_moves_she_is_told_that_the_move_can_be_taken_back(home, language, gone):
    async with in_session(FakeSession(30, 38), home) as screen:
        assert TAKE_BACK[language] not in screen.prose
        await screen.notify(LinkChanged(gone))
        assert TAKE_BACK[language] in screen.prose
        await screen.press("enter", "enter")
        assert TAKE_BACK[language] in screen.prose
        await screen.notify(LinkChanged("online"))
        assert TAKE_BACK[language] not in screen.prose


@pytest.mark.parametrize("card", [Discard("raid"), Trade("d1", "b1")], ids=str)
async def test_after_a_kept_card_the_board_says_why_the_tile_waits(home, language, card):
    async with in_session(resumed(38), home) as screen:
        assert TILE_WAITS[language] not in screen.prose
        await screen.notify(KeptMoveChanged(card))
        assert TILE_WAITS[language] in "".join(screen.lines[20:23])


@pytest.mark.parametrize("spoken", [True, False])
async def test_line_by_line_she_is_told_the_same(home, language, spoken):
    async def run_session(player):
        player = TrackedPlayer(player)
        view = FakeSession(30, 38).game.view("tony")
        player.notify(Began("5eed", "tony", NAMES, True, Score()))
        player.notify(Updated(view))
        player.notify(KeptMoveChanged(await player.choose(view)))
        await player.next_intent()
        return SessionResult("unfinished", "5eed")

    typist = Typist(["discard raid", "quit"])
    await typist.play(run_session, home, spoken=spoken)
    assert TAKE_BACK[language] in "".join(typist.heard[0]) and TILE_WAITS[language] in typist.heard[1][1]


async def test_the_log_holds_the_game_and_the_header_the_link(home, language):
    async def run_session(player):
        player.notify(Notice(Text("Waiting at relay.example.")))
        player.notify(Met("Tom", "ab12", Text("through relay.example"), "relay"))
        player.notify(Began("5eed", "tony", NAMES, False, Score()))
        player.notify(Updated(FakeSession(30, 4).game.view("tony")))
        player.notify(RouteChanged(Text("through relay.example"), "relay"))
        player.notify(LinkChanged("offline"))
        player.notify(Notice(Text("Still trying relay.example."), until_linked=True))
        player.notify(LinkChanged("online"))
        await player.next_intent()

    async with in_session(run_session, home) as screen:
        assert "rela" in screen.lines[0]
        await screen.press("pageup")
        assert "Léa" in screen.text
        assert [word for word in ("example", "Tony", "Tino", "onne") if word in screen.text] == []

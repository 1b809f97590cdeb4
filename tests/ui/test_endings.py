"""A game that was decided before its last tile reads as decided, wherever it is looked at."""

from pathlib import Path
from random import Random

import pytest

from p2p_chicago.app.replay import load_replay
from p2p_chicago.fairplay.outcome import Outcome
from p2p_chicago.fairplay.records import OTHER
from p2p_chicago.practice.play_on import play_on_exercise
from p2p_chicago.session.events import Decided, Ended, Leave, RematchOffered, SessionResult
from p2p_chicago.storage.history import Score
from p2p_chicago.ui.frontend import GameOptions
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.reports.verdicts import after_showing, tell_unproved
from p2p_chicago.ui.wording.moves import Perspective
from p2p_chicago.ui.wording.results import tell_ending
from tests.ui.fake_session import NAMES, FakeSession, trading
from tests.ui.headless import in_session
from tests.ui.typist import Typist

VECTORS = Path(__file__).resolve().parents[2] / "protocol" / "vectors"
BOTH = "A draw: both players resigned."


def replay_of(home, name):
    return load_replay(home, str(VECTORS / f"{name}.jsonl"))


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("losing-tile-withheld", "The game stops here, and goes to Tom."),
        ("lead-for-tony", "The game stops here, and goes to Tom."),
        ("drawing-tile-withheld", "It is a draw, even if the last tile is never placed."),
        ("two-notes", BOTH),
    ],
)
def test_a_replay_ends_with_the_result(home, name, told):
    replay = replay_of(home, name)
    assert tell_ending(Perspective.of(replay.you, replay.names), replay.recap) == told
    outcome, *flaws = tell_unproved(replay.audit)
    assert "unfinished" not in outcome and not flaws


@pytest.mark.parametrize("name", ["losing-tile-withheld", "lead-for-tony", "drawing-tile-withheld"])
def test_nobody_is_asked_to_doubt_their_own_moves(home, name):
    audit = replay_of(home, name).audit
    seat = audit.referee.entries[-1].body.seat
    keys = [audit.referee.ledger.offer.party(each).key for each in (seat, OTHER[seat])]
    own, other, stranger = (" ".join(after_showing(audit, key)) for key in (*keys, None))
    assert own and "claims" not in own and "Ask " not in own
    assert "This copy claims" in other and other == stranger


async def test_two_resignations_before_the_deal_are_a_draw_with_nothing_to_share(home):
    async def session(player):
        player.notify(Ended("5eed" * 16, "tony", NAMES, None, None, None, "a.jsonl", 2, Score(0, 0, 1)))
        while not isinstance(await player.next_intent(), Leave):
            pass
        return SessionResult("finished", "5eed" * 16)

    async with in_session(session, home) as screen:
        await screen.press("+")
        assert f"DRAW {BOTH}" in screen.prose


async def test_two_resignations_are_no_loss_before_the_game_is_closed(home):
    async with in_session(trading(), home) as screen:
        await screen.notify(Decided("5eed" * 16, "tony", NAMES, Outcome(None, "resignation", None)))
        assert "DRAW" in screen.text and BOTH in screen.text and "wins" not in screen.text


@pytest.mark.parametrize("moves", [0, 2])
async def test_practice_is_offered_only_from_a_game_with_a_move(home, moves):
    async def session(player):
        recap = FakeSession(1, moves).game.recap()
        player.notify(Ended("5eed" * 16, "tony", NAMES, "tino", "tony", recap, "a.jsonl", 4, Score(0, 1)))
        await player.next_intent()
        return SessionResult("finished", "5eed" * 16)

    typist = Typist(["replay", "quit"])
    await typist.frontend().run(session, Preferences(home), GameOptions(play_on=pytest.fail))
    assert ("practise 12" in " ".join(typist.heard[1])) == bool(moves)


@pytest.mark.parametrize("asked_first", [False, True])
async def test_the_line_client_says_how_to_accept_a_rematch_unless_the_player_asked_first(home, asked_first):
    async def session(player):
        player.notify(Ended("5eed" * 16, "tony", NAMES, "tino", "tony", None, "a.jsonl", 4, Score(0, 1)))
        if asked_first:
            await player.next_intent()
        player.notify(RematchOffered(mine=False))
        await player.next_intent()
        return SessionResult("finished", "5eed" * 16)

    typist = Typist(["rematch", "quit"] if asked_first else ["quit"])
    await typist.play(session, home)
    heard = " ".join(line for lines in typist.heard for line in lines)
    assert "offers a rematch" in heard
    assert ("To accept, type rematch." in heard) != asked_first


@pytest.mark.parametrize(
    "name", ["losing-tile-withheld", "lead-out-of-reach", "drawing-tile-withheld", "false-tile", "two-notes"]
)
def test_a_decided_game_can_be_practised_though_the_loser_never_came_back(home, name):
    recap = replay_of(home, name).recap
    for step in range(len(recap.history)):
        assert play_on_exercise(recap, step, "tony", "1", Random(0)).game.position == recap.position(step)

"""The line client for the ear, and the answers that both line clients give."""

import random
import re
from functools import partial

import pytest
import trio
import trio.testing
from msgspec.structs import replace

from p2p_chicago.bots.analysis import Analysis, Judgement
from p2p_chicago.fairplay.outcome import Outcome
from p2p_chicago.rules import PRESETS, RIVAL, STANDARD, Discard, Place
from p2p_chicago.session.events import AcceptRules, Began, Decided, Ended, Met, Updated
from p2p_chicago.session.states import TrackedPlayer
from p2p_chicago.storage.history import Score
from p2p_chicago.text import Text
from p2p_chicago.ui.analysis.review import analysis_in_words
from p2p_chicago.ui.game.session_view import SessionView
from p2p_chicago.ui.game.typed_line import spelt
from p2p_chicago.ui.wording.moves import Perspective
from p2p_chicago.ui.wording.questions import tell_question
from tests.bots.games import position_where
from tests.ui.fake_session import NAMES, FakeSession, some_move
from tests.ui.typist import listen

#: Brackets round a tile, sums as 2:0, money as 30k, a grid's padding, a chart, a fraction, an empty line.
DRAWN = re.compile(r"[\[\]|#×\u2500-\u259f]|\(\d+k?\)|\d:\d|\dk\b|\d/\d|  |^$", re.MULTILINE)
OWN_TILE = re.compile("You (place|post)|Vous (posez|postez)")


def whole_game(fake):
    chance = random.Random(0)
    while not fake.game.over:
        yield spelt(some_move(fake.game.view(), chance))


@pytest.mark.parametrize("ruleset", [STANDARD, PRESETS["short"], replace(STANDARD, start="chosen")])
async def test_a_turn_is_told_in_four_lines_and_nothing_is_drawn(home, language, ruleset):
    for seed in range(4):
        home.change_settings(turns_played=0)  # with the tips
        fake = FakeSession(seed, ruleset=ruleset, you=("tony", "tino")[seed % 2])
        opening, *turns, ending, _nothing = (await listen(home, fake, whole_game(fake))).heard
        # A tile that has only one place to go is not asked for, and is told in a line of its own.
        assert max(len([line for line in lines if not OWN_TILE.match(line)]) for lines in turns[1:]) <= 4
        assert len(opening[3:]) <= 4  # after the connection, the names and the aim
        told = "\n".join(line for lines in (opening, *turns, ending) for line in lines)
        assert not DRAWN.search(told)
        assert len(re.findall(r"(?:places?|posez?) (?:your|their|votre|son) \d", told)) == 24
        assert len(re.findall(r"(?:takes? street|(?:prend|prenez) la rue|Street|Rue) \w,", told)) == 12


async def test_no_command_draws(home, language):
    asked = ["board", "street", "piles", "help", "rules", "hand", "corner c4", "try trade d1 b1", "streets"]
    during = await listen(home, FakeSession(30, 38), asked)
    after = await listen(home, FakeSession(30, 99), ["replay"])
    question = tell_question(AcceptRules("Tom", STANDARD), spoken=True)[0]
    for lines in (*during.heard[:-1], *after.heard[:-1], [sentence.text for sentence in question]):
        assert lines and not DRAWN.search("\n".join(lines))
    assert len(after.heard[1]) == 12 + 24 + 1
    # A game under way is told from its last turn.
    assert len(re.findall(r"(?:places?|posez?) \w+ \d", " ".join(during.heard[0]))) == 1


@pytest.mark.parametrize("spoken", [False, True])
@pytest.mark.parametrize(
    ("english", "french", "answer"),
    [
        ("hand", "main", "Your cards: Raid, Trade and Bribe. They hold 3.\nRaid: Cancel"),
        ("tiles", "pions", "Your tiles: 2 and 1; 4 in the pile.\nTheir tiles: 2 and 1; 3 in"),
        ("score", "score", "You have $20,000, they have $50,000. $190,000 is still at stake."),
        ("next", "prochain", "Your tile is due on a5, f5 or c6, then Tom's on one of the others. The lowest"),
        ("last", "dernier", "Tom plays Launder: $10,000 goes to street 6, and $20,000 to street b. You"),
        ("corner a1", "Carrefour 1A", "a1, their 0.\nStreet a, $20,000, they lead 3 to 2, 1 free."),
        ("corner c1", "case c1", "c1 free, number 8.\nStreet c, $30,000,"),
        ("corner z9", "carrefour", "Name a corner from a1 to f6"),
        ("streets", "rues", "Street c, $30,000, they lead 2 to 1, 3 free.\nStreet d"),
    ],
)
async def test_one_question_gets_one_answer(home, spoken, english, french, answer):
    fake = FakeSession(30, 38)
    heard = (await listen(home, fake, [english, french], spoken=spoken)).heard
    assert heard[1] == heard[2] and "\n".join(heard[1]).startswith(answer) and not fake.moves


async def test_the_open_streets_come_richest_first(home):
    fake = FakeSession(3)
    lines = (await listen(home, fake, ["streets"])).heard[1]
    assert lines[0] == "Street c, $50,000, you lead 1 to 0, 5 free."
    amounts = [int(re.search(r"\$(\d+)", line)[1]) for line in lines]
    assert amounts == [50, 30, 30, 30, 20, 20, 20, 20, 10, 10, 10, 10]


@pytest.mark.parametrize("spoken", [False, True])
async def test_the_opponents_card_is_told_once(home, spoken):
    fake = FakeSession.at(lambda view: view.position.pending and len(view.history) == 4)
    card, told = fake.game.position.pending, "\n".join((await listen(home, fake, [], spoken=spoken)).heard[0])
    assert told.rpartition(" places " if not spoken else "You place")[2].count(card.word.title()[:3]) == 1


@pytest.mark.parametrize("spoken", [False, True])
async def test_the_card_decision_says_where_the_tile_goes(home, spoken):
    heard = (await listen(home, FakeSession(3), [], spoken=spoken)).heard[0]
    assert re.search(r"due on <?c2>?, <?c5>? or <?e5>?, then Tom's", "\n".join(heard))


def two_tiles_and_corners(view):
    return view.position.phase == "place" and len(view.legal_moves()) == 4


@pytest.mark.parametrize("spoken", [False, True])
async def test_a_bare_answer_picks_that_option(home, spoken):
    move = FakeSession.at(two_tiles_and_corners).game.view().legal_moves()[-1]
    for first, asked, second in (
        (move.corner.upper(), "Which tile?", move.value),
        (move.value, "Which corner?", move.corner),
        (f"place {move.value}", "Which corner?", move.corner),
    ):
        fake = FakeSession.at(two_tiles_and_corners)
        heard = (await listen(home, fake, [str(first), str(second)], spoken=spoken)).heard
        assert heard[1][0].startswith(asked) and fake.moves == [move] and isinstance(move, Place)


async def test_a_refused_line_stays_unless_it_cannot_be_seen(home):
    lines = ["plase 2 c4", "place 2 c4"]
    assert (await listen(home, FakeSession(3), lines, spoken=False)).offered == lines
    assert (await listen(home, FakeSession(3), lines)).offered == []


async def test_the_setting_is_mentioned_once_and_kept(home):
    first, second = [(await listen(home, FakeSession(3), [], spoken=False)).heard[0][0] for _ in range(2)]
    assert "--spoken" in first and "--spoken" not in second
    heard = (await listen(home, FakeSession(3), ["spoken", "discard raid"], spoken=False)).heard
    assert home.settings().spoken and heard[2][0] == "You discard Raid."


def session_that_stops(fake, *events):
    async def run(player):
        player = TrackedPlayer(player)
        player.notify(Met(NAMES[RIVAL[fake.you]], "ab12", Text("directly")))
        player.notify(Began("5eed" * 16, fake.you, NAMES, False, Score()))
        for event in (Updated(fake.game.view(fake.you)), *events):
            player.notify(event)
        await player.next_intent()

    return run


async def test_last_tells_how_long_the_opponent_has_thought(home, mock_clock, monkeypatch):
    monkeypatch.setattr(
        "p2p_chicago.ui.reports.event_lines.SessionView", partial(SessionView, now=trio.current_time)
    )

    def lines():
        yield "last"
        mock_clock.jump(185)
        yield from ("last", "quit")

    heard = (await listen(home, session_that_stops(FakeSession(3, you="tino")), lines())).heard
    assert heard[1] == ["No move yet."] and heard[2] == [
        "No move yet.",
        "Léa has been thinking for 3 minutes.",
    ]


@pytest.mark.parametrize("spoken", [True, False])
async def test_a_resignation_is_news_and_a_lead_is_not_told_twice(home, spoken):
    events = [
        Decided("5eed" * 16, "tony", NAMES, Outcome("tony", by, "host")) for by in ("lead", "resignation")
    ]
    heard = (await listen(home, session_that_stops(FakeSession(3), *events), ["quit"], spoken=spoken)).heard[
        0
    ]
    assert heard[-1] == "Tom has resigned: you win." and "never comes back" not in heard[-2]


async def test_nothing_is_at_stake_after_a_resignation(home):
    fake = FakeSession(3)
    ended = Ended("5eed" * 16, "tony", NAMES, "tony", RIVAL["tony"], fake.game.recap(), "a.jsonl", 9, Score())
    heard = (await listen(home, session_that_stops(fake, ended), ["streets", "score", "next", "quit"])).heard
    assert heard[1:4] == [
        ["No street is left to win."],
        ["You have $0, they have $0."],
        ["The game is over."],
    ]


def test_the_analysis_gives_the_listeners_chances_in_words():
    blunder = Judgement(2, position_where("tony"), Discard("raid"), Discard("trade"), 0.2, Text("It pays."))
    lines = analysis_in_words(
        Analysis((0.5, 0.6, 0.7, 0.2, 0.0), (blunder,)), Perspective("tino", NAMES), with_better=True
    )
    assert lines[0].startswith("Tom made no costly mistake. Léa made 1 mistake.")
    assert lines[1].startswith("Chances for Tom: 50% at the deal, 40% after move 1, 30% after move 2,")
    assert lines[2].startswith("Move 3, Tom from 30% to 80%. Léa chose to discard Raid: a mistake.")

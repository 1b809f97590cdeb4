"""Without counting, a player sees where tiles are due, who is ahead, and what a move does in money."""

import random
import re

import pytest
from msgspec.structs import replace

from p2p_chicago.bots.hint_reasons import reason_for
from p2p_chicago.bots.hints_and_analysis import Hint
from p2p_chicago.language.i18n import tr
from p2p_chicago.practice.lessons import lesson_exercise
from p2p_chicago.rules import CARDS, Tile, parse_move
from p2p_chicago.rules.engine import play
from p2p_chicago.rules.legality import plays
from p2p_chicago.session.events import Said
from p2p_chicago.ui.game import controller
from p2p_chicago.ui.plain import drawn_style, spoken_style
from p2p_chicago.ui.screen.toolkit.canvas import Look
from p2p_chicago.ui.terminal.measure import width, wrap
from p2p_chicago.ui.wording import rules_guide
from p2p_chicago.ui.wording.moves import Perspective
from p2p_chicago.ui.wording.need_to_win import short_needs
from p2p_chicago.ui.wording.outlook import Outlook
from tests.ui.fake_session import NAMES, FakeSession, some_move
from tests.ui.headless import in_session

LEA = Perspective("tony", NAMES)
BARE = Look(ascii=True, colour=False)


def style_at(screen, corner):
    """At 80 by 24."""
    row = screen.stack.buffer().rows[2 * int(corner[1])]
    return row[5 + 6 * "abcdef".index(corner[0])][0]


async def test_where_both_tiles_are_due_stays_in_sight(home):
    async with in_session(FakeSession(30, 38), home) as screen:
        for line in ("discard raid", "1"):
            assert "Your tile is due on a5, f5 or c6, then Tom's on one of the others" in screen.text
            assert {style_at(screen, corner) for corner in ("a5", "f5", "c6")} == {"near-due"}
            await screen.enter(line)
        await screen.enter("f5")
        assert "Your tile is due on f5, then Tom's on a5 or c6" in screen.text and "Confirm" in screen.text
        assert [style_at(screen, at) for at in ("a5", "f5", "b6")] == ["far-next", "near-lit", "quiet"]


async def test_signs_say_it_all_without_colour(home):
    async with in_session(FakeSession(30, 38), home, look=BARE) as screen:
        await screen.press(*"bribe c1 2")
        assert "<2>" in screen.lines[2] and screen.lines[10].count("{5}") == 2
        assert "due on <c1>, then Tom's on {a5}, {f5} or {c6}" in screen.text
        assert "$30k [+4]" in screen.lines[6] and "(50k) paid" in screen.lines[8]
        assert screen.lines[14].split()[:6] == ["(+1)!", "(+1)!", "(+1)", "[+4]!", "[+2]", "(+5)"]
        assert screen.text.count("+ leads for $80k") == 2 and "In all, Tom is $30k ahead" in screen.text
        await screen.press("escape", *"trade d1 b1")
        assert "^ Helps you  Trade:" in screen.text and "?" not in "".join(screen.lines[:-1])


@pytest.mark.parametrize(
    ("move", "told"),
    [
        (
            "trade d1 b1",
            "Helps you. You take the lead on street b ($20k). In all: from $30k behind to $10k ahead.",
        ),
        (
            "trade e5 e4",
            "Costs you. You lose the lead on street 5 ($10k). In all: from $30k behind to $40k behind.",
        ),
        ("launder d e", "No gain or loss."),
        (
            "launder c e",
            "Helps you. You lead for $100k, not $80k. Tom leads for $60k, not $80k."
            " In all: from $30k behind to $10k ahead.",
        ),
        ("bribe c3 9", "No gain or loss. The next two tiles are due where they were."),
        ("discard raid", ""),
    ],
)
def test_a_card_is_told_in_money(move, told):
    position = FakeSession(30, 38).game.position
    assert " ".join(Outlook(LEA).in_full(position, parse_move(move))) == told


@pytest.mark.parametrize(
    ("lesson", "move", "told"),
    [
        (3, "bribe e4 1", "Your tile is then due on e4. Tom's tile is then due on b1."),
        (3, "bribe e4 1", "After two well-placed tiles, you are $40k ahead, not $40k behind."),
        (4, "detour b3 d5", "Helps you. Tom's tile is then due on d5."),
    ],
)
def test_new_numbers_are_told_by_where_the_tiles_then_go(lesson, move, told):
    position = lesson_exercise(lesson).game.position
    assert told in " ".join(Outlook(LEA).in_full(position, parse_move(move)))


def test_a_tile_is_told_in_money_to_the_eye_and_to_the_ear():
    game = FakeSession(30, 38).game
    game.play(parse_move("discard raid"))
    move = parse_move("place 2 a5")
    assert drawn_style.preview(LEA, game.position, move) == (
        "[2] on a5. Helps you. You take street a, +$20k. In all: from $30k behind to $10k ahead."
        " Tom's tile is then due on f5 or c6."
    )
    assert spoken_style.preview(LEA, game.position, move).endswith(
        "Helps you. You take street a, $20,000. In all: from $30,000 behind to $10,000 ahead."
        " Tom's tile is then due on f5 or c6."
    )


async def test_their_card_is_told_from_your_side(home):
    fake = FakeSession(30, 38, you="tino")
    fake.game.play(parse_move("trade d1 b1"))
    async with in_session(fake, home) as screen:
        assert "▼ Costs you Trade: the tiles on d1 and b1 swap. You lose the lead on street b" in screen.prose
        assert "Léa's tile is due on a5, f5 or c6, then yours on one of the others" in screen.text


async def test_a_long_name_gives_way_to_what_matters(home, language):
    fake = FakeSession(30, 38, names={"tony": "Léa", "tino": "Marie-Antoinette"})
    async with in_session(fake, home, look=Look(colour=False)) as screen:
        assert "…" not in screen.lines[5] + screen.lines[15]
        assert "30k" in screen.lines[5] and "<c6>" in screen.lines[15]


def test_the_line_clients_show_the_same():
    view = FakeSession(30, 38).game.view()
    seen = "\n".join(drawn_style.decision(LEA, view, 9))
    assert seen.count("<5>") == 3 and "(+1)! (+1)! (+1)  [+4]!" in seen
    assert "Léa: $20,000, leads for $80,000" in seen and "Counting leads, you are behind by $30,000." in seen
    assert "Counting leads, you are behind by $30,000." in spoken_style.decision(LEA, view, 9)[-1]
    assert "One tile from paying: street a, worth $20,000, street b," in " ".join(
        spoken_style.board(LEA, view)
    )


def test_nearly_every_preview_fits_under_the_smallest_board(language):
    """One that does not takes the log's place."""
    outlook = Outlook(LEA)
    rows = []
    for seed in range(10):
        game = FakeSession(seed).game
        chance = random.Random(seed)
        while not game.over:
            move = some_move(game.view(), chance)
            if not game.position.pending:
                told = f"= {outlook.verdict(game.position, move)[1]}  {outlook.preview(game.position, move)}"
                rows.append(len(wrap(told, 77)))
            game.play(move)
    assert max(rows) <= 4 and rows.count(4) < len(rows) / 20


async def test_a_card_that_cannot_be_played_is_dimmed_with_its_reason(home):
    def has_an_idle_tipoff(view):
        idle = "tipoff" in view.hand and Tile("tony", 0) not in view.position.board.values()
        return idle and view.position.phase == "card"

    async with in_session(FakeSession.at(has_an_idle_tipoff), home) as screen:
        row = next(y for y, line in enumerate(screen.lines) if line.startswith("  Tip-off"))
        assert "you have no informant [0] on the board" in screen.lines[row]
        assert screen.stack.buffer().rows[row][2][0] == "quiet"


def test_each_card_that_can_lack_a_play_has_a_reason():
    last = replace(FakeSession(30, 99).game.position, numbers={"a1": 5}, board={})
    assert {card for card in CARDS if not any(plays(last, card))} == rules_guide.CARD_OBSTACLES.keys()


def test_the_legend_fits_beside_the_smallest_board(language):
    assert max(map(width, rules_guide.legend())) <= 28 and len(wrap(rules_guide.goal(), 28)) <= 3


def test_what_is_needed_to_win_is_shown_once_one_racket_could_give_it():
    assert short_needs(LEA, FakeSession(30, 38).game.position) == ""
    fake = FakeSession.at(lambda view: 0 < (view.position.needed("tony") or 0) <= 50_000)
    assert short_needs(LEA, fake.game.position).startswith("need to win: [")


@pytest.mark.parametrize("columns", [119, 120])
async def test_a_new_terminal_on_windows_gets_tall_tiles(home, columns):
    async with in_session(FakeSession(30, 38), home, size=(columns, 30)) as screen:
        assert "▄▄▄▄▄" in screen.lines[2]


@pytest.mark.parametrize(
    ("numbers", "told"),
    [
        ({"c1": 1, "e1": 2, "f1": 3}, "Your two tiles are due on c1 and on e1, then Tom's on f1."),
        ({"c1": 1, "e1": 1, "f1": 3}, "Your two tiles are due on c1 and e1, then Tom's on f1."),
        (
            {"c1": 1, "e1": 2, "f1": 2},
            "Your two tiles are due on c1 and on e1 or f1, then Tom's on the other.",
        ),
        ({"c1": 1, "e1": 1, "f1": 1}, "Your two tiles are due on c1, e1 or f1, then Tom's on the other."),
    ],
)
def test_an_extra_turn_still_tells_where_their_tile_is_due(numbers, told):
    position = replace(FakeSession(30, 38).game.position, numbers=numbers, overtime=True)
    assert Outlook(LEA).due_sentence(position) == told


async def test_a_board_that_shows_a_move_not_yet_made_says_so(home):
    async with in_session(FakeSession(30, 38), home) as screen:
        assert "preview" not in screen.text
        await screen.press(*"trade d1 b1")
        assert "preview" in screen.lines[1] and "Tom is $30k ahead" in screen.text


@pytest.mark.parametrize("message", ["good luck", "la " * 40 + "end"], ids=["short", "long"])
async def test_a_message_takes_the_logs_place_only_if_the_chat_cannot_hold_it(home, message):
    def has_a_long_preview(view):
        move = view.position.pending
        return move and "raid" in view.hand and len(Outlook(LEA).preview(view.position, move)) > 160

    async with in_session(FakeSession.at(has_a_long_preview), home) as screen:
        await screen.notify(Said("Tom", message, mine=False))
        assert ("Chat" in screen.text) == (message == "good luck") and message[-4:] in screen.text


def test_a_tile_that_helps_says_why_the_street_that_it_gives_away_is_no_loss():
    def told(view):
        return [" ".join(Outlook(LEA).in_full(view.position, move)) for move in view.legal_moves()]

    def mixed(view):
        placing = told(view) if view.position.phase == "place" else []
        return [text for text in placing if text.startswith("Helps you") and "takes street" in text]

    texts = mixed(FakeSession.at(mixed).game.view())
    assert all("Tom, who led it anyway, takes street" in text for text in texts)


async def test_a_hinted_move_is_not_said_to_cost(home, monkeypatch):
    async def hint(_view):
        return Hint(parse_move("trade e5 e4"), None)

    monkeypatch.setattr(controller, "hint", hint)
    async with in_session(FakeSession(30, 38), home, against_computer=True) as screen:
        await screen.press(*"trade e5 e4")
        assert "Costs you" in screen.text
        await screen.press("escape", "*", "y")
        assert "You lose the lead on street 5" in screen.prose and "Costs you" not in screen.text


def test_a_hint_that_wins_two_streets_names_them_in_a_sentence():
    def wins_two(view):
        placements = view.legal_moves() if view.position.phase == "place" else []
        paid = {move: play(view.position, move)[1].settled for move in placements}
        return [move for move in paid if [street.winner for street in paid[move]] == [view.you] * 2]

    view = FakeSession.at(wins_two).game.view()
    move = wins_two(view)[0]
    assert re.search(r"on streets \w and \w\.$", tr(reason_for(view, move)))

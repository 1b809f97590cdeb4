"""The solver counts on nothing that its player cannot know."""

import pytest
from msgspec.structs import replace

from p2p_chicago.practice.solver import Solver, Take, Win, alike, prove
from p2p_chicago.rules import STANDARD, Deck, View, parse_move
from tests.rules.boards import position

# Row 1 and column f end on f1, which Tony's 2 or 0 wins for row 1. Row 6 and column a end on a6.
DISTRICT = """
    A1 A1 A1 B1 B1 .1
    A1 B1 A1 B1 A1 B3
    B1 A1 B1 A1 B1 B2
    A1 B1 A1 B1 A1 B2
    B1 A1 B1 A1 B1 A1
    .2 B1 A1 B1 A1 A1
"""
RACKETS = {"1": 10_000, "f": 30_000, "6": 20_000, "a": 20_000}
NO_CARDS = dict.fromkeys(Deck.__struct_fields__, 0)


def view(hand, deck, tony=(), tino=(), **changes):
    last = {"face_up": (0,), "pile": (), "hand_size": 1, "deck_size": 0}
    ruleset = replace(STANDARD, deck=Deck(**NO_CARDS | deck))
    now = position(DISTRICT, last | dict(tony), last | dict(tino), ruleset=ruleset, rackets=RACKETS)
    return View("tony", replace(now, **changes), hand, ())


def ways(view, goal):
    return [str(move) for move in Solver(view, goal).ways(view)]


@pytest.mark.parametrize(("shown", "found"), [((), []), (("raid",), ["launder f 1"])])
def test_a_card_is_no_answer_while_a_raid_is_unseen(shown, found):
    assert ways(view(("launder",), {"launder": 1, "raid": 1}, tino={"shown": shown}), Take(30_000)) == found


@pytest.mark.parametrize(("shown", "wins"), [(("launder", "trade"), True), (("launder",), False)])
def test_the_opponent_may_hold_any_card_that_they_have_not_shown(shown, wins):
    # Tony leads row 6 and column a by one, so only a Trade costs him either.
    now = view((), {"launder": 1, "trade": 1}, {"hand_size": 0}, {"shown": shown}, phase="place")
    assert bool(ways(now, Win(1))) == wins


@pytest.mark.parametrize(("others", "wins"), [({}, True), ({"raid": 1}, False)])
def test_a_draw_is_counted_on_only_when_it_is_certain(others, wins):
    # Tony has both last turns, and must Launder on the second, with a card that he has yet to draw.
    now = view(
        (),
        {"launder": 1} | others,
        {"face_up": (0, 0), "hand_size": 1},
        {"face_up": (), "hand_size": 0, "money": 30_000},
        phase="place",
        rackets={"1": 10_000, "f": 10_000, "6": 10_000, "a": 50_000},
        board=position(DISTRICT.replace("B1 A1 B1 A1 B1 B2", "B3 A1 B1 A1 B1 B2")).board,
    )
    assert bool(ways(now, Win(2))) == wins


@pytest.mark.parametrize(("pile", "wins"), [((3, 3), True), ((3, 0), False)])
def test_a_tile_is_counted_on_only_when_it_is_certain(pile, wins):
    now = view(
        (),
        {},
        {"face_up": (0, 0), "pile": pile, "hand_size": 0},
        {"face_up": (), "hand_size": 0},
        phase="place",
        rackets={"1": 10_000, "f": 10_000, "6": 10_000, "a": 50_000},
        board=position(DISTRICT.replace("B1 A1 B1 A1 B1 B2", "B3 A1 B1 A1 B1 B2")).board,
    )
    assert bool(ways(now, Win(2))) == wins


def test_a_goal_that_many_moves_reach_is_no_puzzle():
    now = view(("launder",), {"launder": 1})
    assert prove(Solver(now, Take(10_000)), now) == []
    assert prove(Solver(now, Take(30_000)), now) == [(parse_move("launder f 1"), parse_move("place 0 f1"))]


@pytest.mark.parametrize(
    ("other", "are_alike"),
    [("bribe c4 2,place 1 c4", True), ("bribe c4 2,place 2 c4", False), ("detour a1 c4,place 1 c4", False)],
)
def test_alike_means_one_word_apart(other, are_alike):
    lines = (tuple(map(parse_move, line.split(","))) for line in ("bribe c4 1,place 1 c4", other))
    assert alike(*lines) == are_alike

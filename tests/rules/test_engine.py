import random
from collections import Counter

import pytest
from msgspec.structs import replace

from p2p_chicago.rules import (
    CORNERS,
    PILE,
    PRESETS,
    STANDARD,
    Deck,
    Game,
    IllegalMove,
    Start,
    Tile,
    parse_move,
    play,
)
from p2p_chicago.rules.game import lay_out
from tests.rules.boards import DISTRICT, after, position


def test_the_box():
    assert (len(STANDARD.deck.cards()), len(PRESETS["short"].deck.cards())) == (18, 13)
    assert sum(STANDARD.rackets) == 260_000
    assert Counter(PILE) + Counter({1: 6}) == {3: 1, 2: 3, 1: 11, 0: 3}


def test_the_set_up():
    start = Game.deal(STANDARD, random.Random(1).randrange).position
    assert Counter(start.numbers.values()) == {1: 3, 2: 3, 3: 3, 4: 3, 5: 3, 6: 3, 7: 2, 8: 2, 9: 1, 10: 1}
    assert Counter(start.board.values()) == {Tile("tony", 1): 6, Tile("tino", 1): 6}
    assert (start.mover, start.phase, len(start.rackets)) == ("tony", "card", 12)
    for side in start.sides.values():
        assert (len(side.face_up), len(side.pile), side.hand_size, side.deck_size) == (2, 10, 3, 15)


def unshuffled(ruleset):
    """The marks fall on rows 5 and 6."""
    sons = ("tony", "tino")
    return Game(
        ruleset, lay_out(ruleset, list), dict.fromkeys(sons, ruleset.deck.cards()), dict.fromkeys(sons, PILE)
    )


def test_a_street_that_is_full_at_the_deal_is_settled_at_once():
    assert unshuffled(STANDARD).position.money == {"tony": 30_000, "tino": 50_000}


def test_chosen_starts_alternate_from_tino_and_settle_after_the_twelfth():
    game = unshuffled(replace(STANDARD, start="chosen"))
    assert len(game.view().hand) == 3
    with pytest.raises(IllegalMove, match="not an empty start corner"):
        game.play(Start("a1"))
    for corner in CORNERS[24:]:
        assert not game.position.settled
        game.play(Start(corner))
    assert [played.by for played in game.history] == ["tino", "tony"] * 6
    assert [(result.street, result.winner) for result in game.history[-1].settled] == [
        ("5", None),
        ("6", None),
    ]
    assert (game.position.mover, game.position.phase) == ("tony", "card")


def test_bribe():
    bribed = after(position(), "bribe c3 1", "allow")
    assert bribed.lowest_corners() == ["f1", "d2", "c3"]


def test_detour():
    detoured = after(position(), "detour f1 c3", "allow")
    assert (detoured.numbers["f1"], detoured.numbers["c3"]) == (9, 1)


@pytest.mark.parametrize(
    "other, tile", [("f4", Tile("tino", 3)), ("e1", Tile("tony", 3)), ("a2", Tile("tino", 0))]
)
def test_tipoff_takes_a_tile_of_either_crew(other, tile):
    board = after(position(), f"tipoff a1 {other}", "allow").board
    assert (board["a1"], board[other]) == (tile, Tile("tony", 0))


def test_trade():
    board = after(position(), "trade e1 f4", "allow").board
    assert (board["e1"], board["f4"]) == (Tile("tino", 3), Tile("tony", 3))


def test_launder():
    rackets = after(position(), "launder b 1", "allow").rackets
    assert (rackets["b"], rackets["1"]) == (50_000, 10_000)


def test_overtime_is_not_asked_about_and_gives_one_whole_turn():
    played = after(position(), "overtime")
    assert (played.phase, played.overtime) == ("place", True)
    extra = after(played, "place 2 d2")
    assert (extra.mover, extra.phase, extra.overtime) == ("tony", "card", False)
    assert after(extra, "discard", "place 0 f1").mover == "tino"
    assert after(extra, "overtime", "place 0 f1").mover == "tony"


def test_a_raid_spends_both_cards_and_the_turn_goes_on():
    asked = after(position(), "trade e1 f4")
    assert (asked.phase, asked.actor, str(asked.pending)) == ("reaction", "tino", "trade e1 f4")
    raided = after(asked, "raid")
    assert (raided.board, raided.phase, raided.actor) == (position().board, "place", "tony")
    assert [(side.shown, side.hand_size, side.deck_size) for side in raided.sides.values()] == [
        (("trade",), 3, 4),
        (("raid",), 3, 4),
    ]


@pytest.mark.parametrize(
    "start, phase",
    [
        (position(tino={"shown": ("raid",) * 2}), "reaction"),
        (position(tino={"face_up": (), "pile": ()}), "reaction"),
        (position(tino={"shown": ("raid",) * 3}), "place"),
        (position(tino={"hand_size": 0, "deck_size": 0}), "place"),
        (position(ruleset=replace(STANDARD, deck=Deck(9, 0, 0, 0, 0, 0, 0))), "place"),
    ],
)
def test_the_reaction_is_skipped_only_on_public_facts(start, phase):
    assert after(start, "bribe c3 1").phase == phase


def test_a_discard_shows_nothing_and_refills_as_far_as_the_deck_lasts():
    side = after(position(), "discard raid").sides["tony"]
    assert (side.shown, side.hand_size, side.deck_size) == ((), 3, 4)
    assert after(position(tony={"deck_size": 0}), "discard raid").sides["tony"].hand_size == 2


def test_an_empty_hand_skips_to_the_placement():
    next_turn = after(position(phase="place", tino={"hand_size": 0, "deck_size": 0}), "place 2 d2")
    assert (next_turn.mover, next_turn.phase) == ("tino", "place")


def test_a_placement_takes_the_number_and_turns_up_a_tile():
    placed = after(position(phase="place"), "place 2 d2")
    assert "d2" not in placed.numbers and placed.board["d2"] == Tile("tony", 2)
    assert (placed.sides["tony"].face_up, placed.sides["tony"].pile, placed.settled) == ((0, 1), (1, 1), {})


@pytest.mark.parametrize(
    "value, winners, money", [(2, [None, "tony"], (50_000, 0)), (0, ["tino", "tony"], (50_000, 30_000))]
)
def test_one_tile_settles_two_streets_and_a_tie_pays_nobody(value, winners, money):
    placed, played = play(position(phase="place"), parse_move(f"place {value} f1"))
    assert [(result.street, result.winner) for result in played.settled] == list(
        zip("f1", winners, strict=True)
    )
    assert tuple(placed.money.values()) == money and not {"f", "1"} & placed.rackets.keys()


def test_nothing_to_nothing_is_a_tie():
    start = position(DISTRICT.replace("A0 B1 A1 B2 A3", "A0 B0 A0 B0 B0"), phase="place")
    assert after(start, "place 0 f1").settled["1"].winner is None


def test_money_stays_won_when_tiles_are_swapped_later():
    won = after(position(phase="place"), "place 2 f1")
    swapped = after(won, "trade f4 e1", "allow", "place 2 d2")
    assert swapped.sums("1") == {"tony": 3, "tino": 6}
    assert (swapped.money, swapped.settled) == (won.money, won.settled)


def test_a_player_with_no_tile_takes_no_turn():
    assert after(position(phase="place", tino={"face_up": (), "pile": ()}), "place 2 d2").mover == "tony"


@pytest.mark.parametrize("theirs, leader", [(0, "tony"), (60_000, None), (70_000, "tino")])
def test_the_last_tile_ends_the_game(theirs, leader):
    start = position("A1 " * 35 + ".10", phase="place", tino={"money": theirs})
    end = after(start, "place 0 f6")
    assert (end.phase, end.leader) == ("over", leader)


@pytest.mark.parametrize(
    "start, move, reason",
    [
        (position(), "place 2 f1", "card must be played"),
        (position(), "raid", "only in answer"),
        (position(phase="place"), "overtime", "tile must be placed"),
        (position(phase="over"), "allow", "over"),
        (position(phase="place"), "place 3 f1", "No tile of value 3"),
        (position(phase="place"), "place 2 a1", "not a free corner"),
        (position(phase="place"), "place 2 c3", "c3 bears 9, and a tile goes on the lowest number: f1, d2"),
        (position(tino={"face_up": (1,)}), "overtime", "turned up first"),
        (position(), "bribe a1 3", "not a free corner"),
        (position(), "bribe f1 1", "already bears 1"),
        (position(), "bribe f1 11", "from 1 to 10"),
        (position(), "bribe f1 0", "from 1 to 10"),
        (position(), "tipoff a2 a1", "own informant"),
        (position(), "tipoff a1 a4", "two informants"),
        (position(), "tipoff a1 f1", "no tile on f1"),
        (position(), "detour f1 d2", "different numbers"),
        (position(), "detour a1 f1", "a1 is not a free corner"),
        (position(), "trade f4 e1", "own tile first"),
        (position(), "trade e1 b1", "opposing tile of value 3"),
        (position(), "trade c1 f2", "opposing tile of value 1"),
        (position(), "launder c d", "different rackets"),
        (position(), "launder a d", "Street a is already settled"),
        (position(tony={"face_up": (1,), "pile": ()}), "overtime", "two or more tiles"),
    ],
)
def test_an_illegal_move_gets_its_reason(start, move, reason):
    with pytest.raises(IllegalMove, match=reason):
        play(start, parse_move(move))


def test_a_view_adds_the_hand_and_the_turn():
    game = unshuffled(STANDARD)
    for son, move, reason in [
        ("tony", "overtime", "no Overtime"),
        ("tony", "discard", "Name"),
        ("tino", "allow", "turn"),
    ]:
        with pytest.raises(IllegalMove, match=reason):
            game.view(son).check(parse_move(move))
    assert len(game.view().legal_moves()) == 24 * 9 + 1


def test_a_view_names_only_its_own_discards():
    game = unshuffled(STANDARD)
    game.play(parse_move("discard bribe"))
    mine, theirs = game.view("tony").as_json(), game.view("tino").as_json()
    assert mine["moves"] == [{"by": "tony", "move": "discard bribe"}]
    assert theirs["moves"] == [{"by": "tony", "move": "discard"}]
    assert (mine["hand"], mine["deck_size"]) == (["bribe", "bribe", "tipoff"], {"tony": 14, "tino": 15})


@pytest.mark.parametrize(
    ("tony", "tino", "left", "needed"),
    [
        (0, 0, 26, (14, 14)),
        (5, 2, 10, (4, 7)),
        (5, 2, 9, (4, 7)),
        (5, 2, 3, (1, None)),  # Tino can still draw
        (5, 2, 2, (0, None)),
        (4, 4, 0, (None, None)),
    ],
)
def test_what_each_player_needs(tony, tino, left, needed):
    now = position(tony={"money": tony * 10_000}, tino={"money": tino * 10_000}, rackets={"b": left * 10_000})
    assert [now.needed("tony"), now.needed("tino")] == [n and n * 10_000 for n in needed]
    assert now.out_of_reach == (0 in needed)

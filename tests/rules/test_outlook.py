"""What the outlook says is checked against playing the moves."""

import random

import pytest
from msgspec.structs import replace

from p2p_chicago.practice.lessons import LESSONS, lesson_exercise
from p2p_chicago.rules import RIVAL, STANDARD, Game, Place, effect, parse_move, play
from p2p_chicago.rules.engine import _place, settle_if_full
from p2p_chicago.rules.outlook import (
    Due,
    about_to_pay,
    advantage,
    benefit,
    due_tiles,
    lead_for,
    score_now,
    score_two_tiles_on,
)


def positions(seed):
    """Each position of a random game, with its legal moves."""
    chance = random.Random(seed)
    game = Game.deal(STANDARD, chance.randrange)
    while not game.over:
        moves = game.view().legal_moves()
        yield game.position, moves
        word = chance.choice(sorted({move.word for move in moves}))
        game.play(chance.choice([move for move in moves if move.word == word]))


def lesson(name):
    return lesson_exercise([each.name for each in LESSONS].index(name)).game.position


@pytest.mark.parametrize("seed", range(20))
def test_the_tiles_are_due_where_the_rules_then_allow_them(seed):
    for position, moves in positions(seed):
        if position.phase != "place":
            continue
        first, *second = due_tiles(position)[:2]
        assert (first.son, {*first.corners}) == (position.mover, {move.corner for move in moves})
        for move in moves:
            after = play(position, move)[0]
            then = [(after.mover, {*after.lowest_corners()})] if after.numbers else []
            assert [(due.son, {*due.corners}) for due in due_tiles(position, move.corner)[1:2]] == then
            assert [(due.son, {*due.corners} - {move.corner}) for due in second] == then


@pytest.mark.parametrize("seed", range(5))
def test_ahead_is_the_result_if_every_street_paid_now(seed):
    for position, _moves in positions(seed):
        paid = replace(position, numbers={})
        for street in position.rackets:
            paid = settle_if_full(paid, street)
        for son, rival in RIVAL.items():
            assert advantage(position, son) == paid.money[son] - paid.money[rival]
            assert lead_for(position)[son] == paid.money[son] - position.money[son]


@pytest.mark.parametrize("seed", range(5))
def test_a_tile_settles_just_the_streets_that_were_about_to_pay(seed):
    for position, moves in positions(seed):
        for move in (move for move in moves if isinstance(move, Place)):
            settled = {result.street for result in play(position, move)[1].settled}
            assert settled == {*about_to_pay(position)} & {*move.corner}


def test_overtime_makes_both_tiles_the_movers():
    position = effect(lesson("overtime"), parse_move("overtime"))
    assert due_tiles(position)[:2] == [Due("tony", ("a5",)), Due("tony", ("e2",))]


def test_after_an_extra_turn_the_other_tile_is_due_where_the_rules_then_allow_it():
    checked = 0
    for position, moves in (each for seed in range(20) for each in positions(seed)):
        if position.phase != "place" or not position.overtime:
            continue
        tiles = due_tiles(position, moves[0].corner)
        after = play(position, moves[0])[0]
        if len(tiles) == 3:
            corner = tiles[1].corners[0]
            then = _place(after, after.sides[after.mover].face_up[0], corner)
            assert (tiles[2].son, {*tiles[2].corners} - {corner}) == (then.mover, {*then.lowest_corners()})
            checked += 1
    assert checked


@pytest.mark.parametrize("seed", range(10))
def test_two_tiles_on_is_the_best_of_playing_them(seed):
    def played_out(position, tiles):
        scores = [
            played_out(_place(position, value, corner), tiles - 1)
            for value in position.sides[position.mover].face_up
            for corner in position.lowest_corners()
            if tiles
        ]
        return (max if position.mover == "tony" else min)(scores or [score_now(position, "tony")])

    for position, _moves in positions(seed):
        assert score_two_tiles_on(position, "tony") == played_out(position, 2)


@pytest.mark.parametrize(
    ("name", "move", "helps"),
    [
        ("bribe", "bribe e4 1", 1),
        ("bribe", "bribe e4 9", 0),
        ("detour", "detour b3 d5", 1),
        ("detour", "detour f2 d5", -1),
    ],
)
def test_new_numbers_count_by_the_tiles_that_they_send(name, move, helps):
    position = lesson(name)
    changed = effect(position, parse_move(move))
    assert benefit(position, changed, "tony") == helps == -benefit(position, changed, "tino")


def test_being_paid_for_a_street_that_was_already_led_helps():
    position = lesson("lowest")
    after = play(position, Place(1, "b2"))[0]
    assert advantage(after, "tony") == advantage(position, "tony")
    assert benefit(position, after, "tony") == 1

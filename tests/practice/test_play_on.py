from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from p2p_chicago.errors import BadInput
from p2p_chicago.practice.play_on import play_on_exercise
from p2p_chicago.rules import SONS, STANDARD, Game
from p2p_chicago.rules.view import seen_by


def game_of(moves, rng):
    game = Game.deal(STANDARD, rng.randrange)
    while not game.over and len(game.history) < moves:
        legal = game.view().legal_moves()
        game.play(legal[-1] if rng.random() < 0.4 else rng.choice(legal))
    return game


def test_a_finished_game_goes_on_with_the_same_cards_and_tiles():
    recap = game_of(999, Random(1)).recap()
    game = play_on_exercise(recap, 20, "tino", "easy", Random(0)).game
    assert game.view("tino") == recap.view("tino", 20)
    for played in recap.history[20:]:
        game.play(played.move)
    assert game.recap() == recap


@pytest.mark.parametrize("seed", range(10))
def test_cards_that_were_never_opened_are_dealt_anew(seed):
    rng = Random(seed)
    whole = game_of(45, rng).recap()
    shown = Counter(whole.last.sides["tino"].shown)
    opened = tuple(
        card if shown.subtract([card]) or shown[card] >= 0 else None for card in whole.cards["tino"]
    )
    recap = replace(
        whole, cards={**whole.cards, "tino": opened}, history=seen_by("tony", whole.history), resigned="tino"
    )
    game = play_on_exercise(recap, 45, "tony", "easy", rng).game
    assert game.view("tony") == whole.view("tony", 45)
    while not game.over:
        game.play(rng.choice(game.view().legal_moves()))
    assert all(Counter(game.recap().cards[son]) <= Counter(STANDARD.deck.cards()) for son in SONS)


def test_a_game_that_is_still_being_played_gives_no_practice():
    with pytest.raises(BadInput, match="not over"):
        play_on_exercise(game_of(30, Random(1)).recap(), 10, "tony", "easy", Random(0))

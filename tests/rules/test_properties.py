import random
from collections import Counter
from itertools import product

from hypothesis import given, settings

from p2p_chicago import rules
from p2p_chicago.rules import CARDS, CORNERS, SONS, STREETS, Game, IllegalMove, card_spent, parse_move
from tests.strategies import rulesets, seeds

EVERY_MOVE = {
    *(rules.Bribe(*pair) for pair in product(CORNERS, range(12))),
    *(
        kind(*pair)
        for kind in (rules.Tipoff, rules.Trade, rules.Detour)
        for pair in product(CORNERS, CORNERS)
    ),
    *(rules.Launder(*pair) for pair in product(STREETS, STREETS)),
    *(rules.Place(*pair) for pair in product(range(5), CORNERS)),
    *map(rules.Start, CORNERS),
    *map(rules.Discard, (*CARDS, None)),
    *(rules.Overtime(), rules.Raid(), rules.Allow()),
}


def moments(ruleset, seed):
    """Kinds of move are equally likely, so that rare cards get played."""
    dice = random.Random(seed)
    game = Game.deal(ruleset, dice.randrange)
    while not game.over:
        yield game
        moves = game.view().legal_moves()
        word = dice.choice(sorted({move.word for move in moves}))
        game.play(dice.choice([move for move in moves if move.word == word]))
    yield game


@settings(max_examples=40, derandomize=True, deadline=None)
@given(rulesets, seeds)
def test_tiles_cards_and_money_are_conserved_and_36_tiles_end_the_game(ruleset, seed):
    for game in moments(ruleset, seed):
        position = game.position
        tied = sum(result.racket for result in position.settled.values() if result.winner is None)
        assert sum(position.money.values()) + tied + sum(position.rackets.values()) == sum(ruleset.rackets)
        for son in SONS:
            side, view = position.sides[son], game.view(son)
            placed = [tile.value for tile in position.board.values() if tile.owner == son]
            unposted = [1] * (6 - len(placed)) if position.phase == "start" else []
            assert Counter([*placed, *side.face_up, *side.pile, *unposted]) == {3: 1, 2: 3, 1: 11, 0: 3}
            spent = [
                card for played in game.history if played.by == son and (card := card_spent(played.move))
            ]
            assert Counter([*view.hand, *spent]) <= Counter(ruleset.deck.cards())
            assert (len(view.hand), view.own_deck().total()) == (side.hand_size, side.deck_size)
    assert (len(position.board), len(position.settled), position.rackets) == (36, 12, {})


@settings(max_examples=12, derandomize=True, deadline=None)
@given(rulesets, seeds)
def test_a_move_is_accepted_exactly_when_it_is_listed(ruleset, seed):
    def accepted(view, move):
        try:
            view.check(move)
        except IllegalMove:
            return False
        return True

    for step, game in enumerate(moments(ruleset, seed)):
        if step % 5 == seed % 5:
            view = game.view()
            listed = view.legal_moves()
            assert len(listed) == len(set(listed))
            assert {move for move in EVERY_MOVE if accepted(view, move)} == set(listed)


def test_every_move_reads_back_from_its_notation():
    assert all(parse_move(str(move)) == move for move in EVERY_MOVE)

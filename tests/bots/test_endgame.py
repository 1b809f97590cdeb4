from collections import Counter
from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace

from p2p_chicago.bots import strategies
from p2p_chicago.bots.neural import endgame
from p2p_chicago.bots.neural.batch import Batch, counts
from p2p_chicago.rules import CARDS, RIVAL, STANDARD, Bribe, card_spent, play
from p2p_chicago.rules.engine import without
from p2p_chicago.rules.legality import legal_moves
from tests.bots.games import deck_of, moments


def close_endings(corners):
    """Positions and hands, with the decks emptied so that no luck is left."""
    for seed in range(1000):
        for game in moments(seed):
            position = game.position
            if len(position.numbers) == corners and position.phase == "card":
                sides = {son: replace(side, deck_size=0, money=0) for son, side in position.sides.items()}
                if not any(side.pile for side in sides.values()):
                    yield replace(position, sides=sides), {son: game.view(son).hand for son in RIVAL}
                break


def by_the_engine(position, hands):
    """Tony's result."""
    if position.phase == "over":
        return {"tony": 1, None: 0, "tino": -1}[position.leader]
    son, results = position.actor, []
    wanted = 1 if son == "tony" else -1
    for move in legal_moves(position, hands[son]):
        if isinstance(move, Bribe) and len(position.numbers) == 1:
            continue
        card = card_spent(move)
        left = hands | {son: without(hands[son], card)} if card else hands
        results.append(by_the_engine(play(position, move)[0], left))
        if results[-1] == wanted:
            break
    return max(results, key=lambda result: result * wanted)


@pytest.mark.parametrize(("corners", "games", "cards"), [(1, 60, 3), (2, 25, 2), (3, 8, 1)])
def test_the_solver_agrees_with_a_full_search_by_the_rules_engine(corners, games, cards):
    endings = []
    for position, hands in islice(close_endings(corners), games):
        sides = {son: replace(side, hand_size=cards) for son, side in position.sides.items()}
        endings.append((replace(position, sides=sides), {son: hand[:cards] for son, hand in hands.items()}))
    batch = Batch.of([position for position, _ in endings])
    for game, (position, hands) in enumerate(endings):
        for side, son in enumerate((position.mover, RIVAL[position.mover])):
            batch.hand[side, :, game] = counts(hands[son], CARDS)
    results = endgame.solve(batch, np.zeros((corners, 2, 2, games))) * batch.seat
    assert results.tolist() == [by_the_engine(*ending) for ending in endings]
    assert {1, -1} <= Counter(results.tolist()).keys()


def test_level_10_plays_the_last_turn_but_one_perfectly():
    # With only Trades in the deck, both hands are known.
    trades, found = replace(STANDARD, deck=deck_of(trade=18)), 0
    for seed in range(30):
        view = next(game.view() for game in moments(seed, trades) if len(game.position.numbers) == 2)
        if abs(view.position.money["tony"] - view.position.money["tino"]) > 30_000:
            continue
        hands, sign = dict.fromkeys(RIVAL, ("trade",)), 1 if view.you == "tony" else -1
        results = {
            move: sign * by_the_engine(play(view.position, move)[0], hands) for move in view.legal_moves()
        }
        assert results[strategies.decide("10", view, 0)] == max(results.values())
        if (found := found + (len(set(results.values())) > 1)) == 3:
            return
    pytest.fail("too few such games")

import numpy as np
import pytest

from p2p_chicago.bots import levels_1_to_5
from p2p_chicago.bots.neural import raids
from p2p_chicago.bots.neural.batch import RAID, counts
from p2p_chicago.bots.neural.levels_6_to_10 import STRATEGIES
from p2p_chicago.bots.neural.reading import ReadWorlds
from p2p_chicago.bots.neural.worlds import Worlds
from p2p_chicago.rules import CARDS, RIVAL
from tests.bots.games import RULESETS, moments


def imagined(view, count):
    """The games, and which side of them is the opponent."""
    return Worlds(view).imagine(count, np.random.default_rng(0)), int(view.position.mover == view.you)


def test_imagined_games_agree_with_all_that_is_known():
    for ruleset in RULESETS.values():
        for game in moments(1, ruleset):
            view = game.view()
            batch, rival = imagined(view, 8)
            side = view.position.sides[RIVAL[view.you]]
            assert (counts(view.hand, CARDS) == batch.hand[1 - rival].T).all()
            assert (counts(view.own_deck().elements(), CARDS) == batch.deck[1 - rival].T).all()
            assert (batch.hand[rival].sum(axis=0) == side.hand_size).all()
            assert (batch.deck[rival].sum(axis=0) == side.deck_size).all()
            assert (batch.hand + batch.deck <= batch.unshown).all()


@pytest.mark.parametrize("name", RULESETS)
def test_hands_that_were_read_agree_with_all_that_is_known(name):
    rng = np.random.default_rng(0)
    for view in [game.view() for game in moments(1, RULESETS[name])][::7]:
        batch, rival = ReadWorlds(view, rng).imagine(8, rng), int(view.position.mover == view.you)
        side = view.position.sides[RIVAL[view.you]]
        assert (counts(view.hand, CARDS) == batch.hand[1 - rival].T).all()
        assert (batch.hand[rival].sum(axis=0) == side.hand_size).all()
        assert (batch.deck[rival].sum(axis=0) == side.deck_size).all()
        assert (batch.hand + batch.deck <= batch.unshown).all()


def test_reading_the_moves_finds_the_true_hand_more_often():
    rng, found = np.random.default_rng(0), []
    for seed in range(5):
        for game in moments(seed, player=STRATEGIES["8"]):
            if game.position.phase == "card" and len(game.position.numbers) < 12:
                view, true = game.view(), counts(game.view(RIVAL[game.position.mover]).hand, CARDS)
                hands = [
                    worlds.imagine(300, rng).hand[1].T for worlds in (Worlds(view), ReadWorlds(view, rng))
                ]
                found.append([(hand == true).all(axis=1).mean() for hand in hands])
    counted, read = np.mean(found, axis=0)
    assert read > 1.05 * counted


def test_a_fresh_hand_holds_a_raid_as_often_as_the_odds_say():
    batch, rival = imagined(next(moments(1)).view(), 1000)
    assert abs((batch.hand[rival, RAID] == 0).mean() - 15 * 14 * 13 / (18 * 17 * 16)) < 0.015


def test_allowing_a_harmful_card_makes_a_raid_less_likely():
    odds = np.array([[50], [40], [10]])
    assert raids.after_allowing(odds, np.array([0.0])).tolist() == odds.tolist()
    assert raids.after_allowing(odds, np.array([0.75])).tolist() == [[80], [16], [4]]


def test_reading_the_game_beats_counting_cards():
    read, counted = [], []
    for seed in range(12):
        for game in moments(seed, player=levels_1_to_5.normal):
            if game.position.phase == "card":
                rival = RIVAL[game.position.mover]
                holds, unshown = "raid" in game.view(rival).hand, game.position.unshown(rival)
                read.append((imagined(game.view(), 50)[0].hand[1, RAID] > 0).mean() - holds)
                counted.append(1 - (1 - unshown["raid"] / unshown.total()) ** 3 - holds)
    assert np.square(read).mean() < 0.95 * np.square(counted).mean()

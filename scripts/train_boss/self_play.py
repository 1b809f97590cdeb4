"""Games between two copies of the network, and what each of their positions turned out to be worth."""

from random import Random

import numpy as np

from p2p_chicago.bots.neural.batch import Array, Batch
from p2p_chicago.bots.neural.features import Features, features_of
from p2p_chicago.bots.neural.network import Network
from p2p_chicago.bots.neural.policy import ImaginedPlay, best_of, draw
from p2p_chicago.bots.neural.shortlist import GAME
from p2p_chicago.rules import CARDS, PRESETS, STANDARD, Deck, Game, Ruleset
from p2p_chicago.rules.pieces import HAND_SIZE
from p2p_chicago.rules.ruleset import LARGEST_DECK, RACKET_VALUES

LESSON = 512  # positions in a step of gradient descent
LAMBDA = 0.6
EXPLORATION = 0.006

Lesson = tuple[Features, Array, Array]  # with the mover's return, and who took each street


def some_ruleset(rng: Random) -> Ruleset:
    """Mostly the standard game, with enough house rules that none comes as a surprise."""
    if (roll := rng.random()) < 0.9:
        return STANDARD if roll < 0.86 else PRESETS["short"]
    cards = rng.choices(CARDS, [rng.random() for _ in CARDS], k=rng.randint(0, LARGEST_DECK))
    rackets = rng.choice([STANDARD.rackets, tuple(rng.choices(RACKET_VALUES, k=12))])
    return Ruleset(Deck(*map(cards.count, CARDS)), rackets, "dealt")


def deal(rng: np.random.Generator, games: int) -> Batch:
    dice = Random(int(rng.integers(2**63)))
    batch = Batch.of([Game.deal(some_ruleset(dice), dice.randrange).position for _ in range(games)])
    batch.deck[:] = batch.unshown
    for _ in range(HAND_SIZE):
        draw(batch, rng.random((2, 2, games)))
    return batch


def self_play(network: Network, rng: np.random.Generator, games: int) -> list[Lesson]:
    policy, batch = ImaginedPlay(network), deal(rng, games)
    takers = np.zeros((12, games), np.int8)
    seen, guesses = [], []
    while batch.free_corners():
        turns, values, fallback = policy.options(batch)
        chosen = turns[:, best_of(turns[GAME], values + EXPLORATION * rng.gumbel(size=len(values)))]
        after = policy.carry_out(batch, chosen, fallback)
        takers += np.sign(after.leads()) * after.seat * ((batch.rackets > 0) & (after.rackets == 0))
        for_mover = network.for_mover(after, np.ones((2, games), bool))
        guesses.append((for_mover - 0.5) * after.seat)
        batch = draw(after.copy(), rng.random((2, 2, games)))
        # The network is mostly asked before the draws, but sometimes with full hands.
        drawn = rng.random(games) < 0.25
        for part in ("hand", "deck", "raid_odds"):
            getattr(after, part)[..., drawn] = getattr(batch, part)[..., drawn]
        seen.append(after)
    returns = [guesses[-1]]
    for guess in guesses[-2:0:-1]:
        returns.append(LAMBDA * returns[-1] + (1 - LAMBDA) * guess)
    positions = Batch(np.concatenate([after.data for after in seen[:-1]], axis=1))
    targets = 0.5 + np.concatenate(returns[::-1]) * positions.seat
    taken = np.tile(takers, len(returns)) * positions.seat
    lessons = []
    for picked in np.array_split(rng.permutation(len(positions)), -(-len(positions) // LESSON)):
        eyes = rng.choice(3, len(picked), p=[0.3, 0.5, 0.2])  # the mover's, the other's, or both
        features = features_of(positions.take(picked), np.stack([eyes != 1, eyes != 0]))
        lessons.append((features, targets[picked], taken[:, picked]))
    return lessons

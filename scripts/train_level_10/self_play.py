"""Games between two copies of the network, and what each of their positions turned out to be worth."""

from typing import NamedTuple

import numpy as np

from p2p_chicago.bots.neural.batch import Array, Batch
from p2p_chicago.bots.neural.deep_network import DeepNetwork
from p2p_chicago.bots.neural.deep_policy import DeepPolicy
from p2p_chicago.bots.neural.network import trained
from p2p_chicago.bots.neural.policy import ImaginedPlay, best_of, draw
from p2p_chicago.bots.neural.shortlist import GAME
from scripts.train_boss.model import Weights
from scripts.train_boss.self_play import deal

LAMBDA = 0.5
EXPLORATION = 0.012
#: With this many corners free, each close game goes on twice: the end is the hardest part to judge.
FORKS = (13, 8)


class Positions(NamedTuple):
    """A row for each position."""

    data: Array
    #: For the mover: how each street ends, from -1 to 1, and then the score.
    targets: Array


def outlook(network: DeepNetwork, batch: Batch, takers: Array) -> Array:
    """For Tony, from -1 to 1: each street, then the game. `takers` has the streets that are settled."""
    if not batch.free_corners():
        return np.vstack([takers, np.sign(batch.margin) * batch.seat]).astype(np.float32)
    holds, chances = network.holds_and_chances(batch, np.ones((2, len(batch)), bool))
    return np.vstack(
        [np.where(batch.rackets > 0, holds * batch.seat, takers), (2 * chances - 1) * batch.seat]
    )


def self_play(weights: Weights, seed: list[int], games: int, quick: bool) -> Positions:
    """`quick` leaves the moves to the boss's network, which is fast enough to play twice the games."""
    rng, network = np.random.default_rng(seed), DeepNetwork(weights)
    policy, games = (ImaginedPlay(trained()), 2 * games) if quick else (DeepPolicy(network), games)
    batch = deal(rng, games)
    takers, parents, seen = np.zeros((12, games), np.int8), np.arange(games), None
    steps = []
    while batch.free_corners():
        turns, values, fallback = policy.options(batch)
        chosen = best_of(turns[GAME], values + EXPLORATION * rng.gumbel(size=len(values)))
        # What exploring gave away is no fault of the position before.
        given_away = 2 * (values[best_of(turns[GAME], values)] - values[chosen]) * batch.seat
        after = policy.carry_out(batch, turns[:, chosen], fallback)
        takers += np.sign(after.leads()) * after.seat * ((batch.rackets > 0) & (after.rackets == 0))
        guesses = outlook(network, after, takers)
        steps.append((seen, parents, given_away, guesses))
        lead = abs(guesses[-1])
        forks = (lead < 0.7) & (after.free_corners() in FORKS)
        stops = lead > rng.uniform(0.93, 1.05, len(lead))  # a decided game teaches little
        parents = np.repeat(np.arange(len(after)), 1 + forks - stops)
        seen, takers = after.take(parents), takers[:, parents]
        if not len(seen):
            break
        batch = draw(seen.copy(), rng.random((2, 2, len(seen))))
        # The network is mostly asked before the draws, but sometimes with full hands.
        drawn = rng.random(len(seen)) < 0.2
        for part in ("hand", "deck", "raid_odds"):
            getattr(seen, part)[..., drawn] = getattr(batch, part)[..., drawn]
    return with_returns(steps)


def with_returns(steps: list[tuple[Batch, Array, Array, Array]]) -> Positions:
    """A step has the positions before a turn, their places in the step before, and what the turn gave."""
    data, targets, later = [], [], None
    for seen, parents, given_away, guesses in steps[:0:-1]:
        returns = guesses.copy()
        if later:
            games, outcomes = later
            share = LAMBDA / np.bincount(games)[games]
            np.add.at(returns.T, games, ((outcomes - guesses[:, games]) * share).T)
        returns[-1] = np.clip(returns[-1] + given_away, -1, 1)
        later = parents, returns
        for_mover = returns * seen.seat
        for_mover[-1] = (for_mover[-1] + 1) / 2
        data.append(seen.data.T)
        targets.append(for_mover.T)
    return Positions(np.concatenate(data), np.concatenate(targets, dtype=np.float32))

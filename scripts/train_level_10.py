"""Fit level 10's network by self-play, starting from the boss's opinions.

    python -m scripts.train_level_10 [--rounds N] [--games N] [--steps N] [--seed N] [--output FILE]

In each round one process plays games with the network as it is, while the other moves it towards the
TD(λ) returns of the rounds before: who wins, and who takes each street.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from scripts.train_boss import Weights, deal  # first, since it keeps NumPy to one thread

# isort: split
import numpy as np

from p2p_chicago.bots.boss import deep_network
from p2p_chicago.bots.boss.batch import Array, Batch
from p2p_chicago.bots.boss.deep_network import WEIGHTS, DeepNetwork, inputs_of
from p2p_chicago.bots.boss.deep_policy import DeepPolicy
from p2p_chicago.bots.boss.network import POOLING, trained
from p2p_chicago.bots.boss.policy import Policy, best_of, draw
from p2p_chicago.bots.boss.shortlist import GAME

STEP = 2048  # positions in a step of gradient descent
MEMORY = 80  # rounds
LAMBDA = 0.5
EXPLORATION = 0.012
STREET_WEIGHT = 0.04
RATE = 0.0018
#: With this many corners free, each close game goes on twice: the end is the hardest part to judge.
FORKS = (13, 8)
STREET, STREET_HIDDEN, CORNER, GAME_WIDTH, GAME_HIDDEN, VERDICT = 48, 64, 32, 96, 128, 64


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
    """`quick` leaves the moves to the boss's network, which plays twice the games in the same time."""
    rng, network = np.random.default_rng(seed), DeepNetwork(weights)
    policy, games = (Policy(trained()), 2 * games) if quick else (DeepPolicy(network), games)
    batch = deal(rng, games)
    takers, parents, seen = np.zeros((12, games), np.int8), np.arange(games), None
    steps = []
    while len(batch) and batch.free_corners():
        turns, values, fallback = policy.options(batch)
        chosen = best_of(turns[GAME], values + EXPLORATION * rng.gumbel(size=len(values)))
        # What exploring gave away is no fault of the position before.
        given_away = 2 * (values[best_of(turns[GAME], values)] - values[chosen]) * batch.seat
        after = policy.carry_out(batch, turns[:, chosen], fallback)
        takers += np.sign(after.leads()) * after.seat * ((batch.rackets > 0) & (after.rackets == 0))
        guesses = outlook(network, after, takers)
        steps.append((seen, parents, given_away, guesses))
        lead = abs(guesses[-1])
        copies = (
            1 + ((lead < 0.7) & (after.free_corners() in FORKS)) - (lead > rng.uniform(0.93, 1.05, len(lead)))
        )
        parents = np.repeat(np.arange(len(after)), copies)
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


def gradients(network: DeepNetwork, batch: Batch, seen: Array, targets: Array) -> tuple[Weights, float]:
    """Of the cross-entropy of the chances plus the squared error of the streets; and the chances' error."""
    inputs, w, slopes = inputs_of(batch, seen), network.weights, {}
    out, rackets = network.deep_layers(inputs), inputs.streets[0]

    def back(name: str, given: Array, errors: Array) -> Array:
        """Through `given @ w[name]`."""
        slopes[name] = given.reshape(-1, given.shape[-1]).T @ errors.reshape(-1, errors.shape[-1])
        return errors @ w[name].T

    def unpool(streets: Array, summed: Array, highest: Array) -> Array:
        return summed * (POOLING * rackets)[..., None] + highest * (streets == streets.max(axis=0))

    parts = np.cumsum([len(w["overall"].T), len(w["hold"]), len(w["hold"])])
    errors = back("odds", out.verdict_2, (out.chances - targets[-1])[:, None] / len(batch))
    errors = back("verdict_2", out.verdict_1, errors * (out.verdict_2 > 0))
    game, *pooled, _ = np.split(back("verdict_1", out.summary, errors * (out.verdict_1 > 0)), parts, axis=1)
    forecast = back("forecast", out.forecast, game)[:, 0] * inputs.overall[1]
    holds = (
        rackets * (forecast + STREET_WEIGHT * (out.holds - targets[:-1]) / len(batch)) * (1 - out.holds**2)
    )
    streets = back("hold", out.streets, holds[..., None]) + unpool(out.streets, *pooled)
    next_game = out.game
    for n, block in reversed(list(enumerate(out.blocks))):
        errors = back(f"street_out_{n}", block.street_hidden, streets) * (block.street_hidden > 0)
        streets += back(f"street_in_{n}", block.streets, errors)
        crossings = back(f"corner_to_street_{n}", block.crossings, errors)
        game += back(f"game_to_street_{n}", next_game, errors.sum(axis=0))
        errors = back(f"game_out_{n}", block.game_hidden, game) * (block.game_hidden > 0)
        own, *pooled, highest = np.split(back(f"game_in_{n}", block.summary, errors), parts, axis=1)
        corners = (crossings[:6] + crossings[6:, None]).reshape(block.corners.shape)
        corners += highest * (block.corners == block.corners.max(axis=0))
        corners *= block.corners > 0
        back(f"corners_{n}", inputs.corners.transpose(1, 2, 0), corners)
        grid = corners.reshape(6, 6, len(batch), -1)
        ends = np.concatenate([grid.sum(axis=0), grid.sum(axis=1)])
        streets += unpool(block.streets, *pooled) + back(f"street_to_corner_{n}", block.streets, ends)
        game += own + back(f"game_to_corner_{n}", block.game, ends.sum(axis=0))
        next_game = block.game
    back("streets", inputs.streets.transpose(1, 2, 0), streets)
    back("overall", inputs.overall.T, game)
    return slopes, float(np.mean((out.chances - targets[-1]) ** 2))


def untrained(rng: np.random.Generator) -> Weights:
    """It starts as the boss, plus a little noise."""
    streets, corners, overall = map(len, inputs_of(deal(rng, 1), np.ones((2, 1), bool)))
    summary = GAME_WIDTH + 2 * STREET
    layers = {  # inputs, outputs and scale
        "streets": (streets, STREET, 1),
        "overall": (overall, GAME_WIDTH, 1),
        "hold": (STREET, 1, 0.001),
        "forecast": (1, GAME_WIDTH, 0.3),
        "verdict_1": (summary, GAME_HIDDEN, 0.7),
        "verdict_2": (GAME_HIDDEN, VERDICT, 1),
        "odds": (VERDICT, 1, 0.001),
    }
    for n in range(deep_network.BLOCKS):
        layers |= {
            f"street_to_corner_{n}": (STREET, CORNER, 0.4),
            f"game_to_corner_{n}": (GAME_WIDTH, CORNER, 0.2),
            f"corners_{n}": (corners, CORNER, 1),
            f"game_in_{n}": (summary + CORNER, GAME_HIDDEN, 0.7),
            f"game_out_{n}": (GAME_HIDDEN, GAME_WIDTH, 0.3),
            f"street_in_{n}": (STREET, STREET_HIDDEN, 1),
            f"corner_to_street_{n}": (CORNER, STREET_HIDDEN, 0.2),
            f"game_to_street_{n}": (GAME_WIDTH, STREET_HIDDEN, 0.5),
            f"street_out_{n}": (STREET_HIDDEN, STREET, 0.3),
        }
    return {
        name: (rng.normal(size=(rows, columns)) * scale / np.sqrt(rows)).astype(np.float32)
        for name, (rows, columns, scale) in layers.items()
    }


def whitening(features: Array) -> Array:
    """The matrix that gives those features about the same size in every direction."""
    rows = features.reshape(len(features), -1).astype(float)
    sizes = np.sqrt((rows**2).mean(axis=1, keepdims=True)) + 0.05
    variances, axes = np.linalg.eigh((rows / sizes) @ (rows / sizes).T / rows.shape[1])
    return (axes / np.sqrt(variances + 0.02) / sizes).astype(np.float32)


class Soap:
    """SOAP (Vyas et al., 2024) for one matrix: Adam, along the main axes of its recent gradients."""

    def __init__(self, weights: Array) -> None:
        self.weights, self._steps = weights.copy(), 0
        self._mean, self._square = np.zeros_like(weights), np.zeros_like(weights)
        self._left, self._right = (np.zeros((size, size), np.float32) for size in weights.shape)

    def step(self, slope: Array, rate: float) -> None:
        if self._steps % 4 == 0:
            self._left += 0.02 * (slope @ slope.T - self._left)
            self._right += 0.02 * (slope.T @ slope - self._right)
        if self._steps % (10 if self._steps < 100 else 100) == 0:
            self._axes = [np.linalg.eigh(side)[1] for side in (self._left, self._right)]
        self._steps += 1
        left, right = self._axes
        self._mean += 0.05 * (slope - self._mean)
        self._square += 0.01 * ((left.T @ slope @ right) ** 2 - self._square)
        rate *= (1 - 0.99**self._steps) ** 0.5 * min(self._steps / 100, 1)
        change = left.T @ self._mean @ right / (np.sqrt(self._square) + 1e-9)
        self.weights *= 1 - 0.04 * rate
        self.weights -= rate * (left @ change @ right.T)


class Learner:
    """Descends as if the inputs were whitened, and hands out weights for the raw ones."""

    def __init__(self, weights: Weights, sample: Batch) -> None:
        streets, corners, overall = map(whitening, inputs_of(sample, np.ones((2, len(sample)), bool)))
        self._whiten = {"streets": streets, "overall": overall}
        self._whiten |= {name: corners for name in weights if name.startswith("corners")}
        self._layers = {name: Soap(array) for name, array in weights.items()}

    def weights(self) -> Weights:
        raw = {name: layer.weights.copy() for name, layer in self._layers.items()}
        return raw | {name: matrix @ raw[name] for name, matrix in self._whiten.items()}

    def step(self, batch: Batch, seen: Array, targets: Array, rate: float) -> float:
        slopes, error = gradients(DeepNetwork(self.weights()), batch, seen, targets)
        slopes |= {name: matrix.T @ slopes[name] for name, matrix in self._whiten.items()}
        for name, slope in slopes.items():
            self._layers[name].step(slope, rate)
        return error


def sample(memory: list[Positions], rng: np.random.Generator) -> tuple[Batch, Array, Array]:
    """Positions from a few of the rounds, whose hands may be seen in each, and their targets."""
    rounds = [memory[pick] for pick in rng.integers(len(memory), size=16)]
    picks = [(played, rng.integers(len(played.data), size=STEP // 16)) for played in rounds]
    data = np.concatenate([played.data[rows] for played, rows in picks])
    targets = np.concatenate([played.targets[rows] for played, rows in picks])
    eyes = rng.choice(3, STEP, p=[0.15, 0.35, 0.5])  # the mover's, the other's, or both
    return Batch(data.T.copy()), np.stack([eyes != 1, eyes != 0]), targets.T


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit level 10's network by self-play.")
    parser.add_argument("--rounds", type=int, default=520)
    parser.add_argument("--games", type=int, default=640, help="in a round")
    parser.add_argument("--steps", type=int, default=44, help="of gradient descent in a round")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    weights = untrained(rng)
    memory = [self_play(weights | {"odds": 0 * weights["odds"]}, [args.seed, 0], args.games, quick=True)]
    learner = Learner(weights, sample(memory, rng)[0])
    with ProcessPoolExecutor(1) as player:
        for done in range(args.rounds):
            quick = done < args.rounds // 2
            games = player.submit(self_play, learner.weights(), [args.seed, done + 1], args.games, quick)
            rate = RATE * (1.01 - done / args.rounds)
            errors = [
                learner.step(*sample(memory, rng), rate) for _ in range(min(args.steps, 10 * done + 10))
            ]
            np.savez(args.output, **learner.weights())
            print(f"round {done + 1}: mean squared error {np.mean(errors):.5f}", flush=True)
            memory = [*memory[-MEMORY:], games.result()]


if __name__ == "__main__":
    main()

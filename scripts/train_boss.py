"""Fit the boss's network by self-play, starting from random weights.

    python scripts/train_boss.py [--rounds N] [--games N] [--steps N] [--seed N] [--output FILE]

Each round plays a thousand games with the network as it is, then moves it towards their TD(λ)
returns. It also learns who took each street, which teaches it much faster than the result alone.
"""

import argparse
import os
from pathlib import Path
from random import Random

# Before NumPy loads. Each number of threads splits the long sums of a gradient differently, so the last bit
# differs; self-play soon turns that into other moves, and so into other weights.
os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

import numpy as np

from p2p_chicago.bots.neural.batch import Array, Batch
from p2p_chicago.bots.neural.features import Features, features_of
from p2p_chicago.bots.neural.network import POOLING, WEIGHTS, Network
from p2p_chicago.bots.neural.policy import Policy, best_of, draw
from p2p_chicago.bots.neural.shortlist import GAME
from p2p_chicago.rules import CARDS, PRESETS, STANDARD, Deck, Game, Ruleset
from p2p_chicago.rules.pieces import HAND_SIZE
from p2p_chicago.rules.ruleset import LARGEST_DECK, RACKET_VALUES

LESSON = 512  # positions in a step of gradient descent
MEMORY = 2000  # lessons kept: those of about 40 rounds
LAMBDA = 0.6
EXPLORATION = 0.006
STREET_WEIGHT = 0.01
WIDTHS = {"street_1": 48, "street_2": 32, "game_1": 128, "game_2": 32}

Weights = dict[str, Array]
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
    policy, batch = Policy(network), deal(rng, games)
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


def gradients(network: Network, lesson: Lesson) -> tuple[Weights, float]:
    """Of the cross-entropy of the chances plus the squared error of the streets; and the chances' error."""
    (features, targets, taken), w = lesson, network.weights
    out = network.layers(features)
    streets, overall = features.streets.astype(np.float32), features.overall
    rackets, games = streets[0], len(targets)
    odds = (out.chances - targets)[None] / games
    game_2 = w["verdict"].T * odds * (out.game_2 > 0)
    game_1 = w["game_2"].T @ game_2 * (out.game_1 > 0)
    summary = w["summary"].T @ game_1
    forecast = summary[0] + w["forecast"][0] * odds[0]
    holds = rackets * (forecast * overall[1] + STREET_WEIGHT * (out.holds - taken) / games)
    holds *= 1 - out.holds**2
    street_2 = (summary[1:, None] * (rackets * POOLING)).reshape(len(summary) - 1, -1)
    street_2 += w["hold"].T * holds.reshape(1, -1)
    street_2 *= out.street_2 > 0
    street_1 = w["street_2"].T @ street_2
    street_1_out = out.street_1.reshape(len(street_1), -1)
    street_1 *= street_1_out > 0
    context = street_1.reshape(-1, 12, games).sum(axis=1)
    slopes = {
        "verdict": odds @ out.game_2.T,
        "forecast": odds @ out.summary[:1].T,
        "game_2": game_2 @ out.game_1.T,
        "summary": game_1 @ out.summary.T,
        "overall": game_1 @ overall.T,
        "hold": holds.reshape(1, -1) @ out.street_2.T,
        "lead": (holds * streets[1]).sum(keepdims=True),
        "street_2": street_2 @ street_1_out.T,
        "street_1": street_1 @ streets.reshape(len(streets), -1).T,
        "context": context @ overall.T,
    }
    for name, errors in zip(WIDTHS, (context, street_2, game_1, game_2), strict=True):
        slopes[f"{name}_bias"] = errors.sum(axis=1, keepdims=True)
    return slopes, float(np.mean((out.chances - targets) ** 2))


def untrained(rng: np.random.Generator) -> Network:
    """It starts as "lead in the rich streets", plus a little noise."""
    streets, overall = map(len, features_of(deal(rng, 1), np.ones((2, 1), bool)))
    street_1, street_2, game_1, game_2 = WIDTHS.values()
    shapes = {
        "street_1": (street_1, streets),
        "context": (street_1, overall),
        "street_2": (street_2, street_1),
        "hold": (1, street_2),
        "summary": (game_1, 1 + street_2),
        "overall": (game_1, overall),
        "game_2": (game_2, game_1),
        "verdict": (1, game_2),
    }
    weights = {name: rng.normal(size=shape) / np.sqrt(shape[1]) for name, shape in shapes.items()}
    weights |= {f"{name}_bias": np.zeros((width, 1)) for name, width in WIDTHS.items()}
    weights |= {"lead": np.full((1, 1), 0.2), "forecast": np.ones((1, 1))}
    weights["hold"] *= 0.001
    weights["verdict"] *= 0.001
    return Network({name: array.astype(np.float32) for name, array in weights.items()})


class Adam:
    """Descends as if every feature had mean 0 and variance 1, and hands out weights for the raw ones."""

    def __init__(self, weights: Weights, lessons: list[Lesson]) -> None:
        streets = np.concatenate([f.streets[:, f.streets[0] > 0] for f, _, _ in lessons], axis=1)
        overall = np.concatenate([f.overall for f, _, _ in lessons], axis=1)
        self._inputs = {
            name: (bias, rows.mean(axis=1, dtype=np.float32), rows.std(axis=1, dtype=np.float32) + 0.05)
            for name, bias, rows in [
                ("street_1", "street_1_bias", streets),
                ("context", "street_1_bias", overall),
                ("overall", "game_1_bias", overall),
            ]
        }
        self._weights = weights
        self._means = {name: np.zeros_like(array) for name, array in weights.items()}
        self._squares = {name: np.zeros_like(array) for name, array in weights.items()}
        self._steps = 0

    def network(self) -> Network:
        raw = dict(self._weights)
        for name, (bias, mean, deviation) in self._inputs.items():
            raw[name] = raw[name] / deviation
            raw[bias] = raw[bias] - raw[name] @ mean[:, None]
        return Network(raw)

    def step(self, slopes: Weights, rate: float) -> None:
        for name, (bias, mean, deviation) in self._inputs.items():
            slopes[name] = (slopes[name] - slopes[bias] * mean) / deviation
        self._steps += 1
        rate *= (1 - 0.995**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for name, slope in slopes.items():
            self._means[name] += 0.1 * (slope - self._means[name])
            self._squares[name] += 0.005 * (slope**2 - self._squares[name])
            self._weights[name] *= 1 - 0.02 * rate
            self._weights[name] -= rate * self._means[name] / (np.sqrt(self._squares[name]) + 1e-8)


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the boss's network by self-play.")
    parser.add_argument("--rounds", type=int, default=400)
    parser.add_argument("--games", type=int, default=1024, help="in a round")
    parser.add_argument("--steps", type=int, default=160, help="of gradient descent in a round")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    network = untrained(rng)
    memory = self_play(network, rng, args.games)
    adam = Adam(network.weights, memory)
    for done in range(args.rounds):
        rate, error = 0.002 * (1.02 - done / args.rounds), 0.0
        for pick in rng.integers(len(memory), size=args.steps):
            slopes, lesson_error = gradients(adam.network(), memory[pick])
            adam.step(slopes, rate)
            error += lesson_error / args.steps
        network = adam.network()
        np.savez(args.output, **network.weights)
        print(f"round {done + 1}: mean squared error {error:.5f}", flush=True)
        # Early games are soon out of date, so the memory grows slowly.
        memory = memory[len(memory) // 8 if done < 20 else 0 :] + self_play(network, rng, args.games)
        memory = memory[-MEMORY:]


if __name__ == "__main__":
    main()

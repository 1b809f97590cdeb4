import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from p2p_chicago.bots.neural.batch import Array, Batch
from p2p_chicago.bots.neural.deep_network import WEIGHTS
from scripts.train_level_10.learner import Learner
from scripts.train_level_10.model import untrained
from scripts.train_level_10.self_play import Positions, self_play

STEP = 2048  # positions in a step of gradient descent
MEMORY = 80  # rounds
RATE = 0.0018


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
    parser.add_argument("--rounds", type=int, default=1300)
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
            quick = done < args.rounds // 5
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

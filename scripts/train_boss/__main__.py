import argparse
from pathlib import Path

import numpy as np

from p2p_chicago.bots.neural.network import WEIGHTS
from scripts.train_boss.learner import Adam
from scripts.train_boss.model import gradients, untrained
from scripts.train_boss.self_play import self_play

MEMORY = 2000  # lessons kept: those of about 40 rounds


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

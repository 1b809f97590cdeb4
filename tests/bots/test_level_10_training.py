import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from p2p_chicago.bots.neural import deep_network, endgame, network
from p2p_chicago.bots.neural.batch import Batch
from p2p_chicago.bots.neural.deep_network import DeepNetwork, inputs_of
from p2p_chicago.bots.neural.policy import ImaginedPlay, draw
from scripts.train_boss.self_play import deal
from scripts.train_level_10.model import STREET_WEIGHT, gradients, untrained
from scripts.train_level_10.self_play import LAMBDA, self_play, with_returns


def test_a_seed_gives_the_same_weights_however_many_threads_are_asked_for(tmp_path):
    def weights(threads):
        output, small = tmp_path / f"{threads}.npz", ["--rounds", "2", "--games", "2", "--steps", "1"]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": threads, "PYTHONHASHSEED": threads}
        command = [sys.executable, "-m", "scripts.train_level_10", *small, "--output", output]
        subprocess.run(command, env=environment, cwd=Path(__file__).parents[2], check=True)
        return output.read_bytes()

    assert weights("1") == weights("2")


def test_the_script_makes_weights_of_the_shipped_shapes():
    fresh, shipped = untrained(np.random.default_rng(0)), deep_network.trained().weights
    assert {name: w.shape for name, w in fresh.items()} == {name: w.shape for name, w in shipped.items()}


def test_the_gradients_are_those_of_the_loss():
    weights = {name: array.astype(float) for name, array in deep_network.trained().weights.items()}
    played = self_play(deep_network.trained().weights, [0], games=2, quick=False)
    batch, targets = Batch(played.data[::2].T.copy()), played.targets[::2].T
    seen = np.ones((2, len(batch)), bool)
    inputs = inputs_of(batch, seen)

    def loss(name, change):
        out = DeepNetwork(weights | {name: weights[name] + change}).deep_layers(inputs)
        entropy = -targets[-1] * np.log(out.chances) - (1 - targets[-1]) * np.log(1 - out.chances)
        streets = (inputs.streets[0] * (out.holds - targets[:-1]) ** 2).sum(axis=0) / 2
        return np.mean(entropy + STREET_WEIGHT * streets)

    slopes, _ = gradients(DeepNetwork(weights), batch, seen, targets)
    assert slopes.keys() == weights.keys()
    for name, slope in slopes.items():
        nudge = 1e-6 * slope / np.linalg.norm(slope)
        assert loss(name, nudge) - loss(name, -nudge) == pytest.approx(2 * (slope * nudge).sum(), rel=0.02)


def test_a_return_mixes_the_next_guess_with_the_mean_of_what_follows():
    one = deal(np.random.default_rng(0), 1)
    twice, nothing = one.take(np.zeros(2, int)), np.zeros(1)
    steps = [
        (None, np.arange(1), nothing, np.zeros((13, 1))),
        (one, np.arange(1), nothing, np.full((13, 1), 0.2)),
        (twice, np.zeros(2, int), np.array([0, 0.2]), np.tile([1.0, 0.0], (13, 1))),
    ]
    won, drawn, before = with_returns(steps).targets
    assert (won[0], won[-1], drawn[0], drawn[-1]) == pytest.approx((1, 1, 0, 0.6))
    assert (before[0], 2 * before[-1] - 1) == pytest.approx(
        [(1 - LAMBDA) * 0.2 + LAMBDA * later for later in (0.5, 0.6)]
    )


def test_the_shipped_network_foresees_the_last_two_turns_better_than_the_bosss():
    rng, games = np.random.default_rng(0), 150
    batch, policy = deal(rng, games), ImaginedPlay(network.trained())
    while batch.free_corners() > 2:
        batch = policy.take_turn(draw(batch, rng.random((2, 2, games))))
    results = [endgame.solve(batch.copy(), rng.random((2, 2, 2, games))) for _ in range(12)]
    solved, seen = (np.mean(results, axis=0) + 1) / 2, np.ones((2, games), bool)
    deep, boss = (
        np.mean((net.trained().for_mover(batch, seen) - solved) ** 2) for net in (deep_network, network)
    )
    assert deep < 0.9 * boss

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from p2p_chicago.bots.neural.network import Network, trained
from scripts.train_boss.model import STREET_WEIGHT, gradients, untrained
from scripts.train_boss.self_play import self_play


def test_a_seed_gives_the_same_weights_however_many_threads_are_asked_for(tmp_path):
    def weights(threads):
        output, small = tmp_path / f"{threads}.npz", ["--rounds", "1", "--games", "20", "--steps", "3"]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": threads, "PYTHONHASHSEED": threads}
        command = [sys.executable, "-m", "scripts.train_boss", *small, "--output", output]
        subprocess.run(command, env=environment, cwd=Path(__file__).parents[2], check=True)
        return output.read_bytes()

    assert weights("1") == weights("2")


def test_the_script_makes_weights_of_the_shipped_shapes():
    fresh = untrained(np.random.default_rng(0)).weights
    assert {name: w.shape for name, w in fresh.items()} == {n: w.shape for n, w in trained().weights.items()}


def test_the_gradients_are_those_of_the_loss():
    rng = np.random.default_rng(0)
    features, targets, taken = lesson = self_play(trained(), rng, games=16)[0]
    weights = {name: array.astype(float) for name, array in trained().weights.items()}

    def loss(name, change):
        out = Network(weights | {name: weights[name] + change}).layers(features)
        entropy = -targets * np.log(out.chances + 1e-300) - (1 - targets) * np.log(1 - out.chances + 1e-300)
        streets = (features.streets[0] * (out.holds - taken) ** 2).sum(axis=0) / 2
        return np.mean(entropy + STREET_WEIGHT * streets)

    slopes, _ = gradients(Network(weights), lesson)
    assert slopes.keys() == weights.keys()
    for name, slope in slopes.items():
        nudge = 1e-4 * slope / np.linalg.norm(slope)
        assert loss(name, nudge) - loss(name, -nudge) == pytest.approx(2 * (slope * nudge).sum(), rel=0.02)

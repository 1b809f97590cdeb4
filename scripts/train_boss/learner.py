"""Gradient descent."""

import numpy as np

from p2p_chicago.bots.neural.network import Network
from scripts.train_boss.model import Weights
from scripts.train_boss.self_play import Lesson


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

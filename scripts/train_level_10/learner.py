"""Gradient descent."""

import numpy as np

from p2p_chicago.bots.neural.batch import Array, Batch
from p2p_chicago.bots.neural.deep_network import DeepNetwork, inputs_of
from scripts.train_boss.model import Weights
from scripts.train_level_10.model import gradients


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

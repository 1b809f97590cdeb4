"""Level 9's small network, which estimates winning chances. Its weights come from `scripts/train_boss/`.

Two layers look at each street alone and guess who will win the street. Two more layers weigh up the whole
game.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from p2p_chicago.bots.neural.batch import Array, Batch
from p2p_chicago.bots.neural.features import Features, features_of

WEIGHTS = Path(__file__).with_name("weights.npz")
#: This factor scales the sum over the streets to about the size of the next layer's other inputs.
POOLING = 0.1
_CHUNK = 1024  # This many games are scored at a time: more would not fit the processor's cache.
_LARGE_BLOCK = 30 << 20


class Layers(NamedTuple):
    """The output of each layer in one pass through the network. Training needs them all."""

    street_1: Array
    street_2: Array
    holds: Array
    summary: Array
    game_1: Array
    game_2: Array
    chances: Array


class Network:
    def __init__(self, weights: dict[str, Array]) -> None:
        self.weights = weights

    def chances(self, batch: Batch, seat: Array | int) -> Array:
        """The winning chances of the player `seat` (1 Tony, -1 Tino), who sees only their own hand."""
        moves = batch.seat == seat
        for_mover = self.for_mover(batch, np.array([moves, ~moves]))
        return np.where(moves, for_mover, 1 - for_mover)

    def for_mover(self, batch: Batch, seen: Array) -> Array:
        if not batch.free_corners():
            result: Array = (np.sign(batch.margin) + np.float32(1)) / 2
            return result
        chunks = -(-len(batch) // _CHUNK)
        if chunks == 1:
            return self.judge(batch, seen)
        parts = zip(np.array_split(batch.data, chunks, 1), np.array_split(seen, chunks, 1), strict=True)
        return np.concatenate([self.judge(Batch(data.copy()), eyes) for data, eyes in parts])

    def judge(self, batch: Batch, seen: Array) -> Array:
        return self.layers(features_of(batch, seen)).chances

    def layers(self, features: Features) -> Layers:
        w = self.weights
        overall = features.overall
        streets = features.streets.astype(np.float32)
        rackets = streets[0]
        games = overall.shape[1]
        street_1 = (w["street_1"] @ streets.reshape(len(streets), -1)).reshape(-1, 12, games)
        street_1 = _rectified(street_1, (w["context"] @ overall + w["street_1_bias"])[:, None])
        street_2 = _rectified(w["street_2"] @ street_1.reshape(len(street_1), -1), w["street_2_bias"])
        holds = np.tanh((w["hold"] @ street_2).reshape(12, games) + w["lead"] * streets[1])
        pooled = np.einsum("hsg,sg->hg", street_2.reshape(-1, 12, games), rackets * POOLING)
        forecast = (overall[0] + (rackets * holds).sum(axis=0)) * overall[1]
        summary = np.concatenate([forecast[None], pooled])
        game_1 = w["summary"] @ summary
        game_1 += w["overall"] @ overall
        game_1 = _rectified(game_1, w["game_1_bias"])
        game_2 = _rectified(w["game_2"] @ game_1, w["game_2_bias"])
        odds = (w["verdict"] @ game_2 + w["forecast"] * forecast)[0]
        return Layers(street_1, street_2, holds, summary, game_1, game_2, (1 + np.tanh(odds / 2)) / 2)


def _rectified(sums: Array, bias: Array) -> Array:
    sums += bias
    # NumPy compares with a row of zeros by vector instructions, but not always with the number 0.
    np.maximum(sums, np.zeros(sums.shape[-1], sums.dtype), out=sums)
    return sums


@cache
def trained() -> Network:
    # This array is allocated only to be freed: glibc then keeps smaller freed blocks for reuse. Without that,
    # page faults take a fifth of the search's time.
    np.empty(_LARGE_BLOCK, np.uint8)
    with np.load(WEIGHTS) as weights:
        return Network(dict(weights))

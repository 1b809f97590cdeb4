"""Level 10's neural network, whose weights come from `scripts/train_level_10/`.

It corrects the estimate of level 9's smaller network (the "boss", in `network.py`), which looks at each
street alone. Here crossing streets exchange values through their shared corner, so that one tile or one swap
can count in several streets.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from p2p_chicago.bots.neural import network
from p2p_chicago.bots.neural.batch import Array, Batch, total
from p2p_chicago.bots.neural.features import crews_of, features_of, order_of, whose
from p2p_chicago.bots.neural.network import POOLING, Network

WEIGHTS = Path(__file__).with_name("deep_weights.npz")
BLOCKS = 3
_CHUNK = 256  # This many games are scored at a time: more would not fit the processor's cache.


class Inputs(NamedTuple):
    """The inputs of level 10's network, each of shape (features, ..., games).

    `streets` and `overall` begin with the inputs of the same name that level 9's network takes.
    """

    #: The last feature is level 9's estimate of who wins the street, before tanh is applied.
    streets: Array
    corners: Array
    #: The last feature is level 9's estimate of the mover's chances, as log-odds.
    overall: Array


class Block(NamedTuple):
    """The values inside one block of the network's layers, kept for training.

    Each has the shape (..., games, width).
    """

    streets: Array
    game: Array
    corners: Array
    crossings: Array
    summary: Array
    game_hidden: Array
    street_hidden: Array


class DeepLayers(NamedTuple):
    blocks: list[Block]
    streets: Array
    game: Array
    holds: Array
    forecast: Array
    summary: Array
    verdict_1: Array
    verdict_2: Array
    chances: Array


def inputs_of(batch: Batch, seen: Array) -> Inputs:
    features = features_of(batch, seen)
    boss = network.trained().layers(features)
    free = batch.tiles == 0
    before, no_later = order_of(batch)
    corners_left = total(free)
    rackets = batch.rackets.astype(np.float32)
    if_free = [
        free,
        *(before <= turns for turns in (0, 1, 2, 4)),
        no_later == 1,
        no_later == corners_left,
        no_later - before,
        before,
        whose(before, no_later),
    ]
    streets: list[Array] = [
        features.streets,
        boss.street_2.reshape(-1, 12, len(batch)),
        np.array([boss.holds, np.arctanh(0.999 * boss.holds)]),
    ]
    doubt = np.sqrt((rackets**2 * (1 - boss.holds**2)).sum(axis=0) + 1)
    more = [
        np.ones(len(batch)),
        corners_left,
        batch.numbers.min(axis=0) == 1,
        total(before == 0),
        boss.summary[0],
        boss.summary[0] / (features.overall[1] * doubt),
        boss.chances,
        np.log((boss.chances + 0.001) / (1.001 - boss.chances)),
    ]
    hands = (batch.hand * seen[:, None]).reshape(-1, len(batch))
    return Inputs(
        np.concatenate(streets, dtype=np.float32),
        np.concatenate([*crews_of(batch), np.array(if_free, np.int8) * free], dtype=np.float32),
        np.concatenate([features.overall, hands, boss.game_2, more], dtype=np.float32),
    )


class DeepNetwork(Network):
    def judge(self, batch: Batch, seen: Array) -> Array:
        return self.holds_and_chances(batch, seen)[1]

    def holds_and_chances(self, batch: Batch, seen: Array) -> tuple[Array, Array]:
        inputs = inputs_of(batch, seen)
        holds = np.empty((12, len(batch)), np.float32)
        chances = np.empty(len(batch), np.float32)
        for start in range(0, len(batch), _CHUNK):
            games = slice(start, start + _CHUNK)
            out = self.deep_layers(Inputs(*(part[..., games] for part in inputs)))
            holds[:, games] = out.holds
            chances[games] = out.chances
        return holds, chances

    def deep_layers(self, inputs: Inputs) -> DeepLayers:
        w = self.weights
        rackets = inputs.streets[0]
        overall = inputs.overall
        streets = inputs.streets.transpose(1, 2, 0) @ w["streets"]
        game = overall.T @ w["overall"]
        blocks = []
        for n in range(BLOCKS):
            ends = streets @ w[f"street_to_corner_{n}"]
            ends += game @ w[f"game_to_corner_{n}"]
            corners = inputs.corners.transpose(1, 2, 0) @ w[f"corners_{n}"]
            grid = corners.reshape(6, 6, *corners.shape[1:])
            grid += ends[:6]
            grid += ends[6:, None]
            _rectify(corners)
            crossings = np.concatenate([grid.sum(axis=0), grid.sum(axis=1)])
            summary = np.concatenate([game, *_pooled(streets, rackets), corners.max(axis=0)], axis=1)
            game_hidden = _rectify(summary @ w[f"game_in_{n}"])
            next_game = game + game_hidden @ w[f"game_out_{n}"]
            street_hidden = streets @ w[f"street_in_{n}"]
            street_hidden += crossings @ w[f"corner_to_street_{n}"]
            street_hidden += next_game @ w[f"game_to_street_{n}"]
            _rectify(street_hidden)
            blocks.append(Block(streets, game, corners, crossings, summary, game_hidden, street_hidden))
            streets = streets + street_hidden @ w[f"street_out_{n}"]
            game = next_game
        holds = np.tanh(inputs.streets[-1] + (streets @ w["hold"])[..., 0])
        forecast = ((overall[0] + (rackets * holds).sum(axis=0)) * overall[1])[:, None]
        summary = np.concatenate([game + forecast * w["forecast"], *_pooled(streets, rackets)], axis=1)
        verdict_1 = _rectify(summary @ w["verdict_1"])
        verdict_2 = _rectify(verdict_1 @ w["verdict_2"])
        chances = (1 + np.tanh((overall[-1] + (verdict_2 @ w["odds"])[:, 0]) / 2)) / 2
        return DeepLayers(blocks, streets, game, holds, forecast, summary, verdict_1, verdict_2, chances)


def _pooled(streets: Array, rackets: Array) -> tuple[Array, Array]:
    return np.einsum("sgw,sg->gw", streets, rackets * POOLING), streets.max(axis=0)


def _rectify(sums: Array) -> Array:
    # NumPy compares with an array of zeros by vector instructions, but not always with the number 0.
    np.maximum(sums, np.zeros(sums.shape[-2:], sums.dtype), out=sums)
    return sums


@cache
def trained() -> DeepNetwork:
    with np.load(WEIGHTS) as weights:
        return DeepNetwork(dict(weights))

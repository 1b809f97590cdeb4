"""The network's first weights, and its gradients."""

import numpy as np

from p2p_chicago.bots.neural.batch import Array, Batch
from p2p_chicago.bots.neural.deep_network import BLOCKS, DeepNetwork, inputs_of
from p2p_chicago.bots.neural.network import POOLING
from scripts.train_boss.model import Weights
from scripts.train_boss.self_play import deal

STREET_WEIGHT = 0.04
STREET, STREET_HIDDEN, CORNER, GAME_WIDTH, GAME_HIDDEN, VERDICT = 48, 64, 32, 96, 128, 64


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
    for n in range(BLOCKS):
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

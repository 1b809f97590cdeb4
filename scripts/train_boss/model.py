"""The network's first weights, and its gradients."""

import numpy as np

from p2p_chicago.bots.neural.batch import Array
from p2p_chicago.bots.neural.features import features_of
from p2p_chicago.bots.neural.network import POOLING, Network
from scripts.train_boss.self_play import Lesson, deal

STREET_WEIGHT = 0.01
WIDTHS = {"street_1": 48, "street_2": 32, "game_1": 128, "game_2": 32}

Weights = dict[str, Array]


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

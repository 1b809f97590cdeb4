"""How likely each hand is to hold a Raid, the card that cancels the opponent's card.

Players keep Raids until they are needed, so the odds grow with each draw, and fall each time a player lets a
harmful card take effect. Odds are per cent, for no Raid, one, and more, along the last axis but one.
"""

import numpy as np

from p2p_chicago.bots.neural.batch import Array, Batch
from p2p_chicago.bots.neural.streets import SCALE, Streets

_HELD = np.arange(2, dtype=np.float32)[:, None]


def after_draw(odds: Array, raids: Array, deck_size: Array, drew: Array) -> Array:
    """The odds of holding Raids after drawing a card.

    `raids` is how many Raids the player has not yet shown, and `deck_size` is the size of the deck before the
    draw.
    """
    chance = np.clip((raids[..., None, :] - _HELD) / np.maximum(deck_size, 1)[..., None, :], 0, 1)
    moved = odds[..., :-1, :] * chance * drew[..., None, :]
    after = odds.astype(np.float32)
    after[..., :-1, :] -= moved
    after[..., 1:, :] += moved
    return _per_cent(after)


def after_raid(odds: Array) -> Array:
    after = np.zeros(odds.shape, np.float32)
    after[:-1] = odds[1:]
    after[0] += 0.1  # The odds must not all be 0 after a Raid that seemed impossible.
    return _per_cent(after)


def after_allowing(odds: Array, temptation: Array) -> Array:
    after = odds.astype(np.float32)
    after[1:] *= 1 - temptation
    return _per_cent(after)


def temptation(before: Batch, plays: Array) -> Array:
    """The chance that an opponent who held a Raid would use it to cancel each of `plays`."""
    harm = (Streets(before.copy().allow(plays)).worth - Streets(before).worth).sum(axis=0) / SCALE
    worth_keeping = np.clip(before.tiles_left()[0] - 1, 0, 3)
    chance: Array = 0.45 * (1 + np.tanh((harm - worth_keeping) / 1.6))
    return chance


def _per_cent(weights: Array) -> Array:
    odds: Array = np.rint(100 * weights / weights.sum(axis=-2, keepdims=True)).astype(np.int8)
    return odds

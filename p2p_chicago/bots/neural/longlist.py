"""The candidate turns that level 10 scores in a simulated game, in the array format of `shortlist.py`.

No rule of thumb ranks Bribes and Detours well, since these cards change who fills every later corner. So two
useful kinds are listed in full: plays that let the mover fill any corner now, and plays that delay a corner
which is about to be filled.
"""

import numpy as np

from p2p_chicago.bots.neural.batch import BRIBE, DETOUR, LAUNDER, NUMBERS, TAKEN, TIPOFF, TRADE, Array, Batch
from p2p_chicago.bots.neural.features import order_of
from p2p_chicago.bots.neural.shortlist import (
    GAME,
    PLACEMENT,
    PLAY,
    best_swaps,
    overtimes,
    placements,
    rows_of,
    where,
)
from p2p_chicago.bots.neural.streets import Streets
from p2p_chicago.rules.pieces import BRIBES

_SWAPS = {TRADE: 16, TIPOFF: 12, LAUNDER: 12}
_LAST = max(BRIBES)


def longlist(batch: Batch, plain: Array) -> Array:
    found = best_swaps(batch, plain, Streets(batch), _SWAPS)
    return np.concatenate([*found, *_early_corners(batch), _delays(batch), overtimes(batch, plain)], axis=1)


def _early_corners(batch: Batch) -> list[Array]:
    """Turns in which a Bribe or Detour gives a later corner the lowest number, and a tile then goes there."""
    numbers = batch.numbers.T
    lowest = numbers.min(axis=1)
    due = numbers.argmin(axis=1)
    later = (numbers > lowest[:, None]) & (numbers != TAKEN)
    found = []
    for card in (BRIBE, DETOUR):
        tiles = (batch.face_up[0] > 0) & (batch.hand[0, card] > 0)
        game, value, corner = where(tiles.T[:, :, None] & later[:, None])
        second = lowest[game] if card == BRIBE else NUMBERS + due[game]
        found.append(rows_of(game, card, NUMBERS + corner, second, value, corner))
    return found


def _delays(batch: Batch) -> Array:
    """Turns that delay a corner.

    A Bribe gives one of the next three corners the highest number, or a Detour swaps the number of the
    opponent's next corner for a higher one.
    """
    numbers = batch.numbers.T
    before = order_of(batch)[0].T
    game, corner = where((before < 3) & (numbers < _LAST) & (batch.hand[0, BRIBE] > 0)[:, None])
    bribes = rows_of(game, BRIBE, NUMBERS + corner, _LAST)
    game, corner = where((before == 1) & (batch.hand[0, DETOUR] > 0)[:, None])
    pair, other = where((numbers[game] > numbers[game, corner, None]) & (numbers[game] != TAKEN))
    detours = rows_of(game[pair], DETOUR, NUMBERS + corner[pair], NUMBERS + other)
    plays = np.concatenate([bribes, detours], axis=1)
    if not plays.size:
        return np.empty((6, 0), np.intp)
    turns = placements(batch.take(plays[GAME]).allow(plays[PLAY]))
    return np.concatenate([plays[:, turns[GAME]], turns[PLACEMENT]])

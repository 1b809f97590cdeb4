"""The inputs ("features") of the network. None names a row or a column, so street order cannot matter."""

from typing import NamedTuple

import numpy as np

from p2p_chicago.bots.neural.batch import (
    BRIBE,
    DETOUR,
    LAUNDER,
    OVERTIME,
    RAID,
    TIPOFF,
    TRADE,
    Array,
    Batch,
    along_streets,
    at_corners,
    total,
)
from p2p_chicago.bots.neural.streets import SCALE, SWING, Streets, face_up_range
from p2p_chicago.rules.pieces import HAND_SIZE

_SIGNS = np.array([1, -1], np.int8)[:, None]
_TILES = np.array([[1, 2, 3, 4], [-1, -2, -3, -4]], np.int8)[:, :, None, None]


class Features(NamedTuple):
    #: Of shape (features, 12 streets, games), in bytes. The first two features are the street's money and the
    #: mover's lead in the street.
    streets: Array
    #: Of shape (features, games). The first feature is the mover's lead in money. The second is 1 over the
    #: root of the summed squares of the unpaid streets' money.
    overall: Array


def features_of(batch: Batch, seen: Array) -> Features:
    """Work out the features. `seen`, of shape (2, games), says whose hands may be looked at."""
    streets = Streets(batch)
    games = len(batch)
    swings = streets.swings()
    free = (batch.tiles == 0).view(np.int8)
    corners_left = total(free)
    crews = crews_of(batch)
    before, no_later = order_of(batch)
    first = along_streets(np.minimum, before)
    last, latest = along_streets(np.maximum, np.array([before, no_later]) * free)
    leads = streets.leads
    empties = streets.empties
    holds = streets.holds()
    closes = np.maximum(last + 1, empties)
    per_street = [
        batch.rackets,
        leads,
        holds,
        streets.worth,
        *(swings[SWING + swing] for swing in (-4, -2, -1, 1, 2, 4)),
        leads == 0,
        empties,
        empties == 1,
        empties == 2,
        first == 0,
        _at_most(first, 6),
        *(closes <= turns for turns in (1, 2, 3)),
        _at_most(closes, 10),
        _at_most(latest, 10),
        _at_most(corners_left - latest, 4),
        whose(last, latest),
        along_streets(np.add, whose(before, no_later) * free),
        *along_streets(np.add, crews.reshape(8, 36, -1)),
    ]
    spread = 1 / np.sqrt((batch.rackets * batch.rackets).sum(axis=0, dtype=np.float32) + 2)
    holding, cards = _cards(batch, seen)
    tricks = _tricks(batch, swings, holds, crews) * (spread / SCALE)
    placing = _placing(batch, streets, before, free) * (spread / SCALE)
    left = batch.tiles_left()
    values = np.arange(4, dtype=np.int8)[:, None]
    power = total((batch.face_up + batch.pile) * values, axis=1)
    overall = [
        batch.margin,
        spread,
        batch.margin * spread,
        _within(batch.margin, 2),
        *(corners_left <= turns for turns in (1, 2, 3, 4, 6)),
        corners_left & 1,
        total((before == 0) * free) == 1,
        left,
        left == 0,
        _within(left[0] - left[1], 2),
        power,
        (power[0] - power[1]) * spread,
        batch.face_up,
        batch.pile,
        total(crews, axis=2)[:, (0, 2, 3)],
        cards,
        holding,
        tricks,
        tricks[:3] * holding[:, (TRADE, TIPOFF, LAUNDER)].swapaxes(0, 1),
        placing,
        (placing[2] - placing[1]) * np.maximum(holding[:, BRIBE], holding[:, DETOUR]),
    ]
    return Features(
        np.array(per_street, np.int8),
        np.concatenate([part.reshape(-1, games) for part in overall], dtype=np.float32),
    )


def order_of(batch: Batch) -> tuple[Array, Array]:
    """For each corner, how many free corners have a lower number, and how many a lower or equal number."""
    earlier = (batch.numbers[:, None] < batch.numbers).view(np.int8)
    return total(earlier), 36 - total(earlier, axis=1)


def crews_of(batch: Batch) -> Array:
    """Where each side has a tile of each value: (2, 4, 36, games)."""
    crews: Array = (batch.tiles == _TILES).view(np.int8)
    return crews


def _at_most(array: Array, most: int) -> Array:
    """`np.minimum` with an array, since NumPy may not use vector instructions with a lone number."""
    capped: Array = np.minimum(array, np.full_like(array, most))
    return capped


def _within(array: Array, most: int) -> Array:
    return _at_most(-_at_most(-array, most), most)


def whose(before: Array, no_later: Array) -> Array:
    """Who would fill each corner if turns alternated and no number changed.

    3 is the mover and -3 the opponent. With a number that two corners share it is 0; with three, 1 or -1 for
    whoever fills two of them.
    """
    ties = no_later - before
    owner: Array = (1 - 2 * (before & 1)) * (3 * (ties == 1).view(np.int8) + (ties == 3).view(np.int8))
    return owner


def _cards(batch: Batch, seen: Array) -> tuple[Array, Array]:
    """Each side's chance of holding each card at its next turn, and more about its hand and deck."""
    shown = seen.view(np.int8)[:, None]
    hand = batch.hand * shown
    unknown = batch.unshown + (batch.deck - batch.unshown) * shown
    share = unknown / np.maximum(total(unknown, axis=1), 1).astype(np.float32)[:, None]
    held = total(batch.hand, axis=1)
    to_draw = total(batch.deck, axis=1)
    size = np.minimum(held + to_draw, HAND_SIZE)
    holding = np.minimum(hand + share * (size - total(hand, axis=1))[:, None], 1)
    suspected = 1 - batch.raid_odds[:, 0] / np.float32(100)
    holding[:, RAID] = np.where(seen, holding[:, RAID], suspected)
    more = [
        seen,
        size,
        size - held,
        np.minimum(to_draw, 12),
        suspected,
        np.minimum(batch.unshown[:, RAID], 3),
        hand[:, RAID] > 1,
        hand[:, TRADE] > 1,
        *(share[:, card] for card in (TIPOFF, TRADE, LAUNDER, OVERTIME, RAID)),
    ]
    return holding, np.array(more, np.float32)


def _ceiling(where: Array) -> Array:
    """127 where `where` is 1 and -128 elsewhere.

    `np.minimum` with this is much faster than a boolean mask.
    """
    ceiling: Array = -where ^ np.int8(-128)
    return ceiling


def _best(gains: Array, ceiling: Array) -> Array:
    """The highest of `gains` among the corners where `ceiling` is 127, or -128 if there is no such corner."""
    best: Array = np.minimum(gains, ceiling).max(axis=-2)
    return best


def _tricks(batch: Batch, swings: Array, holds: Array, crews: Array) -> Array:
    """About how much each side would gain by a Trade, a Tip-off, a Launder, and a Trade of tiles worth 1."""
    ceilings = _ceiling(crews)
    corners = at_corners(swings)
    sides = []
    for (own, other), gains in ((ceilings, corners), (ceilings[::-1], (-corners)[::-1])):
        # `more[n]` and `less[n]` are this side's gain if its lead at a corner grows, or shrinks, by n.
        more, less = gains[SWING:], gains[SWING::-1]
        # `first` and `second` are the best gains at a swap's two corners, for tile values 1 to 3. Each lists
        # a Trade, a Tip-off with an own tile, and a Tip-off with an opposing tile.
        first = _best(less[2::2], own[1:]), _best(more[1:4], own[0]), _best(less[1:4], own[0])
        second = _best(more[2::2], other[1:]), _best(less[1:4], own[1:]), _best(more[1:4], other[1:])
        sides.append(np.concatenate(first, dtype=np.int16) + np.concatenate(second))
    swaps = np.maximum(np.array(sides, np.float32), 0).swapaxes(0, 1)
    is_open = (batch.rackets > 0).view(np.int8)
    moved = (batch.rackets[:, None] - batch.rackets) * (holds - holds[:, None]) * is_open * is_open[:, None]
    launder = np.array([moved.max(axis=(0, 1)), -moved.min(axis=(0, 1))]) >> 1
    return np.array([swaps[:3].max(axis=0), swaps[3:].max(axis=0), launder, swaps[0]], dtype=np.float32)


def _placing(batch: Batch, streets: Streets, before: Array, free: Array) -> Array:
    """Five estimates of each side's gain from placing its next tile.

    They are: its lower tile on the best corner allowed, then its higher tile on the best corner allowed, the
    best free corner, the worst free corner, and the worst corner allowed.
    """
    low, high = streets.placing(face_up_range(batch) * _SIGNS) * _SIGNS[:, None]
    lowest = (before == 0) * free
    # If only one corner has the lowest number, the mover fills it and the opponent gets the next number.
    due = _ceiling(np.array([lowest, (before == (total(lowest) == 1)) * free]))
    free = _ceiling(free)
    gains = [_best(low, due), _best(high, due), _best(high, free), -_best(-high, free), -_best(-high, due)]
    capped: Array = np.array(gains, np.float32).clip(-60, 60) * (batch.tiles_left() > 0)
    return capped

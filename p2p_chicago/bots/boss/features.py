"""What the network is told. No feature names a row or a column, so their order cannot matter."""

from typing import NamedTuple

import numpy as np

from p2p_chicago.bots.boss.batch import (
    BRIBE,
    DETOUR,
    LAUNDER,
    OVERTIME,
    RAID,
    TAKEN,
    TIPOFF,
    TRADE,
    Array,
    Batch,
    along_streets,
    at_corners,
    total,
)
from p2p_chicago.bots.boss.streets import SCALE, SWING, Streets, face_up_range
from p2p_chicago.rules.pieces import HAND_SIZE

_SIGNS = np.array([1, -1], np.int8)[:, None]
_TILES = np.array([[1, 2, 3, 4], [-1, -2, -3, -4]], np.int8)[:, :, None, None]
# Each swap worth making, as the side (0 one's own) and value of its two tiles.
_SWAPS = np.array(
    [(0, v, 1, v) for v in (1, 2, 3)] + [(0, 0, side, v) for side in (0, 1) for v in (1, 2, 3)]
).T
_FIRST_GAINS = _SWAPS[3] * (1 - 2 * _SWAPS[2]) - _SWAPS[1]


class Features(NamedTuple):
    #: (features, 12, games), in bytes. The first two are the racket and the lead.
    streets: Array
    #: (features, games). The first two are the margin and one over the spread of the money to come.
    overall: Array


def features_of(batch: Batch, seen: Array) -> Features:
    """`seen`, of shape (2, games), says whose hands may be looked at."""
    streets = Streets(batch)
    swings = streets.swings()
    free = (batch.tiles == 0).view(np.int8)
    crews = (batch.tiles == _TILES).view(np.int8)
    # How many free corners come before each, and how many come no later.
    earlier = (batch.numbers[:, None] < batch.numbers).view(np.int8)
    before, no_later = total(earlier), 36 - total(earlier, axis=1)
    first = along_streets(np.minimum, before)
    last, latest = along_streets(np.maximum, np.stack([before, no_later]) * free)
    leads, empties, holds = streets.leads, streets.empties, streets.holds()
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
        np.minimum(first, 6),
        *(closes <= turns for turns in (1, 2, 3)),
        np.minimum(closes, 10),
        np.minimum(latest, 10),
        np.minimum(total(free) - latest, 4),
        _whose(last, latest),
        along_streets(np.add, _whose(before, no_later) * free),
        *along_streets(np.add, crews.reshape(8, 36, -1)),
    ]
    spread = 1 / np.sqrt((batch.rackets * batch.rackets).sum(axis=0, dtype=np.float32) + 2)
    holding, cards = _cards(batch, seen)
    tricks = _tricks(batch, swings, holds, crews) * (spread / SCALE)
    placing = _placing(batch, streets, before, free) * (spread / SCALE)
    left, values = batch.tiles_left(), np.arange(4, dtype=np.int8)[:, None]
    power = total((batch.face_up + batch.pile) * values, axis=1)
    overall = [
        batch.margin,
        spread,
        batch.margin * spread,
        np.clip(batch.margin, -2, 2),
        *(total(free) <= turns for turns in (1, 2, 3, 4, 6)),
        total(free) & 1,
        total((before == 0) * free) == 1,
        left,
        left == 0,
        np.clip(left[0] - left[1], -2, 2),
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
        np.stack(per_street, dtype=np.int8),
        np.concatenate([part.reshape(-1, len(batch)) for part in overall], dtype=np.float32),
    )


def _whose(before: Array, no_later: Array) -> Array:
    """Who would get a corner if turns alternated and no number changed: 3 the mover, -3 the other."""
    ties = no_later - before
    whose: Array = (1 - 2 * (before & 1)) * ((ties == 1) * np.int8(3) + (ties == 3))
    return whose


def _cards(batch: Batch, seen: Array) -> tuple[Array, Array]:
    """Each side's chance of holding each card at its next turn, and more about its hand and deck."""
    shown = seen.view(np.int8)[:, None]
    hand = batch.hand * shown
    unknown = batch.unshown + (batch.deck - batch.unshown) * shown
    share = unknown / np.maximum(total(unknown, axis=1), 1).astype(np.float32)[:, None]
    held, to_draw = total(batch.hand, axis=1), total(batch.deck, axis=1)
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
    return holding, np.stack(more, dtype=np.float32)


def _best(gains: Array, where: Array) -> Array:
    """The highest gain over the corners where `where` is 1, or -128 for none."""
    best: Array = np.minimum(gains, -where ^ np.int8(-128)).max(axis=-2)
    return best


def _tricks(batch: Batch, swings: Array, holds: Array, crews: Array) -> Array:
    """About how much each side would gain by a Trade, a Tip-off, a Launder, and a Trade of henchmen."""
    corners = at_corners(swings)
    sides = []
    for side, gains in enumerate((corners, -corners[::-1])):
        first = _best(gains[SWING + _FIRST_GAINS], crews[_SWAPS[0] ^ side, _SWAPS[1]])
        second = _best(gains[SWING - _FIRST_GAINS], crews[_SWAPS[2] ^ side, _SWAPS[3]])
        sides.append(np.maximum(first.astype(np.int16) + second, 0))
    swaps = np.stack(sides, axis=1)
    is_open = (batch.rackets > 0).view(np.int8)
    moved = (batch.rackets[:, None] - batch.rackets) * (holds - holds[:, None]) * is_open * is_open[:, None]
    launder = np.stack([moved.max(axis=(0, 1)), -moved.min(axis=(0, 1))]) // 2
    return np.stack([swaps[:3].max(axis=0), swaps[3:].max(axis=0), launder, swaps[0]], dtype=np.float32)


def _placing(batch: Batch, streets: Streets, before: Array, free: Array) -> Array:
    """Each side's gain from its next tile: low or high where it is due, then at best and at worst."""
    low, high = streets.placing(face_up_range(batch) * _SIGNS) * _SIGNS[:, None]
    lowest = (before == 0) * free
    # A sole lowest corner is the mover's, which leaves the next ones to the other side.
    due = np.stack([lowest, (before == (total(lowest) == 1)) * (batch.numbers != TAKEN)])
    gains = [_best(low, due), _best(high, due), _best(high, free), -_best(-high, free), -_best(-high, due)]
    return np.clip(np.stack(gains, dtype=np.float32), -60, 60) * (batch.tiles_left() > 0)

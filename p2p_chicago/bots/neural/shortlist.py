"""The few candidate turns that are worth scoring with the network, picked by rule of thumb.

A list of turns is an array with a column for each turn: (game, card, first, second, value, corner). `first`
and `second` are the card's targets (see `Batch`); `value` and `corner` are the tile's placement.
"""

import numpy as np

from p2p_chicago.bots.neural.batch import (
    AGAIN,
    BRIBE,
    COLUMN_OF,
    DETOUR,
    LAUNDER,
    NO_CARD,
    NOWHERE,
    NUMBERS,
    OVERTIME,
    RACKETS,
    ROW_OF,
    TAKEN,
    TILES,
    TIPOFF,
    TRADE,
    Array,
    Batch,
)
from p2p_chicago.bots.neural.streets import Streets, face_up_range, filled, worth_at

GAME, CARD, FIRST, SECOND, VALUE, CORNER = range(6)
PLAY = slice(CARD, VALUE)
PLACEMENT = slice(VALUE, None)

#: How many plays of each card are kept as candidates in each game.
_SWAPS = {TRADE: 6, TIPOFF: 5, LAUNDER: 4}
_RENUMBERINGS = 4
_TILE_POINT = 3  # What each point of a tile's value is worth if the tile is kept, in sixths of $10,000.


def placements(batch: Batch) -> Array:
    """Every legal placement, as a turn with no card, in the order of the games."""
    lowest = batch.numbers == batch.numbers.min(axis=0)
    game, value, corner = where((batch.face_up[0] > 0).T[:, :, None] & lowest.T[:, None])
    return rows_of(game, NO_CARD, NOWHERE, NOWHERE, value, corner)


def shortlist(batch: Batch, plain: Array) -> Array:
    """Promising plays of the cards in hand, each with a placement. `plain` is `placements(batch)`."""
    streets = Streets(batch)
    found = best_swaps(batch, plain, streets, _SWAPS)
    found += [_renumberings(batch, streets, card) for card in (BRIBE, DETOUR) if batch.hand[0, card].any()]
    return np.concatenate([*found, overtimes(batch, plain)], axis=1)


def best_swaps(batch: Batch, plain: Array, streets: Streets, counts: dict[int, int]) -> list[Array]:
    """The best Trades, Tip-offs and Launders in each game. `counts` says how many to keep of each card."""
    game = plain[GAME]
    value = plain[VALUE]
    corner = plain[CORNER]
    cells = streets.cells.T[game]
    for street in (COLUMN_OF[corner], ROW_OF[corner]):
        cells[np.arange(len(game)), street] = filled(cells[np.arange(len(game)), street], value)
    merits = worth_at(cells).sum(axis=1) - value * _TILE_POINT * (batch.tiles_left()[0, game] > 2)
    holds = batch.hand[0] > 0
    found = []
    for card in (TRADE, TIPOFF, LAUNDER):
        if not (able := np.flatnonzero(holds[card, game])).size:
            continue
        find = _launders if card == LAUNDER else _swaps
        turn, first, second, gains = find(batch, card, game[able], cells[able])
        turn = able[turn]
        kept = _top(game[turn], merits[turn] + gains, counts[card])
        turn = turn[kept]
        found.append(rows_of(game[turn], card, first[kept], second[kept], value[turn], corner[turn]))
    return found


def overtimes(batch: Batch, plain: Array) -> Array:
    able = plain[:, ((batch.hand[0, OVERTIME] > 0) & (batch.tiles_left()[0] > 1))[plain[GAME]]]
    return rows_of(able[GAME], OVERTIME, AGAIN, 1, *able[PLACEMENT])


def _swaps(batch: Batch, card: int, games: Array, cells: Array) -> tuple[Array, Array, Array, Array]:
    """The Trades or Tip-offs that swap tiles of different worth, with the estimated gain of each.

    `cells` holds the state of the streets in each of `games`, as `Streets.cells` does.
    """
    tiles = batch.tiles.T[games]
    turn, first = where(tiles > 1 if card == TRADE else tiles == 1)
    others = tiles[turn]
    pair, second = where(others == -tiles[turn, first][:, None] if card == TRADE else abs(others) > 1)
    turn, first = turn[pair], first[pair]
    values = tiles - np.sign(tiles)
    swing = values.take(36 * turn + second) - values.take(36 * turn + first)
    gains = np.zeros(len(turn), np.int16)
    for street_of in (COLUMN_OF, ROW_OF):
        here, there = 12 * turn + street_of[first], 12 * turn + street_of[second]
        moved = swing * (here != there)
        here = cells.take(here)
        there = cells.take(there)
        gains += worth_at(here + moved) - worth_at(here) + worth_at(there - moved) - worth_at(there)
    return turn, TILES + first, TILES + second, gains


def _launders(batch: Batch, _card: int, games: Array, cells: Array) -> tuple[Array, Array, Array, Array]:
    rackets = batch.rackets.T[games]
    turn, rich, poor = where((rackets[:, :, None] > rackets[:, None]) & (rackets[:, None] > 0))
    holds = worth_at(cells) / np.maximum(rackets, 1)
    here, there = 12 * turn + rich, 12 * turn + poor
    gains = (rackets.take(here) - rackets.take(there)) * (holds.take(there) - holds.take(here))
    return turn, RACKETS + rich, RACKETS + poor, np.rint(gains).astype(np.int16)


def _renumberings(batch: Batch, streets: Streets, card: int) -> Array:
    """The best Bribes or Detours, as turns.

    Each is ranked by the gain from the corner that the mover then fills, less the gain from the corner that
    the opponent fills next.
    """
    games = np.flatnonzero(batch.hand[0, card])
    numbers = batch.numbers.T[games]
    free = numbers != TAKEN
    lowest = numbers.min(axis=1, keepdims=True)
    following = np.where(numbers > lowest, numbers, TAKEN).min(axis=1, keepdims=True)
    if card == BRIBE:
        offers = np.concatenate([np.maximum(lowest - 1, 1), lowest, np.full_like(lowest, 10)], axis=1)
        turn, first, offer = where(free[:, :, None] & (numbers[:, :, None] != offers[:, None]))
        second = offers[turn, offer]
    else:
        turn, first = where(free & (numbers <= following))
        pair, second = where(free[turn] & (numbers[turn] > numbers[turn, first][:, None]))
        turn, first = turn[pair], first[pair]
    game = games[turn]
    each = np.arange(len(turn))
    after = numbers[turn].astype(np.int16)
    if card == DETOUR:
        after[each, first], after[each, second] = after[each, second], after[each, first]
    else:
        after[each, first] = second
    low, high = face_up_range(batch)
    mine = streets.placing(high[0]).T[game]
    theirs = -streets.placing(-high[1]).T[game]
    after *= 256  # The lowest-numbered corner is picked below, and the gain only breaks ties.
    corner = (after - mine).argmin(axis=1)
    after[each, corner] = 256 * (TAKEN + 1)
    reply = theirs[each, (after - theirs).argmin(axis=1)] * (batch.tiles_left()[1, game] > 0)
    kept = _top(game, 3 * mine[each, corner].astype(np.int16) - 2 * reply.astype(np.int16), _RENUMBERINGS)
    game = game[kept]
    turns = rows_of(game, card, NUMBERS + first[kept], second[kept], high[0, game], corner[kept])
    cheaper = turns[:, low[0, game] < high[0, game]]
    cheaper[VALUE] = low[0, cheaper[GAME]]
    return np.concatenate([turns, cheaper], axis=1)


def _top(games: Array, merits: Array, count: int) -> Array:
    """The indexes of the `count` highest `merits` in each game. Equal merits in a game count once."""
    keys = np.sort(games << 44 | (2048 - merits.astype(np.int64)) << 32 | np.arange(len(games)))
    ideas = keys >> 32
    is_new = np.ones(len(keys), bool)
    is_new[1:] = ideas[1:] != ideas[:-1]
    keys = keys[is_new]
    kept = np.ones(len(keys), bool)
    kept[count:] = keys[count:] >> 44 != keys[:-count] >> 44
    best: Array = keys[kept] & 0xFFFFFFFF
    return best


def where(mask: Array) -> tuple[Array, ...]:
    """`np.nonzero`, but faster."""
    flat = np.flatnonzero(mask)
    indices = []
    for size in mask.shape[:0:-1]:
        rest = flat // size
        indices.append(flat - rest * size)
        flat = rest
    return flat, *indices[::-1]


def rows_of(game: Array, *rest: Array | int) -> Array:
    """Stack the arguments as the rows of an array of turns or plays. A lone number fills its whole row."""
    turns = np.empty((1 + len(rest), len(game)), np.intp)
    for index, row in enumerate((game, *rest)):
        turns[index] = row
    return turns

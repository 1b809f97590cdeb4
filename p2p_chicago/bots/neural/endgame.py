"""An exact search of the last turns: who wins if both players see both hands and every draw to come.

A result is 1 if the player to move wins, 0 for a draw and -1 for a loss. `luck` holds the random numbers that
decide the draws, one item for each turn to come, as `Batch.draw` takes them.
"""

from itertools import pairwise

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
    RAID,
    ROW_OF,
    TAKEN,
    TILES,
    TIPOFF,
    TRADE,
    Array,
    Batch,
    along_streets,
    total,
)
from p2p_chicago.bots.neural.features import crews_of
from p2p_chicago.bots.neural.shortlist import CARD, GAME, PLACEMENT, PLAY, placements, rows_of, where
from p2p_chicago.bots.neural.streets import SCALE, Streets

_CHUNK = 600  # This many games are solved at a time, since each has dozens of turns to try.
#: A game's candidate turns are ranked, then tried in groups until one wins. These ranks bound the groups.
_GROUPS = (0, 1, 5, np.inf)
_EARLIER = np.tri(36, k=-1, dtype=bool)[:, :, None]
# On the last turn, a tile is in one of three zones: the free corner's column, its row, or elsewhere. `_HERE`
# and `_THERE` list each pair of zones between which a card can swap two tiles.
_HERE, _THERE = np.nonzero(~np.eye(3, dtype=bool))
#: How a swap changes the mover's lead in the streets that the mover's tile leaves. There are three figures,
#: for tile values 1 to 3, for each of: a Trade, a Tip-off with an own tile, a Tip-off with an opposing tile.
_SWINGS = np.array([-2, -4, -6, 1, 2, 3, -1, -2, -3], np.int8)[:, None, None]
#: For each pair of zones: 1 if the last column gets the change in `_SWINGS`, -1 if it gets the opposite, 0 if
#: neither. The same follows for the last row.
_TOWARDS = (np.eye(2, 3, dtype=np.int8)[:, _HERE] - np.eye(2, 3, dtype=np.int8)[:, _THERE])[:, None, :, None]


def solve(batch: Batch, luck: Array) -> Array:
    """Each game's result for the mover with perfect play, from the start of a turn, before its draws."""
    results: Array = np.sign(batch.margin)
    undecided = np.flatnonzero(abs(batch.margin) <= total(batch.rackets))
    if not undecided.size or not (corners := batch.free_corners()):
        return results
    if corners == 1:
        return _last_turn(batch.draw(luck[0]))
    for games in np.array_split(undecided, -(-len(undecided) // _CHUNK)):
        its_luck = luck[..., games]
        results[games] = _best_turn(batch.take(games).draw(its_luck[0]), its_luck[1:])
    return results


def after_best_placement(batch: Batch, luck: Array) -> Array:
    turns = placements(batch)
    games = turns[GAME]
    after = batch.take(games).place(turns[PLACEMENT])
    results = np.full(len(batch), -1, np.int8)
    np.maximum.at(results, games, solve(after, luck[..., games]) * after.seat * batch.seat[games])
    return results


def if_raided(batch: Batch, luck: Array) -> Array:
    """The mover's best result if the opponent cancels the card with a Raid, of shape (cards + 1, games).

    The result is 1, which limits nothing, where the card cannot be raided.
    """
    results = np.ones((NO_CARD + 1, len(batch)), np.int8)
    card, games = np.nonzero((batch.hand[0, :OVERTIME] > 0) & (batch.hand[1, RAID] > 0))
    if games.size:
        raided = batch.take(games).spend(np.array([card, card])).raid()
        results[card, games] = after_best_placement(raided, luck[..., games])
    return results


def _best_turn(batch: Batch, luck: Array) -> Array:
    """The best result that the mover can get.

    Discards are tried first, then each card in games not yet won.
    """
    best = _best_of(batch, _discards(batch), np.ones((NO_CARD + 1, len(batch)), np.int8), luck)
    if (games := np.flatnonzero(best < 1)).size:
        batch = batch.take(games)
        luck = luck[..., games]
        ceilings = if_raided(batch, luck)
        plays = _distinct_plays(batch, (batch.hand[0] > 0) & (ceilings[:NO_CARD] > best[games]))
        if plays.size:
            best[games] = np.maximum(best[games], _best_of(batch, plays, ceilings, luck))
    return best


def _best_of(batch: Batch, plays: Array, ceilings: Array, luck: Array) -> Array:
    """The mover's best result in each game from any of `plays`, followed by any tile placement."""
    played = batch.take(plays[GAME]).spend(plays[PLAY]).allow(plays[PLAY])
    turns = placements(played)
    after = played.take(turns[GAME]).place(turns[PLACEMENT])
    games = plays[GAME].take(turns[GAME])
    cards = plays[CARD].take(turns[GAME])
    side = after.seat * batch.seat[games]
    ceiling = ceilings[cards, games]
    best = np.full(len(batch), -1, np.int8)
    if after.free_corners() == 1:
        np.maximum.at(best, games, np.minimum(solve(after, luck[:1].take(games, axis=-1)) * side, ceiling))
        return best
    for group in _likeliest_first(after, games, side):
        if (tried := group[ceiling[group] > best[games[group]]]).size:
            results = solve(after.take(tried), luck[..., games[tried]]) * side[tried]
            np.maximum.at(best, games[tried], np.minimum(results, ceiling[tried]))
    return best


def _likeliest_first(after: Batch, games: Array, side: Array) -> list[Array]:
    merits = (Streets(after).worth.sum(axis=0) + SCALE * after.margin.astype(np.intp)) * side
    order = np.argsort((games << 12) - merits, kind="stable")
    rank = np.arange(len(order)) - np.searchsorted(games[order], games[order])
    return [order[(first <= rank) & (rank < last)] for first, last in pairwise(_GROUPS)]


def _discards(batch: Batch) -> Array:
    """A discard of each kind of card in hand.

    On the mover's last turn only one discard is listed, since no card but a Raid is still worth keeping.
    """
    held = np.concatenate([batch.hand[0] > 0, np.ones((1, len(batch)), bool)])
    is_first = held.cumsum(axis=0) == 1
    held[NO_CARD] = is_first[NO_CARD]
    card, game = np.nonzero(held & (is_first | (batch.tiles_left()[0] > 1)))
    return rows_of(game, card, NOWHERE, NOWHERE)


def _distinct_plays(batch: Batch, held: Array) -> Array:
    """The plays of the cards marked in `held`. Of plays that have the same effect, only one is listed."""
    found = [rows_of(np.flatnonzero(held[OVERTIME] & (batch.tiles_left()[0] > 1)), OVERTIME, AGAIN, 1)]
    rackets = batch.rackets.T
    game, rich, poor = where(
        (rackets[:, :, None] > rackets[:, None]) & ((rackets > 0) & held[LAUNDER, :, None])[:, None]
    )
    found.append(rows_of(game, LAUNDER, RACKETS + rich, RACKETS + poor))
    return np.concatenate([*found, *_swaps(batch, held), *_renumberings(batch, held)], axis=1)


def _swaps(batch: Batch, held: Array) -> list[Array]:
    # Two corners are alike when they are in the same unsettled streets.
    names = (batch.rackets > 0) * np.array([*range(1, 7), *range(7, 43, 7)], np.int8)[:, None]
    streets = names[COLUMN_OF] + names[ROW_OF]
    repeated = ((streets[:, None] == streets) & (batch.tiles[:, None] == batch.tiles) & _EARLIER).any(axis=1)
    tiles = (batch.tiles * ~repeated).T
    streets = streets.T
    found = []
    for card in (TRADE, TIPOFF):
        game, first = where((tiles > 0 if card == TRADE else tiles == 1) & held[card, :, None])
        others = tiles[game]
        fits = others == -tiles[game, first, None] if card == TRADE else (others != 0) & (others != 1)
        pair, second = where(fits & (streets[game] != streets[game, first, None]))
        found.append(rows_of(game[pair], card, TILES + first[pair], TILES + second))
    return found


def _renumberings(batch: Batch, held: Array) -> list[Array]:
    corners = where((batch.numbers != TAKEN).T)[1].reshape(len(batch), -1)
    numbers = np.take_along_axis(batch.numbers.T, corners, axis=1)
    count = corners.shape[1]
    one, other = np.triu_indices(count, 1)
    game, pair = where((numbers[:, one] != numbers[:, other]) & held[DETOUR, :, None])
    detours = rows_of(game, DETOUR, NUMBERS + corners[game, one[pair]], NUMBERS + corners[game, other[pair]])
    # Bribes that put a corner in the same place in the order are alike, so only the lowest is tried.
    games = np.flatnonzero(held[BRIBE])
    offers = np.arange(1, 11, dtype=np.int8)
    numbers = numbers[games, :, None]
    above = np.sign(offers - numbers)
    places = above.sum(axis=1, keepdims=True) - above
    is_new = np.diff(places, prepend=-count) != 0
    game, corner, offer = where(is_new & (offers != numbers))
    return [detours, rows_of(games[game], BRIBE, NUMBERS + corners[games[game], corner], offers[offer])]


def _last_turn(batch: Batch) -> Array:
    """Solve the last turn. Only the last corner's column and row are unsettled, so no search is needed."""
    is_open = (batch.rackets > 0).view(np.int8).reshape(2, 6, -1)
    values = np.arange(4, dtype=np.int8)[:, None]
    rackets = total(batch.rackets.reshape(2, 6, -1), axis=1)
    leads = total(batch.leads().reshape(2, 6, -1) * is_open, axis=1) + total(batch.face_up[0] * values)
    by_street = along_streets(np.add, crews_of(batch)).reshape(2, 4, 2, 6, -1)
    inside = total(by_street * is_open, axis=3)
    outside = total(by_street[:, :, 0], axis=2) - total(inside, axis=2)
    own, other = np.concatenate([inside, outside[:, :, None]], axis=2) > 0
    can = (batch.hand[0] > 0) & (batch.hand[1, RAID] == 0)
    informant = own[0, _HERE] & can[TIPOFF]
    trades = own[1:, _HERE] & other[1:, _THERE] & can[TRADE]
    possible = np.concatenate([trades, informant & own[1:, _THERE], informant & other[1:, _THERE]])
    swung = leads[:, None, None] + _SWINGS * _TOWARDS * possible.view(np.int8)
    money = total(_sign(swung) * rackets[:, None, None]).max(axis=(0, 1))
    money = np.maximum(money, total(_sign(leads) * rackets))
    money = np.maximum(money, total(_sign(leads) * np.where(can[LAUNDER], rackets[::-1], rackets)))
    return _sign(batch.margin + money)


def _sign(array: Array) -> Array:
    signs: Array = (array > 0).view(np.int8) - (array < 0).view(np.int8)
    return signs

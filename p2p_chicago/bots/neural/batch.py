"""Many games in one array of bytes, a column for each game, so that NumPy does the looping.

Everything is seen from the player to move, side 0, whose tiles, leads and money count as positive. Money is
in units of $10,000. A property test checks that this module agrees with the rules engine.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p2p_chicago.rules import (
    CARDS,
    CORNERS,
    RIVAL,
    STREETS,
    Bribe,
    Detour,
    Discard,
    Launder,
    Overtime,
    Position,
    Son,
    Tipoff,
    Trade,
    Trick,
)
from p2p_chicago.rules.pieces import FACE_UP, HAND_SIZE

Array = NDArray[Any]

UNIT = 10_000
TAKEN = 15  # This replaces a corner's number once the corner has a tile. It is above any real number.
VALUES = range(4)
SEATS: dict[Son, int] = {"tony": 1, "tino": -1}
BRIBE, TIPOFF, DETOUR, TRADE, LAUNDER, OVERTIME, RAID = range(len(CARDS))
NO_CARD = len(CARDS)
NOWHERE = -1

# The row of `Batch.data` at which each field starts. The rows from TILES up to SIDES change sign when the
# turn passes to the other player.
NUMBERS, RACKETS, AGAIN, TILES, MARGIN, SEAT, SIDES = 0, 36, 48, 49, 85, 86, 87
_SIDE = 32

#: The index, among the 12 streets, of each corner's column and of its row.
COLUMN_OF = np.arange(36) % 6
ROW_OF = 6 + np.arange(36) // 6


class Batch:
    """The games' state, and the moves that change it.

    A *play* is a column (card, first, second). Most cards swap the rows `first` and `second` of `data`; a
    Bribe or Overtime writes the number `second` in row `first`; a discard has NOWHERE for both. A *placement*
    is (tile value, corner).
    """

    def __init__(self, data: Array) -> None:
        self.data = data
        self.numbers = data[NUMBERS:RACKETS]
        #: The money that each street pays to its winner, or 0 once the street has paid.
        self.rackets = data[RACKETS:AGAIN]
        #: For each corner, its tile's value plus one, negative for the opponent's tile; 0 if it is empty.
        self.tiles = data[TILES:MARGIN]
        self.again = data[AGAIN]
        self.margin = data[MARGIN]
        self.seat = data[SEAT]
        # The fields below are counts, indexed by side and then by tile value or kind of card.
        self.sides = sides = data[SIDES:].reshape(2, _SIDE, -1)
        self.face_up = sides[:, 0:4]
        self.pile = sides[:, 4:8]
        self.hand = sides[:, 8:15]
        self.deck = sides[:, 15:22]
        self.unshown = sides[:, 22:29]
        #: The odds, in per cent and from public facts, that a hand has no raid, one, or more.
        self.raid_odds = sides[:, 29:32]

    @classmethod
    def of(cls, positions: Sequence[Position]) -> "Batch":
        """Make a batch of those positions, with hands and decks left empty."""
        return cls(np.array([_column(position) for position in positions], np.int8).T.copy())

    def __len__(self) -> int:
        return int(self.data.shape[1])

    def take(self, games: Array) -> "Batch":
        return Batch(self.data.take(games, axis=1))

    def copy(self) -> "Batch":
        return Batch(self.data.copy())

    def free_corners(self) -> int:
        """How many corners are free.

        It is the same in every game of a batch, since all are on the same turn.
        """
        return int((self.numbers[:, 0] != TAKEN).sum())

    def leads(self) -> Array:
        return along_streets(np.add, self.tiles - np.sign(self.tiles))

    def empties(self) -> Array:
        return along_streets(np.add, (self.tiles == 0).view(np.int8))

    def tiles_left(self) -> Array:
        return total(self.face_up + self.pile, axis=1)

    def spend(self, plays: Array) -> "Batch":
        card = plays[0] == np.arange(len(CARDS))[:, None]
        self.hand[0] -= card
        self.unshown[0] -= card & (plays[1] != NOWHERE)
        return self

    def raid(self) -> "Batch":
        self.hand[1, RAID] -= 1
        self.unshown[1, RAID] -= 1
        return self

    def allow(self, plays: Array) -> "Batch":
        card, first, second = plays
        games = np.arange(len(self))
        writes = (card == BRIBE) | (card == OVERTIME)
        second_row = np.where(writes, first, second)
        old, new = self.data[first, games], self.data[second_row, games]
        self.data[second_row, games] = old
        self.data[first, games] = np.where(writes & (first != NOWHERE), second, new)
        return self

    def place(self, placements: Array) -> "Batch":
        """Place a tile in each game, pay out full streets, and pass the turn. Nothing is drawn yet."""
        value, corner = placements
        games = np.arange(len(self))
        self.numbers[corner, games] = TAKEN
        self.tiles[corner, games] = value + 1
        self.face_up[0, value, games] -= 1
        won = self.rackets * (self.empties() == 0)
        self.margin += total(won * np.sign(self.leads()))
        self.rackets -= won
        passes = ((self.again == 0) & (self.tiles_left()[1] > 0)).view(np.int8)
        self.again[:] = 0
        self.data[TILES:SIDES] *= 1 - 2 * passes
        self.sides += (self.sides[::-1] - self.sides) * passes
        return self

    def draw(self, luck: Array) -> "Batch":
        """Each side draws a card if its hand is not full, and turns up a tile if it has too few face up.

        `luck` holds the random numbers, from 0 to 1, that pick the pieces. Its shape is (2, 2, games).
        """
        _draw(self.deck, self.hand, HAND_SIZE, luck[0])
        _draw(self.pile, self.face_up, FACE_UP, luck[1])
        return self


def total(array: Array, axis: int = 0) -> Array:
    """Sum in 8-bit integers, which is several times faster than NumPy's usual 64 bits."""
    summed: Array = np.add.reduce(array, axis=axis, dtype=np.int8)
    return summed


def along_streets(operation: np.ufunc, corners: Array) -> Array:
    """Combine the six corners of each street by `operation`: (..., 36, games) to (..., 12, games)."""
    grid = corners.reshape(*corners.shape[:-2], 6, 6, -1)
    return np.concatenate([operation.reduce(grid, axis, corners.dtype) for axis in (-3, -2)], axis=-2)


def at_corners(streets: Array) -> Array:
    """Add up each corner's two streets: (..., 12, games) to (..., 36, games)."""
    grid: Array = streets[..., None, :6, :] + streets[..., 6:, None, :]
    return grid.reshape(*streets.shape[:-2], 36, -1)


def joined(batches: Iterable[Batch]) -> Batch:
    return Batch(np.concatenate([batch.data for batch in batches], axis=1))


def counts(items: Iterable[object], kinds: Iterable[object]) -> list[int]:
    listed = list(items)
    return [listed.count(kind) for kind in kinds]


def play_of(move: Trick | Discard) -> tuple[int, int, int]:
    match move:
        case Bribe(corner, number):
            return BRIBE, NUMBERS + CORNERS.index(corner), number
        case Detour(first, second):
            return DETOUR, NUMBERS + CORNERS.index(first), NUMBERS + CORNERS.index(second)
        case Tipoff(mine, other) | Trade(mine, other):
            return CARDS.index(move.plays), TILES + CORNERS.index(mine), TILES + CORNERS.index(other)
        case Launder(first, second):
            return LAUNDER, RACKETS + STREETS.index(first), RACKETS + STREETS.index(second)
        case Overtime():
            return OVERTIME, AGAIN, 1
        case Discard(card):
            return CARDS.index(card), NOWHERE, NOWHERE


def _draw(source: Array, target: Array, full: int, luck: Array) -> None:
    ends = source.copy()
    for kind in range(1, ends.shape[1]):  # This loop is many times faster than `cumsum`.
        ends[:, kind] += ends[:, kind - 1]
    pick = (luck * ends[:, -1]).astype(np.int8)[:, None]
    drawn = (ends - source <= pick) & (pick < ends) & (total(target, axis=1) < full)[:, None]
    source -= drawn
    target += drawn


def _column(position: Position) -> list[int]:
    mover = position.mover
    rival = RIVAL[position.mover]
    tiles = (position.board.get(corner) for corner in CORNERS)
    column = [
        *(position.numbers.get(corner, TAKEN) for corner in CORNERS),
        *(position.rackets.get(street, 0) // UNIT for street in STREETS),
        position.overtime,
        *((tile.value + 1) * (1 if tile.owner == mover else -1) if tile else 0 for tile in tiles),
        (position.sides[mover].money - position.sides[rival].money) // UNIT,
        SEATS[mover],
    ]
    for son in (mover, rival):
        side = position.sides[son]
        column += counts(side.face_up, VALUES) + counts(side.pile, VALUES) + [0] * 2 * len(CARDS)
        column += [position.ruleset.deck.count(card) - side.shown.count(card) for card in CARDS]
        column += [100, 0, 0]
    return column

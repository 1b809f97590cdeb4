"""The levels that look no further than the end of their own turn."""

from collections.abc import Collection
from math import sqrt, tanh
from random import Random

from msgspec import Struct

from p2p_chicago.rules import (
    CARDS,
    CORNERS_OF,
    RIVAL,
    STREETS,
    Allow,
    Card,
    Discard,
    Move,
    Overtime,
    Place,
    Position,
    Raid,
    Start,
    Street,
    Trick,
    View,
    card_spent,
    effect,
)
from p2p_chicago.rules.pieces import HENCHMAN

#: What each card is worth, in dollars, if it is kept for later. The figure shrinks over the last turns.
_WORTH: dict[Card, int] = {
    "bribe": 2_000,
    "detour": 2_000,
    "tipoff": 12_000,
    "launder": 15_000,
    "trade": 18_000,
    "raid": 30_000,
    "overtime": 0,
}
_TILE_POINT = 5_000  # The dollars that each point of a tile's value is worth if the tile is kept for later.
_EASY_SEES = 3
_EASY_SLIPS = 0.4


def at_random(view: View, rng: Random) -> Move:
    return rng.choice(view.legal_moves())


def easy(view: View, rng: Random) -> Move:
    """Level 1: play the best of a few moves picked at random, and now and then any move at all."""
    moves = view.legal_moves()
    noticed = 1 if rng.random() < _EASY_SLIPS else min(_EASY_SEES, len(moves))
    return _best(view, rng.sample(moves, noticed))


def normal(view: View, rng: Random) -> Move:
    moves = view.legal_moves()
    rng.shuffle(moves)
    return _best(view, moves)


class Learner(Struct, frozen=True):
    """Plays like `normal`, with a beginner's faults: it picks the best of the moves that it notices."""

    #: The chance that the bot overlooks each card in its hand, a Raid included, at each decision.
    misses_card: float
    #: The chance that the bot overlooks each street.
    misses_street: float
    #: How many card plays, picked at random, the bot considers.
    plays_seen: int
    #: How much the bot saves its cards: 0 plays a card for any gain, and 1 saves cards as `normal` does.
    thrift: float

    def __call__(self, view: View, rng: Random) -> Move:
        moves = noticed_moves(view, self.misses_card, rng)
        rng.shuffle(moves)
        plays = [move for move in moves if isinstance(move, Trick)][: self.plays_seen]
        missed = [street for street in STREETS if rng.random() < self.misses_street]
        return _best(
            view, plays + [move for move in moves if not isinstance(move, Trick)], self.thrift, missed
        )


def noticed_moves(view: View, misses_card: float, rng: Random) -> list[Move]:
    """The legal moves, less the plays of overlooked cards.

    Each card is overlooked with chance `misses_card`.
    """
    missed = [card for card in CARDS if rng.random() < misses_card]
    return [move for move in view.legal_moves() if move.plays not in missed]


def _best(view: View, moves: list[Move], thrift: float = 1, missed: Collection[Street] = ()) -> Move:
    position = view.position
    patience = thrift * min(1, (position.sides[view.you].tiles_left - 1) / 4)
    as_it_stands = _Outlook(position, missed)

    def after(trick: Trick) -> float:
        return _Outlook(effect(position, trick), missed).at_best()

    def merit(move: Move) -> float:
        card = card_spent(move)
        price = _WORTH[card] * max(0, patience) if card else 0
        match move:
            case Place() | Start():
                return as_it_stands.after(move)
            case Allow():
                assert position.pending is not None
                return -after(position.pending)
            case Raid():
                return -as_it_stands.at_best() - price - 1
            case Discard():
                return as_it_stands.at_best() - price
            case Overtime():
                return as_it_stands.at_best() + _TILE_POINT
        # Less 1, so that a useless card is discarded unseen rather than played.
        return after(move) - price - 1

    return max(moves, key=merit)


class _Outlook:
    """The dollars that the mover can expect from the unsettled streets, less the opponent's."""

    def __init__(self, position: Position, missed: Collection[Street]) -> None:
        self._position = position
        self._streets: dict[str, tuple[int, int]] = {}
        for street in (street for street in position.rackets if street not in missed):
            sums = position.sums(street)
            empty = sum(corner not in position.board for corner in CORNERS_OF[street])
            self._streets[street] = sums[position.mover] - sums[RIVAL[position.mover]], empty

    def after(self, move: Place | Start) -> float:
        value = move.value if isinstance(move, Place) else HENCHMAN
        total = -float(value * _TILE_POINT)
        for street, (lead, empty) in self._streets.items():
            if street in move.corner:
                lead = lead + value
                empty = empty - 1
            total += self._position.rackets[street] * hold(lead, empty)
        return total

    def at_best(self) -> float:
        values = set(self._position.sides[self._position.mover].face_up)
        return max(self.after(Place(v, corner)) for corner in self._position.lowest_corners() for v in values)


def hold(lead: int, empty: int) -> float:
    """How firmly a street is held, from -1 when it is lost to 1 when it is won."""
    return tanh(lead / (2.2 * sqrt(empty))) if empty else (lead > 0) - (lead < 0)

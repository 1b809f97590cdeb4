"""Builds a move from successive picks (a card, then a corner...), offering only picks that can be legal."""

from collections.abc import Hashable, Iterator

from msgspec import Struct

from p2p_chicago.rules import (
    Bribe,
    Card,
    Detour,
    Discard,
    Launder,
    Move,
    Place,
    Start,
    Tipoff,
    Trade,
    View,
    card_spent,
)


class CardPick(Struct, frozen=True):
    """A card of the hand, to play or to discard."""

    slot: int
    discard: bool = False


class ValuePick(Struct, frozen=True):
    """A tile's value, or the new number that a Bribe card gives to a corner."""

    value: int


#: Each pick is a `CardPick`, a `ValuePick`, or the name of a corner or street.
Picks = tuple[Hashable, ...]


def _ways(move: Move, hand: tuple[Card, ...]) -> Iterator[Picks]:
    targets: list[Picks] = [()]
    match move:
        case Place(value, corner):
            yield ValuePick(value), corner
        case Start(corner):
            yield (corner,)
        case Bribe(corner, number):
            targets = [(corner, ValuePick(number))]
        case Tipoff(mine, other) | Trade(mine, other):
            targets = [(mine, other)]
        case Detour(first, second) | Launder(first, second):
            targets = [(first, second), (second, first)]
    for slot, card in enumerate(hand):
        if card == card_spent(move):
            yield from ((CardPick(slot, isinstance(move, Discard)), *picks) for picks in targets)


def _plays_first(picks: Picks) -> tuple[bool, int]:
    first = picks[0]
    return (first.discard, first.slot) if isinstance(first, CardPick) else (False, 0)


class Composer:
    def __init__(self, view: View) -> None:
        self._moves = {picks: move for move in view.legal_moves() for picks in _ways(move, view.hand)}
        self._next: dict[Picks, dict[Hashable, None]] = {}
        for picks in sorted(self._moves, key=_plays_first):
            for length in range(len(picks)):
                self._next.setdefault(picks[:length], {})[picks[length]] = None
        #: An undo stack: each item is all the picks made up to one step. The last item is the current one.
        self._trail = [self._forced(())]

    @property
    def picks(self) -> Picks:
        return self._trail[-1]

    @property
    def move(self) -> Move | None:
        """The move, once nothing is left to pick."""
        return self._moves.get(self.picks)

    @property
    def can_go_back(self) -> bool:
        return len(self._trail) > 1

    def options(self) -> list[Hashable]:
        return list(self._next.get(self.picks, ()))

    def would_make(self, option: Hashable) -> Move | None:
        """The move that picking `option` would complete."""
        return self._moves.get(self._forced((*self.picks, option)))

    def pick(self, option: Hashable) -> bool:
        """Pick `option`, and return whether that was allowed.

        If `option` belongs to an earlier step, such as another card, the picks from that step on are
        replaced.
        """
        for depth, picks in reversed(list(enumerate(self._trail, 1))):
            if option in self._next.get(picks, ()):
                self._trail[depth:] = [self._forced((*picks, option))]
                return True
        return False

    def back(self) -> Hashable:
        """Undo the last pick, and return it."""
        return self._trail.pop()[len(self.picks)]

    def propose(self, move: Move) -> None:
        picks = next(picks for picks, made in self._moves.items() if made == move)
        del self._trail[1:]
        while self.move is None:
            self.pick(picks[len(self.picks)])

    def spellings(self) -> Iterator[str]:
        """Each legal move as the player would type it.

        A Detour or Launder comes with its targets in both orders.
        """
        for picks, move in self._moves.items():
            yield f"{move.word} {picks[1]} {picks[2]}" if isinstance(move, Detour | Launder) else str(move)

    def _forced(self, picks: Picks) -> Picks:
        """Add the picks that follow with no alternative, so that the player is not asked for them."""
        while len(options := self._next.get(picks, ())) == 1:
            picks = (*picks, *options)
        return picks

"""The moves. `str(move)` is its typed notation."""

from typing import ClassVar

from msgspec import Struct, structs

from p2p_chicago.rules.pieces import CORNERS, STREETS, Card, Corner, Street


class _Move(Struct, frozen=True):
    word: ClassVar[str]
    #: The card that this move plays face up, if any.
    plays: ClassVar[Card | None] = None

    def __str__(self) -> str:
        return " ".join([self.word, *(str(part) for part in structs.astuple(self) if part is not None)])


def _put_in_order(move: "Detour | Launder", order: tuple[str, ...]) -> None:
    """Sort a swap's two targets, so that both spellings are the same move."""
    first, second = sorted((move.first, move.second), key=order.index)
    structs.force_setattr(move, "first", first)
    structs.force_setattr(move, "second", second)


class Bribe(_Move, frozen=True):
    word = plays = "bribe"
    corner: Corner
    number: int


class Tipoff(_Move, frozen=True):
    word = plays = "tipoff"
    mine: Corner
    other: Corner


class Detour(_Move, frozen=True):
    word = plays = "detour"
    first: Corner
    second: Corner

    def __post_init__(self) -> None:
        _put_in_order(self, CORNERS)


class Trade(_Move, frozen=True):
    word = plays = "trade"
    mine: Corner
    other: Corner


class Launder(_Move, frozen=True):
    word = plays = "launder"
    first: Street
    second: Street

    def __post_init__(self) -> None:
        _put_in_order(self, STREETS)


class Overtime(_Move, frozen=True):
    word = plays = "overtime"


class Raid(_Move, frozen=True):
    word = plays = "raid"


class Allow(_Move, frozen=True):
    word = "allow"


class Discard(_Move, frozen=True):
    """Throwing a card away face down. `card` is None for the opponent, who does not see which."""

    word = "discard"
    card: Card | None = None


class Place(_Move, frozen=True):
    word = "place"
    value: int
    corner: Corner


class Start(_Move, frozen=True):
    word = "start"
    corner: Corner


Trick = Bribe | Tipoff | Detour | Trade | Launder | Overtime
Move = Trick | Raid | Allow | Discard | Place | Start


def card_spent(move: Move) -> Card | None:
    """The card that `move` takes from the hand. None if it takes no card, or is the opponent's discard."""
    return move.card if isinstance(move, Discard) else move.plays

"""All that both players can see at one moment. A position is never changed in place."""

from collections import Counter
from typing import Literal

from msgspec import Struct

from p2p_chicago.rules.moves import Move, Trick
from p2p_chicago.rules.pieces import (
    CORNERS,
    CORNERS_OF,
    FACE_UP,
    RIVAL,
    SONS,
    STREETS,
    Card,
    Corner,
    Son,
    Street,
    Tile,
)
from p2p_chicago.rules.ruleset import RACKET_VALUES, Ruleset

Phase = Literal["start", "card", "reaction", "place", "over"]


class Layout(Struct, frozen=True):
    """The board as it is dealt: corners' numbers, each player's starting corners, and streets' money."""

    numbers: dict[Corner, int]
    starts: dict[Son, tuple[Corner, ...]]
    rackets: dict[Street, int]


class Side(Struct, frozen=True):
    """What can be seen of one player."""

    face_up: tuple[int, ...]
    #: The values of the tiles still face down, sorted highest first: this is not the order of drawing.
    pile: tuple[int, ...]
    hand_size: int
    deck_size: int
    #: The cards played openly, oldest first.
    shown: tuple[Card, ...] = ()
    money: int = 0

    @property
    def tiles_left(self) -> int:
        return len(self.face_up) + len(self.pile)

    @property
    def tiles_to_turn(self) -> int:
        return min(FACE_UP - len(self.face_up), len(self.pile))


class Settlement(Struct, frozen=True):
    """The result of a full street. On a tie `winner` is None, and nobody gets its money (`racket`)."""

    street: Street
    racket: int
    sums: dict[Son, int]
    winner: Son | None


class Position(Struct, frozen=True):
    ruleset: Ruleset
    #: The number on each free corner. The next tile must go on the lowest number.
    numbers: dict[Corner, int]
    board: dict[Corner, Tile]
    #: The money ("racket") of each street that is not full yet.
    rackets: dict[Street, int]
    #: The result of each street that is full and has paid, oldest first.
    settled: dict[Street, Settlement]
    sides: dict[Son, Side]
    mover: Son
    phase: Phase
    #: The card just played, while the opponent decides whether to allow it or cancel it with a Raid.
    pending: Trick | None = None
    #: Whether the mover has played Overtime, and so takes another turn after this one.
    overtime: bool = False

    @property
    def actor(self) -> Son:
        """Who must decide next: the mover, or the opponent while they may cancel a card with a Raid."""
        return RIVAL[self.mover] if self.phase == "reaction" else self.mover

    @property
    def streets(self) -> list[Street]:
        """The district's streets: all twelve, except in a lesson."""
        return [street for street in STREETS if street in self.rackets or street in self.settled]

    @property
    def corners(self) -> list[Corner]:
        streets = set(self.streets)
        return [corner for corner in CORNERS if not streets.isdisjoint(corner)]

    @property
    def money(self) -> dict[Son, int]:
        return {son: self.sides[son].money for son in SONS}

    @property
    def leader(self) -> Son | None:
        return ahead(self.money)

    @property
    def out_of_reach(self) -> bool:
        """Whether the richer player is sure to win: their lead is more than all the money still to be won.

        No card takes money back, or changes the total that is left.
        """
        return abs(self.sides["tony"].money - self.sides["tino"].money) > sum(self.rackets.values())

    def needed(self, son: Son) -> int | None:
        """How much more money `son` must win to be sure of the game.

        None if all that is left is too little.
        """
        left = sum(self.rackets.values())
        step = RACKET_VALUES[0]
        behind = self.sides[RIVAL[son]].money - self.sides[son].money
        needed = max(0, (behind + left) // (2 * step) * step + step)
        return needed if needed <= left else None

    def sums(self, street: Street) -> dict[Son, int]:
        sums = dict.fromkeys(SONS, 0)
        for corner in CORNERS_OF[street]:
            if tile := self.board.get(corner):
                sums[tile.owner] += tile.value
        return sums

    def lowest_corners(self) -> list[Corner]:
        lowest = min(self.numbers.values(), default=0)
        return [corner for corner, number in self.numbers.items() if number == lowest]

    def start_corners(self) -> list[Corner]:
        """The corners that have no number and still need a starting tile (a henchman)."""
        return [corner for corner in CORNERS if corner not in self.numbers and corner not in self.board]

    def unshown(self, son: Son) -> Counter[Card]:
        """The cards that `son` has not played face up, which are in their deck, hand or discards."""
        return Counter(self.ruleset.deck.cards()) - Counter(self.sides[son].shown)


class Played(Struct, frozen=True):
    """One move of a game's history."""

    by: Son
    move: Move
    before: Position
    settled: tuple[Settlement, ...]


def ahead(scores: dict[Son, int]) -> Son | None:
    if scores["tony"] == scores["tino"]:
        return None
    return "tony" if scores["tony"] > scores["tino"] else "tino"

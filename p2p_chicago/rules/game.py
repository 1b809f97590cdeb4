"""A game with every draw known in advance: for bots against bots, examples and tests."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from p2p_chicago.rules.engine import play, set_up, turn_up
from p2p_chicago.rules.moves import Move
from p2p_chicago.rules.pieces import CORNERS, NUMBERS, PILE, SONS, STARTERS, STREETS, Card, Son
from p2p_chicago.rules.position import Layout, Played, Position
from p2p_chicago.rules.recap import Recap
from p2p_chicago.rules.ruleset import Ruleset
from p2p_chicago.rules.view import View

T = TypeVar("T")


class Shuffle(Protocol):
    def __call__(self, items: Sequence[T], /) -> list[T]: ...


def shuffler(below: Callable[[int], int]) -> Shuffle:
    """A Fisher–Yates shuffle. `below(n)` must give a uniform random integer from 0 to n - 1."""

    def shuffle(items: Sequence[T], /) -> list[T]:
        out = list(items)
        for last in range(len(out) - 1, 0, -1):
            pick = below(last + 1)
            out[last], out[pick] = out[pick], out[last]
        return out

    return shuffle


def lay_out(ruleset: Ruleset, shuffle: Shuffle) -> Layout:
    tokens: list[int | Son] = [*NUMBERS, *(son for son in SONS for _ in range(STARTERS))]
    dealt = dict(zip(CORNERS, shuffle(tokens), strict=True))
    marked = dealt if ruleset.start == "dealt" else {}
    return Layout(
        numbers={corner: token for corner, token in dealt.items() if isinstance(token, int)},
        starts={son: tuple(corner for corner, token in marked.items() if token == son) for son in SONS},
        rackets=dict(zip(STREETS, shuffle(ruleset.rackets), strict=True)),
    )


class Game:
    def __init__(
        self,
        ruleset: Ruleset,
        layout: Layout,
        cards: dict[Son, Sequence[Card]],
        tiles: dict[Son, Sequence[int]],
        start: Position | None = None,
    ) -> None:
        """`start`, if given, replaces the usual first position, as in a lesson."""
        self._layout = layout
        self._cards = cards
        self._tiles = tiles
        self.history: tuple[Played, ...] = ()
        self.position = start or set_up(ruleset, layout)
        self._turn_up()

    @classmethod
    def deal(cls, ruleset: Ruleset, below: Callable[[int], int]) -> "Game":
        """A fresh game; `below` is as for `shuffler`, such as `random.Random(seed).randrange`."""
        shuffle = shuffler(below)
        return cls(
            ruleset,
            lay_out(ruleset, shuffle),
            {son: shuffle(ruleset.deck.cards()) for son in SONS},
            {son: shuffle(PILE) for son in SONS},
        )

    @property
    def over(self) -> bool:
        return self.position.phase == "over"

    def view(self, son: Son | None = None) -> View:
        """What `son` can see of the game. By default, `son` is the player who must decide next."""
        return self.recap().view(son or self.position.actor, len(self.history))

    def play(self, move: Move) -> None:
        self.view().check(move)
        self.position, played = play(self.position, move)
        self.history += (played,)
        self._turn_up()

    def recap(self) -> Recap:
        sides = self.position.sides
        deck = len(self.position.ruleset.deck.cards())
        return Recap(
            self._layout,
            cards={son: tuple(self._cards[son][: deck - sides[son].deck_size]) for son in SONS},
            tiles={son: tuple(self._tiles[son][: len(PILE) - len(sides[son].pile)]) for son in SONS},
            history=self.history,
            last=self.position,
        )

    def _turn_up(self) -> None:
        for son in SONS:
            while (side := self.position.sides[son]).tiles_to_turn:
                self.position = turn_up(self.position, son, self._tiles[son][len(PILE) - len(side.pile)])

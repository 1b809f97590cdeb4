"""An exhaustive search, on the rules engine, for the moves that are sure to reach a goal.

It knows one player's view and nothing else. The opponent may play any card that they have not shown,
and every draw and every tile is the worst one.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec import Struct

from p2p_chicago.rules import (
    RIVAL,
    SONS,
    Card,
    Discard,
    Move,
    Position,
    Son,
    Trick,
    View,
    card_spent,
    legal_moves,
    play,
    turn_up,
)
from p2p_chicago.rules.engine import without


class Take(Struct, frozen=True, tag_field="kind", tag="take"):
    """Take this much before the opponent's turn."""

    amount: int


class Win(Struct, frozen=True, tag_field="kind", tag="win"):
    """Win the game, whatever the opponent does."""

    #: How many of the player's own turns are left.
    turns: int


class Lead(Struct, frozen=True, tag_field="kind", tag="lead"):
    """End the game this far ahead."""

    amount: int


Goal = Take | Win | Lead
#: One player's moves, in order.
Line = tuple[Move, ...]


class TooLarge(Exception):
    """The search has used up its steps."""


class _Known(NamedTuple):
    position: Position
    hand: tuple[Card, ...]
    #: The player's own undrawn cards, in no order that matters.
    deck: tuple[Card, ...]


class Solver:
    def __init__(self, start: View, goal: Goal, most_steps: int | None = None) -> None:
        self._you: Son = start.you
        self._goal = goal
        self._money = start.position.money[start.you]
        self._most_steps = most_steps
        #: How many moves the engine has made so far.
        self.steps = 0
        #: When each move last settled a question. The latest is tried first, which only saves time.
        self._settled_at: dict[Move, int] = {}

    def verdict(self, position: Position) -> bool | None:
        """Whether the goal is reached. None while that is still open."""
        if isinstance(self._goal, Take):
            if position.mover == self._you and position.phase != "over":
                return None
            return position.sides[self._you].money - self._money >= self._goal.amount
        if isinstance(self._goal, Lead):
            lead = position.money[self._you] - position.money[RIVAL[self._you]]
            return lead >= self._goal.amount if position.phase == "over" else None
        needed = position.needed(self._you)
        return False if needed is None else True if needed == 0 else None

    def works(self, view: View, move: Move) -> bool:
        """Whether the goal can still be forced after `move`."""
        return self._forced(self._after(self._known(view), move))

    def ways(self, view: View) -> Iterator[Move]:
        """The moves that work. A discard comes before a card that adds nothing."""
        return (move for move in reversed(view.legal_moves()) if self.works(view, move))

    def refutation(self, view: View, move: Move, best_try: Callable[[View], Move]) -> list[View]:
        """How a move that does not work can fail: the game after it, and after each move that follows.

        The cards and tiles that come are among those that could, and need not be the ones that would.
        """
        known = self._known(view)
        views = []
        while True:
            played = play(known.position, move)[1]
            known = self._after(known, move)
            while outcomes := self._chance(known):
                known = next(outcome for outcome in outcomes if not self._forced(outcome))
            view = View(self._you, known.position, known.hand, (*view.history, played))
            views.append(view)
            if self.verdict(known.position) is not None:
                return views
            move = best_try(view) if known.position.actor == self._you else self._defence(known)

    def _defence(self, known: _Known) -> Move:
        """A move that defeats the goal. Discarding or allowing is tried first, as the plainest to show."""
        first, *others = self._moves(known)
        moves = (first, *self._likeliest_first(others))
        return next(move for move in moves if not self._forced(self._after(known, move)))

    def _likeliest_first(self, moves: list[Move]) -> list[Move]:
        return sorted(moves, key=lambda move: -self._settled_at.get(move, 0))

    def first_turns(self, view: View) -> Iterator[tuple[Line, bool]]:
        """Each way to begin that works: a card and a tile, or else a tile or a reaction alone.

        With it comes whether its tile is right whichever card is drawn, and whether or not they raid.
        """
        known = self._known(view)
        # Discards come first: they are the quickest way to find that too many moves work for a puzzle.
        for move in reversed(view.legal_moves()):
            after = self._after(known, move)
            if not self._forced(after):
                continue
            if isinstance(move, Trick | Discard):
                yield from (((move, tile), sure) for tile, sure in self._tiles(after).items())
            else:
                yield (move,), True

    def tiles_after(self, view: View, card: Move) -> list[Move]:
        """The placements that work after `card`, for some draw or other."""
        return list(self._tiles(self._after(self._known(view), card)))

    def _tiles(self, after_card: _Known) -> dict[Move, bool]:
        """Each placement that works in some case, and whether it does in all."""
        cases = [self._working(case) for case in self._next_decisions(after_card)]
        return {tile: all(tile in case for case in cases) for case in cases for tile in case}

    def _known(self, view: View) -> _Known:
        # A `Take` lasts one turn, in which no newly drawn card can be played.
        deck = () if isinstance(self._goal, Take) else tuple(view.own_deck().elements())
        return _Known(view.position, view.hand, deck)

    def _forced(self, known: _Known) -> bool:
        position = known.position
        if (verdict := self.verdict(position)) is not None:
            return verdict
        if outcomes := self._chance(known):
            return all(map(self._forced, outcomes))
        mine = position.actor == self._you
        for move in self._likeliest_first(self._moves(known)):
            if self._forced(self._after(known, move)) == mine:
                self._settled_at[move] = self.steps
                return mine
        return not mine

    def _chance(self, known: _Known) -> list[_Known]:
        """Every tile that could be turned up now, or every card that the player could draw."""
        position, hand, deck = known
        for son in SONS:
            if (side := position.sides[son]).tiles_to_turn:
                return [_Known(turn_up(position, son, value), hand, deck) for value in set(side.pile)]
        if len(hand) < position.sides[self._you].hand_size:
            return [_Known(position, (*hand, card), without(deck, card)) for card in dict.fromkeys(deck)]
        return []

    def _moves(self, known: _Known) -> list[Move]:
        position = known.position
        if position.actor == self._you:
            return legal_moves(position, known.hand)
        moves = legal_moves(position, () if position.phase == "place" else position.unshown(position.actor))
        if position.phase == "card":  # The opponent's discards all look the same.
            return [Discard(), *(move for move in moves if not isinstance(move, Discard))]
        return moves

    def _after(self, known: _Known, move: Move) -> _Known:
        self.steps += 1
        if self._most_steps and self.steps > self._most_steps:
            raise TooLarge
        position, hand, deck = known
        card = card_spent(move) if position.actor == self._you else None
        return _Known(play(position, move)[0], without(hand, card) if card else hand, deck)

    def _working(self, known: _Known) -> list[Move]:
        return [move for move in self._moves(known) if self._forced(self._after(known, move))]

    def _next_decisions(self, known: _Known) -> Iterator[_Known]:
        """Each way in which things can stand when the player next decides."""
        following = self._chance(known)
        if not following and known.position.actor != self._you:
            following = [self._after(known, move) for move in self._moves(known)]
        if not following:
            yield known
        for case in following:
            yield from self._next_decisions(case)


def alike(first: Line, second: Line) -> bool:
    """Whether two lines differ in a single corner, street, number or tile."""
    words = [" ".join(map(str, line)).split() for line in (first, second)]
    same_kinds = [type(move) for move in first] == [type(move) for move in second]
    return same_kinds and sum(a != b for a, b in zip(*words, strict=True)) == 1


def prove(solver: Solver, view: View) -> list[Line]:
    """Return the one way to begin, or two that are alike. Return none if the position makes no puzzle."""
    found: list[Line] = []
    for line, sure in solver.first_turns(view):
        if not sure or len(found) == 2 or (found and not alike(found[0], line)):
            return []
        found.append(line)
    return sorted(found, key=str)

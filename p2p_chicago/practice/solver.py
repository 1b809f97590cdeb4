"""An exhaustive search for the moves that are sure to reach the goal of a lesson or a puzzle.

The search uses only what the player can see. It assumes that the opponent may hold any card not yet shown,
and that every card drawn and every tile turned up is the worst one for the player.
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
    """A goal: win at least `amount` dollars before the opponent's next turn."""

    amount: int


class Win(Struct, frozen=True, tag_field="kind", tag="win"):
    """A goal: win the game, whatever the opponent does."""

    #: How many turns the player has left before the game ends.
    turns: int


class Lead(Struct, frozen=True, tag_field="kind", tag="lead"):
    """A goal: end the game at least `amount` dollars ahead of the opponent."""

    amount: int


Goal = Take | Win | Lead
#: One player's moves, in order.
Line = tuple[Move, ...]


class TooLarge(Exception):
    """The search has tried more moves than the solver's `most_steps` allows."""


class _Known(NamedTuple):
    position: Position
    hand: tuple[Card, ...]
    #: The cards that the player has yet to draw. Their order here means nothing.
    deck: tuple[Card, ...]


class Solver:
    def __init__(self, start: View, goal: Goal, most_steps: int | None = None) -> None:
        self._you: Son = start.you
        self._goal = goal
        self._money = start.position.money[start.you]
        self._most_steps = most_steps
        #: How many moves the search has tried so far.
        self.steps = 0
        #: For each move, the value of `steps` when it last proved a winning move for its player in the
        #: search. The most recent such moves are tried first, which is faster and gives the same answer.
        self._settled_at: dict[Move, int] = {}

    def verdict(self, position: Position) -> bool | None:
        """True if the goal is reached in `position`, False if it is missed, None if play must go on."""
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
        """Whether, after `move`, the player can still reach the goal whatever the opponent does."""
        return self._forced(self._after(self._known(view), move))

    def ways(self, view: View) -> Iterator[Move]:
        """The moves that keep the goal certain. Discards come first, so a hint plays no needless card."""
        return (move for move in reversed(view.legal_moves()) if self.works(view, move))

    def refutation(self, view: View, move: Move, best_try: Callable[[View], Move]) -> list[View]:
        """Show how a wrong `move` can miss the goal: the player's view after it, and after each later move.

        Draws are picked to make the move fail, so they may differ from the exercise's real cards and tiles.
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
        """An opponent's move that stops the goal.

        A discard or "allow" is tried first, as easiest to follow.
        """
        first, *others = self._moves(known)
        moves = (first, *self._likeliest_first(others))
        return next(move for move in moves if not self._forced(self._after(known, move)))

    def _likeliest_first(self, moves: list[Move]) -> list[Move]:
        return sorted(moves, key=lambda move: -self._settled_at.get(move, 0))

    def first_turns(self, view: View) -> Iterator[tuple[Line, bool]]:
        """Yield each opening that keeps the goal certain: a card then a tile, or else a single move.

        Each comes with a flag: whether its tile is right for every card drawn, whether or not the opponent
        cancels the player's card with a Raid.
        """
        known = self._known(view)
        # Try discards first: if they reach the goal too, we soon learn that the puzzle has too many answers.
        for move in reversed(view.legal_moves()):
            after = self._after(known, move)
            if not self._forced(after):
                continue
            if isinstance(move, Trick | Discard):
                yield from (((move, tile), sure) for tile, sure in self._tiles(after).items())
            else:
                yield (move,), True

    def tiles_after(self, view: View, card: Move) -> list[Move]:
        """The tile placements that keep the goal certain after `card`, for at least one draw and reply."""
        return list(self._tiles(self._after(self._known(view), card)))

    def _tiles(self, after_card: _Known) -> dict[Move, bool]:
        """Map each placement that reaches the goal for some draw and reply to whether it does for all."""
        cases = [self._working(case) for case in self._next_decisions(after_card)]
        return {tile: all(tile in case for case in cases) for case in cases for tile in case}

    def _known(self, view: View) -> _Known:
        # A `Take` goal ends with this turn, before a new card could be played, so draws are ignored.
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
        """One state for each tile that could be turned up now, or else each card the player could draw."""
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
        if position.phase == "card":  # Discards are face down, so one stands for all the opponent's.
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
        """Yield every state that draws and the opponent's moves can lead to, at the player's next move."""
        following = self._chance(known)
        if not following and known.position.actor != self._you:
            following = [self._after(known, move) for move in self._moves(known)]
        if not following:
            yield known
        for case in following:
            yield from self._next_decisions(case)


def alike(first: Line, second: Line) -> bool:
    """Whether two sequences of moves differ only in a single corner, street, number or tile."""
    words = [" ".join(map(str, line)).split() for line in (first, second)]
    same_kinds = [type(move) for move in first] == [type(move) for move in second]
    return same_kinds and sum(a != b for a, b in zip(*words, strict=True)) == 1


def prove(solver: Solver, view: View) -> list[Line]:
    """Return the position's solutions for the first turn: a single one, or two that are `alike`.

    Return [] if it makes no fair puzzle: it has no solution, too many, or one that depends on luck or a Raid.
    """
    found: list[Line] = []
    for line, sure in solver.first_turns(view):
        if not sure or len(found) == 2 or (found and not alike(found[0], line)):
            return []
        found.append(line)
    return sorted(found, key=str)

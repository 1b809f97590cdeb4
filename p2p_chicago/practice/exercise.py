"""Runs a lesson, a puzzle or a practice game: one player against the computer, with no network or signing."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from copy import copy
from functools import partial
from typing import Protocol, TypeVar

import trio
from msgspec import Struct

from p2p_chicago.bots import strategies
from p2p_chicago.bots.bot import open_bot
from p2p_chicago.bots.hint_reasons import reason_for
from p2p_chicago.bots.hints_and_analysis import Hint, hint
from p2p_chicago.errors import sole_error
from p2p_chicago.practice.solver import Goal, Solver, Take, Win
from p2p_chicago.rules import (
    Game,
    Move,
    Place,
    Recap,
    Son,
    Trick,
    View,
)
from p2p_chicago.rules.ruleset import RACKET_VALUES
from p2p_chicago.session.events import Event, Intent, Leave, SessionResult, Updated
from p2p_chicago.text import Text, dollars

T = TypeVar("T")


class Exercise(Struct, frozen=True, kw_only=True):
    title: Text
    task: Text
    game: Game
    you: Son
    #: The yes/no question asked once the exercise is completed, such as "Next lesson?".
    question: Text
    #: What the player must achieve. A move that lets the opponent prevent it is shown failing, then undone.
    #: With None, the game is simply played to its end.
    goal: Goal | None = None
    #: The computer opponent's level of difficulty. It is used only when `goal` is None.
    level: str = "normal"
    #: A lesson's advice for the first move. It is shown as the hint, and after a wrong first move.
    advice: Text | None = None
    #: The message shown to the player once the goal is reached.
    praise: Text | None = None
    #: Lines that explain the board symbols which this lesson introduces.
    legend: tuple[Text, ...] = ()

    @property
    def is_lesson(self) -> bool:
        return self.advice is not None


class Posed(Struct, frozen=True):
    """An event: show this position afresh, at the start of an exercise or after a move is undone."""

    view: View


class MoveRefused(Struct, frozen=True):
    """An event: after the player's move the goal is no longer certain.

    The move is shown failing, then undone.
    """

    move: Move
    why: tuple[Text, ...]


class Completed(Struct, frozen=True):
    """An event: the exercise's goal is reached or, if it has no goal, its game is over."""

    recap: Recap


ExerciseEvent = Posed | MoveRefused | Completed


class ExercisePlayer(Protocol):
    """The person doing an exercise, who is told its events and is asked for moves and answers."""

    def notify(self, event: Event | ExerciseEvent) -> None: ...

    async def choose(self, view: View) -> Move: ...

    async def try_again(self) -> None:
        """Return once the player has seen why their wrong move misses the exercise's goal."""

    async def go_on(self, question: Text) -> bool: ...

    async def next_intent(self) -> Intent: ...


def defend(view: View) -> Move:
    """The computer's move in a lesson or puzzle.

    The seed is fixed, so a position always gets the same move.
    """
    return strategies.decide("normal", view, seed=0)


class Attempt:
    """One run through an exercise, from its first position until the player completes or leaves it."""

    def __init__(self, exercise: Exercise, on_completed: Callable[[], None] = lambda: None) -> None:
        self.exercise = exercise
        self._on_completed = on_completed
        self._game = copy(exercise.game)
        self._start = exercise.game.view(exercise.you)
        self._solver = Solver(self._start, exercise.goal) if exercise.goal else None
        #: The game as it stood before each choice that the player has made.
        self._earlier: list[Game] = []
        self._playing = trio.CancelScope()
        #: Whether the player said yes to the exercise's closing question, such as "Next lesson?".
        self.goes_on = False

    @property
    def can_undo(self) -> bool:
        """Whether the player can undo a move. Lessons and puzzles offer no undo: they undo wrong moves."""
        return self._solver is None and bool(self._earlier)

    def undo(self) -> None:
        """Restore the game to just before the last move that the player chose."""
        self._game = self._earlier.pop()
        self._playing.cancel()

    async def hint(self, view: View) -> Hint:
        if (solver := self._solver) is None:
            return await hint(view)
        move = await _think(lambda: next(solver.ways(view)))
        if advice := self._advice(view):
            return Hint(move, *advice)
        if not isinstance(move, Trick):
            return Hint(move, reason_for(view, move))
        tile, *_others = await _think(partial(solver.tiles_after, view, move))
        assert isinstance(tile, Place)
        return Hint(move, reason_for(view, move, tile.corner))

    async def run(self, player: ExercisePlayer, pause: float) -> SessionResult:
        """Play until the player leaves, or answers the closing question, such as "Next lesson?".

        The computer waits `pause` seconds before each of its moves.
        """

        async def defender(view: View) -> Move:
            return await _think(partial(defend, view))

        async def play() -> None:
            async with AsyncExitStack() as stack:
                bot = None if self._solver else await stack.enter_async_context(open_bot(self.exercise.level))
                while not nursery.cancel_scope.cancel_called:
                    with trio.CancelScope() as self._playing:
                        await self._play(player, bot.choose if bot else defender, pause)
                        self.goes_on = await player.go_on(self.exercise.question)
                        nursery.cancel_scope.cancel()

        with sole_error():
            async with trio.open_nursery() as nursery:
                nursery.start_soon(play)
                while not isinstance(await player.next_intent(), Leave):
                    pass
                nursery.cancel_scope.cancel()
        return SessionResult("finished" if self._completed() else "unfinished", None)

    def _completed(self) -> bool:
        if self._solver is None:
            return self._game.over
        return bool(self._earlier and self._solver.verdict(self._game.position))

    async def _play(
        self, player: ExercisePlayer, opponent: Callable[[View], Awaitable[Move]], pause: float
    ) -> None:
        game = self._game
        you = self.exercise.you
        player.notify(Posed(game.view(you)))
        while not self._completed():
            view = game.view()
            if view.you != you:
                await trio.sleep(pause)
                move = await opponent(view)
            else:
                move = await player.choose(view)
                if views := await _think(partial(self._refutation, view, move)):
                    player.notify(MoveRefused(move, (*self._failure(views[-1]), *self._advice(view))))
                    await self._play_out(player, views, pause)
                    await player.try_again()
                    player.notify(Posed(view))
                    continue
                if len(view.legal_moves()) > 1 or not self._earlier:
                    self._earlier.append(copy(game))
            game.play(move)
            player.notify(Updated(game.view(you)))
        self._on_completed()
        player.notify(Completed(game.recap()))

    async def _play_out(self, player: ExercisePlayer, views: list[View], pause: float) -> None:
        for step, view in enumerate(views):
            await trio.sleep(pause if step else 0)
            player.notify(Updated(view))

    def _advice(self, view: View) -> tuple[Text, ...]:
        return (self.exercise.advice,) if self.exercise.advice and view == self._start else ()

    def _refutation(self, view: View, move: Move) -> list[View]:
        if self._solver is None or self._solver.works(view, move):
            return []
        return self._solver.refutation(view, move, self._best_try)

    def _best_try(self, view: View) -> Move:
        """The best move left to the player, made for them while we show how their wrong move fails."""
        if not isinstance(goal := self.exercise.goal, Take):
            return defend(view)
        amounts = reversed(range(0, goal.amount, RACKET_VALUES[0]))
        return next(move for amount in amounts for move in Solver(self._start, Take(amount)).ways(view))

    def _failure(self, end: View) -> tuple[Text, ...]:
        match self.exercise.goal:
            case Take() if taken := end.position.money[end.you] - self._start.position.money[end.you]:
                return (Text("That way, you take only {money}.", money=dollars(taken)),)
            case Take():
                return (Text("That way, you take nothing."),)
            case Win():
                return (Text("That way, it can end like this, and you do not win."),)
        return ()


async def _think(work: Callable[[], T]) -> T:
    """Do `work` in a thread, so that the screen still answers meanwhile."""
    return await trio.to_thread.run_sync(work, abandon_on_cancel=True)

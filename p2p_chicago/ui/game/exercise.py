"""The game controller of a lesson, a puzzle or practice."""

from typing import Protocol

from p2p_chicago.bots.hints_and_analysis import Hint
from p2p_chicago.practice.exercise import Attempt, ExerciseEvent, Posed
from p2p_chicago.rules import View
from p2p_chicago.session.events import Event
from p2p_chicago.text import Text
from p2p_chicago.ui.frontend import GameOptions
from p2p_chicago.ui.game.controller import GameClient, GameController
from p2p_chicago.ui.game.session_view import SessionView
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.wording.exercises import perspective_of


class ExerciseClient(GameClient, Protocol):
    def show_exercise(self, event: ExerciseEvent) -> None: ...

    async def show_failure(self) -> None:
        """Return once the player has seen why their wrong move misses the exercise's goal."""


class ExerciseController(GameController):
    is_exercise = True

    def __init__(self, session_view: SessionView, preferences: Preferences, attempt: Attempt) -> None:
        super().__init__(session_view, preferences, GameOptions(against_computer=True))
        self.exercise = attempt.exercise
        self._attempt = attempt
        self._answered = False
        session_view.perspective = perspective_of(self.exercise, preferences.name, session_view.longest_name)

    async def attempt(self, client: ExerciseClient, pause: float) -> None:
        """Run the exercise in `client`. The computer waits `pause` seconds before each of its moves."""
        self._exercise_client = client
        await self.run(lambda _player: self._attempt.run(self, pause), client)

    def notify(self, event: Event | ExerciseEvent) -> None:
        if isinstance(event, Posed):
            self.session_view.view = event.view
        if isinstance(event, ExerciseEvent):
            self._exercise_client.show_exercise(event)
        else:
            super().notify(event)

    async def try_again(self) -> None:
        await self._exercise_client.show_failure()

    async def go_on(self, question: Text) -> bool:
        return await self.confirm(question)

    @property
    def leaving(self) -> bool:
        """Whether the exercise is ending: the player quit, or answered its closing yes/no question."""
        return self._answered or super().leaving

    @property
    def can_undo(self) -> bool:
        return self._attempt.can_undo

    async def _advise(self, view: View) -> Hint:
        return await self._attempt.hint(view)

    def _undo(self) -> None:
        # Drop the pending move and question now, so that a script's next line waits for the restored
        # position.
        self._turn = None
        self._question = None
        self._attempt.undo()

    def _answer(self, yes: bool) -> None:
        self._answered = True
        super()._answer(yes)

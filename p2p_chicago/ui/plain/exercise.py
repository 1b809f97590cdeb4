"""A lesson, a puzzle or practice, line by line."""

from msgspec.structs import replace

from p2p_chicago.bots.advice import Hint
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.practice.exercise import Attempt, Completed, ExerciseEvent, MoveRefused, Posed
from p2p_chicago.rules import View
from p2p_chicago.session.events import Event
from p2p_chicago.text import LONGEST_NAME, Text
from p2p_chicago.ui.commands import Situation
from p2p_chicago.ui.plain.keyboard import Keyboard
from p2p_chicago.ui.plain.player import PlainPlayer
from p2p_chicago.ui.plain.style import style_for
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.printer import Printer
from p2p_chicago.ui.wording import guide
from p2p_chicago.ui.wording.exercises import perspective_of, tell_completed, tell_refused


class PlainExercisePlayer(PlainPlayer):
    def __init__(
        self, keyboard: Keyboard, printer: Printer, preferences: Preferences, attempt: Attempt
    ) -> None:
        super().__init__(keyboard, printer, preferences, hints=True)
        self._attempt, self._exercise = attempt, attempt.exercise
        self._session_view.perspective = perspective_of(self._exercise, preferences.name, LONGEST_NAME)
        #: What to say before the next question, in place of all that a new turn brings.
        self._before_asking: list[str] | None = None
        #: The wrong move that is being played out.
        self._refused: MoveRefused | None = None

    async def attempt(self) -> None:
        self._write("", tr(self._exercise.title))
        await self.run(lambda _player: self._attempt.run(self, pause=0))

    def notify(self, event: Event | ExerciseEvent) -> None:
        style, perspective = style_for(self._printer), self._session_view.perspective
        match event:
            case Posed(view) if self._refused:
                self._printer.start_from(view)
                self._before_asking, self._refused = [tell_refused(self._refused), _("Try again.")], None
            case Posed(view):
                self._printer.start_from(view)
                self._write(*style.posed(perspective, view))
                if not self._printer.spoken:
                    self._write(*map(tr, self._exercise.legend))
                self._paragraph(tr(self._exercise.task))
                self._before_asking = [] if view.position.actor == view.you else None
            case MoveRefused():
                self._refused = event
            case Completed(recap):
                self._printer.tell_the_rest()
                self._paragraph(tell_completed(self._exercise, perspective, recap))
            case _:
                super().notify(event)

    def _paragraph(self, text: str) -> None:
        self._write("", *style_for(self._printer).printed([guide.passage(text)]))

    def _decision(self, view: View) -> list[str]:
        lines, self._before_asking = self._before_asking, None
        return super()._decision(view) if lines is None else [*lines, super()._decision(view)[-1]]

    async def try_again(self) -> None:
        """What is printed stays, so nothing is asked."""
        self._printer.tell_the_rest()

    async def go_on(self, question: Text) -> bool:
        return await self._yes_or_no(tr(question))

    def _situation(self) -> Situation:
        return replace(super()._situation(), exercise=True, can_undo=self._attempt.can_undo)

    def _is_time_for(self, command: str | None) -> bool:
        """Even a script's `quit` waits, since its last move has yet to be judged."""
        return self._needs_a_line()

    async def _advise(self, view: View) -> Hint:
        return await self._attempt.hint(view)

    async def _obey(self, command: str, rest: str) -> None:
        if command == "undo":
            self._turn = self._question = None  # at once, so that a script's next line waits
            self._attempt.undo()
        else:
            if command in ("yes", "no"):
                self._intents.leaving = True  # either answer ends the attempt: the next line is not ours
            await super()._obey(command, rest)

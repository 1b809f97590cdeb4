"""Playing a lesson, a puzzle or a practice game in `--plain` mode."""

from p2p_chicago.language.i18n import _, tr
from p2p_chicago.practice.exercise import Completed, ExerciseEvent, MoveRefused, Posed
from p2p_chicago.rules import View
from p2p_chicago.ui.game.exercise import ExerciseController
from p2p_chicago.ui.plain.client import PlainClient
from p2p_chicago.ui.plain.keyboard import Keyboard
from p2p_chicago.ui.plain.style import style_for
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.wording import rules_guide
from p2p_chicago.ui.wording.exercises import tell_completed, tell_refused


class PlainExerciseClient(PlainClient):
    def __init__(self, keyboard: Keyboard, printer: Printer, game: ExerciseController) -> None:
        super().__init__(keyboard, printer, game)
        self._attempt = game.attempt
        self._exercise = game.exercise
        #: Lines to print before the next prompt for a move, in place of the usual board and tips.
        self._before_asking: list[str] | None = None
        #: The player's wrong move, while we show how it misses the exercise's goal.
        self._refused: MoveRefused | None = None

    async def attempt(self) -> None:
        self._write("", tr(self._exercise.title))
        await self._reading_while(lambda: self._attempt(self, pause=0))

    def show_exercise(self, event: ExerciseEvent) -> None:
        style = style_for(self._printer)
        perspective = self._session_view.perspective
        match event:
            case Posed(view) if self._refused:
                self._printer.start_from(view)
                self._before_asking = [tell_refused(self._refused), _("Try again.")]
                self._refused = None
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

    def _paragraph(self, text: str) -> None:
        self._write("", *style_for(self._printer).printed([rules_guide.passage(text)]))

    def _decision(self, view: View) -> list[str]:
        lines = self._before_asking
        self._before_asking = None
        return super()._decision(view) if lines is None else [*lines, super()._decision(view)[-1]]

    async def show_failure(self) -> None:
        """Print the last moves that show a wrong move failing. They stay on screen, so do not pause."""
        self._printer.tell_the_rest()

    def _is_time_for(self, command: str | None) -> bool:
        """Whether a script's next command may run: only when a move or an answer is being asked for.

        Even `quit` waits, so that the script is told whether its last move was right.
        """
        return self._needs_a_line()

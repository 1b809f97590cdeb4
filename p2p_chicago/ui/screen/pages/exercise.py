"""The page for a lesson, a puzzle or practice: the game's board with instructions beside it."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

from p2p_chicago.language.i18n import _, tr
from p2p_chicago.practice.exercise import Completed, ExerciseEvent, MoveRefused, Posed
from p2p_chicago.rules import View
from p2p_chicago.session.events import Event
from p2p_chicago.text import Text
from p2p_chicago.ui.game.exercise import ExerciseController
from p2p_chicago.ui.game.pending import YesNo
from p2p_chicago.ui.game.session_runner import Future
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.screen.context import ScreenContext
from p2p_chicago.ui.screen.draw.board import Marks
from p2p_chicago.ui.screen.draw.hand import draw_hand
from p2p_chicago.ui.screen.draw.panels import Panels, recent
from p2p_chicago.ui.screen.pages.game import GamePage
from p2p_chicago.ui.screen.pages.help import draw_legend
from p2p_chicago.ui.screen.toolkit.canvas import Canvas
from p2p_chicago.ui.screen.toolkit.dialogs import draw_bar
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.wording.exercises import tell_completed, tell_refused
from p2p_chicago.ui.wording.moves import tell_played

#: Seconds to pause before each of the opponent's moves, so that the player can follow them.
_PAUSE = 0.6


class ExercisePage(GamePage):
    def __init__(self, stack: PageStack, game: ExerciseController) -> None:
        super().__init__(ScreenContext(stack, game))
        self._attempt = game.attempt
        self._exercise = game.exercise
        self._conclusion = ""
        self._task_area: Canvas | None = None
        #: The yes-or-no question shown once the exercise is over, such as "Next lesson?" or "Another
        #: puzzle?". None while no such question is on screen.
        self._question: str | None = None
        #: The player's wrong answer, while the board shows what that move leads to.
        self._refused: MoveRefused | None = None
        #: After a wrong answer, the exercise waits on this until the player picks "Try again" or types.
        self._seen: Future[None] | None = None

    async def run(self) -> None:
        with self.stack.showing(self):
            await self._attempt(self, _PAUSE)

    def vanish(self) -> None:
        self.game.leave()  # Stop the exercise: this page also closes when a page beneath it is closed.

    def show(self, event: Event, told: list[Sentence]) -> None:
        self.context.record(event, told)
        self.stack.refresh()

    def show_exercise(self, event: ExerciseEvent) -> None:
        match event:
            case Posed(view):
                self._refused = None
                self.context.log = [
                    Sentence(text, son or "plain")
                    for played in view.history
                    for son, text in tell_played(self.session_view.perspective, played)
                ]
                self.context.fresh = 0
            case MoveRefused():
                self._refused = event
                self.context.fresh = 0
            case Completed(recap):
                self._conclusion = tell_completed(self._exercise, self.session_view.perspective, recap)
        self.stack.refresh()

    def appear(self) -> None:
        super().appear()
        # Previewing a move that the player has not chosen could contradict the lesson's instructions.
        if self.decision and self._exercise.is_lesson:
            self.decision.previews_at_once = False

    async def show_failure(self) -> None:
        self._seen = Future()
        self.appear()
        self.stack.refresh()
        try:
            await self._seen.wait()
        finally:
            self._seen = None

    @contextmanager
    def showing_question(self, question: YesNo) -> Iterator[None]:
        assert isinstance(question.subject, Text)
        self._question = tr(question.subject)
        self.cursor = None
        self.appear()
        try:
            yield
        finally:
            self._question = None

    def options(self) -> Sequence[Hashable]:
        if self._seen:
            return ("again",)
        return ("yes", "no") if self._question else super().options()

    def pick(self, option: Hashable) -> None:
        if self._seen:
            self._seen.give(None)
        elif self._question:
            self.run_command(str(option))
        else:
            super().pick(option)

    def click(self, option: Hashable) -> None:
        if not self.decision and option in self.options():
            self.pick(option)
        else:
            super().click(option)

    def press(self, key: str) -> None:
        # Typing a move after a wrong answer counts as "Try again".
        if self._seen and len(key) == 1 and key.isalnum():
            self._seen.give(None)
        super().press(key)

    def keys(self) -> list[tuple[str, str, str]]:
        keys = super().keys()
        if self._exercise.is_lesson:  # A lesson has no hidden tiles or cards for Tab to show.
            keys = [key for key in keys if key[0] != "tab"]
        return keys

    def placeholder(self) -> str:
        return _("type a move") if self.decision else ""

    def draw_top(self, canvas: Canvas) -> None:
        draw_bar(canvas, tr(self._exercise.title), ("", "" if self._exercise.goal else _("not counted")))

    def draw_side(self, canvas: Canvas) -> None:
        if self._exercise.goal is None or self._refused or self._question:
            super().draw_side(canvas)
        else:
            self._task_area = canvas

    def _draw_task(self, canvas: Canvas) -> None:
        canvas.fill("")
        below = canvas.area(0, canvas.paragraph(0, tr(self._exercise.task), "gold") + 1)
        if self._exercise.is_lesson:
            draw_legend(below, [*map(tr, self._exercise.legend)])
        elif below.height > 2:
            super().draw_side(below)

    def draw(self, canvas: Canvas) -> None:
        view = self.session_view.view
        if view and self._question:
            self._draw_question(canvas, view, self._question)
        elif view and self._refused:
            self._draw_refusal(canvas, view, self._refused)
        else:
            super().draw(canvas)
        if self._task_area:  # Draw the instructions last, because long advice can overflow into their area.
            self._draw_task(self._task_area)
            self._task_area = None

    def _draw_board(self, canvas: Canvas, view: View) -> Panels:
        panels = self.draw_common(canvas, view.position)
        panels.district(view.position, Marks(recent=recent(view.history, view.you)))
        if view.hand:
            draw_hand(self, panels.hand, view, None)
        return panels

    def _draw_refusal(self, canvas: Canvas, view: View, refused: MoveRefused) -> None:
        panels = self._draw_board(canvas, view)
        x = panels.headline(("button", _("NOT THAT")), "")
        if self._seen:
            self.button(panels.prompt, x, 0, "again", _("Try again"))
            panels.advise(self.remark, ("warning", tell_refused(refused)))

    def _draw_question(self, canvas: Canvas, view: View, question: str) -> None:
        panels = self._draw_board(canvas, view)
        x = panels.headline(("call", _("WELL DONE") if self._exercise.goal else _("OVER")), question)
        for option, label in (("yes", _("Yes")), ("no", _("No"))):
            x = self.button(panels.prompt, x, 0, option, label)
        panels.advise(self.remark, ("good", self._conclusion))

"""A session on the full screen."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.session.events import (
    AcceptRules,
    AdmitKnown,
    AgreeToCallOff,
    Began,
    BoardCleared,
    CheckPhrase,
    Decided,
    Ended,
    Event,
    LinkChanged,
    Met,
    NewGame,
    Notice,
    Question,
    RematchOffered,
    StateChanged,
)
from p2p_chicago.text import Text
from p2p_chicago.ui.frontend import Departure
from p2p_chicago.ui.game.controller import GameController
from p2p_chicago.ui.game.pending import Turn, YesNo
from p2p_chicago.ui.game.session_runner import SessionRunner
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.screen.context import ScreenContext
from p2p_chicago.ui.screen.pages.game import GamePage
from p2p_chicago.ui.screen.pages.result import ResultPage
from p2p_chicago.ui.screen.pages.waiting import InvitePage, WaitingPage
from p2p_chicago.ui.screen.toolkit.dialogs import MessagePage, YesOrNo
from p2p_chicago.ui.screen.toolkit.page import Page
from p2p_chicago.ui.screen.toolkit.page_stack import CallBack, PageStack
from p2p_chicago.ui.wording.questions import tell_question
from p2p_chicago.ui.wording.results import tell_cheating, tell_decided, tell_result

#: Seconds that a player who is pressing keys needs to notice a banner and stop: a few reaction times.
_NOTICING_SECONDS = 1.5


class _SessionQuestion(YesOrNo):
    """A question that Esc does not answer, because the friend would take it as a refusal."""

    def back(self) -> None:
        self.stack.warning = _("Choose Yes or No.")

    def escape_key(self) -> tuple[str, str, str]:
        return "", "Ctrl-C", _("leave")


class ScreenClient:
    """The `GameClient` of the full screen. It keeps the right page in front, and calls the player back."""

    def __init__(self, stack: PageStack, game: GameController) -> None:
        self._stack = stack
        self._game = game
        self._session_view = game.session_view
        self._context = ScreenContext(stack, game)
        self._waiting_page = WaitingPage(self._context, can_adjust=game.options.can_change_table)
        self._game_page = GamePage(self._context)
        self._page: Page = self._waiting_page
        #: The last warning that came while another page was in front, and when it came.
        self._missed = ""
        self._missed_at = 0.0
        #: The state of the link at the last event.
        self._link = self._session_view.link
        self.only_move_seconds = self._game_page.only_move_seconds
        #: What to leave on the terminal.
        self.exit_lines: list[str] = []

    async def run(self, run_session: SessionRunner) -> Departure:
        """Run a session. If it stops a game short, say why until a key is pressed."""
        stack = self._stack
        outer = stack.on_interrupt
        stack.on_interrupt = self._game.leave
        stack.open(self._page)
        stack.call_back = CallBack(lambda: self._page, self._banner, self._forget_missed)
        clock = trio.CancelScope()
        stack.start(partial(self._repaint_each_minute, clock))
        try:
            departure = await self._game.run(run_session, self)
        except ChicagoError as error:
            if self._session_view.unfinished:
                await self._tell([tr(error.text)])
            raise
        else:
            if self._session_view.cheated:
                self.exit_lines = tell_cheating(self._session_view.cheated)
                await self._tell(self.exit_lines)
            return departure
        finally:
            clock.cancel()
            stack.on_interrupt = outer
            stack.cue = ""
            stack.call_back = None
            stack.close(self._page)

    async def _repaint_each_minute(self, scope: trio.CancelScope) -> None:
        """Repaint when the opponent's thinking time, which is shown in whole minutes, goes up."""
        with scope:
            while True:
                await trio.sleep(60 - self._session_view.thinking_seconds % 60)
                self._stack.refresh()

    async def _tell(self, lines: list[str]) -> None:
        self._stack.call_back = None
        if not self._stack.interrupted:
            message = MessagePage(
                self._stack, _("The game has stopped"), [Sentence(line, "warning") for line in lines]
            )
            self._context.alert(message.title)
            self._stack.on_interrupt = message.back
            await message.ask()

    def _switch_to(self, page: Page) -> None:
        if self._context.solving:
            self._stack.replace(self._page, page)
        else:
            self._stack.close(self._page)
            self._stack.open(page)
        self._page = page

    def _banner(self) -> str:
        """The banner for a player on another page.

        It is worked out at each paint, so it goes with its cause.
        """
        context = self._context
        session_view = self._session_view
        if isinstance(self._stack.top, _SessionQuestion):  # Esc must not close a question.
            return ""
        if context.solving and not session_view.alone and session_view.link in ("online", "quiet"):
            return _("{name} is here. Esc goes to the table.", name=session_view.opponent)
        if self._missed in context.unread_warnings:
            return _("{warning} Esc goes to the table.", warning=self._missed)
        return ""

    def _forget_missed(self) -> None:
        """Take the warning away at a key, since it covers part of the page. The game's page still shows it.

        The game's page still shows it.
        """
        if self._stack.now() - self._missed_at > _NOTICING_SECONDS:
            self._missed = ""

    def show(self, event: Event, told: list[Sentence]) -> None:
        context = self._context
        if isinstance(event, Began) and self._page is not self._waiting_page:
            context.log = []
        before = self._link
        self._link = self._session_view.link
        context.record(event, told)
        here = _("{name} is here", name=self._session_view.opponent)
        match event:
            case Met() if self._page is self._waiting_page:
                context.unread_warnings = []  # Warnings from the wait no longer hold.
                context.alert(here)
            case StateChanged(link="online") if before in ("left", "away") or (
                context.solving and before == "offline"
            ):
                context.alert(self._stack.cue)
                if isinstance(self._stack.top, InvitePage):
                    self._stack.top.back()
            case Began():
                self._game_page = GamePage(context)
                self._switch_to(self._game_page)
                self._stack.cue = ""
            case BoardCleared():
                context.log = []
                self.exit_lines = []
                self._switch_to(self._waiting_page)
            case Ended():
                self.exit_lines = tell_result(event)
                self._switch_to(ResultPage(context, event))
                context.alert(_("Game over"))
            case Decided():
                self.exit_lines = [tell_decided(event)]
                if self._session_view.resigned:
                    self._page.ignore_enter()  # An Enter meant for a move would now press Leave.
                    context.alert(_("Game over"))
            case LinkChanged("left" | "offline") if self._stack.cue in (_("Rematch?"), here):
                self._stack.cue = ""
            case Notice(warning=True) if self._stack.top is not self._page:
                self._missed = told[0].text
                self._missed_at = self._stack.now()
            case RematchOffered(mine=False):
                context.alert(_("Rematch?"))
        self._stack.refresh()

    @contextmanager
    def showing_turn(self, turn: Turn) -> Iterator[None]:
        view = turn.view
        follows_own_move = (
            bool(view.history) and view.history[-1].by == view.you and view.position.phase == "place"
        )
        if not turn.only_move:
            self._context.alert(_("Your turn"), ring=not follows_own_move)
        try:
            with self._game_page.showing_turn(turn):
                yield
        finally:
            if self._session_view.playing and not self._game.turn:
                self._stack.cue = ""

    @contextmanager
    def showing_question(self, question: YesNo) -> Iterator[None]:
        subject = question.subject
        assert not isinstance(subject, Text)
        self._context.alert(_("A question"))
        page = self._question_page(subject)
        page.answer = lambda yes: question.give(bool(yes))
        try:
            with self._stack.showing(page):
                yield
        finally:
            self._stack.cue = ""
            if isinstance(subject, AcceptRules | AdmitKnown | NewGame):
                self._context.unread_warnings = []

    def _question_page(self, question: Question) -> _SessionQuestion:
        """The page for a question.

        It hides the log and the result, so it repeats what they have just told.
        """
        text, asked = tell_question(question)
        warnings = question.warnings if isinstance(question, AcceptRules | AdmitKnown | NewGame) else ()
        text = [*(Sentence(tr(warning), "warning") for warning in warnings), *text]
        if isinstance(question, NewGame):
            text = [*(Sentence(line) for line in self.exit_lines[:1]), *text]
        default = not (warnings or isinstance(question, CheckPhrase | AgreeToCallOff))
        title = _("Call off") if isinstance(question, AgreeToCallOff) else _("Before the game")
        page = _SessionQuestion(self._stack, title, text, asked, default=default)
        page.chat = self._context.chat
        return page

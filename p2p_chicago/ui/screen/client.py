"""Shows a sitting with one opponent on the full screen, from the first wait to the last result."""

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

#: Seconds for which key presses do not dismiss a warning banner, so that a player who is typing has time to
#: notice it. This is a few human reaction times.
_NOTICING_SECONDS = 1.5


class _SessionQuestion(YesOrNo):
    """A yes-or-no question that Esc cannot close, because closing it would send the friend a refusal."""

    def back(self) -> None:
        self.stack.warning = _("Choose Yes or No.")

    def escape_key(self) -> tuple[str, str, str]:
        return "", "Ctrl-C", _("leave")


class ScreenClient:
    """The `GameClient` of the full screen.

    It shows the waiting, game or result page as events arrive, and alerts a player who is looking elsewhere.
    """

    def __init__(self, stack: PageStack, game: GameController) -> None:
        self._stack = stack
        self._game = game
        self._session_view = game.session_view
        self._context = ScreenContext(stack, game)
        self._waiting_page = WaitingPage(self._context, can_adjust=game.options.can_change_table)
        self._game_page = GamePage(self._context)
        self._page: Page = self._waiting_page
        #: The last warning that arrived while another page (help, say) covered `_page`, and its time.
        self._missed = ""
        self._missed_at = 0.0
        #: The state of the connection to the opponent ("online", "away"...) at the previous event.
        self._link = self._session_view.link
        self.only_move_seconds = self._game_page.only_move_seconds
        #: The lines to print once the full screen has closed, such as the game's result.
        self.exit_lines: list[str] = []

    async def run(self, run_session: SessionRunner) -> Departure:
        """Play until the player leaves. If an error or cheating stops a game, say why and wait for a key."""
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
        """Repaint once a minute, because the screen shows the opponent's thinking time in minutes."""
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
        """The banner that calls a player on another page (a puzzle, say) back to the game, or "".

        The text is worked out at each repaint, so the banner disappears as soon as it no longer applies.
        """
        context = self._context
        session_view = self._session_view
        # Under a banner, Esc would close the question unanswered.
        if isinstance(self._stack.top, _SessionQuestion):
            return ""
        if context.solving and not session_view.alone and session_view.link in ("online", "quiet"):
            return _("{name} is here. Esc goes to the table.", name=session_view.opponent)
        if self._missed in context.unread_warnings:
            return _("{warning} Esc goes to the table.", warning=self._missed)
        return ""

    def _forget_missed(self) -> None:
        """Dismiss the warning banner at a key press, since the banner covers part of the page.

        The warning can still be read on the game's page.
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
                # The opponent has come, so warnings about the wait are out of date.
                context.unread_warnings = []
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
                    # A Leave button has just replaced the prompt, and an Enter meant for a move must not
                    # press it.
                    self._page.ignore_enter()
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
        """Build the yes-or-no page for `question`.

        That page covers the log and the result, so it repeats the question's warnings and, before a new game,
        the last game's result.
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

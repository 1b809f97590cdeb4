"""A person at the full screen, as a session sees them."""

from functools import partial

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.rules import Move, View
from p2p_chicago.session.events import (
    AcceptRules,
    AdmitKnown,
    Began,
    CheckPhrase,
    Decided,
    Ended,
    Event,
    Intent,
    LinkChanged,
    Met,
    NewGame,
    Question,
    RematchOffered,
    SessionResult,
    StateChanged,
)
from p2p_chicago.ui.intents import SessionRunner
from p2p_chicago.ui.only_move import only_move
from p2p_chicago.ui.screen.context import ScreenContext
from p2p_chicago.ui.screen.pages.game import GamePage
from p2p_chicago.ui.screen.pages.result import ResultPage
from p2p_chicago.ui.screen.pages.waiting import InvitePage, WaitingPage
from p2p_chicago.ui.screen.toolkit.dialogs import MessagePage, YesOrNo
from p2p_chicago.ui.screen.toolkit.page import Page
from p2p_chicago.ui.session_view import Sentence
from p2p_chicago.ui.wording.questions import tell_question
from p2p_chicago.ui.wording.results import tell_cheating, tell_decided, tell_result


class _SessionQuestion(YesOrNo):
    """There is no page to go back to, and the friend would hear a no. So Esc answers nothing."""

    def back(self) -> None:
        self.stack.warning = _("Choose Yes or No.")

    def escape_key(self) -> tuple[str, str, str]:
        return "", "Ctrl-C", _("leave")


class ScreenPlayer:
    def __init__(self, context: ScreenContext, *, adjustable: bool = False) -> None:
        self._context, self._stack, self._session_view = context, context.stack, context.session_view
        self._waiting_page, self._game_page = (
            WaitingPage(context, self._adjust if adjustable else None),
            GamePage(context),
        )
        self._page: Page = self._waiting_page
        #: What to leave on the terminal.
        self.exit_lines: list[str] = []
        #: Whether the host left only to change the rules or routes.
        self.adjusting = False

    def _adjust(self) -> None:
        self.adjusting = True
        self._context.intents.leave()

    async def run(self, run_session: SessionRunner) -> SessionResult:
        """Run a session. If it stops a game short, say why until a key is pressed."""
        stack, context = self._stack, self._context
        outer, stack.on_interrupt = stack.on_interrupt, context.intents.leave
        stack.open(self._page)
        clock = trio.CancelScope()
        stack.start(partial(self._repaint_each_minute, clock))
        try:
            result = await context.intents.run(run_session, self, self._session_view)
        except ChicagoError as error:
            if self._session_view.unfinished:
                await self._tell([tr(error.text)])
            raise
        else:
            if self._session_view.cheated:
                self.exit_lines = tell_cheating(self._session_view.cheated)
                await self._tell(self.exit_lines)
            return result
        finally:
            clock.cancel()
            stack.on_interrupt, stack.cue, stack.call_back = outer, "", None
            stack.close(self._page)

    async def _repaint_each_minute(self, scope: trio.CancelScope) -> None:
        """In step with the opponent's thinking time, which is shown in whole minutes."""
        with scope:
            while True:
                await trio.sleep(60 - self._session_view.thinking_seconds % 60)
                self._stack.refresh()

    async def _tell(self, lines: list[str]) -> None:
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

    def _call_back_from_puzzles(self) -> None:
        call = _("{name} is here. Esc goes to the table.", name=self._session_view.opponent)
        asking = isinstance(self._stack.top, _SessionQuestion)  # Esc would close it, unanswered
        wanted = self._context.solving and not (self._session_view.alone or asking)
        self._stack.call_back = (self._page, call) if wanted else None

    def notify(self, event: Event) -> None:
        context = self._context
        if isinstance(event, Began) and self._session_view.began:
            context.log = []
        before = self._session_view.link
        context.record(event)
        match event:
            case Met(name) if self._page is self._waiting_page:
                context.unread_warnings = []  # they were about others, or about reaching this one
                context.alert(_("{name} is here", name=name))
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
            case Ended():
                self.exit_lines = tell_result(event)
                self._switch_to(ResultPage(context, event))
                context.alert(_("Game over"))
            case Decided():
                self.exit_lines = [tell_decided(event)]
                if self._session_view.resigned:
                    self._page.ignore_enter()  # it would now leave
                    context.alert(_("Game over"))
            case LinkChanged("left") if self._stack.cue == _("Rematch?"):
                self._stack.cue = ""
            case RematchOffered(mine=False):
                context.alert(_("Rematch?"))
        self._call_back_from_puzzles()
        self._stack.refresh()

    async def choose(self, view: View) -> Move:
        follows_own_move = (
            bool(view.history) and view.history[-1].by == view.you and view.position.phase == "place"
        )
        if not only_move(view, against_computer=self._session_view.against_computer):
            self._context.alert(_("Your turn"), ring=not follows_own_move)
        try:
            return await self._game_page.choose(view)
        finally:
            if self._session_view.playing:
                self._stack.cue = ""

    async def confirm(self, question: Question) -> bool:
        text, asked = tell_question(question)
        self._context.alert(_("A question"))
        self._stack.call_back = None
        try:
            # This page hides the log, where they were told.
            warnings = question.warnings if isinstance(question, AcceptRules | AdmitKnown | NewGame) else ()
            text = [*(Sentence(tr(warning), "warning") for warning in warnings), *text]
            if isinstance(question, NewGame) and not question.instead:  # the result may be news too
                text = [*(Sentence(line) for line in self.exit_lines[:1]), *text]
            default = not (warnings or isinstance(question, CheckPhrase))
            page = _SessionQuestion(self._stack, _("Before the game"), text, asked, default=default)
            page.chat = self._context.chat
            return bool(await page.ask())
        finally:
            self._stack.cue = ""
            self._call_back_from_puzzles()
            if isinstance(question, AcceptRules | AdmitKnown | NewGame):
                self._context.unread_warnings = []

    async def next_intent(self) -> Intent:
        return await self._context.intents.next()

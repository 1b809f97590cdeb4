"""What lasts through a session, whichever page is in front."""

from functools import partial

from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.session.events import Ended, Event, LinkChanged, Listening, Met, Notice, Said, Updated
from p2p_chicago.ui.frontend import AfterGame, WhileWaiting
from p2p_chicago.ui.intents import IntentQueue
from p2p_chicago.ui.preferences import Preferences
from p2p_chicago.ui.screen.toolkit.line_editor import LineEditor
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.session_view import Sentence, SessionView

#: Cells that a name may take on the screen.
LONGEST_SHOWN = 16
#: Sentences kept of the log, and of the chat.
_KEPT = 400


class ScreenContext:
    def __init__(
        self,
        stack: PageStack,
        preferences: Preferences,
        *,
        against_computer: bool,
        after: AfterGame | None = None,
        waiting: WhileWaiting | None = None,
    ) -> None:
        self.stack, self.preferences = stack, preferences
        self.after, self._waiting = after or AfterGame(), waiting
        self.can_meet = waiting is not None
        self.friend = waiting.friend if waiting else None
        #: Whether puzzles are open over the session's own page.
        self.solving = False
        self.session_view, self.intents, self.editor = (
            SessionView(LONGEST_SHOWN, stack.now),
            IntentQueue(),
            LineEditor(),
        )
        self.session_view.against_computer = against_computer
        self.log: list[Sentence] = []
        #: How much of the log is newer than the last tile that the player placed.
        self.fresh = 0
        self._said: list[Said] = []
        #: The opponent's last message, until a key is pressed.
        self.unread = ""
        #: The last warnings, until a key is pressed.
        self.unread_warnings: list[str] = []
        #: Those that end when the opponent is connected.
        self._until_linked: set[str] = set()

    def record(self, event: Event) -> None:
        began = self.session_view.began
        resuming = began is not None and began.resumed and self.session_view.view is None
        told = self.session_view.follow(event)
        match event:
            case Said():
                self._said = [*self._said[-_KEPT:], event]
                self.unread = "" if event.mine else self.chat(1)[0].text
                return
            case Listening() | Ended():  # each has a page of its own
                return
            case Notice(warning=True) if told[0].text not in self.unread_warnings:
                self.unread_warnings = [*self.unread_warnings[-2:], told[0].text]
                if event.until_linked:
                    self._until_linked.add(told[0].text)
            case Met() | LinkChanged("online"):
                self.unread_warnings = [
                    each for each in self.unread_warnings if each not in self._until_linked
                ]
        self.add(told)
        if resuming and isinstance(event, Updated):  # the game's past is no news
            self.fresh = 0

    @property
    def waiting(self) -> bool:
        return self._waiting is not None and self.session_view.alone

    def take_code(self, code: str) -> None:
        if self._waiting:
            self._waiting.code = code
            self.intents.leave()

    def open_puzzles(self) -> None:
        if self._waiting and not self.solving:
            self.solving = True
            self.stack.start(partial(self._solve_puzzles, self._waiting))

    async def _solve_puzzles(self, waiting: WhileWaiting) -> None:
        try:
            await waiting.solve_puzzles()
        except ChicagoError as error:
            self.stack.warning = tr(error.text)
        self.solving, self.stack.call_back = False, None
        self.stack.refresh()

    def chat(self, last: int = _KEPT) -> list[Sentence]:
        """Sons are looked up late: there are none before the deal, and a rematch swaps them."""
        perspective, sentences = self.session_view.perspective, []
        for said in self._said[-last:]:
            son = perspective.near if said.mine else perspective.far
            name = perspective.names[son] if self.session_view.began else said.name
            sentences.append(Sentence(_("{name}: {text}", name=name, text=said.text), son))
        return sentences

    def add(self, told: list[Sentence]) -> None:
        self.log = [*self.log[-_KEPT:], *told]
        self.fresh += len(told)

    def alert(self, cue: str, *, ring: bool = True) -> None:
        """Set the title and ring the bell, for a player who is in another window."""
        self.stack.cue = cue
        alone = self.session_view.against_computer or self.session_view.link == "away"
        self.stack.ringing |= ring and self.preferences.bell and not alone

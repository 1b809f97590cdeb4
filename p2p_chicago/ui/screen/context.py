"""What lasts through a session, whichever page is in front."""

from collections.abc import Awaitable, Callable
from functools import partial

from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.session.events import (
    Began,
    Ended,
    Event,
    LinkChanged,
    Listening,
    Met,
    Notice,
    RouteChanged,
    Said,
    Updated,
)
from p2p_chicago.ui.game.controller import GameController
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.screen.toolkit.line_editor import LineEditor
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack

#: Cells that a name may take on the screen.
LONGEST_SHOWN = 16
#: The log and the chat each keep this many sentences.
_KEPT = 400


class ScreenContext:
    def __init__(self, stack: PageStack, game: GameController) -> None:
        self.stack = stack
        self.game = game
        self.preferences = game.preferences
        self.session_view = game.session_view
        self.editor = LineEditor()
        #: Whether puzzles are open over the session's own page.
        self.solving = False
        self.log: list[Sentence] = []
        #: How much of the log is newer than the last tile that the player placed.
        self.fresh = 0
        self._said: list[Said] = []
        #: The opponent's last message, until a key is pressed.
        self.unread = ""
        #: The last warnings, until a key is pressed.
        self.unread_warnings: list[str] = []
        #: The notices that are withdrawn when the opponent connects.
        self._until_linked: set[str] = set()
        #: Whether the next position is the first of a resumed game, whose past is no news.
        self._resuming = False

    def record(self, event: Event, told: list[Sentence]) -> None:
        match event:
            case Said():
                self._said = [*self._said[-_KEPT:], event]
                self.unread = "" if event.mine else self.chat(1)[0].text
                return
            case Listening() | Ended():  # These have their own pages, and stay out of the log.
                return
            case Notice():
                if event.warning and told[0].text not in self.unread_warnings:
                    self.unread_warnings = [*self.unread_warnings[-2:], told[0].text]
                if event.until_linked:
                    self._until_linked.add(told[0].text)
            case Met() | LinkChanged("online"):
                self.unread_warnings = [
                    each for each in self.unread_warnings if each not in self._until_linked
                ]
                waited = self.session_view.began is None
                self.log = [each for each in self.log if not (waited or each.text in self._until_linked)]
        # The header shows the link. Before a game there is no header, so a friend who goes is told of.
        if isinstance(event, Met | RouteChanged) or (
            isinstance(event, LinkChanged) and self.session_view.began
        ):
            return
        self.add(told)
        if isinstance(event, Began):
            self._resuming = event.resumed
        elif isinstance(event, Updated) and self._resuming:
            self._resuming = False
            self.fresh = 0

    @property
    def waiting(self) -> bool:
        return self.game.situation.waiting

    def take_code(self, code: str) -> None:
        self.game.take_code(code)

    def open_puzzles(self) -> None:
        if (solve := self.game.options.solve_puzzles) and not self.solving:
            self.solving = True
            self.stack.start(partial(self._solve_puzzles, solve))

    async def _solve_puzzles(self, solve: Callable[[], Awaitable[None]]) -> None:
        try:
            await solve()
        except ChicagoError as error:
            self.stack.warning = tr(error.text)
        self.solving = False
        self.stack.refresh()

    def chat(self, last: int = _KEPT) -> list[Sentence]:
        """The last messages. They are coloured only now, since a rematch changes who is which son."""
        perspective = self.session_view.perspective
        sentences = []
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

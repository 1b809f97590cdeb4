"""The state that the waiting, game and result pages share: the log, the chat and the line being typed."""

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

#: The most columns that a player's name may take on the screen.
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
        #: Whether the player is solving puzzles while waiting for the opponent.
        self.solving = False
        self.log: list[Sentence] = []
        #: How many sentences were logged since the player last placed a tile. Older ones are dimmed.
        self.fresh = 0
        self._said: list[Said] = []
        #: The opponent's latest chat message, which is highlighted until the player presses a key.
        self.unread = ""
        #: The latest warnings (three at most), which stay on screen until the player presses a key.
        self.unread_warnings: list[str] = []
        #: The texts to remove from the log and the warnings once the opponent connects.
        self._until_linked: set[str] = set()
        #: Whether a resumed game is about to show its first position. Its earlier moves are logged as old.
        self._resuming = False

    def record(self, event: Event, told: list[Sentence]) -> None:
        match event:
            case Said():
                self._said = [*self._said[-_KEPT:], event]
                self.unread = "" if event.mine else self.chat(1)[0].text
                return
            case Listening() | Ended():  # The invite and the result have their own pages, so are not logged.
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
        # During a game the top bar shows the state of the connection, so changes are not logged. Before a
        # game the bar does not, so a friend's disconnection is logged.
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
        """The last chat messages, in their senders' colours.

        The colour is looked up here and not stored, because a rematch can swap who plays Tony and who plays
        Tino.
        """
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
        """Put `cue` in the window's title and ring the bell, for a player who is in another window."""
        self.stack.cue = cue
        alone = self.session_view.against_computer or self.session_view.link == "away"
        self.stack.ringing |= ring and self.preferences.bell and not alone

"""A game in progress: what is asked, and the three ways to answer."""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial

from p2p_chicago.bots.advice import hint
from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.rules import Allow, Move, Place, Raid, View
from p2p_chicago.session.events import Resign
from p2p_chicago.text import Text
from p2p_chicago.ui.commands import read_move, spelt, tell_hint
from p2p_chicago.ui.i18n import _, tr
from p2p_chicago.ui.screen.canvas import Canvas
from p2p_chicago.ui.screen.composer import Composer
from p2p_chicago.ui.screen.page import Key
from p2p_chicago.ui.screen.pages import YesOrNo
from p2p_chicago.ui.screen.room import Action, Room
from p2p_chicago.ui.screen.seat import Seat
from p2p_chicago.ui.screen.turn import BACK, CONFIRM, Turn, draw_turn
from p2p_chicago.ui.story import Sentence
from p2p_chicago.ui.waiting import Answer

#: Seconds for which a preview stands before Enter can confirm it, so that a held key stops there.
_GLANCE = 0.08


class Table(Room):
    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self.turn: Turn | None = None

    async def choose(self, view: View) -> Move:
        composer = Composer(view)
        moves = view.legal_moves() if view.position.pending else composer.spellings()
        turn = self.turn = Turn(view, composer, Answer(), [spelt(move) for move in moves])
        self.cursor = None
        self.appear()
        self.stage.refresh()
        try:
            return await turn.answer.wait()
        finally:
            self.turn = None
            self.stage.refresh()

    def _sign(self, move: Move) -> None:
        assert self.turn is not None
        self.turn.answer.give(move)
        self.turn = None  # at once, so that the keys behind this one find no question
        if isinstance(move, Place):
            self.seat.fresh = 0
            self.seat.preferences.learn()

    def options(self) -> Sequence[Hashable]:
        return self.turn.options() if self.turn else ()

    def pick(self, option: Hashable) -> None:
        assert self.turn is not None
        composer = self.turn.composer
        if isinstance(option, Allow | Raid):
            self._sign(option)
        elif option == CONFIRM and composer.move:
            self._sign(composer.move)
        elif option == BACK:
            self.back()
        elif composer.pick(option):
            self.cursor = None
            self.deafen(_GLANCE if composer.move else 0)

    def click(self, option: Hashable) -> None:
        self.note("")
        if isinstance(option, Key | Allow | Raid) or option == CONFIRM:
            super().click(option)
        elif self.turn and not self.turn.reacting:
            self.pick(option)
            self.listen()

    def back(self) -> None:
        if self.turn and self.turn.composer.can_go_back:
            self.cursor = self.turn.composer.back()
        else:
            super().back()

    def press(self, key: str) -> None:
        if key == "!" and not self.typing and self.turn and self.turn.reacting:
            if Raid() not in self.options():
                self.note(_("You hold no Raid. Enter allows the card."), "warning")
            elif self.hears():
                self._sign(Raid())
        else:
            super().press(key)

    def spellings(self) -> Iterable[str]:
        return self.turn.spellings if self.turn else ()

    def _read(self, line: str) -> Move:
        move = read_move(line)
        if self.turn is None:
            raise BadInput(Text("It is not your turn."))
        self.turn.view.check(move)
        return move

    def typed_move(self) -> Move | None:
        """The legal move that the line spells so far."""
        try:
            return self._read(self.field.text) if self.field.text else None
        except BadInput:
            return None

    def submit(self, line: str) -> None:
        move = self._read(line)
        if self.stale:
            self._propose(move)
        else:
            self._sign(move)

    def _propose(self, move: Move) -> None:
        """Show a move and wait for Enter."""
        assert self.turn is not None
        self.cursor = move
        if not self.turn.reacting:
            self.turn.composer.propose(move)

    def actions(self) -> dict[str, Action]:
        actions = {**super().actions(), "resign": self._ask_to_resign}
        if self.seat.hints and self.turn:
            actions["hint"] = partial(self._ask_for_hint, self.turn)
        return actions

    def _ask_to_resign(self) -> None:
        warning = Sentence(_("Resigning loses this game for good. To finish it later, leave instead."))
        YesOrNo(self.stage, _("Resign"), [warning], _("Resign this game?"), default=False).open(
            lambda yes: self.seat.requests.make(Resign()) if yes else None
        )

    def _ask_for_hint(self, turn: Turn) -> None:
        thinking = _("The boss is thinking...")
        if turn.hint != thinking:
            turn.hint, turn.hinted = thinking, None
            self.stage.start(partial(self._give_hint, turn))

    async def _give_hint(self, turn: Turn) -> None:
        try:
            advice = await hint(turn.view)
        except ChicagoError as error:
            turn.hint = tr(error.text)
        else:
            if self.turn is turn:
                turn.hint, turn.hinted = tell_hint(advice), advice.move
                self._propose(advice.move)
                self.deafen()
        self.stage.refresh()

    def draw(self, canvas: Canvas) -> None:
        view = self.story.view
        scene = self.draw_room(canvas, view.position if view else None)
        if view:
            draw_turn(self, scene, view, self.turn, self.typed_move())

"""The page on which a game is played. The player chooses moves with the arrows, the mouse or by typing."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.language.typed_moves import read_targets
from p2p_chicago.rules import PILE, Allow, Corner, Move, Raid, UnreadableMove, View
from p2p_chicago.text import Text, excerpt
from p2p_chicago.ui.game.controller import Chosen
from p2p_chicago.ui.game.pending import Turn
from p2p_chicago.ui.game.typed_line import NotUnderstood, read_command, spelt, tell_hint
from p2p_chicago.ui.screen.context import ScreenContext
from p2p_chicago.ui.screen.draw.decision import BACK, CONFIRM, LEAVE, Decision, draw_decision
from p2p_chicago.ui.screen.move_picker import CardPick, Composer
from p2p_chicago.ui.screen.pages.board_page import BoardPage, Handler
from p2p_chicago.ui.screen.pages.help import draw_legend
from p2p_chicago.ui.screen.toolkit.canvas import Canvas
from p2p_chicago.ui.screen.toolkit.held_enter import REPEAT_SECONDS
from p2p_chicago.ui.screen.toolkit.page import KeyButton, neighbour
from p2p_chicago.ui.wording import rules_guide

#: When only one move is legal, it is shown for this many seconds and then played automatically. That is about
#: the time needed to read one line.
_ONLY_MOVE_SECONDS = 0.8


def _is_first_turn(view: View) -> bool:
    return view.position.sides[view.you].tiles_left == len(PILE)


def _why_not(decision: Decision, clicked: Hashable) -> str:
    """Why a click is refused while the player must choose a card, or "" if no explanation is needed."""
    view = decision.view
    if view.position.phase != "card":
        return ""
    if isinstance(clicked, CardPick):
        return "" if clicked.discard else rules_guide.obstacle(view, view.hand[clicked.slot]) or ""
    if isinstance(clicked, str) and not decision.composer.picks:
        return _("A card first: play one or discard one, then place your tile.")
    return ""


class GamePage(BoardPage):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._decision: Decision | None = None
        self.only_move_seconds = _ONLY_MOVE_SECONDS
        #: Whether a new player still sees the game's goal and the board's legend in place of the log. The
        #: first key or click ends this.
        self._welcoming = context.preferences.newcomer

    @property
    def decision(self) -> Decision | None:
        """The move being chosen (the picks so far, and any hint), or None if no move is asked for now."""
        decision = self._decision
        return decision if decision and decision.answer is self.game.turn else None

    @contextmanager
    def showing_turn(self, turn: Turn) -> Iterator[None]:
        if not turn.only_move:
            view = turn.view
            composer = Composer(view)
            moves = view.legal_moves() if view.position.pending else composer.spellings()
            self._decision = Decision(view, composer, turn, [spelt(move) for move in moves])
            self.cursor = None
            self.appear()
        self.stack.refresh()
        try:
            yield
            if turn.view.position.phase == "place":
                self.context.fresh = 0
        finally:
            self.stack.refresh()

    def _sign(self, move: Move) -> None:
        assert self.game.turn is not None
        self.game.play(Chosen(self.game.turn, move))

    def options(self) -> Sequence[Hashable]:
        if self.decision:
            return self.decision.options()
        return [LEAVE] if self.session_view.resigned else ()

    def pick(self, option: Hashable) -> None:
        if option == LEAVE:
            self.game.leave()
            return
        assert self.decision is not None
        composer = self.decision.composer
        aims = self._aims()
        if isinstance(option, Allow | Raid):
            self._sign(option)
        elif option == CONFIRM and composer.move:
            self._sign(composer.move)
        elif option == BACK:
            self.back()
        elif option in aims:
            self.decision.aimed = aims[aims.index(option)]
        elif composer.pick(option):
            # The player chose the corner before the tile, so pick that corner now.
            if aims and self.decision.aimed:
                composer.pick(aims[0])
            self.cursor = None
            self._after_pick(composer)

    def _after_pick(self, composer: Composer) -> None:
        confirm = self.context.preferences.confirm
        if composer.move and confirm:
            # A held-down Enter must stop at the preview, and not confirm the move.
            self.ignore_enter(REPEAT_SECONDS)
        elif composer.move and self.accepts_enter():
            self._sign(composer.move)
        elif not confirm and (composer.move or composer.would_make(self.cursor)):
            self.ignore_enter()  # With Confirm off, an accidental double Enter must not play the move.
        else:
            self.accept_enter()

    def reach(self, option: Hashable, arrow: str) -> Hashable:
        """Where an arrow moves the cursor.

        On a card, left and right stay on the same row: in the list of cards they go between a card and its
        Discard button, and never to another card.
        """
        if not (isinstance(option, CardPick) and arrow in ("left", "right")):
            return super().reach(option, arrow)
        hit_boxes = self.stack.hit_boxes()
        rows = {hit_box.option: hit_box.y for hit_box in hit_boxes}
        beside = [other for other in self.options() if rows.get(other) == rows.get(option)]
        return neighbour(hit_boxes, beside, option, arrow)

    def click(self, option: Hashable) -> None:
        self.note("")
        self._welcoming = False
        if isinstance(option, KeyButton | Allow | Raid) or option in (CONFIRM, LEAVE):
            super().click(option)
        elif self.decision and (why := _why_not(self.decision, option)):
            self.note(why, "warning")
        elif self.decision and not self.decision.reacting:
            self.pick(option)
            if self.context.preferences.confirm:
                self.accept_enter()

    def back(self) -> None:
        if self.decision and self.decision.composer.can_go_back:
            self.cursor = self.decision.composer.back()
        else:
            super().back()

    def press(self, key: str) -> None:
        welcomed = self._shows_welcome()
        self._welcoming = False
        reacting = not self.typing and self.decision and self.decision.reacting
        aims = [] if self.typing else self._aims()
        if key == "!" and reacting:
            if Raid() not in self.options():
                self.note(_("You hold no Raid. Enter allows the card."), "warning")
            elif self.accepts_enter():
                self.note("")
                self._sign(Raid())
        elif key == "enter" and aims:
            self.pick(aims[0])
            super().press(key)
        elif key in ("up", "down") and aims:
            self.note("")
            self.accept_enter()
            self.pick(aims[1 if key == "down" else -1])
        # An Enter that hides the new player's legend must not also allow the opponent's card.
        elif not (key == "enter" and reacting and welcomed):
            super().press(key)

    def _aims(self) -> list[Corner]:
        return self.decision.aims(confirm=self.context.preferences.confirm) if self.decision else []

    def spellings(self) -> Iterable[str]:
        return self.decision.spellings if self.decision else ()

    def typed_move(self) -> Move | None:
        """The legal move that the text typed so far names, or None."""
        line = self.editor.text
        if not line or not self.decision or self.decision.option_named(line) is not None:
            return None
        try:
            return self.game.read_move(line).move
        except BadInput:
            return None

    def submit(self, line: str) -> None:
        decision = self.decision
        if decision and (option := decision.option_named(line)) is not None:
            # A lone "y", or text begun before this prompt, may have been meant for an earlier prompt. So only
            # move the cursor to Confirm or Allow, and wait for another Enter.
            if option in (CONFIRM, Allow()) and (self.stale or len(line.strip()) == 1):
                self.cursor = option
            else:
                if not self.stale:
                    self.accept_enter()
                self.pick(option)
            return
        if aim := next((corner for corner in self._aims() if read_targets(line) == [corner]), None):
            self.pick(aim)
            return
        try:
            super().submit(line)
        except (NotUnderstood, UnreadableMove):
            if not (read_targets(line) or read_command(line)[0] in ("yes", "no")) or decision is None:
                raise
            raise BadInput(
                Text('"{text}" is not among the choices. The arrows go through them.', text=excerpt(line))
            ) from None

    def take_typed_move(self, chosen: Chosen) -> None:
        if self.stale:
            self._propose(chosen.move)
        else:
            self.game.play(chosen)

    def _propose(self, move: Move) -> None:
        """Preview `move` on the board, without playing it until the player presses Enter."""
        assert self.decision is not None
        self.cursor = move
        if not self.decision.reacting:
            self.decision.composer.propose(move)

    def handlers(self) -> dict[str, Handler]:
        return super().handlers() | {"hint": self._ask_for_hint}

    def _ask_for_hint(self) -> None:
        decision = self.decision
        assert decision is not None
        assert self.game.turn is not None
        thinking = _("The computer is thinking...")
        if decision.hint != thinking:
            decision.hint = thinking
            decision.hinted = None
            self.stack.start(partial(self._give_hint, decision, self.game.turn))

    async def _give_hint(self, decision: Decision, turn: Turn) -> None:
        try:
            if advice := await self.game.hint(turn):
                decision.hint = tell_hint(advice)
                decision.hinted = advice.move
                self._propose(advice.move)
                self.ignore_enter()
        except ChicagoError as error:
            decision.hint = tr(error.text)
        self.stack.refresh()

    def _shows_welcome(self) -> bool:
        view = self.session_view.view
        return bool(self._welcoming and view and _is_first_turn(view))

    def draw_side(self, canvas: Canvas) -> None:
        if self._shows_welcome():
            draw_legend(
                canvas.area(0, canvas.paragraph(0, rules_guide.goal(), "gold") + 1), rules_guide.legend()
            )
            canvas.put(0, canvas.height - 1, _("Any key hides this."), "dim")
        else:
            super().draw_side(canvas)

    def draw(self, canvas: Canvas) -> None:
        view = self.session_view.view
        panels = self.draw_common(canvas, view.position if view else None)
        if view:
            draw_decision(self, panels, view, self.decision, self.typed_move(), self.game.only_move)

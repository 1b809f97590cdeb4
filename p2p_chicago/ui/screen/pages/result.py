"""After a game: the result street by street, the transcript, and the rematch."""

import os
from collections.abc import Hashable, Sequence

from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import STREETS, Position, UnreadableMove
from p2p_chicago.session.events import Ended, Rematch
from p2p_chicago.text import Text
from p2p_chicago.ui.commands import Situation
from p2p_chicago.ui.measure import abridge, fitted, width
from p2p_chicago.ui.screen.context import ScreenContext
from p2p_chicago.ui.screen.draw.board import Marks, colour_of
from p2p_chicago.ui.screen.pages.analysing import SharePage
from p2p_chicago.ui.screen.pages.board_page import BoardPage, Handler
from p2p_chicago.ui.screen.pages.replay import ReplayPage
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.typed_line import MaybeChat, read_move
from p2p_chicago.ui.wording.moves import short_money
from p2p_chicago.ui.wording.results import tell_verified, tell_winner

_BUTTONS = ("level", "rematch", "replay", "analyse", "share", "quit")


class ResultPage(BoardPage):
    def __init__(self, context: ScreenContext, ended: Ended) -> None:
        super().__init__(context)
        self._ended = ended
        self._replay = (
            ReplayPage(context.stack, ended.recap, self.session_view.perspective, context.after.play_on)
            if ended.recap
            else None
        )

    def situation(self) -> Situation:
        return Situation(
            session=self.session_view, next_level=bool(self.context.after.level_offered(self._ended))
        )

    def handlers(self) -> dict[str, Handler]:
        handlers = super().handlers() | {"rematch": self._offer, "level": self._go_up, "share": self._share}
        if self._replay:
            handlers |= {"replay": self._replay.open, "analyse": self._replay.review.open}
        return handlers

    def _share(self) -> None:
        assert self._replay is not None
        SharePage(self.stack, self._ended.game, self._replay.review.analyser).open()

    def _go_up(self) -> None:
        self.context.after.wants_next_level = True
        self.context.intents.leave()

    def _offer(self) -> None:
        if True not in self.session_view.offers:
            self.context.intents.make(Rematch())

    def options(self) -> Sequence[Hashable]:
        return [name for name in self.actions() if name in _BUTTONS]

    def pick(self, option: Hashable) -> None:
        self.run_command(str(option))

    def press(self, key: str) -> None:
        self.stack.cue = ""
        super().press(key)

    def keys(self) -> list[tuple[str, str, str]]:
        return [("+", "+", _("share"))] * ("share" in self.actions()) + super().keys()

    def submit(self, line: str) -> None:
        try:
            read_move(line)
        except UnreadableMove as error:
            raise MaybeChat(error.text) from None
        raise BadInput(
            Text("The game is over. Type rematch, replay, analyse, share or quit; or, to chat: say hello")
        )

    def draw(self, canvas: Canvas) -> None:
        ended, session_view = self._ended, self.session_view
        position = ended.recap.last if ended.recap else None
        panels = self.draw_common(canvas, position)
        if position:
            panels.district(position, Marks())
            self._draw_streets(panels.hand, position)
        verdicts: dict[str | None, Span] = {None: ("button", _("DRAW")), ended.you: ("call", _("YOU WIN"))}
        panels.headline(
            verdicts.get(ended.winner, ("button", _("YOU LOSE"))),
            tell_winner(ended, session_view.perspective),
        )
        self._draw_remark(panels.advice.area(0, 0, height=2))
        rematch = _("Accept the rematch") if False in session_view.offers else _("Rematch")
        labels = {
            "rematch": _("Rematch offered...") if True in session_view.offers else rematch,
            "replay": _("Replay"),
            "analyse": _("Analysis"),
            "share": _("Share"),
            "quit": _("Leave"),
        }
        x = 0
        if level := self.context.after.level_offered(ended):
            x = self.button(panels.advice, x, 2, "level", _("Level {number}", number=level))
        for name, label in labels.items():
            x = self.button(panels.advice, x, 2, name, label)

    def _draw_remark(self, canvas: Canvas) -> None:
        style, text = self.remark
        if not text:
            style, text = "good", self._tell_verified(canvas)
        for y, line in enumerate(fitted(text, canvas.width, canvas.height)):
            canvas.put(0, y, line, style)

    def _tell_verified(self, canvas: Canvas) -> str:
        """A path that cannot be shown as it is loses its folder. The whole is printed on leaving."""
        entries, path = self._ended.entries, _from_home(self._ended.transcript)
        folder, slash, file = path.rpartition(os.sep)
        if path.isascii() or not canvas.look.ascii:
            if width(whole := tell_verified(entries, path)) <= canvas.width:
                return whole
            if width(start := tell_verified(entries, folder + slash)) <= canvas.width:
                return f"{start}\n{file}"
        return f"{tell_verified(entries, f'...{slash}')}\n{file}"

    def _draw_streets(self, canvas: Canvas, position: Position) -> None:
        perspective, size = self.session_view.perspective, canvas.width // 4
        top = int(canvas.height > 4)
        canvas.rule(top, _("Street by street"))
        for index, street in enumerate(STREETS):
            cell, result = (
                canvas.area(index // 3 * size, 2 * top + 1 + index % 3, size - 1, 1),
                position.settled.get(street),
            )
            racket = short_money(result.racket if result else position.rackets[street])
            sums = perspective.sums(result.sums if result else position.sums(street))
            x = cell.spans(0, 0, [("strong", street), ("", f" {racket} "), ("dim", f"{sums} ")])
            if result and result.winner:
                cell.put(
                    x,
                    0,
                    abridge(perspective.names[result.winner], cell.width - x),
                    f"{colour_of(perspective, result.winner)} strong",
                )
            else:
                cell.put(x, 0, abridge(_("tied") if result else _("void"), cell.width - x), "dim")


def _from_home(path: str) -> str:
    """Shorter, so that it has a chance to fit on one line."""
    home = os.path.expanduser("~") + os.sep  # noqa: PTH111  (never raises)
    return f"~{os.sep}{path.removeprefix(home)}" if path.startswith(home) else path

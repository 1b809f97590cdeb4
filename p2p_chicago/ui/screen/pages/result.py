"""After a game: the result, the score, and what to do next."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from p2p_chicago.language.i18n import _
from p2p_chicago.session.events import Ended
from p2p_chicago.ui.screen.context import ScreenContext
from p2p_chicago.ui.screen.draw.board import Marks
from p2p_chicago.ui.screen.draw.panels import Panels
from p2p_chicago.ui.screen.draw.victory import ROWS, draw_victory, verdict_label
from p2p_chicago.ui.screen.pages.analysing import SharePage
from p2p_chicago.ui.screen.pages.board_page import BoardPage, Handler
from p2p_chicago.ui.screen.pages.replay import ReplayPage
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.terminal.measure import fitted, width
from p2p_chicago.ui.wording.results import tell_cheer, tell_standing, tell_winner

_BUTTONS = ("level", "rematch", "replay", "analyse", "share", "quit")


class ResultPage(BoardPage):
    def __init__(self, context: ScreenContext, ended: Ended) -> None:
        super().__init__(context)
        self._ended = ended
        self._replay = (
            ReplayPage(context.stack, ended.recap, self.session_view.perspective, self.game.options.play_on)
            if ended.recap
            else None
        )

    def handlers(self) -> dict[str, Handler]:
        handlers = super().handlers() | {"share": self._share}
        if self._replay:
            handlers |= {"replay": self._replay.open, "analyse": self._replay.review.open}
        return handlers

    def _share(self) -> None:
        assert self._replay is not None
        SharePage(self.stack, self._ended.game, self._replay.review.analyser).open()

    def options(self) -> Sequence[Hashable]:
        return [name for name in self.actions() if name in _BUTTONS]

    def pick(self, option: Hashable) -> None:
        self.run_command(str(option))

    def press(self, key: str) -> None:
        self.stack.cue = ""
        super().press(key)

    def draw(self, canvas: Canvas) -> None:
        ended = self._ended
        session_view = self.session_view
        # Mark even a resigned game as over, so that no turn marker or "needs to win" line is drawn.
        position = replace(ended.recap.last, phase="over") if ended.recap else None
        panels = self.draw_common(canvas, position)
        if position:
            panels.district(position, Marks())
        self._draw_result(panels)
        style, remark = self.remark if self.remark[1] else self._footnote()
        for y, line in enumerate(fitted(remark, panels.advice.width, 2), 1):
            panels.advice.put(0, y, line, style)
        rematch = _("Accept the rematch") if "opponent" in session_view.offers else _("Rematch")
        labels = {
            "rematch": _("Rematch offered...") if "you" in session_view.offers else rematch,
            "replay": _("Replay"),
            "analyse": _("Analysis"),
            "share": _("Share"),
            "quit": _("Leave"),
        }
        x = 0
        if level := self.game.level_offered:
            x = self.button(panels.advice, x, 0, "level", _("Level {number}", number=level))
        for name, label in labels.items():
            x = self.button(panels.advice, x, 0, name, label)

    def _footnote(self) -> Span:
        if self._ended.hinted and (cheer := tell_cheer(self._ended)):
            return "gold", cheer
        return "quiet", _("The transcript is verified and saved.")

    def _draw_result(self, panels: Panels) -> None:
        ended = self._ended
        perspective = self.session_view.perspective
        canvas = panels.hand
        last = canvas.height - 1
        if cheer := tell_cheer(ended):
            draw_victory(canvas.area(0, (last - ROWS + 1) // 2))
        else:
            canvas.rule(last - 1)
        style, verdict = verdict_label(ended.winner, ended.you)
        x = canvas.put(0, last, f" {verdict} ", style) + 1
        canvas.put(x, last, tell_winner(ended, perspective), "strong")
        standing = tell_standing(perspective.names[perspective.far], ended.score)
        if cheer and not ended.hinted and x + width(f"{cheer} {standing}") <= canvas.width:
            x = panels.prompt.put(x, 0, cheer, "brand") + 1
        panels.prompt.put(x, 0, standing)

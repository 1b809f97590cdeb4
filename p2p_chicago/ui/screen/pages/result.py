"""After a game: the result, the score, and what to do next."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from p2p_chicago.language.i18n import _
from p2p_chicago.session.events import Ended
from p2p_chicago.ui.measure import fitted, width
from p2p_chicago.ui.screen.context import ScreenContext
from p2p_chicago.ui.screen.draw.board import Marks
from p2p_chicago.ui.screen.pages.analysing import SharePage
from p2p_chicago.ui.screen.pages.board_page import BoardPage, Handler
from p2p_chicago.ui.screen.pages.replay import ReplayPage
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.wording.results import tell_record, tell_score, tell_winner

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
        # After a resignation too, it is nobody's turn and nothing is needed to win.
        position = replace(ended.recap.last, phase="over") if ended.recap else None
        panels = self.draw_common(canvas, position)
        if position:
            panels.district(position, Marks())
        self._draw_result(panels.hand)
        for y, line in enumerate(fitted(self.remark[1], panels.advice.width, 2), 1):
            panels.advice.put(0, y, line, self.remark[0])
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

    def _draw_result(self, canvas: Canvas) -> None:
        ended = self._ended
        perspective = self.session_view.perspective
        verdicts: dict[str | None, Span] = {None: ("button", _("DRAW")), ended.you: ("call", _("YOU WIN"))}
        style, verdict = verdicts.get(ended.winner, ("button", _("YOU LOSE")))
        top = canvas.height // 4 - 1
        canvas.rule(top)
        x = canvas.put(0, top + 1, f" {verdict} ", style) + 1
        canvas.put(x, top + 1, tell_winner(ended, perspective), "strong")
        score = tell_score(perspective.names[perspective.far], ended.score)
        if x + width(score) > canvas.width:
            score = _("Score: {record}.", record=tell_record(ended.score))
        canvas.put(x, top + 2, score)
        canvas.put(x, top + 3, _("The transcript is verified and saved."), "good")

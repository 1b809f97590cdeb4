"""A game's analysis: a summary, a chart, and a list of turning points (mistakes and strokes of luck)."""

from collections.abc import Callable, Hashable, Sequence

from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Recap
from p2p_chicago.ui.analysis.review import chart_of, chart_title, lettered
from p2p_chicago.ui.analysis.story import tell_point, tell_summary
from p2p_chicago.ui.analysis.turning_points import TurningPoint, percentages, turning_points
from p2p_chicago.ui.screen.draw.board import colour_of
from p2p_chicago.ui.screen.pages.analysing import Analyser
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.screen.toolkit.dialogs import Dialog, enter_key, row_after
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.terminal.measure import wrap
from p2p_chicago.ui.wording.moves import Perspective


class AnalysisPage(Dialog[None]):
    """Shows a game's analysis, which starts when the page is first shown.

    Each of `options()` is an index into the list of turning points.
    """

    def __init__(
        self, stack: PageStack, recap: Recap, perspective: Perspective, show: Callable[[TurningPoint], None]
    ) -> None:
        super().__init__(stack, _("Analysis"))
        self._perspective = perspective
        self._show = show
        self.analyser = Analyser(stack, recap)
        self._first_row = 0

    def appear(self) -> None:
        self.analyser.start()

    def vanish(self) -> None:
        self.analyser.stop()

    def _points(self) -> list[TurningPoint]:
        return turning_points(self.analyser.analysis) if self.analyser.analysis else []

    def options(self) -> Sequence[Hashable]:
        """The turning points' indexes. The viewer's worst mistake is first, so the cursor starts there."""
        near = self._perspective.near
        chances = percentages(self.analyser.analysis, near) if self.analyser.analysis else []
        falls = [
            chances[point.step] - chances[point.step + 1] if point.mistake and point.mistake.by == near else 0
            for point in self._points()
        ]
        return sorted(range(len(falls)), key=lambda index: -falls[index])

    def pick(self, option: Hashable) -> None:
        assert isinstance(option, int)
        self._show(self._points()[option])

    def press(self, key: str) -> None:
        at = self.cursor
        if isinstance(at, int) and (row := row_after(key, at, len(self.options()))) is not None:
            self.cursor = row
        elif key == "q" or (key == "enter" and not self.options()):
            self.back()
        elif key in ("enter", "escape"):
            super().press(key)

    def draw(self, canvas: Canvas) -> None:
        keys = [("down", "↑↓", _("move")), enter_key(_("see it on the board"))] if self.options() else []
        body = self.frame(canvas, *keys, self.escape_key())
        analysis = self.analyser.analysis
        head = self._head(analysis, body.width) if analysis else self.analyser.progress_lines(body.width)
        for y, (style, line) in enumerate(head):
            body.put(0, y, line, style)
        if analysis and self._draw_points(body.area(0, len(head)), analysis):
            canvas.put(body.left, canvas.height - 1, _("↓ more below"), "gold")

    def _head(self, analysis: Analysis, room: int) -> list[Span]:
        perspective = self._perspective
        summary = [("strong", line) for line in wrap(tell_summary(perspective, analysis), room)]
        if not analysis.has_moves:
            return summary
        near, far = (colour_of(perspective, son) for son in perspective.sons)
        chart = chart_of(analysis, perspective, room, ascii=self.stack.look.ascii)
        return [
            *summary,
            ("dim", chart_title(analysis)),
            *((near, line) for line in chart.above),
            ("dim", chart.axis),
            *((far, line) for line in chart.below),
            ("", chart.letters),
        ]

    def _draw_points(self, canvas: Canvas, analysis: Analysis) -> bool:
        """Draw the turning points, scrolled to show the cursor. Return whether more rows are hidden below."""
        points = self._points()
        rows = [
            (index, line)
            for index, point in enumerate(points)
            for line in lettered(point, tell_point(self._perspective, analysis, point), canvas.width)
        ]
        starts = [y for y, (index, _line) in enumerate(rows) if y == 0 or rows[y - 1][0] != index]
        if isinstance(self.cursor, int):
            top, end = [*starts, len(rows)][self.cursor : self.cursor + 2]
            lowest = min((start for start in starts if start >= end - canvas.height), default=top)
            self._first_row = min(max(self._first_row, lowest), top)
        for y, (index, line) in enumerate(rows[self._first_row :][: canvas.height]):
            canvas.put(0, y, line, "")
            if self._first_row + y in starts:
                self.button(canvas, 0, y, index, points[index].letter)
            canvas.hit_box(index, 0, y, canvas.width)
        return self._first_row + canvas.height < len(rows)

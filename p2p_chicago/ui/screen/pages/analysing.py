"""Waiting for a game's analysis, and the page that waits for it in order to share the game."""

from collections.abc import Callable

import trio

from p2p_chicago.bots.advice import analyse
from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.rules import Recap
from p2p_chicago.ui.measure import wrap
from p2p_chicago.ui.screen.toolkit.canvas import Span
from p2p_chicago.ui.screen.toolkit.dialogs import TextPage
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.web.save import share

_BAR = 40


class Analyser:
    """Works out one game's analysis once, for all the pages that show it."""

    def __init__(self, stack: PageStack, recap: Recap) -> None:
        self._stack, self.recap = stack, recap
        self.analysis: Analysis | None = None
        self._work: trio.CancelScope | None = None
        self._done, self._error = 0.0, ""

    def start(self, then: Callable[[Analysis], None] = lambda _analysis: None) -> None:
        if self.analysis:
            then(self.analysis)
        elif self._work is None:
            self._work = work = trio.CancelScope()
            self._stack.start(lambda: self._analyse(work, then))

    def stop(self) -> None:
        if self._work:
            self._work.cancel()
        self._work, self._done, self._error = None, 0.0, ""

    async def _analyse(self, work: trio.CancelScope, then: Callable[[Analysis], None]) -> None:
        def progress(done: int, total: int) -> None:
            self._done = done / max(total, 1)
            self._stack.refresh()

        with work:
            try:
                self.analysis = await analyse(self.recap, progress)
            except ChicagoError as error:
                self._error = tr(error.text)
            else:
                then(self.analysis)
            self._stack.refresh()

    def progress_lines(self, room: int) -> list[Span]:
        if self._error:
            return [("warning", line) for line in wrap(self._error, room)]
        done = round(self._done * _BAR)
        return [
            ("", _("The computer is going over the game...")),
            ("", ""),
            ("gold", "█" * done + "░" * (_BAR - done)),
        ]


class SharePage(TextPage):
    mouse = False  # so that the path can be copied

    def __init__(self, stack: PageStack, game: str, analyser: Analyser) -> None:
        super().__init__(stack, _("Share"), self._text)
        self._game, self._analyser = game, analyser
        self._result: Span | None = None

    def appear(self) -> None:
        self.ignore_enter()
        if self._result is None:
            self._analyser.start(self._save)

    def vanish(self) -> None:
        self._analyser.stop()

    def press(self, key: str) -> None:
        if key != "enter" or (self._result and self.accepts_enter()):
            super().press(key)

    def keys(self) -> list[tuple[str, str, str]]:
        return []

    def _save(self, analysis: Analysis) -> None:
        try:
            self._result = "", share(self._game, analysis)
        except ChicagoError as error:
            self._result = "warning", tr(error.text)

    def _text(self, room: int) -> list[Span]:
        if self._result is None:
            return self._analyser.progress_lines(room)
        style, text = self._result
        return [(style, row) for line in text.split("\n") for row in wrap(line, room)]

"""Runs a game's analysis in the background, and has the Share page, which saves a game as a web page."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path

import trio

from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.bots.hints_and_analysis import analyse
from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.rules import Recap
from p2p_chicago.ui.frontend import Choice
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.screen.toolkit.dialogs import MenuPage
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.terminal.measure import wrap
from p2p_chicago.ui.web.browser import open_in_browser
from p2p_chicago.ui.web.save import save_stored_game, tell_saved

_BAR = 40
# The indexes of "Open it in the browser" and "Copy its path" in the menu of `SharePage`.
_OPEN = 0
_COPY = 1


class Analyser:
    """Works out one game's analysis once, for all the pages that show it."""

    def __init__(self, stack: PageStack, recap: Recap) -> None:
        self._stack = stack
        self.recap = recap
        self.analysis: Analysis | None = None
        self._work: trio.CancelScope | None = None
        self._done = 0.0
        self._error = ""

    def start(self, then: Callable[[Analysis], None] = lambda _analysis: None) -> None:
        if self.analysis:
            then(self.analysis)
        elif self._work is None:
            self._work = work = trio.CancelScope()
            self._stack.start(lambda: self._analyse(work, then))

    def stop(self) -> None:
        if self._work:
            self._work.cancel()
        self._work = None
        self._done = 0.0
        self._error = ""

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


class SharePage(MenuPage[None]):
    """Shows the analysis's progress, then where the web page was saved and what can be done with it."""

    def __init__(self, stack: PageStack, game: str, analyser: Analyser) -> None:
        labels = _("Open it in the browser"), _("Copy its path"), _("Back")
        super().__init__(stack, _("Share"), [Choice(None, label) for label in labels])
        self._game = game
        self._analyser = analyser
        self._page: Path | None = None
        self._failure = ""

    def appear(self) -> None:
        self.ignore_enter()
        if self._page is None:
            self._analyser.start(self._save)

    def vanish(self) -> None:
        self._analyser.stop()

    def options(self) -> Sequence[Hashable]:
        return super().options() if self._page else ()

    def press(self, key: str) -> None:
        if self._page or key == "escape":
            super().press(key)

    def pick(self, option: Hashable) -> None:
        assert self._page is not None
        if option == _OPEN:
            self._tell(Sentence(_("Your browser is opening it.")))
            self.stack.start(partial(self._open, self._page))
        elif option == _COPY:
            self.stack.clipboard = str(self._page)
            self._tell(Sentence(_("The path is copied.")))
        else:
            self.back()

    def draw(self, canvas: Canvas) -> None:
        if self._page:
            super().draw(canvas)
            return
        body = self.frame(canvas, self.escape_key())
        failure = [("warning", line) for line in wrap(self._failure, body.width)]
        for y, (style, line) in enumerate(
            failure if self._failure else self._analyser.progress_lines(body.width)
        ):
            body.put(0, y, line, style)

    def _save(self, analysis: Analysis) -> None:
        try:
            self._page = save_stored_game(self._game, analysis)
        except ChicagoError as error:
            self._failure = tr(error.text)
        else:
            self._tell(Sentence(""))

    async def _open(self, page: Path) -> None:
        if not await open_in_browser(page):
            self._tell(
                Sentence(_("No web browser was found. Copy the path, and open it yourself."), "warning")
            )
            self.stack.refresh()

    def _tell(self, news: Sentence) -> None:
        assert self._page is not None
        self._text = [Sentence(tell_saved(self._page)), Sentence(""), news]

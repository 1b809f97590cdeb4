"""The pile of pages, of which the top one is seen and takes the keys."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import trio

from p2p_chicago.ui.i18n import _
from p2p_chicago.ui.screen.canvas import Canvas, Look, Sheet, Spot
from p2p_chicago.ui.screen.page import Page

SMALLEST = (80, 24)


class Stage:
    nursery: trio.Nursery

    def __init__(self, look: Look, now: Callable[[], float] = time.monotonic) -> None:
        self.look, self.now = look, now
        self.pages: list[Page] = [_Blank(self)]
        #: What waits for the player, for the window's title and for pages that hide the table.
        self.cue = ""
        self.ringing = False
        #: Text on its way to the terminal's clipboard.
        self.clipboard = ""
        self.interrupted = False
        self.on_interrupt: Callable[[], None] = lambda: None
        self.on_change: Callable[[], None] = lambda: None
        self._size = SMALLEST
        self._sheet: Sheet | None = None

    @property
    def top(self) -> Page:
        return self.pages[-1]

    def refresh(self) -> None:
        self._sheet = None
        self.on_change()

    def open(self, page: Page) -> None:
        self.pages.append(page)
        page.appear()
        self.refresh()

    def close(self, page: Page) -> None:
        """Take `page` away, and whatever was opened over it."""
        if page in self.pages:
            while page in self.pages:
                self.pages.pop().vanish()
            self.top.appear()
            self.refresh()

    @contextmanager
    def showing(self, page: Page) -> Iterator[None]:
        self.open(page)
        try:
            yield
        finally:
            self.close(page)

    def start(self, task: Callable[[], Awaitable[object]]) -> None:
        self.nursery.start_soon(task)

    def interrupt(self) -> None:
        """Ctrl-C, or a signal: the program is to end."""
        self.interrupted = True
        self.on_interrupt()

    def resize(self, width: int, height: int) -> None:
        if (width, height) != self._size:
            self._size, self._sheet = (width, height), None

    @property
    def _fits(self) -> bool:
        return self._size[0] >= SMALLEST[0] and self._size[1] >= SMALLEST[1]

    def sheet(self) -> Sheet:
        if self._sheet is None:
            canvas = Canvas(*self._size, self.look)
            if self._fits:
                self.top.draw(canvas)
            else:
                self._ask_for_room(canvas)
            self._sheet = canvas.sheet
        return self._sheet

    def _ask_for_room(self, canvas: Canvas) -> None:
        size = f"{canvas.width}×{canvas.height}"
        row = canvas.paragraph(
            0, _("Chicago needs a window of 80×24; this one is {size}.", size=size), "strong"
        )
        row = canvas.paragraph(row, _("Make it larger to carry on. Nothing is lost."))
        row = canvas.paragraph(row, _("With --plain, any size will do."), "dim")
        canvas.paragraph(row + 1, self.cue, "call")

    def spots(self) -> list[Spot]:
        return self.sheet().spots

    def press(self, key: str) -> None:
        if self._fits:
            self.top.press(key)
            self.refresh()

    def paste(self, text: str) -> None:
        if self._fits:
            self.top.paste(text)
            self.refresh()

    def click(self, x: int, y: int) -> None:
        if spot := self._spot_at(x, y):
            self.top.click(spot.option)
            self.refresh()

    def hover(self, x: int, y: int) -> None:
        spot = self._spot_at(x, y)
        if spot and spot.option != self.top.cursor and spot.option in self.top.options():
            self.top.cursor = spot.option
            self.refresh()

    def _spot_at(self, x: int, y: int) -> Spot | None:
        return next((spot for spot in reversed(self.spots()) if spot.covers(x, y)), None)


class _Blank(Page):
    def draw(self, canvas: Canvas) -> None:
        pass

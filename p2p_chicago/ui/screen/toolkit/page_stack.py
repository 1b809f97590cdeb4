"""The open pages, of which the top one is seen and takes the keys."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import trio
from msgspec import Struct

from p2p_chicago.language.i18n import _
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, HitBox, Look, ScreenBuffer
from p2p_chicago.ui.screen.toolkit.held_enter import HeldEnter
from p2p_chicago.ui.screen.toolkit.page import Page
from p2p_chicago.ui.terminal.measure import fitted
from p2p_chicago.ui.terminal.output import SMALLEST

_BANNER_ROWS = 4


class CallBack(Struct, frozen=True):
    """Lets a page that is covered by other pages show a banner on top.

    Esc then returns to the covered page.
    """

    page: Callable[[], Page]
    #: The banner's text, which is empty while there is nothing to tell.
    banner: Callable[[], str]
    #: Called after each key press, so that the covered page can dismiss a banner that the player has seen.
    noticed: Callable[[], None]


class PageStack:
    nursery: trio.Nursery

    def __init__(self, look: Look, now: Callable[[], float] = time.monotonic) -> None:
        self.look = look
        self.now = now
        self.pages: list[Page] = [_Blank(self)]
        #: An alert such as "Your turn". It is shown in the window's title, and in the top bar of pages that
        #: hide the board.
        self.cue = ""
        self.ringing = False
        #: A warning that is drawn over the bottom row of any page, until the next key press.
        self.warning = ""
        self.call_back: CallBack | None = None
        #: Text to copy to the clipboard. `Terminal` copies it after the next repaint, and then empties this.
        self.clipboard = ""
        self.interrupted = False
        self.on_interrupt: Callable[[], None] = lambda: None
        self.on_change: Callable[[], None] = lambda: None
        self._enter = HeldEnter(self)
        self._size = SMALLEST
        self._buffer: ScreenBuffer | None = None

    @property
    def top(self) -> Page:
        return self.pages[-1]

    def refresh(self) -> None:
        self._buffer = None
        self.on_change()

    def open(self, page: Page) -> None:
        self.pages.append(page)
        self.warning = ""
        page.appear()
        self.refresh()

    def close(self, page: Page) -> None:
        """Take `page` away, and whatever was opened over it."""
        if page in self.pages:
            while page in self.pages:
                self.pages.pop().vanish()
            self.warning = ""
            self.top.appear()
            self.refresh()

    def replace(self, old: Page, new: Page) -> None:
        """Put `new` in the place of `old`, under any pages that were opened over it."""
        self.pages[self.pages.index(old)] = new
        old.vanish()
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
        """Start to end the program, after Ctrl-C or a signal."""
        self.interrupted = True
        self.on_interrupt()

    def resize(self, width: int, height: int) -> None:
        if (width, height) != self._size:
            self._size = (width, height)
            self._buffer = None

    @property
    def _fits(self) -> bool:
        return self._size[0] >= SMALLEST[0] - 1 and self._size[1] >= SMALLEST[1]

    def buffer(self) -> ScreenBuffer:
        if self._buffer is None:
            width, height = self._size
            canvas = Canvas(max(width, SMALLEST[0]) if self._fits else width, height, self.look)
            if self._fits:
                self.top.draw(canvas)
                if banner := self._banner():
                    for y, line in enumerate(fitted(banner, canvas.width - 2, _BANNER_ROWS)):
                        canvas.put(0, y, f" {line}".ljust(canvas.width), "call")
                if self.warning:
                    canvas.put(0, canvas.height - 1, f" {self.warning}".ljust(canvas.width), "warning")
            else:
                self._draw_too_small(canvas)
            self._buffer = canvas.buffer
        return self._buffer

    def _banner(self) -> str:
        call_back = self.call_back
        return call_back.banner() if call_back and call_back.page() in self.pages[:-1] else ""

    def _draw_too_small(self, canvas: Canvas) -> None:
        size = f"{canvas.width}×{canvas.height}"
        row = canvas.paragraph(
            0, _("Chicago needs a window of 80×24; this one is {size}.", size=size), "strong"
        )
        row = canvas.paragraph(row, _("Make it larger to carry on. Nothing is lost."))
        row = canvas.paragraph(row, _("With --plain, any size will do."), "dim")
        canvas.paragraph(row + 1, self.cue, "call")

    def hit_boxes(self) -> list[HitBox]:
        return self.buffer().hit_boxes

    def press(self, key: str) -> None:
        if self._fits:
            self.warning = ""
            if key != "enter":
                self._enter.release()
            if key == "enter":
                self._enter.press()
            elif key == "escape" and self.call_back and self._banner():
                self.close(self.pages[self.pages.index(self.call_back.page()) + 1])
            else:
                self.top.press(key)
            if self.call_back:
                self.call_back.noticed()
            self.refresh()

    def paste(self, text: str) -> None:
        if self._fits:
            self._enter.release()
            self.top.paste(text)
            self.refresh()

    def click(self, x: int, y: int) -> None:
        self._enter.release()
        if hit_box := self._hit_box_at(x, y):
            self.warning = ""
            self.top.click(hit_box.option)
            self.refresh()

    def hover(self, x: int, y: int) -> None:
        hit_box = self._hit_box_at(x, y)
        if hit_box and hit_box.option != self.top.cursor and hit_box.option in self.top.options():
            self._enter.release()
            self.top.cursor = hit_box.option
            self.refresh()

    def _hit_box_at(self, x: int, y: int) -> HitBox | None:
        return next((hit_box for hit_box in reversed(self.hit_boxes()) if hit_box.covers(x, y)), None)


class _Blank(Page):
    def draw(self, canvas: Canvas) -> None:
        pass

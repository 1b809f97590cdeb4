"""The base class of every full-screen page: options to pick, a cursor among them, and key handling."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from p2p_chicago.language.i18n import _
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, HitBox
from p2p_chicago.ui.terminal.measure import width

if TYPE_CHECKING:
    from p2p_chicago.ui.screen.toolkit.page_stack import PageStack

ARROWS = ("left", "right", "up", "down")
#: Seconds for which a newly shown prompt ignores Enter. A person needs about 0.25 s to react, so an earlier
#: Enter was meant for the previous prompt.
UNREAD_SECONDS = 0.35


class KeyButton(Struct, frozen=True):
    """A clickable key hint, such as "Esc menu". Clicking it acts as pressing `key`."""

    key: str


class Page:
    def __init__(self, stack: "PageStack") -> None:
        self.stack = stack
        self._cursor: Hashable = None
        self._ignore_enter_until = 0.0

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def options(self) -> Sequence[Hashable]:
        """The choices that the arrow keys move among. `draw` must give each one a `Canvas.hit_box`."""
        return ()

    def pick(self, option: Hashable) -> None:
        """The player chose `option`, by Enter or by a click."""

    def back(self) -> None:
        """The player pressed Esc."""

    def paste(self, text: str) -> None:
        """Handle pasted text, which is never treated as key presses.

        By default it is refused with a warning.
        """
        self.stack.warning = _("Nothing can be typed or pasted here. Use the arrows and Enter.")

    def appear(self) -> None:
        """Called when this page becomes the visible one: it was opened, or the page over it was closed."""

    def vanish(self) -> None:
        """Called when this page is closed or replaced."""

    @property
    def typing(self) -> bool:
        """Whether a line is being typed. Enter then submits it, and picks no option."""
        return False

    @property
    def cursor(self) -> Hashable:
        options = () if self.typing else self.options()
        return self._cursor if self._cursor in options else next(iter(options), None)

    @cursor.setter
    def cursor(self, option: Hashable) -> None:
        self._cursor = option

    @property
    def cursor_moved(self) -> bool:
        return self._cursor is not None

    def ignore_enter(self, seconds: float = UNREAD_SECONDS) -> None:
        self._ignore_enter_until = self.stack.now() + seconds

    def asks_anew(self, since: float) -> bool:
        """Whether the delay that `ignore_enter` sets for a new prompt ended between `since` and now."""
        return since < self._ignore_enter_until <= self.stack.now()

    def accept_enter(self) -> None:
        """End the delay that `ignore_enter` started, so that the next Enter counts."""
        self._ignore_enter_until = 0.0

    def accepts_enter(self) -> bool:
        """Whether the delay that `ignore_enter` started is over.

        If not, warn and restart the delay, so that a key held down or tapped rapidly never counts.
        """
        if self.stack.now() < self._ignore_enter_until:
            self.ignore_enter()
            self.stack.warning = _("Too quick, so that did not count. Pause, then try again.")
            return False
        return True

    def reach(self, option: Hashable, arrow: str) -> Hashable:
        """Where an arrow takes the cursor from `option`."""
        return neighbour(self.stack.hit_boxes(), self.options(), option, arrow)

    def press(self, key: str) -> None:
        if key in ARROWS and self.options():
            self.accept_enter()
            self.cursor = self.reach(self.cursor, key)
        elif key in ("home", "end") and (drawn := _in_reading_order(self.stack.hit_boxes(), self.options())):
            self.accept_enter()
            self.cursor = drawn[0 if key == "home" else -1].option
        elif key == "enter" and self.options() and self.accepts_enter():
            self.pick(self.cursor)
        elif key == "escape":
            self.back()
        elif len(key) == 1:
            self.paste(key)

    def click(self, option: Hashable) -> None:
        if isinstance(option, KeyButton):
            self.press(option.key)
        elif option in self.options() and self.accepts_enter():
            self.cursor = option
            self.pick(option)

    def button(
        self, canvas: Canvas, x: int, y: int, option: Hashable, label: str, style: str = "button"
    ) -> int:
        """Draw a button, and return the column after it."""
        if option == self.cursor:
            end = canvas.put(x, y, f"►{label}◄", "cursor")
        else:
            end = canvas.put(x, y, f" {label} ", style if option in self.options() else "dim")
        canvas.hit_box(option, x, y, end - x)
        return end + 1


def draw_keys(canvas: Canvas, y: int, keys: Sequence[tuple[str, str, str]]) -> None:
    """Draw clickable key hints at the right of row `y`.

    Each is like ("escape", "Esc", "menu"): the key to press, its name on screen, and what it does.
    """
    x = canvas.width - sum(width(f"{name} {does}") + 2 for _key, name, does in keys) + 1
    for key, name, does in keys:
        end = canvas.spans(x, y, [("strong", name), ("dim", f" {does}")])
        canvas.hit_box(KeyButton(key), x, y, end - x)
        x = end + 2


def _in_reading_order(hit_boxes: list[HitBox], options: Sequence[Hashable]) -> list[HitBox]:
    drawn = {hit_box.option: hit_box for hit_box in hit_boxes if hit_box.option in options}
    return sorted(drawn.values(), key=lambda hit_box: (hit_box.y, hit_box.x))


def neighbour(hit_boxes: list[HitBox], options: Sequence[Hashable], cursor: Hashable, arrow: str) -> Hashable:
    """The option to which `arrow` moves the cursor.

    Left and right go in reading order, up and down go by rows, and all wrap round at the ends.
    """
    ordered = _in_reading_order(hit_boxes, options)
    here = next((hit_box for hit_box in ordered if hit_box.option == cursor), None)
    if here is None:
        return cursor
    step = 1 if arrow in ("right", "down") else -1
    rows = sorted({hit_box.y for hit_box in ordered})
    if arrow in ("left", "right") or len(rows) == 1:
        return ordered[(ordered.index(here) + step) % len(ordered)].option
    row = rows[(rows.index(here.y) + step) % len(rows)]
    return min(
        (hit_box for hit_box in ordered if hit_box.y == row), key=lambda hit_box: abs(hit_box.x - here.x)
    ).option

"""What every page has: options, a cursor that moves among them, and keys."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from p2p_chicago.ui.measure import width
from p2p_chicago.ui.screen.canvas import Canvas, Spot

if TYPE_CHECKING:
    from p2p_chicago.ui.screen.stage import Stage

ARROWS = ("left", "right", "up", "down")
#: Seconds for which a new question is deaf to Enter: nobody has read it yet.
DEAF = 0.35


class Key(Struct, frozen=True):
    """The option of clicking on the name of a key."""

    key: str


class Page:
    #: Without the mouse, the terminal selects text as usual.
    mouse = True

    def __init__(self, stage: "Stage") -> None:
        self.stage = stage
        self._cursor: Hashable = None
        self._deaf_until = 0.0

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def options(self) -> Sequence[Hashable]:
        """What the arrows can reach. Each is drawn with a `Canvas.spot`."""
        return ()

    def pick(self, option: Hashable) -> None:
        """The player chose `option`, by Enter or by a click."""

    def back(self) -> None:
        """The player pressed Esc."""

    def paste(self, text: str) -> None:
        """The player pasted `text`, which never presses a key."""

    def appear(self) -> None:
        """The page has come to the top."""

    def vanish(self) -> None:
        """The page has been taken away."""

    @property
    def typing(self) -> bool:
        """Whether Enter belongs to a typed line just now, and not to the cursor."""
        return False

    @property
    def cursor(self) -> Hashable:
        options = () if self.typing else self.options()
        return self._cursor if self._cursor in options else next(iter(options), None)

    @cursor.setter
    def cursor(self, option: Hashable) -> None:
        self._cursor = option

    def deafen(self, seconds: float = DEAF) -> None:
        self._deaf_until = self.stage.now() + seconds

    def listen(self) -> None:
        """The player has shown that they are looking at this question."""
        self._deaf_until = 0.0

    def hears(self) -> bool:
        """Whether an answer counts now. A key that is held down or drummed on never does."""
        if self.stage.now() < self._deaf_until:
            self.deafen()
            return False
        return True

    def press(self, key: str) -> None:
        if key in ARROWS and self.options():
            self.listen()
            self.cursor = neighbour(self.stage.spots(), self.options(), self.cursor, key)
        elif key == "enter" and self.options() and self.hears():
            self.pick(self.cursor)
        elif key == "escape":
            self.back()

    def click(self, option: Hashable) -> None:
        if isinstance(option, Key):
            self.press(option.key)
        elif option in self.options() and self.hears():
            self.cursor = option
            self.pick(option)

    def button(
        self, canvas: Canvas, x: int, y: int, option: Hashable, label: str, style: str = "button"
    ) -> int:
        """Draw a button, and return the column after it."""
        if option == self.cursor:
            end = canvas.put(x, y, f"▸{label}◂", "cursor")
        else:
            end = canvas.put(x, y, f" {label} ", style if option in self.options() else "dim")
        canvas.spot(option, x, y, end - x)
        return end + 1


def draw_keys(canvas: Canvas, y: int, keys: Sequence[tuple[str, str, str]]) -> None:
    """At the right of a row: each key, its name and what it does. They can be clicked."""
    x = canvas.width - sum(width(f"{name} {does}") + 2 for _, name, does in keys) + 1
    for key, name, does in keys:
        end = canvas.spans(x, y, [("strong", name), ("dim", f" {does}")])
        canvas.spot(Key(key), x, y, end - x)
        x = end + 2


def neighbour(spots: list[Spot], options: Sequence[Hashable], cursor: Hashable, arrow: str) -> Hashable:
    """Left and right go in reading order and up and down by rows, round and round, so all is in reach."""
    drawn = {spot.option: spot for spot in spots if spot.option in options}
    if cursor not in drawn:
        return cursor
    here, way = drawn[cursor], 1 if arrow in ("right", "down") else -1
    ordered = sorted(drawn.values(), key=lambda spot: (spot.y, spot.x))
    rows = sorted({spot.y for spot in ordered})
    if arrow in ("left", "right") or len(rows) == 1:
        return ordered[(ordered.index(here) + way) % len(ordered)].option
    row = rows[(rows.index(here.y) + way) % len(rows)]
    return min((spot for spot in ordered if spot.y == row), key=lambda spot: abs(spot.x - here.x)).option

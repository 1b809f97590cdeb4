"""A grid of styled character cells to draw on, which also records the areas that can be clicked."""

from collections.abc import Hashable, Iterable
from copy import copy
from functools import lru_cache

from msgspec import Struct

from p2p_chicago.ui.terminal.measure import cells, width, wrap
from p2p_chicago.ui.terminal.output import in_ascii

#: A (style, text) pair. The style is names from palette.py separated by spaces, such as "gold strong".
Span = tuple[str, str]


class Look(Struct, frozen=True):
    ascii: bool = False
    colour: bool = True

    @property
    def painted(self) -> bool:
        """Whether both colour and Unicode are available, so shapes can be drawn in coloured blocks."""
        return self.colour and not self.ascii


class HitBox(Struct, frozen=True):
    option: Hashable
    x: int
    y: int
    width: int
    height: int

    def covers(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


class ScreenBuffer:
    """Everything drawn for one repaint of the screen: the cells, the clickable areas and the text cursor."""

    def __init__(self, height: int) -> None:
        self.rows: list[dict[int, Span]] = [{} for _ in range(height)]
        self.hit_boxes: list[HitBox] = []
        self.caret: tuple[int, int] | None = None
        #: A long invite drawn over several rows, which the mouse must still select as one line: (first row,
        #: the rows' texts, their style).
        self.unbroken: tuple[int, list[str], str] | None = None
        #: Whether text is shown as selected. Ctrl-C then copies that text, and does not end the program.
        self.has_selection = False

    def lines(self) -> list[str]:
        return [
            "".join(row.get(x, ("", " "))[1] for x in range(max(row, default=0) + 1)).rstrip()
            for row in self.rows
        ]


class Canvas:
    """A rectangle of a screen buffer. What falls outside it is not drawn."""

    def __init__(self, width: int, height: int, look: Look) -> None:
        self.width, self.height = width, height
        self.look = look
        self.buffer = ScreenBuffer(height)
        self.left = self.top = 0
        self._background = ""

    def area(self, x: int, y: int, width: int | None = None, height: int | None = None) -> "Canvas":
        """A part of this canvas; by default, all that lies right of `x` and below `y`."""
        part = copy(self)
        part.left, part.top = self.left + x, self.top + y
        part.width = self.width - x if width is None else min(width, self.width - x)
        part.height = self.height - y if height is None else min(height, self.height - y)
        return part

    def column(self, width: int) -> "Canvas":
        """The middle of this canvas, at most `width` wide."""
        return self.area(max(0, self.width - width) // 2, 0, width)

    def fill(self, style: str) -> None:
        """Give the canvas a background, which shows behind all that is drawn on it."""
        self._background = f"{style} "
        blank = dict.fromkeys(range(self.left, self.left + self.width), (style, " "))
        for row in self.buffer.rows[self.top : self.top + self.height]:
            row.update(blank)

    def put(self, x: int, y: int, text: str, style: str = "") -> int:
        """Draw `text`, and return the column after it."""
        parts = _ascii_cells(text) if self.look.ascii else cells(text)
        if 0 <= y < self.height and 0 <= x < self.width:
            room = self.width - x
            shown = parts[: room - 1] if len(parts) > room and not parts[room] else parts[:room]
            row = self.buffer.rows[self.top + y]
            style = self._background + style
            for column, part in enumerate(shown, self.left + x):
                row[column] = (style, part)
        return x + len(parts)

    def spans(self, x: int, y: int, spans: Iterable[Span]) -> int:
        for style, text in spans:
            x = self.put(x, y, text, style)
        return x

    def right(self, y: int, text: str, style: str = "") -> None:
        self.put(self.width - width(text), y, text, style)

    def centre(self, y: int, text: str, style: str = "") -> None:
        self.put(max(0, self.width - width(text)) // 2, y, text, style)

    def paragraph(self, y: int, text: str, style: str = "") -> int:
        """Draw `text` wrapped, and return the row after it."""
        lines = wrap(text, self.width)
        for row, line in enumerate(lines, y):
            self.put(0, row, line, style)
        return y + len(lines)

    def rule(self, y: int, title: str = "") -> None:
        self.put(0, y, "─" * self.width, "rule")
        if title:
            self.put(1, y, f" {title} ", "dim")

    def box(self, style: str) -> "Canvas":
        """Draw a frame round this canvas, and return what is inside it."""
        across = "─" * (self.width - 2)
        self.put(0, 0, f"┌{across}┐", style)
        for y in range(1, self.height - 1):
            self.put(0, y, "│", style)
            self.put(self.width - 1, y, "│", style)
        self.put(0, self.height - 1, f"└{across}┘", style)
        return self.area(2, 1, self.width - 4, self.height - 2)

    def hit_box(self, option: Hashable, x: int, y: int, width: int, height: int = 1) -> None:
        self.buffer.hit_boxes.append(HitBox(option, self.left + x, self.top + y, width, height))

    def caret(self, x: int, y: int) -> None:
        self.buffer.caret = (self.left + x, self.top + y)


@lru_cache(maxsize=1024)
def _ascii_cells(text: str) -> tuple[str, ...]:
    return tuple((in_ascii(part[0]) or " ") if part else "?" for part in cells(text))

"""One line of typing."""

from p2p_chicago.text import printable
from p2p_chicago.ui.measure import width
from p2p_chicago.ui.screen.toolkit.canvas import Canvas

_LONGEST = 2000


class LineEditor:
    def __init__(self, text: str = "") -> None:
        self.set(text)

    @property
    def text(self) -> str:
        return self._before + self._after

    def set(self, text: str) -> None:
        self._before, self._after = printable(text), ""

    def insert(self, text: str) -> None:
        self._before += printable(text[: _LONGEST - len(self.text)])

    def press(self, key: str) -> bool:
        """Return whether the key was one for editing."""
        before, after = self._before, self._after
        match key:
            case "backspace":
                self._before = before[:-1]
            case "delete":
                self._after = after[1:]
            case "left":
                self._before, self._after = before[:-1], before[-1:] + after
            case "right":
                self._before, self._after = before + after[:1], after[1:]
            case "home":
                self._before, self._after = "", self.text
            case "end":
                self.set(self.text)
            case "c-u":
                self._before = ""
            case "c-w":
                self._before = before[: before.rstrip().rfind(" ") + 1]
            case _ if len(key) == 1:
                self.insert(key)
            case _:
                return False
        return True

    def draw(self, canvas: Canvas) -> int:
        """Draw the part that holds the caret, and return the column after it."""
        before = self._before[-canvas.width :]
        while width(before) > canvas.width - 4:
            before = before[1:]
        x = canvas.spans(0, 0, [("gold strong", "› "), ("", before)])
        canvas.caret(x, 0)
        return canvas.put(x, 0, self._after)

"""The VICTORY banner on the result page."""

from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Son
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span

ROWS = 3
_LETTERS = {
    "C": ("▄▀▀▀", "█   ", "▀▄▄▄"),
    "E": ("█▀▀▀", "█▀▀ ", "█▄▄▄"),
    "I": ("▀█▀", " █ ", "▄█▄"),
    "O": ("▄▀▀▄", "█  █", "▀▄▄▀"),
    "R": ("█▀▀▄", "█▄▄▀", "█  █"),
    "T": ("▀▀█▀▀", "  █  ", "  █  "),
    "V": ("█   █", "▀▄ ▄▀", " ▀▄▀ "),
    "Y": ("█   █", " ▀▄▀ ", "  █  "),
}
#: The spacing, in columns, of the $ signs scattered on each side of the word VICTORY.
_RAIN = 6


def draw_victory(canvas: Canvas) -> None:
    """Draw VICTORY in block letters.

    Use ordinary letters in ASCII mode, or if a translation needs a letter that `_LETTERS` lacks.
    """
    word = _("VICTORY")
    lines = ["", " ".join(word), ""]
    if not canvas.look.ascii and set(word) <= set(_LETTERS):
        lines = ["  ".join(_LETTERS[letter][row] for letter in word) for row in range(ROWS)]
    margin = (canvas.width - max(map(len, lines))) // 2 - 3
    for y, line in enumerate(lines):
        canvas.centre(y, line, "brand")
        for x in range(y % 2 * _RAIN // 2, margin, _RAIN):
            canvas.put(x, y, "$", "good")
            canvas.put(canvas.width - 1 - x, y, "$", "good")


def verdict_label(winner: Son | None, you: Son) -> Span:
    if winner == you:
        return "call", _("YOU WIN")
    return "button", _("YOU LOSE") if winner else _("DRAW")

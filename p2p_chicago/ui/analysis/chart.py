"""The winning chances through a game, drawn above and below an even line."""

from collections.abc import Sequence
from typing import NamedTuple

from p2p_chicago.ui.measure import shorten, width

_ROWS = 4  # on each side of the line; half blocks make two levels of each
_LONGEST_LABEL = 12
# Full, upper half and lower half; the side, the even line, and where they meet.
_SIGNS = {False: "█▀▄│─┼", True: '#",|-+'}


class Chart(NamedTuple):
    above: list[str]
    axis: str
    below: list[str]
    letters: str

    @property
    def lines(self) -> list[str]:
        return [*self.above, self.axis, *self.below, self.letters]


def chart(
    chances: Sequence[float], sides: tuple[str, str], marks: Sequence[tuple[int, str]], room: int, ascii: bool
) -> Chart:
    """`chances` are those of `sides[0]`, who is on top. `marks`, in order, go under some steps."""
    full, upper, lower, side, even, meeting = tuple(_SIGNS[ascii])
    top, bottom = (shorten(name, min(_LONGEST_LABEL, room // 4)) for name in sides)
    margin = max(width(top), width(bottom), len("50:50"))
    columns = max(1, room - margin - 2)
    if len(chances) <= columns:
        columns -= columns % len(chances)
    # Each column shows the last step that falls in it, so that the result is never left out.
    steps = [((column + 1) * len(chances) - 1) // columns for column in range(columns)]
    levels = [round((chances[step] - 0.5) * 4 * _ROWS) for step in steps]

    def line(label: str, drawing: str) -> str:
        return f"{' ' * (margin - width(label))}{label} {drawing}".rstrip()

    def band(row: int, direction: int, half: str) -> str:
        return side + "".join((" ", half, full)[min(max(n * direction - 2 * row, 0), 2)] for n in levels)

    letters = [" "] * (columns + len(marks))
    for step, letter in marks:
        letters[letters.index(" ", step * columns // len(chances))] = letter
    return Chart(
        [line(top if row == _ROWS - 1 else "", band(row, 1, lower)) for row in reversed(range(_ROWS))],
        line("50:50", meeting + even * columns),
        [line(bottom if row == _ROWS - 1 else "", band(row, -1, upper)) for row in range(_ROWS)],
        line("", " " + "".join(letters[:columns])),
    )

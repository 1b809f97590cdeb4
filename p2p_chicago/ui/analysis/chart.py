"""A text chart of a player's winning chances through a game, drawn above and below the 50:50 line."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from p2p_chicago.ui.terminal.measure import shorten, width

_ROWS = 4  # Text rows on each side of the 50:50 line. Half blocks give each row two levels.
_LONGEST_LABEL = 12
# The chart's characters, keyed by whether only ASCII is allowed: a full block, its upper half, its lower
# half, the vertical axis, the 50:50 line, and the crossing of those two lines.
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
    percentages: Sequence[int], sides: tuple[str, str], marks: Mapping[int, str], room: int, ascii: bool
) -> Chart:
    """Draw the winning chances of the player `sides[0]`, who is on top, in `room` columns.

    `percentages` has one value for each position of the game. `marks` maps a position's index to a letter.
    """
    full, upper, lower, side, even, meeting = tuple(_SIGNS[ascii])
    top, bottom = (shorten(name, min(_LONGEST_LABEL, room // 4)) for name in sides)
    margin = max(width(top), width(bottom), len("50:50"))
    steps = _columns(len(percentages), marks.keys(), max(1, room - margin - 2))
    levels = [round((percentages[step] - 50) * 4 * _ROWS / 100) for step in steps]

    def line(label: str, drawing: str) -> str:
        return f"{' ' * (margin - width(label))}{label} {drawing}".rstrip()

    def band(row: int, direction: int, half: str) -> str:
        return side + "".join((" ", half, full)[min(max(n * direction - 2 * row, 0), 2)] for n in levels)

    letters = [" "] * len(steps)
    for step in marks.keys() & steps:
        letters[steps.index(step)] = marks[step]
    return Chart(
        [line(top if row == _ROWS - 1 else "", band(row, 1, lower)) for row in reversed(range(_ROWS))],
        line("50:50", meeting + even * len(steps)),
        [line(bottom if row == _ROWS - 1 else "", band(row, -1, upper)) for row in range(_ROWS)],
        line("", " " + "".join(letters)),
    )


def _columns(total: int, marked: Collection[int], room: int) -> list[int]:
    """The index of the position that each chart column shows, out of `total` positions.

    If the `room` columns are too few, the `marked` positions and the final one are the last to be left out.
    """
    if total <= room:
        return [step for step in range(total) for _copy in range(room // total)]
    kept = _evenly(sorted({*marked, total - 1}), room)
    others = [step for step in range(total) if step not in kept]
    return sorted(kept + _evenly(others, room - len(kept)))


def _evenly(steps: list[int], most: int) -> list[int]:
    """Pick at most `most` evenly spaced items of `steps`, ending with the last item."""
    count = min(most, len(steps))
    return [steps[(index + 1) * len(steps) // count - 1] for index in range(count)]

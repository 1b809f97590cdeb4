"""The winning chances through a game, drawn above and below an even line."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from p2p_chicago.ui.terminal.measure import shorten, width

_ROWS = 4  # This many are on each side of the line, and half blocks make two levels of each.
_LONGEST_LABEL = 12
# These are a full block, its upper half and its lower half; then the side, the even line and their join.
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
    """`percentages` are the chances of `sides[0]`, who is on top. `marks` are letters, by their step."""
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
    """The step that each column shows. Short of room, the marked steps and the result are the last to go."""
    if total <= room:
        return [step for step in range(total) for _copy in range(room // total)]
    kept = _evenly(sorted({*marked, total - 1}), room)
    others = [step for step in range(total) if step not in kept]
    return sorted(kept + _evenly(others, room - len(kept)))


def _evenly(steps: list[int], most: int) -> list[int]:
    """At most that many of them, ending with the last."""
    count = min(most, len(steps))
    return [steps[(index + 1) * len(steps) // count - 1] for index in range(count)]

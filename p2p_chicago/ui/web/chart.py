"""The web page's chart of winning chances. It stretches across, and its letters keep their size."""

from collections.abc import Sequence

from p2p_chicago.ui.analysis.story import TurningPoint
from p2p_chicago.ui.web.fields import side_of
from p2p_chicago.ui.web.markup import html
from p2p_chicago.ui.wording.moves import Perspective

#: In pixels: the plot, and each row of letters under it.
_HEIGHT, _ROW = 120, 32
#: Between two letters, in percent of the width.
_APART = 12
_IN_A_ROW = 100 // _APART


def chart(perspective: Perspective, chances: Sequence[float], marks: list[TurningPoint]) -> str:
    """`chances` are the near player's, whose lead is above the middle."""
    last, middle = max(len(chances) - 1, 1), _HEIGHT // 2
    points = [(100 * step / last, _HEIGHT * (1 - chance)) for step, chance in enumerate(chances)]
    outline = " ".join(f"{x:.1f},{y:.1f}" for x, y in [(0, middle), *points, (points[-1][0], middle)])
    parts = [
        f'<svg y="{top}" height="{middle}" viewBox="0 {top} 100 {middle}" preserveAspectRatio="none">'
        f'<polygon class="{side}" points="{outline}"/></svg>'
        f'<text class="{side}" x="4" y="{baseline}">{html(perspective.names[son])}</text>'
        for side, son, top, baseline in [
            ("near", perspective.near, 0, 14),
            ("far", perspective.far, middle, _HEIGHT - 5),
        ]
    ]
    parts.append(f'<line x2="100%" y1="{middle}" y2="{middle}"/><line id="cursor" y2="{_HEIGHT}"/>')
    rows, letters = -(-len(marks) // _IN_A_ROW), []
    for row in range(rows):
        in_row, level = marks[row::rows], _HEIGHT + 22 + row * _ROW
        for mark, place in zip(in_row, _spread([points[mark.step][0] for mark in in_row]), strict=True):
            (x, y), (next_x, next_y) = points[mark.step : mark.step + 2]
            parts.append(
                f'<line x1="{(x + next_x) / 2:.1f}%" y1="{(y + next_y) / 2:.1f}" x2="{place:.1f}%" '
                f'y2="{level}" class="leader"/>'
            )
            letters.append(
                f'<g {target(mark)} class="{side_at(perspective, mark)}">'
                f'<circle cx="{place:.1f}%" cy="{level}" r="14"/>'
                f'<text x="{place:.1f}%" y="{level + 5}">{mark.letter}</text></g>'
            )
    height = _HEIGHT + 6 + rows * _ROW
    return f'<svg id="chart" height="{height}" aria-hidden="true">{"".join(parts + letters)}</svg>'


def target(point: TurningPoint) -> str:
    """The attribute that tells the script what to show: the better move, or else what happened."""
    return f'data-better="{point.step}"' if point.mistake else f'data-step="{point.step + 1}"'


def side_at(perspective: Perspective, point: TurningPoint) -> str:
    """Luck is nobody's doing."""
    return side_of(perspective, point.mistake.by if point.mistake else None)


def _spread(wanted: list[float]) -> list[float]:
    """Places in the same order, as near as leaves a finger room for each."""
    places: list[float] = []
    for index, place in enumerate(wanted):
        least, most = (
            places[-1] + _APART if places else _APART / 2,
            100 - _APART * (len(wanted) - index - 0.5),
        )
        places.append(min(max(place, least), most))
    return places

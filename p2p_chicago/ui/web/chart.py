"""The web page's SVG chart of winning chances. It stretches to the page's width, but its text does not."""

from collections.abc import Sequence

from p2p_chicago.language.i18n import _
from p2p_chicago.ui.analysis.turning_points import TurningPoint
from p2p_chicago.ui.web.fields import side_of
from p2p_chicago.ui.web.markup import html
from p2p_chicago.ui.wording.moves import Perspective

# In pixels: the plot's height, a line of text above or below the plot, and a row of the letters that mark the
# game's turning points.
_HEIGHT = 120
_LABEL = 20
_ROW = 32
#: The least gap between two turning points' letters, in percent of the chart's width. The chart's minimum
#: width in page.css depends on this gap.
_APART = 12
_IN_A_ROW = 100 // _APART


def chart(perspective: Perspective, percentages: Sequence[int], marks: list[TurningPoint]) -> str:
    """Draw `percentages`, the winning chances of `perspective.near`, with 100% at the top."""
    last = max(len(percentages) - 1, 1)
    points = [(100 * step / last, _level(chance)) for step, chance in enumerate(percentages)]
    rows = -(-len(marks) // _IN_A_ROW)
    height = _level(0) + _LABEL + rows * _ROW
    labels = {_level(chance): _("{share}%", share=chance) for chance in (100, 50, 0)}
    scale = "".join(f'<text x="100%" y="{y + 4:g}">{html(label)}</text>' for y, label in labels.items())
    drawing = [*_areas(points), *_rules(), *_letters(perspective, points, marks, rows), *_ends(perspective)]
    return (
        f'<div id="plot" aria-hidden="true"><svg id="scale" height="{height:g}">{scale}</svg>'
        f'<svg id="chart" height="{height:g}">{"".join(drawing)}</svg></div>'
    )


def _level(chance: int) -> float:
    return _LABEL + _HEIGHT * (100 - chance) / 100


def _areas(points: list[tuple[float, float]]) -> list[str]:
    """Fill the area between the curve and the 50% line: one player's colour above, the other's below."""
    middle = _level(50)
    outline = " ".join(f"{x:.1f},{y:.1f}" for x, y in [(0, middle), *points, (points[-1][0], middle)])
    return [
        f'<svg y="{top:g}" height="{_HEIGHT // 2}" viewBox="0 {top:g} 100 {_HEIGHT // 2}" '
        f'preserveAspectRatio="none"><polygon class="{side}" points="{outline}"/></svg>'
        for side, top in [("near", _level(100)), ("far", middle)]
    ]


def _rules() -> list[str]:
    return [
        *(f'<line x2="100%" y1="{_level(chance):g}" y2="{_level(chance):g}"/>' for chance in (100, 50, 0)),
        f'<line id="cursor" y1="{_level(100):g}" y2="{_level(0):g}"/>',
    ]


def _ends(perspective: Perspective) -> list[str]:
    """The two "NAME wins" labels, one above the plot and one below it."""
    wins = {son: _("{name} wins", name=name) for son, name in perspective.names.items()}
    return [
        f'<text class="end {side_of(perspective, son)}" y="{baseline:g}">{html(wins[son])}</text>'
        for son, baseline in [(perspective.near, _level(100) - 6), (perspective.far, _level(0) + 15)]
    ]


def _letters(
    perspective: Perspective, points: list[tuple[float, float]], marks: list[TurningPoint], rows: int
) -> list[str]:
    """Draw each turning point's letter below the plot, with a line up to that move on the curve."""
    leaders = []
    letters = []
    for row in range(rows):
        in_row = marks[row::rows]
        level = _level(0) + _LABEL + 16 + row * _ROW
        for mark, place in zip(in_row, _spread([points[mark.step + 1][0] for mark in in_row]), strict=True):
            x, y = points[mark.step + 1]
            leaders.append(
                f'<line x1="{x:.1f}%" y1="{y:.1f}" x2="{place:.1f}%" y2="{level:g}" class="leader"/>'
            )
            letters.append(
                f'<g data-step="{mark.step + 1}" class="{side_at(perspective, mark)}">'
                f'<circle cx="{place:.1f}%" cy="{level:g}" r="13"/>'
                f'<text x="{place:.1f}%" y="{level + 5:g}">{mark.letter}</text></g>'
            )
    return leaders + letters


def side_at(perspective: Perspective, point: TurningPoint) -> str:
    """The CSS class that colours a turning point: the side that made the mistake, or else "nobody"."""
    return side_of(perspective, point.mistake.by if point.mistake else None)


def _spread(wanted: list[float]) -> list[float]:
    """Spread the letters' x positions (in percent), keeping their order, so that a finger can tap each."""
    places: list[float] = []
    for index, place in enumerate(wanted):
        least = places[-1] + _APART if places else _APART / 2
        most = 100 - _APART * (len(wanted) - index - 0.5)
        places.append(min(max(place, least), most))
    return places

"""The web page's chart of winning chances. It stretches across, and its letters keep their size."""

from collections.abc import Sequence

from p2p_chicago.bots.analysis import Judgement
from p2p_chicago.ui.web.fields import side_of
from p2p_chicago.ui.web.markup import html
from p2p_chicago.ui.wording.moves import Perspective

#: In pixels: the plot, and the middle of the row of letters under it.
_HEIGHT, _LETTERS = 120, 142
#: Between two letters, in percent of the width.
_APART = 12


def chart(perspective: Perspective, chances: Sequence[float], letters: dict[str, Judgement]) -> str:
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
    ordered = sorted(letters.items())
    places = _spread([points[judged.step][0] for _letter, judged in ordered])
    for (letter, judged), place in zip(ordered, places, strict=True):
        x, y = points[judged.step]
        parts.append(
            f'<line x1="{x:.1f}%" y1="{y:.1f}" x2="{place:.1f}%" y2="{_LETTERS}" class="leader"/>'
            f'<g data-better="{judged.step}" class="{side_of(perspective, judged.by)}">'
            f'<circle cx="{place:.1f}%" cy="{_LETTERS}" r="14"/>'
            f'<text x="{place:.1f}%" y="{_LETTERS + 5}">{letter}</text></g>'
        )
    height = _LETTERS + 16 if letters else _HEIGHT
    return f'<svg id="chart" height="{height}" aria-hidden="true">{"".join(parts)}</svg>'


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

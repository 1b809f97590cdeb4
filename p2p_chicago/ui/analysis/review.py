"""A game's analysis, as lines of text or as JSON."""

from p2p_chicago.bots.analysis import DIGITS, Analysis
from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.ui.analysis.chart import Chart, chart
from p2p_chicago.ui.analysis.story import (
    tell_better,
    tell_point,
    tell_summary,
)
from p2p_chicago.ui.analysis.turning_points import TurningPoint, percentages, turning_points
from p2p_chicago.ui.terminal.measure import wrap
from p2p_chicago.ui.wording.moves import Perspective


def analysis_lines(
    analysis: Analysis, perspective: Perspective, width: int, *, ascii: bool, with_better: bool
) -> list[str]:
    """The analysis as text. Without `with_better`, better moves are left for the player to find."""
    lines = [*wrap(tell_summary(perspective, analysis), width)]
    if analysis.has_moves:
        lines += ["", *wrap(chart_title(analysis), width)]
        lines += chart_of(analysis, perspective, width, ascii=ascii).lines
    for point in turning_points(analysis):
        lines += lettered(point, _tell(perspective, analysis, point, with_better), width)
    return lines


def chart_title(analysis: Analysis) -> str:
    moves = len(analysis.chances) - 1
    return plural("Winning chances over {n} move", "Winning chances over {n} moves", moves)


def chart_of(analysis: Analysis, perspective: Perspective, width: int, *, ascii: bool) -> Chart:
    """The chart of winning chances, with the reader's side on top.

    Each turning point's letter is under the column that shows the chances just after that move.
    """
    near, far = (perspective.names[son] for son in perspective.sons)
    marks = {point.step + 1: point.letter for point in turning_points(analysis)}
    return chart(percentages(analysis, perspective.near), (near, far), marks, width, ascii)


def lettered(point: TurningPoint, text: str, width: int) -> list[str]:
    first, *rest = wrap(text, width - 4)
    return [f" {point.letter}  {first}", *(f"    {line}" for line in rest)]


def analysis_in_words(analysis: Analysis, perspective: Perspective, *, with_better: bool) -> list[str]:
    """The analysis for a screen reader: the summary, the chances at a few moves, then the turning points."""
    if not analysis.has_moves:
        return [tell_summary(perspective, analysis)]
    chances = percentages(analysis, perspective.near)
    last = len(chances) - 1

    def at(step: int) -> str:
        if step == 0:
            return _("{chance}% at the deal", chance=chances[step])
        return _("{chance}% after move {number}", chance=chances[step], number=step)

    points = ", ".join(map(at, sorted({last * quarter // 4 for quarter in range(5)})))
    return [
        tell_summary(perspective, analysis),
        _("Chances for {name}: {points}.", name=perspective.names[perspective.near], points=points),
        *(_tell(perspective, analysis, point, with_better) for point in turning_points(analysis)),
    ]


def analysis_json(analysis: Analysis, perspective: Perspective) -> dict[str, object]:
    return {
        "summary": tell_summary(perspective, analysis),
        "chances": list(analysis.chances),
        "luck": [round(luck, DIGITS) for luck in analysis.luck],
        "conceded": round(analysis.conceded, DIGITS),
        "moves": [
            {
                "step": judged.step,
                "by": judged.by,
                "move": str(judged.move),
                "better": str(judged.better),
                "cost": judged.cost,
                "reason": tr(judged.reason) if judged.reason else "",
            }
            for judged in analysis.judgements
        ],
        "swings": [
            {"step": point.step, "text": tell_point(perspective, analysis, point)}
            for point in turning_points(analysis)
            if any(swing.step == point.step for swing in analysis.swings)
        ],
    }


def _tell(perspective: Perspective, analysis: Analysis, point: TurningPoint, with_better: bool) -> str:
    told = tell_point(perspective, analysis, point)
    return f"{told} {tell_better(perspective, point.mistake)}" if with_better and point.mistake else told

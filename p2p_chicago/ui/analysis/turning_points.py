"""Which moves of a game are told, and how each is graded.

The analysis has two measures. The chances see both hands, while a move's cost counts only what its
player knew, so the two can differ widely. A reader is shown only the chances. A cost decides whether
a move is to blame, and the move is then graded by no more than the fall that the chart shows.
The summary, the chart's letters and the list are all made from `turning_points`.
"""

from string import ascii_lowercase, ascii_uppercase
from typing import Literal

from msgspec import Struct

from p2p_chicago.bots.analysis import Analysis, Cause, Drew, Judgement, Unseen
from p2p_chicago.rules import Son

#: "unpunished": the move risked a mistake's loss or more, and the chances hardly fell.
Grade = Literal["blunder", "mistake", "inaccuracy", "unpunished"]
#: The least fall in the chances, in points, for each grade. The worst comes first.
LEAST_FALL: dict[Grade, int] = {"blunder": 30, "mistake": 15, "inaccuracy": 5}
#: A player whose chances are this many points or fewer has lost already.
DECIDED = 5
_LETTERS = ascii_uppercase + ascii_lowercase


class TurningPoint(Struct, frozen=True):
    """The move `recap.history[step]`. It has a mistake, a cause, or both."""

    letter: str
    step: int
    #: These two are given together.
    mistake: Judgement | None = None
    grade: Grade | None = None
    #: What else made the chances swing.
    cause: Cause | None = None
    #: Whose chances rose.
    gainer: Son = "tony"

    @property
    def lucky(self) -> Son | None:
        return self.gainer if isinstance(self.cause, Drew | Unseen) or self.cause == "deal" else None


def percentages(analysis: Analysis, son: Son) -> list[int]:
    """That player's chances at each step, as they are shown. The two players' add up to 100."""
    tonys = [round(100 * chance) for chance in analysis.chances]
    return tonys if son == "tony" else [100 - chance for chance in tonys]


def turning_points(analysis: Analysis) -> list[TurningPoint]:
    """The turning points in the order of play, one at most for each move."""
    shown = {"tony": percentages(analysis, "tony"), "tino": percentages(analysis, "tino")}
    mistakes = {
        judged.step: (judged, grade)
        for judged in analysis.judgements
        if (grade := _grade(judged, *shown[judged.by][judged.step : judged.step + 2]))
    }
    # A resignation comes last among the swings, so it replaces any luck in the move before it.
    swings = {swing.step: swing for swing in analysis.swings if swing.other_cause}
    points = []
    for index, step in enumerate(sorted({*mistakes, *swings})):
        judged, grade = mistakes.get(step, (None, None))
        cause = swings[step].other_cause if step in swings else None
        gainer: Son = "tony" if analysis.chances[step + 1] > analysis.chances[step] else "tino"
        points.append(TurningPoint(_LETTERS[index % len(_LETTERS)], step, judged, grade, cause, gainer))
    return points


def point_at(analysis: Analysis, step: int) -> TurningPoint | None:
    return next((point for point in turning_points(analysis) if point.step == step), None)


def _grade(judged: Judgement, before: int, after: int) -> Grade | None:
    """`before` and `after` are the chances of the move's own player."""
    if before <= DECIDED or min(before, after) >= 100 - DECIDED:
        return None
    cost = round(100 * judged.cost)
    for grade, least in LEAST_FALL.items():
        if min(cost, before - after) >= least:
            return grade
    return "unpunished" if cost >= LEAST_FALL["mistake"] else None

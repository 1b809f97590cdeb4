"""Picks the moves that an analysis comments on (its turning points), and grades the mistakes among them.

The analysis has two measures. The winning chances are computed from both players' cards, while a move's cost
uses only what its player knew, so the two can differ widely. A reader is shown only the chances. A move is
graded by the smaller of its cost and the fall in its player's chances.

The summary, the chart's letters and the list of moves are all made from `turning_points`.
"""

from string import ascii_lowercase, ascii_uppercase
from typing import Literal

from msgspec import Struct

from p2p_chicago.bots.analysis import Analysis, Cause, Drew, Judgement, Unseen
from p2p_chicago.rules import Son

#: How bad a move was. "unpunished" is a move as risky as a mistake, after which its player's winning chances
#: hardly fell.
Grade = Literal["blunder", "mistake", "inaccuracy", "unpunished"]
#: The least fall in winning chances, in percentage points, for each grade. The worst grade comes first.
LEAST_FALL: dict[Grade, int] = {"blunder": 30, "mistake": 15, "inaccuracy": 5}
#: A player whose winning chances are at or below this percentage is treated as having already lost.
DECIDED = 5
_LETTERS = ascii_uppercase + ascii_lowercase


class TurningPoint(Struct, frozen=True):
    """A move that the analysis comments on: a mistake, a big change in winning chances, or both.

    `step` is the move's index in the game's history, and `letter` marks it on the chart.
    """

    letter: str
    step: int
    #: `mistake` and `grade` are both set if the move was a mistake, and both None otherwise.
    mistake: Judgement | None = None
    grade: Grade | None = None
    #: What besides a mistake changed the winning chances, such as a lucky draw or a resignation.
    cause: Cause | None = None
    #: The player whose winning chances rose with this move.
    gainer: Son = "tony"

    @property
    def lucky(self) -> Son | None:
        return self.gainer if isinstance(self.cause, Drew | Unseen) or self.cause == "deal" else None


def percentages(analysis: Analysis, son: Son) -> list[int]:
    """`son`'s winning chances in each position, in whole percent. The two players' figures add up to 100."""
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
    # A resignation is listed last, under the final move's step, so it overwrites any luck at that step.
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
    """Grade a move, given its player's winning chances in percent `before` and `after` it.

    None if no fault.
    """
    if before <= DECIDED or min(before, after) >= 100 - DECIDED:
        return None
    cost = round(100 * judged.cost)
    for grade, least in LEAST_FALL.items():
        if min(cost, before - after) >= least:
            return grade
    return "unpunished" if cost >= LEAST_FALL["mistake"] else None

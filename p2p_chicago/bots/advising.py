"""The computing of hints and analyses. It blocks and loads NumPy, so it runs in a worker process.

A worker imports this module before it can answer its first call, so nothing here imports trio, which is slow
to load.
"""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from p2p_chicago.bots import strategies
from p2p_chicago.bots.analysis import Analysis, StepFinding, Swing
from p2p_chicago.bots.hint_reasons import reason_for
from p2p_chicago.rules import Move, Recap, View
from p2p_chicago.text import Text


class Hint(Struct, frozen=True):
    move: Move
    #: Why the move is good, or None if nothing on the board shows why.
    reason: Text | None


def advise(view: View) -> Hint:
    from p2p_chicago.bots.neural.adviser import Adviser

    if view.position.phase == "start":
        move = strategies.decide("normal", view, 0)
        return Hint(move, reason_for(view, move))
    adviser = Adviser(view)
    return Hint(adviser.moves[adviser.best], adviser.reason(adviser.best))


def examine_step(recap: Recap, step: int) -> tuple[int, StepFinding]:
    from p2p_chicago.bots.neural import hindsight

    return step, hindsight.examine(recap, step)


def explain_step(recap: Recap, analysis: Analysis, findings: Sequence[StepFinding], step: int) -> Swing:
    from p2p_chicago.bots.neural import hindsight

    return hindsight.explain(recap, analysis, findings, step)


def with_swings(analysis: Analysis, swings: Iterable[Swing]) -> Analysis:
    return replace(analysis, swings=(*sorted(swings, key=lambda swing: swing.step), *analysis.swings))

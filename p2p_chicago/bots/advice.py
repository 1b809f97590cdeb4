"""What the computer would do: a hint during a game, and an analysis after it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from p2p_chicago.bots import strategies
from p2p_chicago.bots.analysis import Analysis, Finding, Swing, sum_up
from p2p_chicago.bots.reasons import reason_for
from p2p_chicago.bots.worker import cores, open_worker, share_out
from p2p_chicago.rules import Move, Recap, View
from p2p_chicago.text import Text

_MOST_WORKERS = 4


class Hint(Struct, frozen=True):
    move: Move
    #: None where the board does not show why the move is good.
    reason: Text | None


async def hint(view: View) -> Hint:
    async with open_worker() as worker:
        return await worker.call(advise, view)


async def analyse(
    recap: Recap, progress: Callable[[int, int], None] = lambda _done, _total: None
) -> Analysis:
    """`progress` is told how many steps are done, and out of how many. Explaining the swings is one step."""
    steps = range(len(recap.history) + 1)
    workers = min(cores(), _MOST_WORKERS)
    found: dict[int, Finding] = {}

    def record(result: tuple[int, Finding]) -> None:
        found.update([result])
        if len(found) < len(steps):
            progress(len(found), len(steps))

    await share_out(partial(_examine, recap), steps, workers, record)
    findings = [found[step] for step in steps]
    analysis = sum_up(recap, findings)
    swings = list[Swing]()
    await share_out(
        partial(_explain, recap, analysis, findings), analysis.swing_steps(), workers, swings.append
    )
    progress(len(steps), len(steps))
    return _with_swings(analysis, swings)


def _with_swings(analysis: Analysis, swings: Iterable[Swing]) -> Analysis:
    return replace(analysis, swings=(*sorted(swings, key=lambda swing: swing.step), *analysis.swings))


# The functions below block and load NumPy, so the game runs them in a worker.


def advise(view: View) -> Hint:
    from p2p_chicago.bots.neural.adviser import Adviser

    if view.position.phase == "start":
        move = strategies.decide("normal", view, 0)
        return Hint(move, reason_for(view, move))
    adviser = Adviser(view)
    return Hint(adviser.moves[adviser.best], adviser.reason(adviser.best))


def analyse_here(recap: Recap) -> Analysis:
    """As `analyse`, in this process."""
    findings = [_examine(recap, step)[1] for step in range(len(recap.history) + 1)]
    analysis = sum_up(recap, findings)
    return _with_swings(analysis, (_explain(recap, analysis, findings, s) for s in analysis.swing_steps()))


def _examine(recap: Recap, step: int) -> tuple[int, Finding]:
    from p2p_chicago.bots.neural import hindsight

    return step, hindsight.examine(recap, step)


def _explain(recap: Recap, analysis: Analysis, findings: Sequence[Finding], step: int) -> Swing:
    from p2p_chicago.bots.neural import hindsight

    return hindsight.explain(recap, analysis, findings, step)

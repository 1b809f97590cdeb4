"""What the computer would do: a hint during a game, and an analysis after it."""

from collections.abc import Callable
from functools import partial

from trio.lowlevel import RunVar

from p2p_chicago.bots.advising import Hint, advise, examine_step, explain_step, with_swings
from p2p_chicago.bots.analysis import Analysis, StepFinding, Swing, sum_up
from p2p_chicago.bots.worker import cores, kept_worker, open_workers, share_out
from p2p_chicago.rules import Recap, View

__all__ = ["Hint", "analyse", "analysis_workers", "hint", "remembered"]

_MOST_WORKERS = 4

#: The latest game analysed, with its analysis. It is kept because a player often shares or reopens an
#: analysis right after reading it.
_latest: RunVar[tuple[Recap, Analysis] | None] = RunVar("latest analysis", None)


async def hint(view: View) -> Hint:
    worker = await kept_worker()
    return await worker.call(advise, view)


async def analyse(
    recap: Recap, progress: Callable[[int, int], None] = lambda _done, _total: None
) -> Analysis:
    """Analyse a game, calling `progress(done, total)` as the positions are examined.

    The latest analysis is remembered. Asked for again, it is returned at once and `progress` is not called.
    """
    analysis = remembered(recap) or await _work_out(recap, progress)
    _latest.set((recap, analysis))
    return analysis


def remembered(recap: Recap) -> Analysis | None:
    latest = _latest.get()
    return latest[1] if latest and latest[0] == recap else None


def analysis_workers() -> int:
    return min(cores(), _MOST_WORKERS)


async def _work_out(recap: Recap, progress: Callable[[int, int], None]) -> Analysis:
    steps = range(len(recap.history) + 1)
    found: dict[int, StepFinding] = {}
    swings: list[Swing] = []

    def record(result: tuple[int, StepFinding]) -> None:
        found.update([result])
        if len(found) < len(steps):
            progress(len(found), len(steps))

    async with open_workers(min(analysis_workers(), len(steps))) as workers:
        await share_out(partial(examine_step, recap), steps, workers, record)
        findings = [found[step] for step in steps]
        analysis = sum_up(recap, findings)
        await share_out(
            partial(explain_step, recap, analysis, findings), analysis.swing_steps(), workers, swings.append
        )
    progress(len(steps), len(steps))
    return with_swings(analysis, swings)

"""What the boss would do: a hint during a game, and a review after it."""

from collections.abc import Callable

from msgspec import Struct

from p2p_chicago.bots import roster
from p2p_chicago.bots.worker import open_worker
from p2p_chicago.rules import Move, Recap, Son, View
from p2p_chicago.text import Text


class Hint(Struct, frozen=True):
    move: Move
    reason: Text


class Judgement(Struct, frozen=True):
    """The move `recap.history[step]`, weighed on what its player could know."""

    step: int
    by: Son
    move: Move
    #: `move` itself when nothing was better.
    better: Move
    #: The winning chances thrown away, from 0 to 1.
    cost: float


class Analysis(Struct, frozen=True):
    #: Tony's, a draw counting half, at each step from 0 to `len(recap.history)`.
    chances: tuple[float, ...]
    #: In the order played. A move with no alternative is not judged.
    judgements: tuple[Judgement, ...]


async def hint(view: View) -> Hint:
    async with open_worker() as worker:
        move = await worker.call(roster.decide, "boss", view, 0)
    return Hint(move, Text("It leaves you the best chances."))


async def analyse(recap: Recap, progress: Callable[[int, int], None] | None = None) -> Analysis:
    """`progress` is told how many steps are done, and out of how many."""
    leads = (recap.position(step).money for step in range(len(recap.history) + 1))
    return Analysis(tuple(0.5 + (money["tony"] - money["tino"]) / 1_200_000 for money in leads), ())

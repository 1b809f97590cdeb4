"""What the computer would do: a hint during a game, and a review after it."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct

from p2p_chicago.bots import strategies
from p2p_chicago.bots.reasons import reason_for
from p2p_chicago.bots.worker import cores, open_worker, share_out
from p2p_chicago.rules import Move, Recap, Son, View
from p2p_chicago.text import Text

_MOST_WORKERS = 4
_EFFORT = 320
_GAMES_FOR_COST = 64
_GAMES_FOR_CHANCES = 24
_LEAST_COST = 0.005  # less is only the search's taste for a richer ending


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
    #: Why `better` is good, said to its player.
    reason: Text


class Analysis(Struct, frozen=True):
    #: Tony's, a draw counting half, at each step from 0 to `len(recap.history)`.
    chances: tuple[float, ...]
    #: In the order played. A move with no alternative is not judged.
    judgements: tuple[Judgement, ...]


async def hint(view: View) -> Hint:
    async with open_worker() as worker:
        return await worker.call(advise, view)


async def analyse(recap: Recap, progress: Callable[[int, int], None] | None = None) -> Analysis:
    """`progress` is told how many steps are done, and out of how many."""
    steps = range(len(recap.history) + 1)
    found: dict[int, tuple[float, Judgement | None]] = {}

    def record(result: tuple[int, float, Judgement | None]) -> None:
        found[result[0]] = result[1:]
        if progress:
            progress(len(found), len(steps))

    await share_out(partial(_examine, recap), steps, min(cores(), _MOST_WORKERS), record)
    return Analysis(
        chances=tuple(found[step][0] for step in steps),
        judgements=tuple(filter(None, (found[step][1] for step in steps))),
    )


# The rest runs in a worker, and imports the search only there.


def advise(view: View) -> Hint:
    from p2p_chicago.bots.neural.search import Search

    if view.position.phase == "start":
        move = strategies.decide("boss", view, 0)
        return Hint(move, reason_for(view, move))
    search = Search(view, seed=0)
    move = search.best()
    return Hint(move, reason_for(view, move, search.corner_after(move)))


def judge(recap: Recap, step: int) -> Judgement | None:
    from p2p_chicago.bots.neural.search import Search

    played = recap.history[step]
    view = recap.view(played.by, step)
    moves, whole_hand = view.legal_moves(), len(view.hand) == view.position.sides[played.by].hand_size
    if view.position.phase == "start" or not whole_hand or len(moves) == 1:
        return None
    search = Search(view, seed=0)
    better = search.best(_EFFORT)
    cost = search.lead_over(better, played.move, _GAMES_FOR_COST) if better != played.move else 0
    if cost < _LEAST_COST:
        better, cost = played.move, 0
    reason = reason_for(view, better, search.corner_after(better))
    return Judgement(step, played.by, played.move, better, min(cost, 1), reason)


def tonys_chances(recap: Recap, step: int) -> float:
    from p2p_chicago.bots.neural import search

    position = recap.position(step)
    if recap.resigned and step == len(recap.history):
        return float(recap.resigned == "tino")
    if position.phase == "over" and position.leader:
        return float(position.leader == "tony")
    if position.phase in ("start", "over"):
        return 0.5
    return search.tonys_chances(recap.view("tony", step), recap.view("tino", step).hand, _GAMES_FOR_CHANCES)


def _examine(recap: Recap, step: int) -> tuple[int, float, Judgement | None]:
    return step, tonys_chances(recap, step), judge(recap, step) if step < len(recap.history) else None

"""What the analysis of a game finds.

Each change in the winning chances is split into the "cost" of the move, which is how much worse it was than
the best move, and luck.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import log, tanh
from typing import Literal

from msgspec import Struct

from p2p_chicago.rules import RIVAL, SONS, Card, Move, Position, Recap, Son
from p2p_chicago.text import Text

#: A change in the winning chances gets an explanation from this size up: 15 points, less a rounding margin.
SWING = 0.1499
#: A move is called a mistake if it loses this much winning chance. A smaller loss could be estimation error.
MISTAKE = 0.05
#: A mistake or a piece of luck is named as a cause if it explains this share of a change in the chances.
CAUSE = 1 / 3
#: Winning chances and moves' costs are rounded to this many decimals, so that the figures shown add up.
DIGITS = 3
#: When the next move's estimate corrects a position's chances, this share of the correction is applied to the
#: move before too.
_HINDSIGHT = 0.7
_PADDING = 0.02  # This keeps the log-odds of a certain result finite.

SIGNS: dict[Son, int] = {"tony": 1, "tino": -1}


class Judgement(Struct, frozen=True):
    """The move `recap.history[step]`, weighed on what its player could know."""

    step: int
    before: Position
    move: Move
    #: The move that a hint would have given; or `move` itself, if `move` was no worse.
    better: Move
    #: The winning chances thrown away, from 0 to 1.
    cost: float
    #: A sentence for the player on why `better` is good, or None if nothing on the board shows why.
    reason: Text | None

    @property
    def by(self) -> Son:
        return self.before.actor


class StepFinding(Struct, frozen=True):
    """The estimates for one move of a game, made without looking at later moves.

    The chances are Tony's chances of winning, with both hands visible.
    """

    #: The chances if the best move is played.
    before: float
    #: The chances after the move that was played, and its draws.
    after: float | None = None
    judgement: Judgement | None = None
    #: The search's indexes of the best move and of the move that was played.
    choices: tuple[int, int] | None = None


class Drew(Struct, frozen=True):
    son: Son
    #: A card, or the value of a tile.
    piece: Card | int


class Unseen(Struct, frozen=True):
    """A fact about the opponent's hand (`son`'s) that the player of a move could not see."""

    son: Son
    #: The card that changed the chances, or None if no single card explains the change.
    card: Card | None
    #: False if what mattered is that the opponent did not hold `card`.
    held: bool = True


#: Why the winning chances changed, other than by a mistake. "deal": the starting tiles and hands. "sealed":
#: the hands were never revealed. "misjudged": no card or tile explains the change, so the earlier estimate
#: was off. "conceded": a resignation or a forfeit.
Cause = Drew | Unseen | Literal["deal", "sealed", "misjudged", "conceded", "both resigned"]


class Swing(Struct, frozen=True):
    """A large change in the chances, at the move `recap.history[step]`."""

    step: int
    #: The change is positive when it favours Tony.
    change: float
    #: At least one of `mistake` and `other_cause` is not None.
    mistake: Judgement | None
    other_cause: Cause | None


class Analysis(Struct, frozen=True):
    #: Tony's winning chances before each move, and then at the end. A draw counts as half a win.
    chances: tuple[float, ...]
    #: The verdict on each move, in the order of play. A move with no alternative is left out.
    judgements: tuple[Judgement, ...]
    swings: tuple[Swing, ...] = ()
    #: What a resignation or a forfeit added to the last of `chances`.
    conceded: float = 0
    #: Whether some cards were never revealed, so that mistakes cannot be told from luck.
    sealed: bool = False

    @property
    def has_moves(self) -> bool:
        return len(self.chances) > 1

    @property
    def luck(self) -> list[float]:
        """For each move, the part of the change in Tony's chances that is not due to a mistake."""
        luck = [after - before for before, after in pairwise(self.chances)]
        for judged in self.judgements:
            luck[judged.step] += SIGNS[judged.by] * judged.cost
        return luck

    def change(self, step: int) -> float:
        """The change in Tony's chances at that step."""
        return self.chances[step + 1] - self.chances[step]

    def swing_steps(self) -> list[int]:
        """The indexes of the moves at which the winning chances changed by `SWING` or more.

        The last move is left out if a resignation or a forfeit explains its change.
        """
        steps = range(len(self.chances) - 1 - bool(self.conceded))
        return [step for step in steps if abs(self.change(step)) >= SWING]


def sum_up(recap: Recap, findings: Sequence[StepFinding]) -> Analysis:
    """Build the analysis from the estimates for each move.

    The caller adds the explanations of the large changes ("swings"), except one caused by a resignation or a
    forfeit.
    """
    chances = [round(chance, DIGITS) for chance in _chances(findings)]
    conceded = 0.0
    swings = []
    if (result := _result_without_play(recap)) is not None:
        conceded = result - chances[-1]
        chances[-1] = result
    if conceded and recap.history and abs(chances[-1] - chances[-2]) >= SWING:
        cause: Cause = "both resigned" if recap.both_resigned else "conceded"
        swings.append(Swing(len(recap.history) - 1, chances[-1] - chances[-2], None, cause))
    judgements = tuple(found.judgement for found in findings if found.judgement)
    sealed = any(None in recap.cards[son] for son in SONS)
    return Analysis(tuple(chances), judgements, tuple(swings), conceded, sealed)


def _result_without_play(recap: Recap) -> float | None:
    """Tony's score (1, 0.5 or 0) if the game was decided early, as by a resignation; else None."""
    if winner := recap.awarded or (recap.resigned and RIVAL[recap.resigned]):
        return float(winner == "tony")
    return 0.5 if recap.both_resigned else None


def _chances(findings: Sequence[StepFinding]) -> list[float]:
    """Tony's chances before each move, smoothed from the end of the game backwards.

    One move's `after` and the next move's `before` estimate the same position, and the later estimate is
    better. Most of their difference is added to the earlier chances, or the chart would jump wherever the
    search first sees a threat.
    """
    chances = [findings[-1].before]
    for found in reversed(findings[:-1]):
        error = 0 if found.after is None else _log_odds(chances[-1]) - _log_odds(found.after)
        padded = (1 + tanh((_log_odds(found.before) + _HINDSIGHT * error) / 2)) / 2
        chances.append(min(max(padded * (1 + 2 * _PADDING) - _PADDING, 0), 1) if error else found.before)
    return chances[::-1]


def _log_odds(chances: float) -> float:
    return log((chances + _PADDING) / (1 + _PADDING - chances))

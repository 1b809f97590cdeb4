"""What the analysis of a game finds. Each change in the chances is a move's cost plus luck."""

from collections.abc import Sequence
from itertools import pairwise
from math import log, tanh
from typing import Literal

from msgspec import Struct

from p2p_chicago.rules import RIVAL, SONS, Card, Move, Position, Recap, Son
from p2p_chicago.text import Text

#: A change in the chances of this much is explained. It is 15 points, with room for a float's error.
SWING = 0.1499
#: A smaller cost is too close to the error of its estimate to be called a mistake.
MISTAKE = 0.05
#: A cost or a piece of luck is a cause of a change when it makes this share of it.
CAUSE = 1 / 3
#: Chances and costs are kept to this many decimals, so that they add up as they are written.
DIGITS = 3
_HINDSIGHT = 0.7  # This share of an estimate's error is carried back to the step before.
_PADDING = 0.02  # This keeps the log-odds of a certain result finite.

SIGNS: dict[Son, int] = {"tony": 1, "tino": -1}


class Judgement(Struct, frozen=True):
    """The move `recap.history[step]`, weighed on what its player could know."""

    step: int
    before: Position
    move: Move
    #: What a hint would have given; or `move` itself, when that was no worse.
    better: Move
    #: The winning chances thrown away, from 0 to 1.
    cost: float
    #: Why `better` is good, said to its player, where the board shows why.
    reason: Text | None

    @property
    def by(self) -> Son:
        return self.before.actor


class StepFinding(Struct, frozen=True):
    """The estimates for one step, made without the later steps. Chances are Tony's, with both hands seen."""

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
    """What the player of a move could not see in the other's hand."""

    son: Son
    #: None when no one card accounts for it.
    card: Card | None
    #: False when it mattered that they had none.
    held: bool = True


#: "deal": the first henchmen and hands. "sealed": the hands are not known. "misjudged": no card or tile
#: explains it, so the earlier estimate was off. "conceded": a resignation or a forfeit.
Cause = Drew | Unseen | Literal["deal", "sealed", "misjudged", "conceded", "both resigned"]


class Swing(Struct, frozen=True):
    """A large change in the chances, at the move `recap.history[step]`."""

    step: int
    #: The change is positive when it favours Tony.
    change: float
    #: At least one of these two is given.
    mistake: Judgement | None
    other_cause: Cause | None


class Analysis(Struct, frozen=True):
    #: Tony's chances at each step from 0 to `len(recap.history)`. A draw counts half, and the last is the
    #: outcome.
    chances: tuple[float, ...]
    #: These are in the order of play. A move with no alternative is not judged.
    judgements: tuple[Judgement, ...]
    swings: tuple[Swing, ...] = ()
    #: What a resignation or a forfeit added to the last of `chances`.
    conceded: float = 0
    #: Whether some cards were never opened, so that mistakes cannot be told from luck.
    sealed: bool = False

    @property
    def has_moves(self) -> bool:
        return len(self.chances) > 1

    @property
    def luck(self) -> list[float]:
        """For each move, the part of the change in Tony's chances that was not its cost."""
        luck = [after - before for before, after in pairwise(self.chances)]
        for judged in self.judgements:
            luck[judged.step] += SIGNS[judged.by] * judged.cost
        return luck

    def change(self, step: int) -> float:
        """The change in Tony's chances at that step."""
        return self.chances[step + 1] - self.chances[step]

    def swing_steps(self) -> list[int]:
        """The steps whose swings need explaining.

        A resignation or a forfeit explains the last step itself.
        """
        steps = range(len(self.chances) - 1 - bool(self.conceded))
        return [step for step in steps if abs(self.change(step)) >= SWING]


def sum_up(recap: Recap, findings: Sequence[StepFinding]) -> Analysis:
    """Build the analysis from a finding for each step. The caller adds the swings that moves made."""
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
    """Tony's score, if a resignation or a forfeit gave it."""
    if winner := recap.awarded or (recap.resigned and RIVAL[recap.resigned]):
        return float(winner == "tony")
    return 0.5 if recap.both_resigned else None


def _chances(findings: Sequence[StepFinding]) -> list[float]:
    """A step's `after` and the next one's `before` estimate the same thing, and the later knows more.

    Most of their gap is carried back, or the chart would jump wherever the search first sees a threat.
    """
    chances = [findings[-1].before]
    for found in reversed(findings[:-1]):
        error = 0 if found.after is None else _log_odds(chances[-1]) - _log_odds(found.after)
        padded = (1 + tanh((_log_odds(found.before) + _HINDSIGHT * error) / 2)) / 2
        chances.append(min(max(padded * (1 + 2 * _PADDING) - _PADDING, 0), 1) if error else found.before)
    return chances[::-1]


def _log_odds(chances: float) -> float:
    return log((chances + _PADDING) / (1 + _PADDING - chances))

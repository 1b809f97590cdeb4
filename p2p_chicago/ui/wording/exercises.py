"""Lessons, puzzles and practice, told in words."""

from msgspec.structs import replace

from p2p_chicago.bots.levels import opponent_name
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.practice.exercise import Exercise, MoveRefused
from p2p_chicago.practice.solver import Lead
from p2p_chicago.rules import RIVAL, Recap
from p2p_chicago.ui.game.typed_line import spelt
from p2p_chicago.ui.wording.moves import Perspective
from p2p_chicago.ui.wording.results import tell_ending


def perspective_of(exercise: Exercise, name: str | None, longest: int) -> Perspective:
    """The names to show for both sides of an exercise. `name` is the player's, if they have given one."""
    you = exercise.you
    rival = RIVAL[exercise.you]
    opponent = rival.title() if exercise.goal else tr(opponent_name(exercise.level))
    perspective = Perspective.of(you, {you: name or you.title(), rival: opponent}, longest)
    return replace(perspective, knows_needs=not isinstance(exercise.goal, Lead))


def tell_refused(refused: MoveRefused) -> str:
    return " ".join([_('Not "{move}".', move=spelt(refused.move)), *map(tr, refused.why)])


def tell_completed(exercise: Exercise, perspective: Perspective, recap: Recap) -> str:
    return tr(exercise.praise) if exercise.praise else tell_ending(perspective, recap)

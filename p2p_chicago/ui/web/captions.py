"""The web page's sentences about moves. A friend knows no notation, and may read any of them first."""

from p2p_chicago.bots.analysis import Analysis, Judgement
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Allow, Discard, Move, Place, Played, Position, Raid, Recap, Start
from p2p_chicago.ui.analysis.story import TurningPoint, chances_around, tell_luck
from p2p_chicago.ui.wording.moves import (
    Perspective,
    card_name,
    tell_effect,
    tell_move,
    tell_settlement,
    tell_streets,
)


def tell_step(perspective: Perspective, recap: Recap, step: int) -> list[str]:
    """The move that led to `step`, then each street that it settled."""
    if not step:
        return [_("The deal."), *tell_streets(perspective, recap.position(0))]
    played = recap.history[step - 1]
    return [_tell(perspective, played), *(tell_settlement(perspective, result) for result in played.settled)]


def _tell(perspective: Perspective, played: Played) -> str:
    if not (trick := played.before.pending):
        return tell_move(perspective, played.by, played.move, played.before)
    name, rival = perspective.names[played.by], perspective.names[played.before.mover]
    if isinstance(played.move, Raid):
        return _(
            "{name} raids! {rival}'s {card} is undone.", name=name, rival=rival, card=card_name(trick.plays)
        )
    return _("{name} lets {rival}'s {card} stand.", name=name, rival=rival, card=card_name(trick.plays))


def tell_point_at_step(perspective: Perspective, analysis: Analysis, point: TurningPoint) -> str:
    """Under the board, where the move and its number have just been told."""
    before, after = chances_around(analysis, point, perspective.near)
    name, told = perspective.names[perspective.near], []
    if before != after:
        told.append(
            _("{name}'s chances go from {before}% to {after}%.", name=name, before=before, after=after)
        )
    if point.mistake:
        told.append(_("The move is a mistake of {cost} points.", cost=round(100 * point.mistake.cost)))
    return " ".join([*told, *tell_luck(perspective, analysis, point)])


def tell_mistake(perspective: Perspective, recap: Recap, judged: Judgement) -> str:
    return _(
        "{name} chose to {move}, a mistake of {cost} points.",
        name=perspective.names[judged.by],
        move=_choice(perspective, recap.position(judged.step), judged.move),
        cost=round(100 * judged.cost),
    )


def tell_advice(perspective: Perspective, recap: Recap, judged: Judgement) -> str:
    """What was better, and why."""
    better = _choice(perspective, recap.position(judged.step), judged.better)
    reason = _("Advice to {name}: {reason}", name=perspective.names[judged.by], reason=judged.reason)
    return " ".join([_("It was better to {move}.", move=better), reason])


def _choice(perspective: Perspective, position: Position, move: Move) -> str:
    """What follows "to", so that it does not read as if it happened."""
    match move:
        case Place(value, corner):
            return _("place {tile} on {corner}", tile=perspective.owned(position.mover, value), corner=corner)
        case Start(corner):
            return _("post a henchman on {corner}", corner=corner)
        case Discard(card):
            return _("discard {card}", card=card_name(card))
        case Allow() | Raid():
            assert position.pending is not None
            blanks = {
                "card": card_name(position.pending.plays),
                "effect": tell_effect(position.pending, position),
            }
            return _("raid {card}", **blanks) if move.plays else _("allow {card} ({effect})", **blanks)
    return _("play {card} ({effect})", card=card_name(move.plays), effect=tell_effect(move, position))

"""The web page's captions for moves.

Each uses no notation and stands alone: a reader may jump to any move.
"""

from p2p_chicago.bots.analysis import Judgement
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Played, Raid, Recap
from p2p_chicago.ui.analysis.story import tell_better, tell_reason
from p2p_chicago.ui.wording.moves import (
    Perspective,
    card_name,
    tell_move,
    tell_settlement,
    tell_streets,
)


def tell_step(perspective: Perspective, recap: Recap, step: int) -> list[str]:
    """Describe move number `step` (0 is the deal), then who won each street that the move filled."""
    if not step:
        return [_("The deal."), *tell_streets(perspective, recap.position(0))]
    played = recap.history[step - 1]
    return [_tell(perspective, played), *(tell_settlement(perspective, result) for result in played.settled)]


def _tell(perspective: Perspective, played: Played) -> str:
    if not (trick := played.before.pending):
        return tell_move(perspective, played.by, played.move, played.before)
    name = perspective.names[played.by]
    rival = perspective.names[played.before.mover]
    if isinstance(played.move, Raid):
        return _(
            "{name} raids! {rival}'s {card} is undone.", name=name, rival=rival, card=card_name(trick.plays)
        )
    return _("{name} lets {rival}'s {card} stand.", name=name, rival=rival, card=card_name(trick.plays))


def tell_advice(perspective: Perspective, judged: Judgement) -> str:
    """Say which move was better and why, naming the player, since the page's reader may be anybody."""
    return f"{tell_better(perspective, judged)} {tell_reason(perspective, judged, None)}".strip()

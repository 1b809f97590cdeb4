"""Sentences on how much more money each player needs to be sure of winning."""

from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Position
from p2p_chicago.ui.wording.moves import Perspective, money


def tell_needs(perspective: Perspective, position: Position) -> str:
    """Say what each player needs to win, or nothing once the game is over."""
    if position.phase == "over" or position.out_of_reach or not perspective.knows_needs:
        return tell_out_of_reach(perspective, position)
    ours, theirs = map(position.needed, perspective.sons)
    return " ".join(
        [
            _("You need {money} more to win.", money=money(ours)) if ours else _("You can draw at best."),
            _("They need {money}.", money=money(theirs)) if theirs else _("They can draw at best."),
        ]
    )


def short_needs(perspective: Perspective, position: Position) -> str:
    """Say in 26 columns how much money each player needs to win, once one street could be enough."""
    if position.phase == "over" or not perspective.knows_needs:
        return ""
    if position.out_of_reach:
        return (
            _("you cannot be caught") if position.leader == perspective.near else _("the win is out of reach")
        )
    needs = [(son, position.needed(son)) for son in perspective.sons]
    if all(needed and needed > max(position.ruleset.rackets) for _son, needed in needs):
        return ""
    amounts = (perspective.owned(son, f"{needed // 1000}k" if needed else "-") for son, needed in needs)
    return _("need to win: {amounts}", amounts=" ".join(amounts))


def tell_out_of_reach(perspective: Perspective, position: Position, before: Position | None = None) -> str:
    """Say that the leader can no longer be caught, if that is true now and was not true `before`."""
    if position.phase == "over" or not position.out_of_reach or not perspective.knows_needs:
        return ""
    if before and before.out_of_reach:
        return ""
    assert position.leader is not None
    return _(
        "{name} can no longer be caught: only {money} is left to take.",
        name=perspective.names[position.leader],
        money=money(sum(position.rackets.values())),
    )

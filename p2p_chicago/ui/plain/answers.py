"""The answers to information commands such as `hand` and `score`, in both `--plain` and `--spoken` mode."""

from collections.abc import Sequence

from msgspec.structs import replace

from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _
from p2p_chicago.language.typed_moves import read_targets
from p2p_chicago.rules import CORNERS, Position, Street, View
from p2p_chicago.rules.pieces import UNNUMBERED
from p2p_chicago.text import Text
from p2p_chicago.ui.wording.moves import Perspective, all_of, money, one_of
from p2p_chicago.ui.wording.need_to_win import tell_needs
from p2p_chicago.ui.wording.outlook import Outlook
from p2p_chicago.ui.wording.rules_guide import card_effect
from p2p_chicago.ui.wording.spoken_pieces import Narrator, card_name, last_turn


def hand(perspective: Perspective, view: View) -> list[str]:
    cards = all_of(map(card_name, view.hand))
    theirs = view.position.sides[perspective.far].hand_size
    return [
        _("Your cards: {cards}. They hold {theirs}.", cards=cards, theirs=theirs),
        *(card_effect(card) for card in dict.fromkeys(view.hand)),
    ]


def tiles(perspective: Perspective, view: View) -> list[str]:
    near, far = (view.position.sides[son] for son in perspective.sons)
    return [
        _("Your tiles: {tiles}; {hidden} in the pile.", tiles=all_of(near.face_up), hidden=len(near.pile)),
        _("Their tiles: {tiles}; {hidden} in the pile.", tiles=all_of(far.face_up), hidden=len(far.pile)),
    ]


def score(perspective: Perspective, view: View) -> list[str]:
    ours, theirs = (money(view.position.money[son]) for son in perspective.sons)
    told = _("You have {ours}, they have {theirs}.", ours=ours, theirs=theirs)
    if not (left := sum(view.position.rackets.values())):
        return [told]
    told = _("{score} {left} is still at stake.", score=told, left=money(left))
    standing = Outlook(perspective, spoken=True).standing(view.position)
    return [told, *standing, *filter(None, [tell_needs(perspective, view.position)])]


def next_corners(perspective: Perspective, view: View) -> list[str]:
    position = view.position
    if position.phase == "start":
        return [_("The next henchman goes on {corners}.", corners=one_of(position.start_corners()))]
    numbers = sorted({*position.numbers.values()})
    if not numbers:
        return [_("The game is over.")]
    told = [Outlook(perspective, spoken=True).due_sentence(position)]
    if numbers[0] != UNNUMBERED:
        told.append(_("The lowest number is {number}.", number=numbers[0]))
    for number in numbers[1:2]:
        corners = all_of(corner for corner in position.numbers if position.numbers[corner] == number)
        told.append(_("Then comes {number}, on {corners}.", number=number, corners=corners))
    return [" ".join(told)]


def last(perspective: Perspective, view: View) -> list[str]:
    return [Narrator(perspective).played(view.history[last_turn(view.history) :]) or _("No move yet.")]


def open_streets(perspective: Perspective, view: View) -> list[str]:
    position = view.position
    narrator = Narrator(perspective)
    richest_first = sorted(position.rackets, key=lambda street: -position.rackets[street])
    return [narrator.street(position, street) for street in richest_first] or [_("No street is left to win.")]


def corner(perspective: Perspective, position: Position, typed: str) -> list[str]:
    name = "".join(read_targets(typed))
    if name not in CORNERS:
        raise BadInput(Text("Name a corner from a1 to f6, as in: corner a3"))
    narrator = Narrator(perspective)
    streets = in_play(position, name)
    return [f"{narrator.corner(position, name)}.", *(narrator.street(position, street) for street in streets)]


def in_play(position: Position, streets: Sequence[Street]) -> list[Street]:
    """The `streets` that exist on this board, or `BadInput` if none does.

    A lesson has only some of the 12.
    """
    if not (found := [street for street in streets if street in position.streets]):
        raise BadInput(Text("Street {street} is not in this lesson.", street=streets[0]))
    return found


def with_nothing_left(view: View) -> View:
    """`view` with no street left to win and no tile to place, as a game ended by resignation needs."""
    return replace(view, position=replace(view.position, rackets={}, numbers={}, phase="over"))


#: The commands that take no further words, each with the function that answers it.
QUESTIONS = {
    "hand": hand,
    "tiles": tiles,
    "score": score,
    "next": next_corners,
    "streets": open_streets,
}

"""The commands that each answer one question about a game, the same way in both line clients."""

from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _, plural
from p2p_chicago.language.typed_moves import read_targets
from p2p_chicago.rules import CORNERS, Position, View
from p2p_chicago.text import Text
from p2p_chicago.ui.wording.guide import card_effect
from p2p_chicago.ui.wording.moves import Perspective, card_name, money
from p2p_chicago.ui.wording.needs import tell_needs
from p2p_chicago.ui.wording.spoken import Narrator, all_of, last_turn, next_tile, one_of


def hand(perspective: Perspective, view: View) -> list[str]:
    theirs = view.position.sides[perspective.far].hand_size
    ours = _("Your cards: {cards}.", cards=all_of(map(card_name, view.hand)))
    return [
        f"{ours} {plural('They hold {n} card.', 'They hold {n} cards.', theirs)}",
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
    left = money(sum(view.position.rackets.values()))
    told = _("You have {ours}, they have {theirs}; {left} at stake.", ours=ours, theirs=theirs, left=left)
    return [told, *filter(None, [tell_needs(perspective, view.position)])]


def next_corners(_perspective: Perspective, view: View) -> list[str]:
    position = view.position
    if position.phase == "start":
        return [_("The next henchman goes on {corners}.", corners=one_of(position.start_corners()))]
    numbers = sorted({*position.numbers.values()})
    if not numbers:
        return [_("The game is over.")]
    told = [next_tile(position), _("The lowest number is {number}.", number=numbers[0])]
    for number in numbers[1:2]:
        corners = all_of(corner for corner in position.numbers if position.numbers[corner] == number)
        told.append(_("Then comes {number}, on {corners}.", number=number, corners=corners))
    return [" ".join(told)]


def last(perspective: Perspective, view: View) -> list[str]:
    return [Narrator(perspective).played(view.history[last_turn(view.history) :]) or _("No move yet.")]


def open_streets(perspective: Perspective, view: View) -> list[str]:
    position, narrator = view.position, Narrator(perspective)
    richest_first = sorted(position.rackets, key=lambda street: -position.rackets[street])
    return [narrator.street(position, street) for street in richest_first] or [_("Every street is settled.")]


def corner(perspective: Perspective, position: Position, typed: str) -> list[str]:
    name = "".join(read_targets(typed))
    if name not in CORNERS:
        raise BadInput(Text("Name a corner from a1 to f6, as in: corner a3"))
    narrator = Narrator(perspective)
    return [f"{narrator.corner(position, name)}.", *(narrator.street(position, street) for street in name)]


#: Those that take no words, by command.
QUESTIONS = {
    "hand": hand,
    "tiles": tiles,
    "score": score,
    "next": next_corners,
    "streets": open_streets,
}

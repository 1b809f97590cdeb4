"""What a player could count for themselves: the tiles still face down, and the cards shown so far."""

from p2p_chicago.language.i18n import _, tr
from p2p_chicago.rules import CARDS, Position
from p2p_chicago.ui.wording.moves import Perspective, card_name
from p2p_chicago.ui.wording.rules_guide import TILE_NAMES

#: A row of the table of tiles and cards: (is a heading, label, the reader's cell, the opponent's cell).
Row = tuple[bool, str, str, str]


def pile_rows(perspective: Perspective, position: Position) -> list[Row]:
    near, far = (position.sides[son] for son in perspective.sons)
    names = [perspective.names[son] for son in perspective.sons]
    deck = position.ruleset.deck
    return [
        (True, _("Hidden tiles"), names[0], names[1]),
        *(
            (False, f"{value} {tr(name)}", str(near.pile.count(value)), str(far.pile.count(value)))
            for value, name in TILE_NAMES.items()
        ),
        (True, _("Cards shown"), names[0], names[1]),
        *(
            (
                False,
                card_name(card),
                f"{near.shown.count(card)}/{copies}",
                f"{far.shown.count(card)}/{copies}",
            )
            for card in CARDS
            if (copies := deck.count(card))
        ),
        (
            False,
            _("In hand + deck"),
            f"{near.hand_size}+{near.deck_size}",
            f"{far.hand_size}+{far.deck_size}",
        ),
    ]

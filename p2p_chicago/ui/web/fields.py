"""The class and text of each web page element after a move. The page's JavaScript only copies them in."""

from typing import NamedTuple

from p2p_chicago.language.i18n import _, in_context
from p2p_chicago.rules import CORNERS, STREETS, Move, Position, Recap, Son
from p2p_chicago.ui.web.hands import Hand, Slot
from p2p_chicago.ui.wording.moves import Perspective, card_name, foresee, money, short_money, touched


class Field(NamedTuple):
    style: str = ""
    text: str = ""
    #: The element's label for a screen reader, when its colour or shape carries meaning that `text` lacks.
    label: str = ""


def side_of(perspective: Perspective, son: Son | None) -> str:
    return "nobody" if son is None else "near" if son == perspective.near else "far"


def fields_at(perspective: Perspective, recap: Recap, step: int) -> dict[str, Field]:
    """The board and the money after `step` moves, keyed by the id of the HTML element that shows each."""
    if not step:
        return _board_fields(perspective, recap.position(0), set())
    played = recap.history[step - 1]
    return fields_after(perspective, played.before, played.move)


def hand_fields(perspective: Perspective, son: Son, hand: Hand) -> dict[str, Field]:
    side = side_of(perspective, son)
    fields = {}
    for index, slot in enumerate(hand.cards):
        field = Field("card unknown" if slot.held == card_name(None) else "card", slot.held)
        fields[f"card-{side}-{index}"] = _in_slot(slot, "card", field)
    for index, slot in enumerate(hand.tiles):
        fields[f"tile-{side}-{index}"] = _in_slot(slot, "tile", _tile(perspective, son, slot.held))
    return fields


def _in_slot(slot: Slot, kind: str, field: Field) -> Field:
    if slot.spent:
        return Field(f"{kind} spent marked", slot.spent, _("{piece}, just spent", piece=slot.spent))
    return (
        field._replace(style=field.style + " marked" * slot.changed) if slot.held else Field(f"{kind} none")
    )


def fields_after(perspective: Perspective, before: Position, move: Move) -> dict[str, Field]:
    """The board and the money after `move`. A card's effect shows at once; a Raid on it then undoes that."""
    after = foresee(before, move)
    marked = {*touched(before.pending or move), *(after.settled.keys() - before.settled.keys())}
    marked |= {son for son in perspective.sons if after.money[son] != before.money[son]}
    return _board_fields(perspective, after, marked)


def _board_fields(perspective: Perspective, position: Position, marked: set[str]) -> dict[str, Field]:
    fields = {}
    lowest = position.lowest_corners()
    for son, amount in position.money.items():
        fields[f"money-{side_of(perspective, son)}"] = Field(
            "money" + " marked" * (son in marked), money(amount)
        )
    for corner in CORNERS:
        if tile := position.board.get(corner):
            field = _tile(perspective, tile.owner, tile.value)
        else:
            field = Field(
                "free lowest" if corner in lowest else "free", str(position.numbers.get(corner, ""))
            )
        fields[corner] = field._replace(style=field.style + " marked" * (corner in marked))
    for street in STREETS:
        if result := position.settled.get(street):
            racket = short_money(result.racket)
            winner = perspective.names[result.winner] if result.winner else _("tied")
            field = Field(f"racket {side_of(perspective, result.winner)}", racket, f"{racket}, {winner}")
            # A full street shows "paid" or "tied", not its sums: cards can move its tiles after it is scored.
            sums = in_context("street", "paid") if result.winner else in_context("street", "tied")
        else:
            sums = perspective.sums(position.sums(street))
            field = Field("racket", short_money(position.rackets[street]))
        fields[f"racket-{street}"] = field._replace(style=field.style + " marked" * (street in marked))
        fields[f"sums-{street}"] = Field("sums", sums)
    return fields


def _tile(perspective: Perspective, son: Son, value: int | str) -> Field:
    return Field(f"tile {side_of(perspective, son)}", str(value), f"{value}, {perspective.names[son]}")

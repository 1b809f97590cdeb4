"""Drawing fairly from decks and tile piles.

One player shuffles a pile and commits to its order ("seals" it); the other draws by naming a position in it
("cuts" a slot).
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from p2p_chicago.fairplay.keys import digest
from p2p_chicago.fairplay.records import Open, PileName, Seal, Seat
from p2p_chicago.fairplay.refusals import Foul
from p2p_chicago.text import Text

DECK: dict[Seat, PileName] = {"host": "host-deck", "guest": "guest-deck"}
TILES: dict[Seat, PileName] = {"host": "host-tiles", "guest": "guest-tiles"}
PILES = (*DECK.values(), *TILES.values())
#: The two piles that each player shuffles and seals: their own deck and the opponent's tiles. The other
#: player picks which slots are drawn.
KEPT_BY: dict[Seat, tuple[PileName, PileName]] = {
    "host": ("host-deck", "guest-tiles"),
    "guest": ("guest-deck", "host-tiles"),
}


def commitment(table: Literal["by-slot", "by-item"], game: str, opening: Open) -> str:
    where = bytes([PILES.index(opening.pile), opening.slot, opening.item])
    return digest(table, bytes.fromhex(game), where, bytes.fromhex(opening.salt)).hex()


def seal(game: str, pile: PileName, openings: list[Open]) -> Seal:
    """The commitments to a shuffled pile. `openings` gives each slot's item and salt, in slot order."""
    by_item = sorted(openings, key=lambda opening: opening.item)
    return Seal(
        pile,
        by_slot=tuple(commitment("by-slot", game, opening) for opening in openings),
        by_item=tuple(commitment("by-item", game, opening) for opening in by_item),
    )


class Pile(Struct, frozen=True):
    """What both players know of a sealed pile."""

    game: str
    seal: Seal
    #: The slots (positions in the shuffled pile) drawn so far, oldest first.
    drawn: tuple[int, ...] = ()
    #: Slots drawn and not yet played, discarded or turned up.
    held: tuple[int, ...] = ()
    #: For each slot revealed so far, its item: the index of its card or tile in the unshuffled pile.
    opened: dict[int, int] = {}

    def cut(self, slot: int) -> "Pile":
        if slot >= len(self.seal.by_slot):
            raise Foul(Text("It cuts slot {slot}, which the pile does not have.", slot=slot))
        if slot in self.drawn:
            raise Foul(Text("It cuts slot {slot}, which was already drawn.", slot=slot))
        return replace(self, drawn=(*self.drawn, slot), held=(*self.held, slot))

    def spend(self, slot: int) -> "Pile":
        if slot not in self.drawn:
            raise Foul(Text("It uses a card that was never drawn (slot {slot}).", slot=slot))
        if slot not in self.held:
            raise Foul(Text("It uses a card that was already spent (slot {slot}).", slot=slot))
        return replace(self, held=tuple(other for other in self.held if other != slot))

    def open(self, opening: Open) -> "Pile":
        """Record a revealed card or tile, or raise `Foul` if it does not match both its commitments.

        `by_slot` ensures that a slot holds only one item, and `by_item` that an item is in only one slot.
        """
        slot = opening.slot
        item = opening.item
        tables = self.seal
        if slot in self.opened:
            raise Foul(Text("It opens slot {slot} a second time.", slot=slot))
        if (
            max(slot, item) >= len(tables.by_slot)
            or tables.by_slot[slot] != commitment("by-slot", self.game, opening)
            or tables.by_item[item] != commitment("by-item", self.game, opening)
        ):
            raise Foul(Text("It shows a card or tile that is not the one sealed in slot {slot}.", slot=slot))
        return replace(self, opened={**self.opened, slot: item})

"""A player's cards and face-up tiles on the web page.

Each keeps its slot until used, so changes stand out.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from p2p_chicago.rules import Discard, Move, Place, Recap, Son
from p2p_chicago.rules.moves import card_spent
from p2p_chicago.rules.pieces import FACE_UP, HAND_SIZE
from p2p_chicago.ui.wording.moves import card_name


class Slot(NamedTuple):
    #: The card's name or the tile's value in this slot, or "" while the slot is empty.
    held: str = ""
    #: The card or tile that the latest move used from this slot, if no draw has replaced it.
    spent: str = ""
    changed: bool = False


class Hand(NamedTuple):
    cards: tuple[Slot, ...]
    tiles: tuple[Slot, ...]

    def after(self, move: Move | None) -> "Hand":
        """This hand without the card or tile that `move` uses. `move` is None if the other player moved."""
        card = card_name(card_spent(move)) if move and (move.plays or isinstance(move, Discard)) else ""
        tile = str(move.value) if isinstance(move, Place) else ""
        return Hand(_spend(self.cards, card), _spend(self.tiles, tile))


def hands_through(recap: Recap, son: Son) -> list[Hand]:
    """`son`'s cards and face-up tiles at the deal, and then after each move of the game."""
    hand = Hand((Slot(),) * HAND_SIZE, (Slot(),) * FACE_UP)
    hands = []
    for step, played in enumerate([None, *recap.history]):
        hand = hand.after(played.move if played and played.by == son else None)
        cards = [card_name(card) for card in recap.hand(son, step)]
        tiles = [str(value) for value in recap.position(step).sides[son].face_up]
        hand = Hand(_draw(hand.cards, cards), _draw(hand.tiles, tiles))
        # At the deal (no move played), `after(None)` clears the highlight that newly drawn cards get.
        hands.append(hand if played else hand.after(None))
    return hands


def _spend(slots: tuple[Slot, ...], piece: str) -> tuple[Slot, ...]:
    held = [slot.held for slot in slots]
    gone = held.index(piece) if piece else None
    return tuple(Slot("", piece, True) if index == gone else Slot(name) for index, name in enumerate(held))


def _draw(slots: tuple[Slot, ...], now_held: Sequence[str]) -> tuple[Slot, ...]:
    drawn = list((Counter(now_held) - Counter(slot.held for slot in slots)).elements())
    return tuple(Slot(drawn.pop(0), "", True) if drawn and not slot.held else slot for slot in slots)

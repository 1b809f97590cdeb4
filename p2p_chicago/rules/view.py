"""What one player knows."""

from collections import Counter

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from p2p_chicago.rules.legality import IllegalMove, check, legal_moves
from p2p_chicago.rules.moves import Discard, Move, card_spent
from p2p_chicago.rules.pieces import CARD_NAMES, CORNERS, SONS, Card, Son
from p2p_chicago.rules.position import Played, Position
from p2p_chicago.text import Text


class View(Struct, frozen=True):
    you: Son
    position: Position
    #: Your cards, in the order drawn.
    hand: tuple[Card, ...]
    #: The whole game so far. Only your own discards name their card.
    history: tuple[Played, ...]

    def legal_moves(self) -> list[Move]:
        return legal_moves(self.position, self.hand) if self.position.actor == self.you else []

    def check(self, move: Move) -> None:
        """Raise `IllegalMove`, with the reason, unless `move` is one of `legal_moves`."""
        if self.position.actor != self.you and self.position.phase != "over":
            raise IllegalMove(Text("It is not your turn."))
        card = card_spent(move)
        if card and card not in self.hand:
            raise IllegalMove(Text("You hold no {card}.", card=CARD_NAMES[card]))
        check(self.position, move)
        if move == Discard():
            raise IllegalMove(Text("Name the card to discard."))

    def own_deck(self) -> Counter[Card]:
        """The cards that you have yet to draw."""
        spent = (card_spent(played.move) for played in self.history if played.by == self.you)
        return Counter(self.position.ruleset.deck.cards()) - Counter([*self.hand, *filter(None, spent)])

    def as_json(self) -> dict[str, object]:
        """The view as an `exec:` bot reads it."""
        position = self.position
        sides = self.position.sides
        return {
            "you": self.you,
            "mover": position.mover,
            "phase": position.phase,
            "pending": str(position.pending) if position.pending else None,
            "overtime": position.overtime,
            "ruleset": to_builtins(position.ruleset),
            "numbers": position.numbers,
            "board": {c: to_builtins(position.board[c]) for c in CORNERS if c in position.board},
            "rackets": position.rackets,
            "money": position.money,
            "face_up": {son: list(sides[son].face_up) for son in SONS},
            "hand": list(self.hand),
            "hand_size": {son: sides[son].hand_size for son in SONS},
            "deck_size": {son: sides[son].deck_size for son in SONS},
            "moves": moves_as_json(self.history),
        }


def moves_as_json(history: tuple[Played, ...]) -> list[dict[str, str]]:
    return [{"by": played.by, "move": str(played.move)} for played in history]


def seen_by(son: Son, history: tuple[Played, ...]) -> tuple[Played, ...]:
    """`history` with the other player's discards turned face down."""
    return tuple(
        replace(played, move=Discard()) if played.by != son and isinstance(played.move, Discard) else played
        for played in history
    )

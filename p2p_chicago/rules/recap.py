"""A game looked at afterwards, with the hands shown."""

from msgspec import Struct, to_builtins

from p2p_chicago.rules.engine import without
from p2p_chicago.rules.moves import Discard, card_spent
from p2p_chicago.rules.pieces import Card, Son
from p2p_chicago.rules.position import Layout, Played, Position
from p2p_chicago.rules.view import View, moves_as_json, seen_by


class Recap(Struct, frozen=True):
    """Step `n` is the moment before `history[n]`; step `len(history)` is the last position."""

    layout: Layout
    #: Each player's cards, in the order drawn. None stands for a card that its owner never revealed.
    cards: dict[Son, tuple[Card | None, ...]]
    tiles: dict[Son, tuple[int, ...]]
    history: tuple[Played, ...]
    last: Position
    resigned: Son | None = None
    #: The winner of a game that was decided before its last move: by the opponent's cheating, by a lead that
    #: cannot be caught, or by a forced last move that was never made.
    awarded: Son | None = None
    #: Whether both players resigned, which is a draw. `resigned` is then None.
    both_resigned: bool = False
    #: Whether the game stopped before its forced last move, and that move would have made it a draw.
    drawn: bool = False

    def position(self, step: int) -> Position:
        return self.history[step].before if step < len(self.history) else self.last

    def hand(self, son: Son, step: int) -> tuple[Card | None, ...]:
        position = self.position(step)
        hand = self.cards[son][: len(position.ruleset.deck.cards()) - position.sides[son].deck_size]
        for played in self.history[:step]:
            if played.by == son and (played.move.plays or isinstance(played.move, Discard)):
                hand = without(hand, card_spent(played.move))
        return hand

    def view(self, son: Son, step: int) -> View:
        """What `son` could see at `step`. Any card that was never revealed is left out of their hand."""
        hand = tuple(card for card in self.hand(son, step) if card)
        return View(son, self.position(step), hand, seen_by(son, self.history[:step]))

    def as_json(self) -> dict[str, object]:
        """The deal and the moves, as JSON from which another program can replay the game."""
        return {
            "ruleset": to_builtins(self.last.ruleset),
            "numbers": self.layout.numbers,
            "starts": self.layout.starts,
            "rackets": self.layout.rackets,
            "cards": self.cards,
            "tiles": self.tiles,
            "moves": moves_as_json(self.history),
            "money": self.last.money,
            "resigned": self.resigned,
        }

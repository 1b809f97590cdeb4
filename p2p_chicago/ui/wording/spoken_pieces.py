"""The game in words for screen readers, with no symbols: "your 2", "their 1", "you lead 2 to 0"."""

from collections.abc import Iterable, Sequence

from p2p_chicago.language.i18n import _, in_context, plural
from p2p_chicago.rules import (
    CORNERS_OF,
    Allow,
    Card,
    Corner,
    Discard,
    Launder,
    Move,
    Place,
    Played,
    Position,
    Raid,
    Settlement,
    Son,
    Start,
    Street,
    Tile,
    Tipoff,
    Trade,
    Trick,
)
from p2p_chicago.rules.position import ahead
from p2p_chicago.ui.wording import moves
from p2p_chicago.ui.wording.moves import Perspective, money
from p2p_chicago.ui.wording.outlook import Outlook


def card_name(card: Card | None) -> str:
    """A card's name in full, since a screen reader stumbles on an abbreviation."""
    return in_context("said in full", "Overtime") if card == "overtime" else moves.card_name(card)


def last_turn(history: Sequence[Played]) -> int:
    """The index in `history` where the last completed turn begins. Two turns by Overtime count as one."""
    tiles = [step for step, played in enumerate(history) if isinstance(played.move, Place | Start)]
    return next((step + 1 for step in reversed(tiles) if history[step].by != history[tiles[-1]].by), 0)


class Narrator:
    """Describes the game aloud to `perspective.near` as "you", or with `onlooker` by both players' names.

    Punctuation always follows a street's name: otherwise screen readers say street "a" as the article "a".
    """

    def __init__(self, perspective: Perspective, *, onlooker: bool = False) -> None:
        self._perspective = perspective
        self._names = perspective.names
        self._you = None if onlooker else perspective.near

    def tile(self, tile: Tile) -> str:
        if self._you is None:
            return _("{name}'s {value}", name=self._names[tile.owner], value=tile.value)
        if tile.owner == self._you:
            return _("your {value}", value=tile.value)
        return _("their {value}", value=tile.value)

    def corner(self, position: Position, corner: Corner) -> str:
        if tile := position.board.get(corner):
            return f"{corner}, {self.tile(tile)}"
        if position.numbers.get(corner):
            return _("{corner} free, number {number}", corner=corner, number=position.numbers[corner])
        return _("{corner} free", corner=corner)

    def street(self, position: Position, street: Street) -> str:
        if result := position.settled.get(street):
            return self.settlement(result)
        return plural(
            "Street {street}, {racket}, {lead}, {n} free.",
            "Street {street}, {racket}, {lead}, {n} free.",
            sum(corner not in position.board for corner in CORNERS_OF[street]),
            street=street,
            racket=money(position.rackets[street]),
            lead=self._lead(position.sums(street)),
        )

    def street_with_corners(self, position: Position, street: Street) -> str:
        corners = _("; ").join(self.corner(position, corner) for corner in CORNERS_OF[street])
        return _("{street} Corners: {corners}.", street=self.street(position, street), corners=corners)

    def _lead(self, sums: dict[Son, int]) -> str:
        leader = ahead(sums)
        low, high = sorted(sums.values())
        if leader is None:
            return _("tied at {high}", high=high)
        if self._you is None:
            return _("{name} leads {high} to {low}", name=self._names[leader], high=high, low=low)
        if leader == self._you:
            return _("you lead {high} to {low}", high=high, low=low)
        return _("they lead {high} to {low}", high=high, low=low)

    def settlement(self, result: Settlement) -> str:
        low, high = sorted(result.sums.values())
        blanks = {"street": result.street, "racket": money(result.racket), "high": high}
        if result.winner is None:
            return _("Street {street}, tied at {high}: nobody gets its {racket}.", **blanks)
        if result.winner == self._you:
            return _("You take street {street}, {high} to {low}: {racket}.", low=low, **blanks)
        return moves.tell_settlement(self._perspective, result)

    def played(self, history: Iterable[Played]) -> str:
        """Describe the moves of `history`, and who won each street that they filled, on one line."""
        return " ".join(
            sentence
            for played in history
            for sentence in (self._move(played), *map(self.settlement, played.settled))
        )

    def _move(self, played: Played) -> str:
        move = played.move
        before = played.before
        name = self._names[played.by]
        if played.by == self._you:
            return self.own_move(before, move)
        if isinstance(move, Place):
            tile = self.tile(Tile(played.by, move.value)) if self._you else move.value
            return _("{name} places {tile} on {corner}.", name=name, tile=tile, corner=move.corner)
        if isinstance(move, Trick):
            card = card_name(move.plays)
            effect = self._effect(before, move)
            return _("{name} plays {card}: {effect}.", name=name, card=card, effect=effect)
        return moves.tell_move(self._perspective, played.by, move, before)

    def own_move(self, before: Position, move: Move) -> str:
        match move:
            case Place(value, corner):
                return _("You place your {value} on {corner}.", value=value, corner=corner)
            case Start(corner):
                return _("You post a henchman on {corner}.", corner=corner)
            case Allow():
                return _("You allow it.")
            case Raid():
                return _("You raid! The card has no effect.")
            case Discard(card):
                return _("You discard {card}.", card=card_name(card))
        return _("You play {card}: {effect}.", card=card_name(move.plays), effect=self._effect(before, move))

    def _effect(self, before: Position, trick: Trick) -> str:
        match trick:
            case Tipoff(first, second) | Trade(first, second):
                return _(
                    "{tile} on {first} swaps with {other} on {second}",
                    tile=self.tile(before.board[first]),
                    first=first,
                    other=self.tile(before.board[second]),
                    second=second,
                )
            case Launder(first, second):
                return _(
                    "{racket} goes to street {second}, and {other} to street {first}",
                    racket=money(before.rackets[first]),
                    first=first,
                    other=money(before.rackets[second]),
                    second=second,
                )
        return moves.tell_effect(trick, before)

    def consequences(self, position: Position, move: Move) -> list[str]:
        return Outlook(self._perspective, spoken=True).in_full(position, move)

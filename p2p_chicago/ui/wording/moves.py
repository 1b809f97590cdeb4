"""Moves, their effects and house rules, told in words."""

from collections.abc import Iterable

from msgspec import Struct

from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.rules import (
    CARD_NAMES,
    CARDS,
    RIVAL,
    STREETS,
    Allow,
    Bribe,
    Card,
    Detour,
    Discard,
    Launder,
    Move,
    Overtime,
    Place,
    Played,
    Position,
    Raid,
    Ruleset,
    Settlement,
    Son,
    Start,
    Tile,
    Tipoff,
    Trade,
    Trick,
    effect,
    play,
)
from p2p_chicago.text import LONGEST_NAME, dollars, printable
from p2p_chicago.ui.terminal.measure import shorten, width


class Perspective(Struct, frozen=True):
    """The two players' names, and which player (`near`) the game is shown to.

    That player's tiles are written [2] and the opponent's (2), and that player's figures come first.
    """

    near: Son
    names: dict[Son, str]
    #: Whether to say who is ahead and how much money each player needs to win. Most lessons leave that out.
    knows_needs: bool = True

    @classmethod
    def of(cls, near: Son, names: dict[Son, str], longest: int = 2 * LONGEST_NAME) -> "Perspective":
        """Cut the names to `longest` columns, and add "/Tony" and "/Tino" if the two are then the same."""
        shown = {son: _familiar(printable(name), longest) for son, name in names.items()}
        if shown["tony"] == shown["tino"]:
            shown = {son: f"{shorten(name, longest - 5)}/{son.title()}" for son, name in shown.items()}
        return cls(near, shown)

    @property
    def far(self) -> Son:
        return RIVAL[self.near]

    @property
    def sons(self) -> tuple[Son, Son]:
        return self.near, self.far

    def owned(self, son: Son, thing: object) -> str:
        """Write `thing` as [2] for the `near` player or (2) for the other, so no colour is needed."""
        return f"[{thing}]" if son == self.near else f"({thing})"

    def tile(self, tile: Tile) -> str:
        return self.owned(tile.owner, tile.value)

    def settled(self, result: Settlement) -> str:
        thousands = f"{result.racket // 1000}k"
        return self.owned(result.winner, thousands) if result.winner else f"-{thousands}-"

    def sums(self, sums: dict[Son, int]) -> str:
        return f"{sums[self.near]}:{sums[self.far]}"


def _familiar(name: str, longest: int) -> str:
    """Fit a name in `longest` columns: keep just its first word if that fits, or else cut it short."""
    first = name.partition(" ")[0]
    return first if width(name) > longest >= width(first) > 2 else shorten(name, longest)


def money(amount: int) -> str:
    return tr(dollars(amount))


def short_money(amount: int) -> str:
    return _("${thousands}k", thousands=amount // 1000)


def card_name(card: Card | None) -> str:
    return tr(CARD_NAMES[card]) if card else _("unknown card")


def tell_move(perspective: Perspective, by: Son, move: Move, before: Position) -> str:
    name = perspective.names[by]
    match move:
        case Place(value, corner):
            return _(
                "{name} places {tile} on {corner}.",
                name=name,
                tile=perspective.owned(by, value),
                corner=corner,
            )
        case Start(corner):
            return _("{name} posts a henchman on {corner}.", name=name, corner=corner)
        case Allow():
            return _("{name} allows it.", name=name)
        case Raid():
            return _("{name} raids! The card has no effect.", name=name)
        case Discard(None):
            return _("{name} discards a card.", name=name)
        case Discard(card):
            return _("{name} discards {card}.", name=name, card=card_name(card))
    return _(
        "{name} plays {card}: {effect}.",
        name=name,
        card=card_name(move.plays),
        effect=tell_effect(move, before),
    )


def tell_effect(trick: Trick, before: Position) -> str:
    match trick:
        case Bribe(corner, number):
            return _(
                "{corner} goes from {old} to {new}", corner=corner, old=before.numbers[corner], new=number
            )
        case Tipoff(first, second) | Trade(first, second):
            return _("the tiles on {first} and {second} swap", first=first, second=second)
        case Detour(first, second):
            return _("the numbers on {first} and {second} swap", first=first, second=second)
        case Launder(first, second):
            return _("streets {first} and {second} swap rackets", first=first, second=second)
        case Overtime():
            return _("an extra turn")


def tell_settlement(perspective: Perspective, result: Settlement) -> str:
    high, low = sorted(result.sums.values(), reverse=True)
    blanks = {"street": result.street, "high": high, "low": low, "racket": dollars(result.racket)}
    if result.winner is None:
        return _("Street {street} is tied {high} to {low}: nobody gets its {racket}.", **blanks)
    return _(
        "{name} takes street {street}, {high} to {low}: {racket}.",
        name=perspective.names[result.winner],
        **blanks,
    )


def tell_streets(perspective: Perspective, position: Position) -> list[str]:
    return [
        tell_settlement(perspective, position.settled[street])
        for street in STREETS
        if street in position.settled
    ]


def tell_played(perspective: Perspective, played: Played) -> list[tuple[Son | None, str]]:
    """The sentences for a move and for each street that it filled, each with the player whom it is about."""
    move = (played.by, tell_move(perspective, played.by, played.move, played.before))
    return [move, *((result.winner, tell_settlement(perspective, result)) for result in played.settled)]


def foresee(position: Position, move: Move) -> Position:
    """The position after `move`, assuming that the opponent does not cancel it with a Raid."""
    return effect(position, move) if isinstance(move, Trick) else play(position, move)[0]


def all_of(items: Iterable[object]) -> str:
    *first, last = [*map(str, items)] or [_("nothing")]
    return _("{first} and {last}", first=", ".join(first), last=last) if first else last


def one_of(items: Iterable[object]) -> str:
    *first, last = dict.fromkeys(map(str, items))
    return _("{first} or {last}", first=", ".join(first), last=last) if first else last


def tell_change(perspective: Perspective, position: Position, move: Move) -> str:
    match move:
        case Place(value, corner):
            return _("{tile} on {corner}.", tile=perspective.owned(position.mover, value), corner=corner)
        case Start(corner):
            return _("A henchman on {corner}.", corner=corner)
        case Discard(card):
            return _("Discard {card}, face down.", card=card_name(card))
        case Allow() | Raid():
            return tell_move(perspective, position.actor, move, position)
    return _("{card}: {effect}.", card=card_name(move.plays), effect=tell_effect(move, position))


def touched(move: Move) -> frozenset[str]:
    """The corners or streets that a move names."""
    match move:
        case Place(_, corner) | Start(corner) | Bribe(corner, _):
            return frozenset({corner})
        case Tipoff(first, second) | Trade(first, second) | Detour(first, second) | Launder(first, second):
            return frozenset({first, second})
    return frozenset()


def tell_ruleset(ruleset: Ruleset, *, spoken: bool = False) -> list[str]:
    def times(thing: str, copies: int) -> str:
        return _("{thing} times {copies}", copies=copies, thing=thing) if spoken else f"{thing}×{copies}"

    deck = ruleset.deck
    amount = money if spoken else short_money
    cards = ", ".join(times(card_name(card), deck.count(card)) for card in CARDS if deck.count(card))
    rackets = ", ".join(
        times(amount(value), ruleset.rackets.count(value)) for value in sorted({*ruleset.rackets})
    )
    return [
        plural("Deck of {n} card: {cards}.", "Deck of {n} cards: {cards}.", len(deck.cards()), cards=cards)
        if cards
        else _("No cards."),
        _("Rackets: {rackets}.", rackets=rackets),
        _("The first henchmen are dealt at random.")
        if ruleset.start == "dealt"
        else _("The players take turns to post their first henchmen."),
    ]

"""House rules, as data."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from p2p_chicago.rules.pieces import CARDS, STREETS, Card

LARGEST_DECK = 40
RACKET_VALUES = (10_000, 20_000, 30_000, 40_000, 50_000)

Copies = Annotated[int, Meta(ge=0, le=LARGEST_DECK)]
Racket = Annotated[int, Meta(ge=RACKET_VALUES[0], le=RACKET_VALUES[-1], multiple_of=10_000)]
StartRule = Literal["dealt", "chosen"]


class Deck(Struct, frozen=True, forbid_unknown_fields=True):
    """How many copies of each card each player's deck holds."""

    bribe: Copies
    tipoff: Copies
    detour: Copies
    trade: Copies
    launder: Copies
    overtime: Copies
    raid: Copies

    def __post_init__(self) -> None:
        if len(self.cards()) > LARGEST_DECK:
            raise ValueError(f"a deck holds at most {LARGEST_DECK} cards")

    def count(self, card: Card) -> int:
        copies: int = getattr(self, card)
        return copies

    def cards(self) -> tuple[Card, ...]:
        return tuple(card for card in CARDS for _ in range(self.count(card)))


# A field at its default value is left out of the JSON, so adding such a field changes no signed bytes. See
# `fairplay/versions.py`.
class Ruleset(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The house rules of one game."""

    deck: Deck
    rackets: Annotated[tuple[Racket, ...], Meta(min_length=len(STREETS), max_length=len(STREETS))]
    start: StartRule


STANDARD = Ruleset(
    deck=Deck(bribe=3, tipoff=2, detour=3, trade=3, launder=3, overtime=1, raid=3),
    rackets=(10_000,) * 4 + (20_000,) * 4 + (30_000,) * 3 + (50_000,),
    start="dealt",
)
SHORT = Ruleset(
    deck=Deck(bribe=2, tipoff=2, detour=2, trade=2, launder=2, overtime=2, raid=1),
    rackets=STANDARD.rackets,
    start="dealt",
)
PRESETS = {"default": STANDARD, "short": SHORT}

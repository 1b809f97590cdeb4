"""The records of a transcript. `protocol/transcript.schema.json` is generated from these types."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from p2p_chicago.rules import Ruleset
from p2p_chicago.rules.ruleset import LARGEST_DECK
from p2p_chicago.text import LONGEST_NAME

VERSION = 1

Seat = Literal["host", "guest"]
SEATS: tuple[Seat, Seat] = ("host", "guest")
OTHER: dict[Seat, Seat] = {"host": "guest", "guest": "host"}

PileName = Literal["host-deck", "guest-deck", "host-tiles", "guest-tiles"]

# In Python, `$` also matches before a final newline. `max_length` and the look-ahead reject that newline.
Bytes32 = Annotated[str, Meta(pattern="^[0-9a-f]{64}$", max_length=64)]
Signature = Annotated[str, Meta(pattern="^[0-9a-f]{128}$", max_length=128)]
Identifier = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_-]{0,31}(?![\s\S])")]
Whole = Annotated[int, Meta(ge=0, le=2**31 - 1)]
PileIndex = Annotated[int, Meta(ge=0, le=255)]
Commitments = Annotated[tuple[Bytes32, ...], Meta(max_length=LARGEST_DECK)]
Notation = Annotated[str, Meta(max_length=32)]
Ext = Annotated[dict[Identifier, Annotated[str, Meta(max_length=64)] | Whole | bool], Meta(max_length=8)]


class Strict(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Tagged(Strict, frozen=True, tag=str.lower):
    pass


class Party(Strict, frozen=True):
    """One of the two players."""

    key: Bytes32
    name: Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
    nonce: Bytes32


class Offer(Tagged, frozen=True):
    """The host's terms: the one action of entry 0."""

    version: Whole
    rules_version: Whole
    requires: Annotated[tuple[Identifier, ...], Meta(max_length=16)]
    previous_game: Bytes32 | None
    ruleset: Ruleset
    host: Party
    guest: Party
    seed_commitment: Bytes32

    def party(self, seat: Seat) -> Party:
        return self.host if seat == "host" else self.guest


class Accept(Tagged, frozen=True):
    """The guest takes the offer, and gives their share of the joint seed."""

    seed: Bytes32


class Reveal(Tagged, frozen=True):
    """The host's share of the joint seed."""

    seed: Bytes32


class Seal(Tagged, frozen=True):
    """A keeper's two tables of commitments to one pile."""

    pile: PileName
    by_slot: Commitments
    by_item: Commitments


class Cut(Tagged, frozen=True):
    """A draw: the player who does not keep the pile names a slot."""

    pile: PileName
    slot: PileIndex


class Open(Tagged, frozen=True):
    """A keeper shows what a slot holds."""

    pile: PileName
    slot: PileIndex
    item: PileIndex
    salt: Bytes32


class Play(Tagged, frozen=True):
    """A move that shows a card, with the opening of its slot in the author's deck."""

    move: Notation
    slot: PileIndex
    item: PileIndex
    salt: Bytes32


class DiscardAction(Tagged, frozen=True, tag="discard"):
    """A card of the author's hand goes, face down."""

    slot: PileIndex


class MoveAction(Tagged, frozen=True, tag="move"):
    """A move that takes no card: allow, place or start."""

    move: Notation


class ResignAction(Tagged, frozen=True, tag="resign"):
    """The author gives up."""


class Claim(Tagged, frozen=True):
    """The other player gave up: this is the signature of their note."""

    signature: Signature


class Close(Tagged, frozen=True):
    """The first action of a player's last entry."""


Action = (
    Offer
    | Accept
    | Reveal
    | Seal
    | Cut
    | Open
    | Play
    | DiscardAction
    | MoveAction
    | ResignAction
    | Claim
    | Close
)


class Body(Strict, frozen=True):
    """What an entry's hash covers. `game` and `previous` are null in entry 0 alone."""

    number: Whole
    previous: Bytes32 | None
    game: Bytes32 | None
    seat: Seat
    actions: Annotated[tuple[Action, ...], Meta(max_length=64)]
    ext: Ext | UnsetType = UNSET


class Entry(Tagged, frozen=True):
    """One link of the chain."""

    body: Body
    signature: Signature


class ResignationNote(Tagged, frozen=True, tag="note"):
    """A signed resignation. It is not in the chain, so a player can make it out of turn."""

    game: Bytes32
    seat: Seat
    says: Literal["resign"]
    signature: Signature


class Evidence(Tagged, frozen=True):
    """An offending entry, kept outside the chain."""

    entry: Entry


Record = Entry | ResignationNote | Evidence

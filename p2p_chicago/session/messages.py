"""The messages that two players exchange after the handshake, one to a frame."""

from typing import Annotated

import msgspec
from msgspec import Meta

from p2p_chicago.fairplay.encoding import decode_with
from p2p_chicago.fairplay.records import Bytes32, Entry, ResignationNote, Seat, Strict, Tagged
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.rules import Ruleset
from p2p_chicago.session.events import LONGEST_CHAT
from p2p_chicago.text import Text

MOST_LISTED = 32
#: An upper bound on a game's signed entries. No set of rules makes a game this long.
MOST_ENTRIES = 200

ChatText = Annotated[str, Meta(min_length=1, max_length=LONGEST_CHAT)]
LineId = Annotated[str, Meta(pattern="^[0-9a-f]{32}$", max_length=32)]


class HeldGame(Strict, frozen=True):
    """A game's id, and whether the sender is its host or its guest."""

    game: Bytes32
    seat: Seat


class Greeting(Tagged, frozen=True):
    """Each side's first message on a connection: the games that it has yet to finish or to confirm."""

    games: Annotated[tuple[HeldGame, ...], Meta(max_length=MOST_LISTED)]
    #: Whether the first of `games` should be played first: the sender is playing it, or chose to resume it.
    named: bool


class Head(Tagged, frozen=True):
    """The hash of each entry that the sender has stored, in order. An empty list asks for the whole game."""

    game: Bytes32
    hashes: Annotated[tuple[Bytes32, ...], Meta(max_length=MOST_ENTRIES)]


class Busy(Tagged, frozen=True):
    """Sent instead of `Head` when the sender has this game's files but cannot open them now."""

    game: Bytes32


class Off(Tagged, frozen=True):
    """The sender offers to call off (cancel) this game, or accepts the receiver's offer to do so."""

    game: Bytes32


class Keep(Tagged, frozen=True):
    """The sender refuses to call off (cancel) this game, or withdraws an offer to do so."""

    game: Bytes32


class Proposal(Tagged, frozen=True):
    """The sender proposes a new game under `ruleset`, with the sender as host."""

    ruleset: Ruleset
    #: This random value identifies the proposal, and goes into the game's first entry.
    nonce: Bytes32
    #: Whether the sender is hosting and the receiver joined. Such a proposal wins if both sides propose.
    table: bool


class Withdraw(Tagged, frozen=True):
    """The sender withdraws their proposal of a new game."""


class Answer(Tagged, frozen=True):
    """Accepts or declines a proposed game. It also withdraws any proposal that the sender has made."""

    proposal: Bytes32
    yes: bool
    #: A random value from the sender, who will be the guest. It goes into the game's first entry.
    nonce: Bytes32
    #: The id of the game that the sender has just played, if any, so that the new game can be its rematch.
    previous: Bytes32 | None


class Chat(Tagged, frozen=True):
    text: ChatText


class KeptLine(Tagged, frozen=True, tag="kept"):
    """A chat line written while the receiver was away.

    It is resent on each connection until its `Receipt`.
    """

    id: LineId
    text: ChatText


class Receipt(Tagged, frozen=True):
    """Confirms that the `KeptLine` (delayed chat line) with this id was shown to the sender's player."""

    id: LineId


class Ping(Tagged, frozen=True):
    """A sign of life. It gets no answer."""


class Bye(Tagged, frozen=True):
    """The sender is leaving on purpose."""


ChatMessage = Chat | KeptLine | Receipt
GameMessage = Head | Entry | ResignationNote | Busy
ProposalMessage = Proposal | Withdraw | Answer
Message = Greeting | GameMessage | Off | Keep | ProposalMessage | ChatMessage | Ping | Bye

_MESSAGES: msgspec.json.Decoder[Message] = msgspec.json.Decoder(Message)


def read_message(frame: bytes) -> Message:
    return decode_with(_MESSAGES, frame)


def out_of_place() -> Damaged:
    return Damaged(Text("A message came out of order, or not at all."))

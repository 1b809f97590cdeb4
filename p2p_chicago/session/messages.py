"""What two proved players say to each other, one message to a frame."""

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
#: No ruleset gives a game of this many entries.
MOST_ENTRIES = 200

ChatText = Annotated[str, Meta(min_length=1, max_length=LONGEST_CHAT)]
LineId = Annotated[str, Meta(pattern="^[0-9a-f]{32}$", max_length=32)]


class HeldGame(Strict, frozen=True):
    """A game, and the sender's seat in it."""

    game: Bytes32
    seat: Seat


class Greeting(Tagged, frozen=True):
    """Each side's first message on a link: the games in which it has something left to do."""

    games: Annotated[tuple[HeldGame, ...], Meta(max_length=MOST_LISTED)]
    #: Whether the sender is playing the first of them, or asked for it by name.
    named: bool


class Head(Tagged, frozen=True):
    """The hash of each entry that the sender has stored, in order. With none, they have lost the game."""

    game: Bytes32
    hashes: Annotated[tuple[Bytes32, ...], Meta(max_length=MOST_ENTRIES)]


class Busy(Tagged, frozen=True):
    """In place of a head: the sender holds that game, and cannot open it now."""

    game: Bytes32


class Off(Tagged, frozen=True):
    """The sender is willing to call that game off. It is an offer, or the yes to one."""

    game: Bytes32


class Keep(Tagged, frozen=True):
    """The sender will not call that game off."""

    game: Bytes32


class Proposal(Tagged, frozen=True):
    """The sender would start a game, in the host's seat."""

    ruleset: Ruleset
    #: This random value identifies the proposal, and goes into entry 0.
    nonce: Bytes32
    #: Whether it is the offer of a table that the receiver has come to.
    table: bool


class Withdraw(Tagged, frozen=True):
    """The sender's proposal no longer stands."""


class Answer(Tagged, frozen=True):
    """A yes or a no. It ends the proposal that it names, and any proposal of the sender's own."""

    proposal: Bytes32
    yes: bool
    #: The guest's random value for entry 0.
    nonce: Bytes32
    #: The game that the sender has just played, of which this may be the rematch.
    previous: Bytes32 | None


class Chat(Tagged, frozen=True):
    text: ChatText


class KeptLine(Tagged, frozen=True, tag="kept"):
    """Chat that was written while the receiver was away. It is sent on each link until its receipt comes."""

    id: LineId
    text: ChatText


class Receipt(Tagged, frozen=True):
    """The sender has shown the kept line with this id to its player."""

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

"""What two proved players say to each other, one message to a frame."""

from typing import Annotated

import msgspec
from msgspec import Meta

from p2p_chicago.fairplay.encoding import decode_with
from p2p_chicago.fairplay.records import Bytes32, Entry, Note, Seat, Strict, Tagged
from p2p_chicago.net.features import Feature
from p2p_chicago.rules import Ruleset
from p2p_chicago.session.events import LONGEST_CHAT

MOST_LISTED = 32
#: No ruleset gives a game of this many entries.
MOST_ENTRIES = 200

ChatText = Annotated[str, Meta(min_length=1, max_length=LONGEST_CHAT)]
LineId = Annotated[str, Meta(pattern="^[0-9a-f]{32}$", max_length=32)]


class Held(Strict, frozen=True):
    """A game, and the guest's seat in it. Today's guest may have been that game's host."""

    game: Bytes32
    seat: Seat


class Greeting(Tagged, frozen=True):
    """The guest's first message on each link."""

    playing: Held | None
    unfinished: Annotated[tuple[Held, ...], Meta(max_length=MOST_LISTED)]


class Resume(Tagged, frozen=True):
    """The host would carry on with a game. If it `insists`, it will play no other."""

    held: Held
    insists: bool


class Proposal(Tagged, frozen=True):
    """The host would start a game."""

    ruleset: Ruleset


class Answer(Tagged, frozen=True):
    """The guest's answer to either. The nonce goes into entry 0."""

    yes: bool
    nonce: Bytes32


class Head(Tagged, frozen=True):
    """The hash of each entry that the sender has stored, in order."""

    game: Bytes32
    hashes: Annotated[tuple[Bytes32, ...], Meta(max_length=MOST_ENTRIES)]


class Again(Tagged, frozen=True):
    """The sender wants a rematch of this game."""

    game: Bytes32


class Chat(Tagged, frozen=True):
    text: ChatText


class KeptLine(Tagged, frozen=True, tag="kept"):
    """Chat that was written while the receiver was away. It is sent on each link until its receipt comes."""

    id: LineId
    text: ChatText


class Receipt(Tagged, frozen=True):
    """That kept line was shown."""

    id: LineId


class FriendToken(Tagged, frozen=True, tag="friend"):
    """The host's word on the secret by which the two find each other again."""

    token: Bytes32


class Ping(Tagged, frozen=True):
    """A sign of life. It gets no answer."""


class Bye(Tagged, frozen=True):
    """The sender is leaving on purpose."""


ChatMessage = Chat | KeptLine | Receipt
Message = (
    Greeting
    | Resume
    | Proposal
    | Answer
    | Head
    | Entry
    | Note
    | Again
    | ChatMessage
    | FriendToken
    | Ping
    | Bye
)

#: Each message that release 1.0.0 lacks, and the feature without which it is neither sent nor taken.
FEATURE_OF: dict[type[Message], Feature] = {
    KeptLine: "kept-chat",
    Receipt: "kept-chat",
    FriendToken: "friend-token",
}

_MESSAGES: msgspec.json.Decoder[Message] = msgspec.json.Decoder(Message)


def read_message(frame: bytes) -> Message:
    return decode_with(_MESSAGES, frame)

"""The messages of the handshake, in the order in which they are sent. Each is one frame of JSON."""

from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from p2p_chicago.net.frames import Garbled
from p2p_chicago.text import LONGEST_NAME

PROTOCOL_VERSION = 1
LARGEST_MESSAGE = 1024

Version = Annotated[int, Meta(ge=0, le=65535)]
Name = Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
Hex16 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
Hex32 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Hex64 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{128}\Z")]

#: Why the guest believes that this is the right host.
Trust = Literal["invite", "known", "none"]
Reason = Literal["taken", "reserved", "token", "phrase", "limit"]


class Message(Struct, frozen=True, tag=str.lower):
    """Unknown fields are ignored, so that a later version can add some."""


class Chicago(Message, frozen=True):
    """Each side's first message, the same in every version."""

    protocol: Version
    rules: Version


class Host(Message, frozen=True):
    key: Hex32
    name: Name
    commitment: Hex32


class Guest(Message, frozen=True):
    key: Hex32
    name: Name
    nonce: Hex32
    trust: Trust


class Reveal(Message, frozen=True):
    nonce: Hex32
    signature: Hex64


class Proof(Message, frozen=True):
    signature: Hex64
    #: Proves the invite's token.
    mac: Hex32 | None
    #: Tells a guest who calls back from another terminal that holds the same key.
    terminal: Hex16


class Compare(Message, frozen=True):
    """The host wants the check phrase shown."""


class Confirm(Message, frozen=True):
    """The guest saw the right phrase."""


class Welcome(Message, frozen=True):
    pass


class Refuse(Message, frozen=True):
    reason: Reason


_DECODER = msgspec.json.Decoder(
    Chicago | Host | Guest | Reveal | Proof | Compare | Confirm | Welcome | Refuse
)

M = TypeVar("M", bound=Message)


class Refused(Exception):
    """The other end sent `Refuse`, or we are about to."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason: Reason = reason


def encode(message: Message) -> bytes:
    return msgspec.json.encode(message)


def parse_message(frame: bytes) -> Message:
    try:
        message: Message = _DECODER.decode(frame)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Garbled("not a handshake message") from None
    return message


def expect(frame: bytes, *kinds: type[M]) -> M:
    message = parse_message(frame)
    if isinstance(message, kinds):
        return message
    if isinstance(message, Refuse):
        raise Refused(message.reason)
    raise Garbled("a handshake message out of turn")

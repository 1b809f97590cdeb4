"""The messages of the handshake. Each is one frame of JSON."""

from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from p2p_chicago.errors import Foreseen
from p2p_chicago.net.link.frames import Garbled
from p2p_chicago.text import LONGEST_NAME

PROTOCOL_VERSION = 2
LARGEST_MESSAGE = 1024

Version = Annotated[int, Meta(ge=0, le=65535)]
Name = Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
Hex16 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
Hex32 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Hex64 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{128}\Z")]

Reason = Literal["taken", "reserved", "secret", "declined", "phrase", "limit"]


class HandshakeMessage(Struct, frozen=True, tag=str.lower, omit_defaults=True):
    """Any message of the handshake. Unknown fields are ignored, so that a later version can add some."""


class Versions(HandshakeMessage, frozen=True, tag="chicago"):
    """Each side's first message. Its format never changes, so any two versions can tell that they differ."""

    protocol: Version
    rules: Version


class Call(HandshakeMessage, frozen=True):
    """The guest's opening: a MAC for each secret that it has (invite, known friend), but not who it is."""

    nonce: Hex32
    invite: Hex32 | None = None
    pair: Hex32 | None = None


class Challenge(HandshakeMessage, frozen=True):
    commitment: Hex32


class HostProof(HandshakeMessage, frozen=True, tag="host"):
    key: Hex32
    signature: Hex64


class GuestProof(HandshakeMessage, frozen=True, tag="guest"):
    key: Hex32
    signature: Hex64
    name: Name
    #: The guest's random value, from which the check phrase is derived together with the host's.
    nonce: Hex32
    #: A random id of the running program. It tells a reconnection from a second program with the same key.
    program_nonce: Hex16
    direct: bool = False


class Wait(HandshakeMessage, frozen=True):
    """The host's player is being asked whether to let the guest in."""


class Doubt(HandshakeMessage, frozen=True):
    """The guest does not know the host's key, and wants the check phrase."""


class Compare(HandshakeMessage, frozen=True):
    """The host reveals its random value for the check phrase. Both sides then show the phrase."""

    nonce: Hex32


class Confirm(HandshakeMessage, frozen=True):
    """The guest accepts this host: it knows the host's key, or its player confirmed the check phrase."""


class Welcome(HandshakeMessage, frozen=True):
    name: Name
    program_nonce: Hex16
    direct: bool = False


class Refuse(HandshakeMessage, frozen=True):
    reason: Reason


_DECODER = msgspec.json.Decoder(
    Versions | Call | Challenge | HostProof | GuestProof | Wait | Doubt | Compare | Confirm | Welcome | Refuse
)

M = TypeVar("M", bound=HandshakeMessage)


class Refused(Foreseen):
    """The other end sent `Refuse`, or we are about to."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason: Reason = reason


def encode(message: HandshakeMessage) -> bytes:
    return msgspec.json.encode(message)


def parse_message(frame: bytes) -> HandshakeMessage:
    try:
        message: HandshakeMessage = _DECODER.decode(frame)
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

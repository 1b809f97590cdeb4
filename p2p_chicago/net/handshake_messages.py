"""The messages of the handshake, in the order in which they are sent. Each is one frame of JSON."""

from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from p2p_chicago.errors import Foreseen
from p2p_chicago.net.features import LONGEST_FEATURE, MOST_FEATURES
from p2p_chicago.net.frames import Garbled
from p2p_chicago.text import LONGEST_NAME

PROTOCOL_VERSION = 2
LARGEST_MESSAGE = 1024

Version = Annotated[int, Meta(ge=0, le=65535)]
Name = Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
Hex16 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
Hex32 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Hex64 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{128}\Z")]
FeatureName = Annotated[str, Meta(min_length=1, max_length=LONGEST_FEATURE)]
FeatureNames = Annotated[tuple[FeatureName, ...], Meta(max_length=MOST_FEATURES)]

#: Why the guest believes that this is the right host.
Trust = Literal["invite", "known", "none"]
Reason = Literal["taken", "reserved", "token", "phrase", "limit"]


class HandshakeMessage(Struct, frozen=True, tag=str.lower, omit_defaults=True):
    """Unknown fields are ignored, so that a later version can add some."""


class Versions(HandshakeMessage, frozen=True, tag="chicago"):
    """Each side's first message, the same in every version."""

    protocol: Version
    rules: Version


class HostHello(HandshakeMessage, frozen=True, tag="host"):
    key: Hex32
    name: Name
    commitment: Hex32
    features: FeatureNames = ()


class GuestHello(HandshakeMessage, frozen=True, tag="guest"):
    key: Hex32
    name: Name
    nonce: Hex32
    trust: Trust
    features: FeatureNames = ()


class NonceReveal(HandshakeMessage, frozen=True, tag="reveal"):
    nonce: Hex32
    signature: Hex64


class Proof(HandshakeMessage, frozen=True):
    signature: Hex64
    #: Proves the invite's token.
    mac: Hex32 | None
    #: Tells a guest who calls back from another terminal that holds the same key.
    terminal: Hex16


class Compare(HandshakeMessage, frozen=True):
    """The host wants the check phrase shown."""


class Confirm(HandshakeMessage, frozen=True):
    """The guest saw the right phrase."""


class Welcome(HandshakeMessage, frozen=True):
    pass


class Refuse(HandshakeMessage, frozen=True):
    reason: Reason


_DECODER = msgspec.json.Decoder(
    Versions | HostHello | GuestHello | NonceReveal | Proof | Compare | Confirm | Welcome | Refuse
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

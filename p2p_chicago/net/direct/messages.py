"""The control frames for going direct: a zero byte, then JSON. The session never sees them."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from p2p_chicago.net.link.frames import Garbled
from p2p_chicago.net.link.handshake_messages import Hex32
from p2p_chicago.net.link.link import CONTROL
from p2p_chicago.net.sockets.address import LAST_PORT, as_ip


class ControlMessage(Struct, frozen=True, tag=str.lower):
    """Unknown fields are ignored, so that a later version can add some."""


class Candidate(ControlMessage, frozen=True):
    """Where the sender will dial from, and wants to be dialled."""

    ip: str
    port: Annotated[int, Meta(ge=1, le=LAST_PORT)]


class Moved(ControlMessage, frozen=True):
    """The sender's last frame here. Its next comes over the connection with this binding."""

    binding: Hex32


_DECODER = msgspec.json.Decoder(Candidate | Moved)


def encode(message: ControlMessage) -> bytes:
    return CONTROL + msgspec.json.encode(message)


def parse_control(frame: bytes) -> Candidate | Moved:
    try:
        message: Candidate | Moved = _DECODER.decode(frame.removeprefix(CONTROL))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Garbled("not a control message") from None
    # A name would have us look it up, and a zone would choose our interface.
    if isinstance(message, Candidate) and ("%" in message.ip or not as_ip(message.ip)):
        raise Garbled("a candidate that is no IP address")
    return message

"""The messages that move a relayed link to a direct connection. Each is a zero byte, then JSON."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from p2p_chicago.net.link.frames import Garbled
from p2p_chicago.net.link.handshake_messages import Hex32
from p2p_chicago.net.link.link import CONTROL
from p2p_chicago.net.sockets.address import LAST_PORT, as_ip


class ControlMessage(Struct, frozen=True, tag=str.lower):
    """A message about the link itself. Unknown fields are ignored, so that a later version can add some."""


class Candidate(ControlMessage, frozen=True):
    """The public address and port from which the sender will dial, and at which it wants to be dialled."""

    ip: str
    port: Annotated[int, Meta(ge=1, le=LAST_PORT)]


class Moved(ControlMessage, frozen=True):
    """The sender's last frame through the relay.

    Later frames come over the direct connection whose handshake has the hash `binding`.
    """

    binding: Hex32


_DECODER = msgspec.json.Decoder(Candidate | Moved)


def encode(message: ControlMessage) -> bytes:
    return CONTROL + msgspec.json.encode(message)


def parse_control(frame: bytes) -> Candidate | Moved:
    try:
        message: Candidate | Moved = _DECODER.decode(frame.removeprefix(CONTROL))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Garbled("not a control message") from None
    # Only a plain IP address is accepted: a host name would make us query DNS, and an IPv6 zone (%eth0) would
    # let the peer choose our network interface.
    if isinstance(message, Candidate) and ("%" in message.ip or not as_ip(message.ip)):
        raise Garbled("a candidate that is no IP address")
    return message

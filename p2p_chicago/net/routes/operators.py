"""The public Magic Wormhole servers that `--internet` uses. They are other people's, and a favour."""

from msgspec import Struct

from p2p_chicago.net.address import Address

#: How long we go on waiting at their servers for a friend who does not come.
PATIENCE_MINUTES = 15


class Operator(Struct, frozen=True):
    mailbox: str
    relay: Address


#: A code names its operator by its place here, so the order never changes.
OPERATORS = [
    Operator("wss://relay.magic-wormhole.io/v1", Address("transit.magic-wormhole.io", 4001)),
    Operator("wss://mailbox.mw.leastauthority.com/v1", Address("relay.mw.leastauthority.com", 4001)),
]


def is_public(relay: Address) -> bool:
    return any(relay == operator.relay for operator in OPERATORS)

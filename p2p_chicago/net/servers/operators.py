"""The public Magic Wormhole servers that `--internet` uses. They are other people's, and a favour."""

from urllib.parse import urlsplit

from msgspec import Struct

from p2p_chicago.net.sockets.address import Address

#: How long we wait at their servers for a friend. It is time enough to fetch one, and spares the operators a
#: program that was left running.
PATIENCE_MINUTES = 15


class Operator(Struct, frozen=True):
    mailbox: str
    relay: Address
    #: The same relay, for networks that let only the web through.
    relay_websocket: str | None = None


#: A code names its operator by its place here, so the order never changes.
OPERATORS = [
    Operator("wss://relay.magic-wormhole.io/v1", Address("transit.magic-wormhole.io", 4001)),
    Operator(
        "wss://mailbox.mw.leastauthority.com/v1",
        Address("relay.mw.leastauthority.com", 4001),
        "wss://relay.mw.leastauthority.com",
    ),
]


def is_public(server: Address) -> bool:
    return any(
        server == each.relay or _is_at(each.mailbox, server) or _is_at(each.relay_websocket, server)
        for each in OPERATORS
    )


def _is_at(url: str | None, server: Address) -> bool:
    parts = urlsplit(url or "")
    return (parts.hostname, parts.port or (443 if parts.scheme == "wss" else 80)) == (
        server.host,
        server.port,
    )

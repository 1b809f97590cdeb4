"""The public Magic Wormhole servers that `--internet` uses. Other people run them, free of charge."""

from urllib.parse import urlsplit

from msgspec import Struct

from p2p_chicago.net.sockets.address import Address

#: How long we wait for a friend at the public servers. It is time enough to phone the friend, and keeps a
#: forgotten program from loading the servers for ever.
PATIENCE_MINUTES = 15


class Operator(Struct, frozen=True):
    mailbox: str
    relay: Address
    #: The WebSocket URL of `relay`, for networks that let only web traffic through.
    relay_websocket: str | None = None


#: A short code identifies its server by an index into this list, so the order must never change.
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

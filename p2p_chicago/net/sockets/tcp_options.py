"""The options of every TCP socket, for the routers and tunnels that homes really have."""

import socket
from contextlib import suppress

import trio

_TCP_OPTIONS = {
    # Some tunnels drop larger packets without a word. This fits the least that IPv6 allows, 1,280 bytes.
    # Only Linux tells the other end so: Windows lacks the option, and macOS takes it too late.
    "TCP_MAXSEG": 1200,
    # Some routers forget a connection that is idle for 30 seconds. The second name is macOS's.
    "TCP_KEEPIDLE": 10,
    "TCP_KEEPALIVE": 10,
    "TCP_KEEPINTVL": 3,
    "TCP_KEEPCNT": 5,
}


def tune(tcp: socket.socket | trio.socket.SocketType) -> None:
    """Set what this system has. Linux takes a segment size only before connecting, and macOS only after."""
    with suppress(OSError):
        tcp.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _TCP_OPTIONS.items():
        with suppress(OSError, AttributeError):
            tcp.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)

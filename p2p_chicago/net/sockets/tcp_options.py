"""The options set on every TCP socket, to cope with home routers and VPN tunnels."""

import socket
from contextlib import suppress

import trio

_TCP_OPTIONS = {
    # Some tunnels silently drop large packets. This segment size fits IPv6's minimum MTU, 1,280 bytes. Only
    # Linux announces it to the other end: Windows lacks the option, and macOS accepts it only after
    # connecting.
    "TCP_MAXSEG": 1200,
    # Some routers forget a connection that is idle for 30 seconds. macOS calls this option TCP_KEEPALIVE.
    "TCP_KEEPIDLE": 10,
    "TCP_KEEPALIVE": 10,
    "TCP_KEEPINTVL": 3,
    "TCP_KEEPCNT": 5,
}


def tune(tcp: socket.socket | trio.socket.SocketType) -> None:
    """Set those of `_TCP_OPTIONS` that this system supports.

    Call this both before and after connecting: Linux takes a segment size only before, and macOS only after.
    """
    with suppress(OSError):
        tcp.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _TCP_OPTIONS.items():
        with suppress(OSError, AttributeError):
            tcp.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)

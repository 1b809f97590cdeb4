"""TCP simultaneous open: both sides dial each other, so each router takes the other's call for a reply."""

import random
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import trio

from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.tcp_options import tune

#: Some routers reset a call unless the two sides' calls cross on the way, so many calls may be needed.
MOST_CALLS = 40
#: The longest random pause between our calls. About one round trip is enough to vary their timing against the
#: peer's calls.
LONGEST_PAUSE = 0.1


@contextmanager
def reserve_port(host: str) -> Iterator[Address]:
    """A free port at one of our addresses, to dial from. Nothing listens on it."""
    with _bound(Address(host, 0)) as reserved:
        yield Address(host, reserved.getsockname()[1])


async def dial_from(source: Address, target: Address) -> trio.SocketStream:
    with ExitStack() as on_failure:
        dialling = on_failure.enter_context(_bound(source))
        await dialling.connect((target.host, target.port))
        tune(dialling)
        stream = trio.SocketStream(dialling)
        on_failure.pop_all()
    return stream


async def punch(source: Address, target: Address) -> trio.SocketStream:
    """Dial `target` until our call crosses the peer's. After `MOST_CALLS`, raise the last `OSError`."""
    for _ in range(MOST_CALLS - 1):
        with suppress(OSError):
            return await dial_from(source, target)
        # The pause is random: with equal pauses, two sides whose calls miss would keep on missing.
        await trio.sleep(random.uniform(0, LONGEST_PAUSE))
    return await dial_from(source, target)


def _bound(source: Address) -> trio.socket.SocketType:
    with ExitStack() as on_failure:
        bound = on_failure.enter_context(
            socket.socket(socket.AF_INET6 if ":" in source.host else socket.AF_INET)
        )
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if hasattr(socket, "SO_REUSEPORT"):
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        tune(bound)
        bound.bind((source.host, source.port))
        on_failure.pop_all()
    return trio.socket.from_stdlib_socket(bound)

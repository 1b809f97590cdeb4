"""Opening a TCP connection. A failure is `Unreachable`."""

import errno
import socket
import sys
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

import trio

from p2p_chicago.errors import Foreseen
from p2p_chicago.net.retry import own_addresses
from p2p_chicago.net.servers import operators
from p2p_chicago.net.sockets import own_addresses as reach
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.sockets.proxy import Proxy, dial_through, system_proxy
from p2p_chicago.net.sockets.tcp_options import tune
from p2p_chicago.net.sockets.unreachable import (
    Offline,
    ProxyDown,
    Unreachable,
    local_network_denied,
    no_way,
    refused,
    system_proxy_down,
    timed_out,
    timed_out_by_proxy,
    unknown_name,
)
from p2p_chicago.net.tasks import first_success

#: The time limit on a DNS look-up, and on connecting. It outlasts one dead name server, or three lost SYNs.
DIAL_SECONDS = 8
#: When to repeat an unanswered DNS look-up. The system itself would wait five seconds.
LOOK_AGAIN_SECONDS = 1.5
LOOK_UPS = 4
#: The head start of each of a name's addresses over the next (RFC 8305).
STAGGER_SECONDS = 0.25
#: How long a proxy gets to accept a test connection before we call it down. It allows for one lost SYN.
BLAME_SECONDS = 1.5


class _CallFailed(Foreseen):
    def __init__(self, number: int | None) -> None:
        super().__init__(number)
        self.number = number


async def dial(address: Address, proxy: Proxy | None) -> trio.SocketStream:
    found = [] if proxy else await look_up(address)
    with trio.move_on_after(DIAL_SECONDS):
        if proxy:
            return await dial_through(proxy, address)
        attempts = [(STAGGER_SECONDS, partial(_call, family, place)) for family, place in found]
        return await first_success(attempts, trio.aclose_forcefully, partial(_why_no_call, address))
    if proxy is None:
        raise timed_out(address)
    if await _takes_calls(proxy.address):
        raise timed_out_by_proxy(address, proxy.address)
    raise ProxyDown(proxy.address)


async def _takes_calls(address: Address) -> bool:
    """Whether the proxy at `address` accepts a connection.

    After a time-out, this tells a dead proxy from a dead server behind a working proxy.
    """
    with trio.move_on_after(BLAME_SECONDS), suppress(Unreachable):
        await trio.aclose_forcefully(await dial(address, None))
        return True
    return False


async def dial_server(server: Address, proxy: Proxy | None) -> trio.SocketStream:
    """Dial by the player's proxy, or else the system's. If the proxy fails, we never call without it."""
    system = None if proxy else system_proxy(server)
    try:
        return await dial(server, proxy or system)
    except ProxyDown:
        if system:
            raise system_proxy_down(system.address) from None
        raise


def uses_system_proxy(server: Address) -> bool:
    try:
        return system_proxy(server) is not None
    except Foreseen:
        return True


async def look_up(address: Address) -> list[tuple[int, Any]]:
    """Resolve `address` to (family, socket address) pairs, with both IPv4 and IPv6 near the front."""
    with trio.move_on_after(DIAL_SECONDS):
        if places := await first_success([(LOOK_AGAIN_SECONDS, partial(_look_up_once, address))] * LOOK_UPS):
            return places
        # Windows and macOS report any name as unknown when they cannot reach DNS. So if a public server's
        # name, which surely exists, is unknown, we are offline.
        if not operators.is_public(address) and not await _has_no_network():
            raise unknown_name(address)
    raise Offline


async def _look_up_once(address: Address) -> list[tuple[int, Any]]:
    """Look the name up. An unknown name gives an empty list, not an error, so that it is not asked again."""
    try:
        found = await trio.socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM)
    except OSError as error:
        if error.errno == socket.EAI_AGAIN:
            raise Offline from None
        return []
    places = [(int(family), place) for family, _, _, _, place in found]
    return places[:1] + sorted(places[1:], key=lambda each: each[0] == places[0][0])


async def _call(family: int, place: Any) -> trio.SocketStream:
    try:
        with ExitStack() as on_failure:
            tcp = on_failure.enter_context(trio.socket.socket(family))
            tune(tcp)
            await tcp.connect(place)
            tune(tcp)
            stream = trio.SocketStream(tcp)
            on_failure.pop_all()
    except OSError as error:
        if error.errno != errno.ECONNREFUSED and await _has_no_network():
            raise Offline from None
        raise _CallFailed(error.errno) from None
    return stream


def _why_no_call(address: Address, failures: list[Foreseen]) -> Foreseen:
    if any(isinstance(each, _CallFailed) and each.number == errno.ECONNREFUSED for each in failures):
        return refused(address)
    if any(isinstance(each, Offline) for each in failures):
        return Offline()
    # This is how macOS refuses the local network to a program that the player has not allowed on it.
    denied = any(isinstance(each, _CallFailed) and each.number == errno.EHOSTUNREACH for each in failures)
    if denied and platform() == "darwin" and reach.classify_public(address) is reach.Reach.NETWORK:
        return local_network_denied(address)
    return no_way(address)


def platform() -> str:
    return sys.platform


async def _has_no_network() -> bool:
    return all(ip.is_loopback for ip in await own_addresses())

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

#: The limit on a look-up, and on a call. It outlasts one dead name server, or three lost SYNs.
DIAL_SECONDS = 8
#: The system waits five seconds for an answer that was lost, so we ask again sooner.
LOOK_AGAIN_SECONDS = 1.5
LOOK_UPS = 4
#: The head start of each of a name's addresses over the next (RFC 8305).
STAGGER_SECONDS = 0.25
#: A proxy that is there takes a call by then, even if the first SYN is lost.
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
    """Whether the proxy itself answers.

    A proxy out of reach is as silent as one that waits for a dead server.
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
    """The family and socket address of each place that it stands for, with both families near the front."""
    with trio.move_on_after(DIAL_SECONDS):
        if places := await first_success([(LOOK_AGAIN_SECONDS, partial(_look_up_once, address))] * LOOK_UPS):
            return places
        # The public servers' names exist. Windows and macOS call any name unknown when they cannot ask.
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

"""For a direct connection: which address to give the peer, and which of theirs is safe to dial."""

import ipaddress
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio
from msgspec import Struct

from p2p_chicago.log import log
from p2p_chicago.net.direct.simultaneous_open import dial_from, reserve_port
from p2p_chicago.net.servers.mailbox_connection import MailboxError, outside_address
from p2p_chicago.net.sockets.address import IP, Address
from p2p_chicago.net.sockets.own_addresses import Reach, interfaces, worth_offering
from p2p_chicago.net.sockets.tcp_dial import uses_system_proxy
from p2p_chicago.net.sockets.unreachable import Unreachable
from p2p_chicago.net.sockets.websocket import WebServer
from p2p_chicago.net.tasks import background

#: How long a mailbox server gets to tell us our public address. That takes four round trips, so this is
#: enough on a slow line and leaves time to ask the next server.
MAILBOX_SECONDS = 4
LOWEST_PORT = 1024
#: By IP version, the prefix length of what counts as our own network around each of our addresses.
OWN_PREFIX = {4: 24, 6: 56}

_IPV6_UNICAST = ipaddress.ip_network("2000::/3")
_SIX_TO_FOUR = ipaddress.ip_network("2002::/16")


class OwnPort(Struct, frozen=True):
    """One port of ours, as this machine knows it and as the internet sees it."""

    inside: Address
    outside: Address


@asynccontextmanager
async def open_port(bind: IP, mailboxes: list[WebServer]) -> AsyncIterator[OwnPort | None]:
    """Reserve a port on the address `bind`. Yield None if we cannot learn its public address.

    A server that refuses us is removed from `mailboxes`.
    """
    own = worth_offering([Address(str(bind), 0)], interfaces())
    public = [address for address, reach in own.items() if reach in (Reach.INTERNET, Reach.INTERNET_IPV6)]
    if public:
        with reserve_port(public[0].host) as port:
            yield OwnPort(port, port)
    elif bind.version == 4 and not bind.is_loopback:
        with reserve_port(str(bind)) as port:
            async with background() as nursery:
                outside = await nursery.start(_ask_mailboxes, port, mailboxes)
                yield OwnPort(port, outside) if outside else None
    else:
        yield None


async def _ask_mailboxes(
    port: Address, mailboxes: list[WebServer], task_status: trio.TaskStatus[Address | None]
) -> None:
    """Ask each mailbox server in turn for the public address of `port`.

    Stay connected to the one that answers, so that the router keeps the same public port for us.
    """
    # Through the system's proxy, a server would tell us the proxy's address.
    for server in [server for server in mailboxes if not uses_system_proxy(server.address)]:
        outside = None
        try:
            with trio.move_on_after(MAILBOX_SECONDS) as patience:
                async with outside_address(server, await dial_from(port, server.address)) as outside:
                    if outside:
                        patience.deadline = math.inf
                        task_status.started(outside)
                        await trio.sleep_forever()
        except (OSError, Unreachable):
            pass
        except MailboxError:
            if server in mailboxes:
                mailboxes.remove(server)
        if outside:
            return
        log("direct", "mailbox", server, "did not tell our outside address")
    task_status.started(None)


def _is_dialable(address: Address) -> bool:
    ip = address.ip
    if ip is None or not ip.is_global or ip.is_multicast or address.port < LOWEST_PORT:
        return False
    # IPv6 addresses outside 2000::/3 are local, and 6to4 ones wrap an IPv4 address that may be private.
    return ip.version == 4 or (ip in _IPV6_UNICAST and ip not in _SIX_TO_FOUR)


def may_dial(theirs: Address, ours: OwnPort) -> bool:
    """Whether to dial an address from the peer. It must not lead to our own machine, router or network."""
    # Being public is not enough: under IPv6 the devices in our own home have public addresses too.
    own = [ipaddress.ip_network((ip, OWN_PREFIX[ip.version]), strict=False) for ip, _ in interfaces()]
    ip = ipaddress.ip_address(theirs.host)
    return _is_dialable(theirs) and ip != ours.outside.ip and not any(ip in network for network in own)

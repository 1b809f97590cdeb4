"""Announcing a hosted game on the local network, and finding one, by multicast DNS.

An announcement holds a name and addresses, and proves nothing: joining from it is like typing the address, so
strangers must compare the check phrase.
"""

import secrets
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import trio
from msgspec import Struct

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.notice_limit import Notify
from p2p_chicago.net.sockets.address import LAST_PORT, Address, as_ip
from p2p_chicago.net.tasks import contained
from p2p_chicago.text import LONGEST_NAME, Text, printable

if TYPE_CHECKING:
    from zeroconf import Zeroconf

SERVICE = "_p2p-chicago._tcp.local."
VERSION = b"1"
MOST_TABLES = 20


class Announcement(Struct, frozen=True, order=True):
    #: The host player's name, already filtered so that it is safe to print.
    name: str
    address: str


def parse_table(
    properties: dict[bytes, bytes | None], hosts: list[str], port: int | None
) -> Announcement | None:
    """Parse a host's multicast DNS record. Return None if it is malformed or of another version."""
    name = (properties.get(b"name") or b"").decode("utf-8", "replace")
    ips = [ip for host in hosts if (ip := as_ip(host)) and ip.version == 4]
    if properties.get(b"v") != VERSION or not 1 <= len(name) <= LONGEST_NAME:
        return None
    if not ips or not port or port > LAST_PORT:
        return None
    return Announcement(printable(name), str(Address(str(ips[0]), port)))


async def announce(name: str, addresses: list[Address], notify: Notify) -> None:
    """Announce our game on the local network until cancelled, then withdraw the announcement."""
    # Announce separately on each network, so that a guest sees only the address that works on theirs.
    reachable = [
        address for address in addresses if (ip := address.ip) and ip.version == 4 and not ip.is_loopback
    ]
    if not reachable:
        notify(Text("This machine is on no local network, so the table is not announced."), warning=True)
    async with trio.open_nursery() as nursery:
        for address in reachable:
            nursery.start_soon(_announce_at, name, address, notify)


async def find_tables(seconds: float) -> list[Announcement]:
    return await trio.to_thread.run_sync(_browse, seconds, abandon_on_cancel=True)


async def _announce_at(name: str, address: Address, notify: Notify) -> None:
    with contained("announcing"):
        try:
            responder = await trio.to_thread.run_sync(_register, name, address)
        except ChicagoError as failure:
            notify(failure.text, warning=True)
            return
        try:
            await trio.sleep_forever()
        finally:
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(responder.close)


def _open(address: Address | None) -> "Zeroconf":
    """Start zeroconf. Call this in a thread, or it would adopt the screen's asyncio loop."""
    from zeroconf import InterfaceChoice, Zeroconf

    try:
        return Zeroconf([address.host] if address else InterfaceChoice.All)
    except (OSError, RuntimeError) as error:
        raise _no_multicast(error) from None


def _register(name: str, address: Address) -> "Zeroconf":
    from zeroconf import Error, ServiceInfo

    # A random service name will not clash with another, so we skip zeroconf's one-second check for that.
    label = f"chicago-{secrets.token_hex(6)}"
    info = ServiceInfo(
        SERVICE,
        f"{label}.{SERVICE}",
        port=address.port,
        properties={b"v": VERSION, b"name": name.encode()},
        server=f"{label}.local.",
        parsed_addresses=[address.host],
    )
    responder = _open(address)
    try:
        responder.register_service(info, cooperating_responders=True)
    except (OSError, Error) as error:
        responder.close()
        raise _no_multicast(error) from None
    return responder


def _browse(seconds: float) -> list[Announcement]:
    from zeroconf import BadTypeInNameException, ServiceBrowser, ServiceInfo

    names: set[str] = set()

    def heard(name: str, **_: object) -> None:
        if len(names) < MOST_TABLES:
            names.add(name)

    tables = set()
    with _open(None) as listener:
        browser = ServiceBrowser(listener, SERVICE, handlers=[heard])
        time.sleep(seconds)
        browser.cancel()
        for name in names:
            with suppress(BadTypeInNameException):
                info = ServiceInfo(SERVICE, name)
                # The address and port are usually cached already. If not, a local network answers within 200
                # ms.
                if info.request(listener, timeout=200):
                    tables.add(parse_table(info.properties, info.parsed_addresses(), info.port))
    return sorted(filter(None, tables))


def _no_multicast(error: Exception) -> ChicagoError:
    return ChicagoError(
        Text("Discovery on the local network does not work here ({reason}). Use the invite.", reason=error)
    )

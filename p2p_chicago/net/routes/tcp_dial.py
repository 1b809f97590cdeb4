"""Opening a TCP connection, directly or through a SOCKS5 proxy, and saying why it failed."""

import errno
import re
import socket
import sys
from urllib.parse import unquote

import trio
from msgspec import Struct

from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.net.address import Address, parse_address
from p2p_chicago.net.routes.reach import Reach, classify_public
from p2p_chicago.text import Text

SOCKS_PORT = 1080

_PROXY = re.compile(r"(?i)socks5h?://(?:(?P<user>[^:@]+):(?P<password>.+)@)?(?P<address>[^@]+)")
# Replies of RFC 1928.
_SOCKS_REFUSED, _SOCKS_TIMED_OUT = 5, 6


class Unreachable(ChicagoError):
    """One route failed. `text` says how, and `hint` what to do about it."""

    def __init__(self, text: Text, hint: Text) -> None:
        super().__init__(text)
        self.hint = hint


class ProxyDown(Unreachable):
    def __init__(self, proxy: Address) -> None:
        super().__init__(
            Text("The SOCKS5 proxy at {proxy} cannot be used.", proxy=proxy),
            Text("Check that the proxy is running, and its port and password in --proxy."),
        )


class Proxy(Struct, frozen=True):
    address: Address
    user: str | None = None
    password: str | None = None

    def __repr__(self) -> str:
        return f"Proxy({self.address})"


def parse_proxy(typed: str) -> Proxy:
    # The error quotes nothing, since there may be a password in it.
    wrong = BadInput(Text("--proxy takes a SOCKS5 address, such as socks5://127.0.0.1:1080."))
    parts = _PROXY.fullmatch(typed.strip())
    if not parts:
        raise wrong
    try:
        address = parse_address(parts["address"], SOCKS_PORT)
    except BadInput:
        raise wrong from None
    if not parts["user"]:
        return Proxy(address)
    user, password = unquote(parts["user"]), unquote(parts["password"])
    if not all(word.isascii() and len(word) < 256 for word in (user, password)):
        raise wrong
    return Proxy(address, user, password)


async def dial(address: Address, proxy: Proxy | None) -> trio.SocketStream:
    """Connect, with no deadline. Given a proxy, even the name is left for it to look up."""
    if proxy:
        return await _dial_through(proxy, address)
    try:
        return await trio.open_tcp_stream(address.host, address.port)
    except socket.gaierror:
        raise Unreachable(
            Text("The name {name} is unknown.", name=address.host),
            Text("Check its spelling and your connection, or ask for the invite instead."),
        ) from None
    except OSError as error:
        # Trio gathers the failure of each of a name's addresses in a group.
        cause = error.__cause__
        failures = cause.exceptions if isinstance(cause, BaseExceptionGroup) else [cause or error]
        if any(getattr(failure, "errno", None) == errno.ECONNREFUSED for failure in failures):
            raise _refused(address) from None
        raise _no_way(address) from None


def timed_out(address: Address) -> Unreachable:
    return Unreachable(Text("{address} did not answer in time.", address=address), _behind_a_router(address))


async def _dial_through(proxy: Proxy, address: Address) -> trio.SocketStream:
    from python_socks import ProxyError, ProxyType
    from python_socks.async_.trio import Proxy as Socks

    socks = Socks(
        ProxyType.SOCKS5, proxy.address.host, proxy.address.port, proxy.user, proxy.password, rdns=True
    )
    try:
        sys.audit("p2p_chicago.proxy", address.host)  # Python's own events show only the proxy.
        return trio.SocketStream(await socks.connect(address.host, address.port))
    except (OSError, ProxyError) as error:
        code = getattr(error, "error_code", None)
        if code is None:
            raise ProxyDown(proxy.address) from None
        failure = {_SOCKS_REFUSED: _refused, _SOCKS_TIMED_OUT: timed_out}.get(code, _no_way)
        raise failure(address) from None


def _refused(address: Address) -> Unreachable:
    return Unreachable(
        Text("{address} refused the connection.", address=address),
        Text(
            "Nobody is hosting on that port, or a router is in the way. Check that your friend's "
            "'chicago host' is still waiting. If it is, they can add --internet, "
            "or you can swap who hosts."
        ),
    )


def _no_way(address: Address) -> Unreachable:
    return Unreachable(
        Text("There is no way from here to {address}.", address=address), _behind_a_router(address)
    )


def _behind_a_router(address: Address) -> Text:
    if classify_public(address) in (Reach.NETWORK, Reach.CARRIER):
        cause = Text("That is a private address: it works only on the host's own network, firewall allowing.")
    else:
        cause = Text("The host is probably behind a home router or a firewall.")
    return Text(
        "{cause} They can host again with --internet, you can share a VPN such as "
        "Tailscale, or you can swap who hosts.",
        cause=cause,
    )

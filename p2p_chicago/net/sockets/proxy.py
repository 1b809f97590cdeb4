"""SOCKS5 and HTTP proxies: the one that the player names, and the one that the system is set to use."""

import os
import re
import sys
from urllib.parse import unquote_to_bytes

import trio
from msgspec import Struct

from p2p_chicago.errors import BadInput
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.sockets.address import Address, parse_address
from p2p_chicago.net.sockets.tcp_options import tune
from p2p_chicago.net.sockets.unreachable import (
    ProxyDown,
    Unreachable,
    no_way,
    refused,
    system_proxy_not_understood,
    timed_out,
)
from p2p_chicago.text import Text

#: The default port of both kinds of proxy, as in curl.
PROXY_PORT = 1080

_PROXY = re.compile(
    r"(?i)(?P<kind>socks(?:5h?)?|http)://(?:(?P<user>[^:]+)(?::(?P<password>.*))?@)?(?P<address>[^@]+)"
)
#: The error to raise for a proxy's reply. The keys are SOCKS5 reply codes (RFC 1928) and HTTP statuses.
_FAILURES = {5: refused, 6: timed_out, 504: timed_out}
_FORBIDDEN = (2, 403, 405)
_WANTS_PASSWORD = (401, 407)
#: SOCKS5 gives the length of a name or a password in one byte.
_LONGEST_LOGIN = 255


class Proxy(Struct, frozen=True):
    address: Address
    user: bytes = b""
    password: bytes = b""
    http: bool = False

    def __repr__(self) -> str:
        return f"Proxy({self.address})"


def parse_proxy(typed: str) -> Proxy:
    # The error does not quote what was typed, which may contain a password.
    wrong = BadInput(
        Text("A proxy (--proxy) has an address such as socks5://127.0.0.1:1080 or http://proxy:3128.")
    )
    parts = _PROXY.fullmatch(typed.strip())
    if not parts:
        raise wrong
    try:
        address = parse_address(parts["address"], PROXY_PORT)
    except BadInput:
        raise wrong from None
    user, password = (unquote_to_bytes(os.fsencode(parts[name] or "")) for name in ("user", "password"))
    if b":" in user or max(len(user), len(password)) > _LONGEST_LOGIN:
        raise BadInput(Text("A proxy's user name and password must be short, with no colon in the name."))
    return Proxy(address, user, password, http=parts["kind"].lower() == "http")


def proxy_of(routes: RouteOptions) -> Proxy | None:
    return parse_proxy(routes.proxy) if routes.proxy else None


def system_proxy(server: Address) -> Proxy | None:
    """The proxy for `server`, if any: from HTTPS_PROXY, ALL_PROXY and NO_PROXY, or the system's settings."""
    from urllib import request  # Slow to import.

    proxies = request.getproxies()
    named = proxies.get("https") or proxies.get("all")
    if not named or request.proxy_bypass(server.host):
        return None
    try:
        return parse_proxy(named if "://" in named else f"http://{named}")
    except BadInput:
        raise system_proxy_not_understood() from None


class _Login(str):
    """A user name or password as raw bytes in a `str`, since python-socks refuses accents and empty ones."""

    def encode(self, *_: object, **__: object) -> bytes:
        return super().encode("latin-1")

    def __bool__(self) -> bool:
        return True


async def dial_through(proxy: Proxy, address: Address) -> trio.SocketStream:
    """Connect through the proxy, with no deadline. The proxy looks the name up, and we do not."""
    from python_socks import ProxyError, ProxyType
    from python_socks.async_.trio import Proxy as Client

    kind = ProxyType.HTTP if proxy.http else ProxyType.SOCKS5
    user = password = None
    if proxy.user:
        user, password = (_Login(word.decode("latin-1")) for word in (proxy.user, proxy.password))
    client = Client(kind, proxy.address.host, proxy.address.port, user, password, rdns=True)
    try:
        # Python's own audit events name only the proxy, not the destination.
        sys.audit("p2p_chicago.proxy", address.host)
        tcp = await client.connect(address.host, address.port)
    # The library raises `ValueError` for a reply that it cannot decode.
    except (OSError, ProxyError, ValueError) as error:
        code = getattr(error, "error_code", None)
        if code is None or code in _WANTS_PASSWORD:
            raise ProxyDown(proxy.address) from None
        if code in _FORBIDDEN:
            why = Text("Your proxy does not allow {address}.", address=address)
            raise Unreachable(why, Text("Try from another network, such as a phone's hotspot.")) from None
        raise _FAILURES.get(code, no_way)(address) from None
    tune(tcp)
    return trio.SocketStream(tcp)

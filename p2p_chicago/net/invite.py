"""The invite: one long word with the host's key fingerprint, the routes to them, and a secret token."""

import base64
import binascii
import io
import ipaddress
import re

from msgspec import Struct, structs

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import FINGERPRINT_BYTES
from p2p_chicago.net.route_options import DEFAULT_PORT
from p2p_chicago.net.sockets.address import Address, clean_host
from p2p_chicago.net.sockets.websocket import WebServer, parse_url
from p2p_chicago.text import Text

PREFIX = "chi"
#: The latest format of invite. It is written only if a route is a WebSocket; otherwise format 1 is.
VERSION = 2
TOKEN_BYTES = 10
MOST_ROUTES = 8
#: The longest path of a WebSocket relay, so that an invite still fits on a line or two.
LONGEST_PATH = 39

_CHECKSUM_BYTES = 2
# A route's first byte: the kind of host, plus flags.
_IPV4 = 1
_IPV6 = 2
_NAME = 3
_HAS_PORT = 4
_RELAYED = 8
_WEBSOCKET = 16
#: In a saved invite of format 1, a relay's WebSocket is an extra route whose host name has this form.
_MARKER = re.compile(r"(?:(?P<path>[a-z2-7]+)\.)?(?P<scheme>wss?)\.invalid")


class Route(Struct, frozen=True):
    address: Address
    relayed: bool = False
    #: Set for a relay that is reached as a WebSocket.
    websocket: WebServer | None = None


class Invite(Struct, frozen=True):
    fingerprint: str
    token: bytes
    #: The ways to reach the host, in the order in which to try them.
    routes: tuple[Route, ...]

    def __repr__(self) -> str:
        return f"Invite({self.fingerprint}, <token>, {self.routes})"

    def encode(self) -> str:
        # The random token comes first, so that two invites from one host differ at a glance.
        version = VERSION if any(route.websocket for route in self.routes) else 1
        body = bytes([version]) + self.token + bytes.fromhex(self.fingerprint)
        port = DEFAULT_PORT
        for route in self.routes:
            body += _pack_route(route, port)
            port = route.address.port
        return _spell(body)


def parse_invite(word: str) -> Invite:
    """Read an invite that is already free of spaces and quotes."""
    word = word.lower()
    try:
        body = _from_base32(word[len(PREFIX) :])[:-_CHECKSUM_BYTES]
        if not body or _spell(body) != word:
            raise ValueError("wrong checksum")
        if body[0] > VERSION:
            raise BadInput(Text("This invite comes from a newer version of the program: upgrade yours."))
        invite = _unpack(io.BytesIO(body[1:]), len(body) - 1)
        if invite.encode() != word:
            raise ValueError("not the one encoding")
        return structs.replace(invite, routes=_without_markers(invite.routes))
    except ValueError:
        raise BadInput(
            Text("This invite has a typo or is cut short. Copy the whole line again, or ask for it again.")
        ) from None


def _spell(body: bytes) -> str:
    # Unlike a cut-down hash, a CRC catches every wrong letter and every swap of neighbours.
    checksum = binascii.crc_hqx(body, 0xFFFF).to_bytes(_CHECKSUM_BYTES)
    return PREFIX + _base32(body + checksum)


def _base32(data: bytes) -> str:
    return base64.b32encode(data).decode("ascii").rstrip("=").lower()


def _from_base32(letters: str) -> bytes:
    return base64.b32decode(letters.upper() + "=" * (-len(letters) % 8))


def _pack_route(route: Route, last_port: int) -> bytes:
    address = route.address
    if ip := address.ip:
        kind = _IPV4 if ip.version == 4 else _IPV6
        host = ip.packed
    else:
        kind = _NAME
        host = bytes([len(address.host)]) + address.host.encode("ascii")
    port = b"" if address.port == last_port else address.port.to_bytes(2)
    web = b""
    if server := route.websocket:
        web = bytes([server.secure, len(server.path)]) + server.path.encode("ascii")
    flags = (_HAS_PORT if port else 0) | (_RELAYED if route.relayed else 0) | (_WEBSOCKET if web else 0)
    return bytes([kind | flags]) + host + port + web


def _unpack(body: io.BytesIO, size: int) -> Invite:
    def take(count: int) -> bytes:
        if len(taken := body.read(count)) < count:
            raise ValueError("cut short")
        return taken

    token = take(TOKEN_BYTES)
    fingerprint = take(FINGERPRINT_BYTES).hex()
    routes: list[Route] = []
    port = DEFAULT_PORT
    while not routes or body.tell() < size:
        [flags] = take(1)
        kind = flags & ~(_HAS_PORT | _RELAYED | _WEBSOCKET)
        if kind == _NAME:
            host = take(take(1)[0]).decode("ascii")
        else:
            host = str(ipaddress.ip_address(take(4 if kind == _IPV4 else 16)))
        if flags & _HAS_PORT:
            port = int.from_bytes(take(2))
        if clean_host(host) != host or not port or len(routes) == MOST_ROUTES:
            raise ValueError("not a route")
        address = Address(host, port)
        server = None
        if flags & _WEBSOCKET and flags & _RELAYED:
            secure, length = take(2)
            server = parse_url(f"{'wss' if secure else 'ws'}://{address}{take(length).decode('ascii')}")
        routes.append(Route(address, bool(flags & _RELAYED), server))
    return Invite(fingerprint, token, tuple(routes))


def _without_markers(entries: tuple[Route, ...]) -> tuple[Route, ...]:
    routes: list[Route] = []
    for entry in entries:
        if routes and routes[-1].relayed and (name := _MARKER.fullmatch(entry.address.host)):
            address = routes[-1].address
            path = _from_base32(name["path"] or "").decode("ascii")
            routes[-1] = Route(address, True, parse_url(f"{name['scheme']}://{address}{path}"))
        else:
            routes.append(entry)
    return tuple(routes)

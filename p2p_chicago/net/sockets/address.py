"""A host and a port, as players type them."""

import ipaddress
import re

from msgspec import Struct

from p2p_chicago.errors import BadInput
from p2p_chicago.net.route_options import DEFAULT_PORT
from p2p_chicago.text import Text, excerpt

LAST_PORT = 65535
LONGEST_HOST = 253

IP = ipaddress.IPv4Address | ipaddress.IPv6Address

_HOST_AND_PORT = re.compile(r"(?:\[(?P<bracketed>[^\]]*)\]|(?P<host>[^:\[\]]*))(?::(?P<port>[^:]*))?")
_NAME = re.compile(r"(?:[a-z0-9_][a-z0-9_-]{0,62}\.)*[a-z0-9_][a-z0-9_-]{0,62}")
# The system would read `127.1` or `0x7f` as an IPv4 address, and not the one that was meant.
_ENDS_IN_NUMBER = re.compile(r"(?:.*\.)?(?:[0-9]+|0x[0-9a-f]*)")
_ZONE = re.compile(r"[A-Za-z0-9_.-]{1,32}")


class Address(Struct, frozen=True):
    #: An IP address in its shortest form, or a lower-case ASCII name.
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def ip(self) -> IP | None:
        return as_ip(self.host)


def as_ip(host: str) -> IP | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def clean_host(host: str) -> str | None:
    """The standard spelling of an IP address or a host name, or None if `host` is neither."""
    if len(host) > LONGEST_HOST:
        return None
    if ip := as_ip(host):
        _, percent, zone = host.partition("%")
        return str(ip) if not percent or _ZONE.fullmatch(zone) else None
    try:
        name = host.removesuffix(".").encode("idna").decode("ascii").lower()
    except UnicodeError:
        return None
    is_name = len(name) <= LONGEST_HOST and _NAME.fullmatch(name) and not _ENDS_IN_NUMBER.fullmatch(name)
    return name if is_name else None


def parse_address(typed: str, default_port: int = DEFAULT_PORT) -> Address:
    """Read `host`, `host:port`, `[IPv6]:port` or `tcp://host:port/`."""
    text = re.sub(r"(?i)\Atcp://", "", typed.strip()).removesuffix("/")
    if not text:
        raise BadInput(Text("The address is empty: give one such as 192.168.1.20 or example.org:7420."))
    parts = _HOST_AND_PORT.fullmatch(text)
    host = clean_host((parts["bracketed"] or parts["host"] or "") if parts else text)
    if host is None:
        raise BadInput(
            Text(
                "'{typed}' is not an address: give one such as 192.168.1.20 or example.org:7420.",
                typed=excerpt(typed),
            )
        )
    port = parts["port"] if parts else None
    if port is None:
        return Address(host, default_port)
    if not re.fullmatch(r"[0-9]{1,5}", port) or not 1 <= int(port) <= LAST_PORT:
        raise BadInput(
            Text(
                "The port in '{typed}' must be a number from 1 to 65535, as in {example}.",
                typed=excerpt(typed),
                example=Address(host, default_port),
            )
        )
    return Address(host, int(port))

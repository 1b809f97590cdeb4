"""This machine's addresses, and who can reach each of them."""

import enum
import ipaddress
import re
import socket
from collections.abc import Iterable
from contextlib import suppress

from p2p_chicago.net.sockets.address import IP, Address
from p2p_chicago.text import Text

_CARRIER_GRADE = ipaddress.ip_network("100.64.0.0/10")
_TAILSCALE_IPV6 = ipaddress.ip_network("fd7a:115c:a1e0::/48")
#: An address for asking the system which route it would take to the internet. It is reserved for
#: documentation, and nothing is sent to it.
_NOWHERE = ("2001:db8::1", 9)
_VPN = re.compile(r"(?i)\A(?:u?tun|tap|wg|zt|ham|nebula)|tailscale|wireguard|zerotier|hamachi|vpn")
# The names of interfaces that lead only to containers and virtual machines, so never to a friend.
_BRIDGE = re.compile(r"(?i)\A(?:docker|br-|virbr|lx[cd]br|podman|cni|vboxnet|vmnet)")
# On Windows these names usually mark an adapter that leads only to virtual machines. But inside a virtual
# machine, such an adapter may be the only one.
_HYPERVISOR = re.compile(r"(?i)virtualbox|vmware|hyper-v")


class Reach(enum.IntEnum):
    """Who can reach an address. A guest tries addresses in this order."""

    NETWORK = enum.auto()
    VPN = enum.auto()
    INTERNET = enum.auto()
    INTERNET_IPV6 = enum.auto()
    CARRIER = enum.auto()
    MACHINE = enum.auto()

    @property
    def label(self) -> Text:
        return {
            Reach.NETWORK: Text("this network"),
            Reach.VPN: Text("your VPN, such as Tailscale"),
            Reach.INTERNET: Text("the internet"),
            Reach.INTERNET_IPV6: Text("the internet, if your router allows IPv6 in"),
            Reach.CARRIER: Text("your provider's network, not the internet"),
            Reach.MACHINE: Text("this machine"),
        }[self]


def classify(ip: IP, interface: str = "") -> Reach:
    if ip.is_loopback:
        return Reach.MACHINE
    if _VPN.search(interface) or ip in _TAILSCALE_IPV6:
        return Reach.VPN
    if ip in _CARRIER_GRADE:
        return Reach.CARRIER
    if not ip.is_global:
        return Reach.NETWORK
    return Reach.INTERNET if ip.version == 4 else Reach.INTERNET_IPV6


def classify_public(address: Address) -> Reach:
    """Who can reach an address that the player gave as their public one. Names are not looked up."""
    if ip := address.ip:
        return classify(ip)
    if address.host == "localhost":
        return Reach.MACHINE
    is_local = "." not in address.host or address.host.endswith((".local", ".lan", ".home.arpa", ".internal"))
    return Reach.NETWORK if is_local else Reach.VPN if address.host.endswith(".ts.net") else Reach.INTERNET


def interfaces() -> list[tuple[IP, str]]:
    """Each address of this machine, with the name of its interface. No packet is sent."""
    import ifaddr

    try:
        adapters = ifaddr.get_adapters()
    except OSError:  # Listing can fail while an adapter is being removed. That must not end a game.
        return [(ipaddress.ip_address("127.0.0.1"), "")]
    return [
        (ipaddress.ip_address(entry.ip if isinstance(entry.ip, str) else entry.ip[0]), adapter.nice_name)
        for adapter in adapters
        for entry in adapter.ips
    ]


def outgoing_ipv6() -> IP | None:
    """The address from which the system would call the IPv6 internet. No packet is sent."""
    with suppress(OSError), socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as probe:
        probe.connect(_NOWHERE)  # For UDP, this only consults the routing table.
        return ipaddress.ip_address(probe.getsockname()[0])
    return None


def worth_offering(bound: Iterable[Address], own: list[tuple[IP, str]]) -> dict[Address, Reach]:
    """The addresses to give a friend, as few as will do: each one lengthens the invite."""
    found: dict[Address, Reach] = {}
    for address in bound:
        for ip, interface in _covered(ipaddress.ip_address(address.host), own):
            reach = classify(ip, interface)
            # Offer an IPv6 address only if no address already found can be reached by the same people.
            if ip.version == 4 or reach not in found.values():
                found[Address(str(ip), address.port)] = reach
    beyond = {address: reach for address, reach in found.items() if reach != Reach.MACHINE}
    return dict(sorted((beyond or found).items(), key=lambda item: item[1]))


def _covered(bound: IP, own: list[tuple[IP, str]]) -> list[tuple[IP, str]]:
    if not bound.is_unspecified:
        return [(bound, dict(own).get(bound, ""))]
    usable = [(ip, name) for ip, name in own if not ip.is_link_local and not _BRIDGE.search(name)]
    physical = [(ip, name) for ip, name in usable if not _HYPERVISOR.search(name)]
    if any(classify(ip, name) not in (Reach.MACHINE, Reach.VPN) for ip, name in physical):
        usable = physical
    if bound.version == 6 and any(ip.is_global for ip, _ in usable if ip.version == 6):
        # Offer only the public IPv6 address that the system calls from. Any other could be one that a VPN is
        # meant to hide, or a permanent one that identifies this machine.
        preferred = outgoing_ipv6()
        usable = [(ip, name) for ip, name in usable if not ip.is_global or ip == preferred]
    return [(ip, name) for ip, name in usable if ip.version == bound.version]

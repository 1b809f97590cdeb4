"""Games between routers of each kind, which go direct where the routers allow."""

import time

import pytest
from msgspec import Struct

from tests.long.two_homes.internet import wait_until
from tests.long.two_homes.players import SLOWLY, assert_finish_undisturbed, goes_direct, seconds_to_start
from tests.long.two_homes.servers import OWN_MAILBOX, OWN_RELAY
from tests.long.two_homes.table import way_of
from tests.processes import assert_finish_together

PORTS = {"kept": "", "quarter": "to :16384-32767", "random": "fully-random"}


class Home(Struct, frozen=True):
    #: Whether the router answers a stray SYN with a reset, or drops it.
    resets: bool = False
    ports: str = "kept"
    ipv6: bool = False
    #: Seconds for which what leaves this home for the first is lost, from its first call on.
    late: int = 0


class Case(Struct, frozen=True):
    label: str
    first: Home = Home()
    second: Home = Home()
    always_direct: bool = True
    host: str = "lea"


RESETS = Home(resets=True)
# Random ports keep IPv4 from getting there first.
IPV6, IPV6_RESETS = Home(ports="random", ipv6=True), Home(resets=True, ports="random", ipv6=True)

CASES = {
    "drop": Case("both routers drop a stray SYN"),
    "late": Case("the same, and one side's calls start 2 s late", second=Home(late=2)),
    "drop-reset": Case("one drops it, one resets", second=RESETS),
    "quarter": Case("one is confined to a quarter of the ports", Home(ports="quarter")),
    "provider": Case("a provider's NAT behind the host's own", host="max"),
    "reset": Case("both reset", RESETS, RESETS, always_direct=False),
    "random": Case("one picks random ports", Home(ports="random"), always_direct=False),
    "ipv6": Case("IPv6, both firewalls drop", IPV6, IPV6),
    "ipv6-reset": Case("IPv6, both reset", IPV6_RESETS, IPV6_RESETS, always_direct=False),
}


def fit(net, first, second):
    for laptop, home in (net.lea, first), (net.tom, second):
        router = laptop.router
        router.add("ports", f"oifname wan ip protocol {{ tcp, udp }} masquerade {PORTS[home.ports]}")
        if home.resets:
            router.add("stray", "meta l4proto tcp reject with tcp reset")
        if home.ipv6:
            laptop.add_ipv6()
        if home.late:
            router.run("nft", "add set inet filter begun { type ipv4_addr; flags dynamic; }")
            router.run("nft", f"add set inet filter held {{ type ipv4_addr; timeout {home.late}s; }}")
            router.add(
                "passing",
                "ip daddr 11.0.0.10 ip saddr != @begun add @begun { ip saddr } add @held { ip saddr }",
                "ip daddr 11.0.0.10 ip saddr @held drop",
            )


def meet_by_code(chicago, net, hosting=(), joining=()):
    host = chicago.host(net.lea, *hosting)
    return host, chicago.join(net.tom, host, *joining)


def assert_begin_on_a_relay(*players):
    for player in players:
        assert player.wait_for("connected")["via"] == "relay"


@pytest.mark.parametrize("name", CASES)
def test_routers(chicago, net, row, name):
    case = CASES[name]
    line = row(case.label)
    fit(net, case.first, case.second)
    host = chicago.host(getattr(net, case.host))
    guest = chicago.join(net.tom, host)
    line["seconds"] = seconds_to_start(guest.began, host, guest)
    assert_begin_on_a_relay(host, guest)
    if goes_direct(host, guest):
        net.servers.kill()
        assert ("[2a00:1::20]" in guest.route["route"]) == case.first.ipv6
    else:
        assert not case.always_direct
    assert_finish_undisturbed(host, guest)
    line["outcome"] = way_of(guest)


@pytest.mark.parametrize("command", ["resume", "meet"])
def test_routers_with_new_addresses(chicago, net, row, command):
    line = row(f"both drop, and both addresses have changed: `{command}`")
    players = meet_by_code(chicago, net)
    for player in players:
        player.moves(1)
    for player in players:
        player.kill()
    for home in 1, 2:
        net.routers[home].ip(
            f"address del 11.0.0.{home}0/24 dev wan",
            f"address add 11.0.0.{home}1/24 dev wan",
            "route replace default dev wan",
        )
    typed = time.monotonic()
    host = chicago(net.lea, command, *(["tom"] if command == "meet" else []), *SLOWLY)
    guest = chicago(net.tom, command, *(["lea"] if command == "meet" else []), *SLOWLY)
    line["seconds"] = seconds_to_start(typed, host, guest)
    assert_begin_on_a_relay(host, guest)
    assert goes_direct(host, guest)
    assert "11.0.0.11:" in guest.route["route"]
    net.servers.kill()
    assert_finish_together(host, guest)
    line["outcome"] = way_of(guest)


def test_the_relay_takes_over_from_a_direct_link_that_dies_and_lets_go_again(chicago, net):
    host, guest = meet_by_code(chicago, net)
    assert goes_direct(host, guest)
    wait_until(lambda: "ESTAB" not in net.server.run("ss", "-tn"))
    assert not guest.all("finished")
    net.lea.lose_connections()
    for player in host, guest:
        player.wait_for("route", via="relay")
    assert goes_direct(host, guest)
    net.servers.kill()
    assert_finish_together(host, guest)


def test_your_own_servers_are_enough_to_go_direct(chicago, net):
    host = chicago(net.lea, "host", "--mailbox", OWN_MAILBOX, "--relay", OWN_RELAY, *SLOWLY)
    guest = chicago.join(net.tom, host, "--mailbox", OWN_MAILBOX)
    assert goes_direct(host, guest)
    net.servers.kill()
    assert_finish_undisturbed(host, guest)


def test_a_relay_with_no_mailbox_is_enough_for_ipv6(chicago, net):
    fit(net, IPV6, IPV6)
    host = chicago(net.lea, "host", "--relay", OWN_RELAY, *SLOWLY)
    guest = chicago(net.tom, "join", host.invite(), *SLOWLY)
    assert goes_direct(host, guest)
    net.servers.kill()
    assert_finish_undisturbed(host, guest)


@pytest.mark.parametrize("side", ["hosting", "joining", "neither"])
def test_with_no_direct_the_other_home_never_hears_from_ours(chicago, net, side):
    """With neither, the same counters show that they can see the two homes talk."""
    fit(net, Home(ipv6=True), Home(ipv6=True))
    ours, theirs = (net.lea, net.tom) if side == "hosting" else (net.tom, net.lea)
    count = f"ip saddr 11.0.0.{ours.home}0 counter; ip6 saddr 2a00:{ours.home}::/64 counter;"
    count += count.replace("saddr", "daddr")
    hook = "type filter hook prerouting priority 0;"
    theirs.router.run("nft", f"add table inet spy {{ chain count {{ {hook} {count} }}; }}")
    host, guest = meet_by_code(chicago, net, **({} if side == "neither" else {side: ["--no-direct"]}))
    assert_finish_undisturbed(host, guest)
    silent = theirs.router.run("nft", "list table inet spy").count("packets 0 ")
    assert (silent < 4) == (side == "neither")
    assert bool(host.all("route") + guest.all("route")) == (side == "neither")

"""The default path, `host --internet` and `join CODE`, on the networks that people really have.

Léa hosts and Tom joins. The tests judge outcomes; times go in the table, since a busy machine stretches them.
"""

import time

import pytest

from tests.long.two_homes import servers
from tests.long.two_homes.faults import (
    OWN_CONNECTION,
    SIGN_IN,
    SLEEP_SECONDS,
    captive_portal,
    change_network,
    dead_dns,
    no_connection,
    proxy_only,
    sleep,
    web_only,
)
from tests.long.two_homes.players import (
    assert_finish_undisturbed,
    goes_direct,
    seconds_to_play_again,
    seconds_to_start,
)
from tests.long.two_homes.table import way_of
from tests.processes import assert_finish_together

WHO = {"host": "the host", "guest": "the guest", "both": "both"}


def laptops(net, who):
    return {"host": [net.lea], "guest": [net.tom], "both": [net.lea, net.tom]}[who]


def addresses(*numbers):
    return "{" + ", ".join(f"11.0.0.{number}" for number in numbers) + "}"


def finish(line, since, host, guest):
    line["seconds"] = seconds_to_start(since, host, guest)
    assert_finish_together(host, guest)
    line["outcome"] = way_of(guest)


def play(chicago, net, line):
    host = chicago.host(net.lea)
    guest = chicago.join(net.tom, host)
    finish(line, guest.began, host, guest)
    return host, guest


def test_dual_stack(chicago, net, row):
    """Each IP version would get through alone, as routers.py shows. Here they race."""
    line = row("both homes have IPv4 and IPv6")
    for laptop in net.lea, net.tom:
        laptop.add_ipv6()
    answered = "tcp flags & (syn | ack) == ack counter"
    net.lea.router.add("passing", f"ip saddr 11.0.0.20 {answered}", f"ip6 saddr 2a00:2::/64 {answered}")
    host = chicago.host(net.lea)
    guest = chicago.join(net.tom, host)
    line["seconds"] = seconds_to_start(guest.began, host, guest)
    assert goes_direct(host, guest)
    assert_finish_undisturbed(host, guest)
    both = "packets 0 " not in net.lea.router.run("nft", "list chain inet filter passing")
    line["outcome"] = way_of(guest) + (", both having connected" if both else "")


@pytest.mark.parametrize("who", WHO)
@pytest.mark.parametrize("verdict", ["drop", "reject"])
def test_only_443(chicago, net, row, verdict, who):
    line = row(
        f"only ports 80 and 443 for {WHO[who]}, others {'dropped' if verdict == 'drop' else 'rejected'}"
    )
    for laptop in laptops(net, who):
        web_only(laptop, verdict)
    play(chicago, net, line)


@pytest.mark.parametrize("who", WHO)
@pytest.mark.parametrize("named", ["HTTPS_PROXY", "--proxy"])
def test_only_a_proxy(chicago, net, row, named, who):
    line = row(f"only an HTTP proxy for {WHO[who]}, by `{named}`")
    flags, variables = {net.lea: [], net.tom: []}, {net.lea: [], net.tom: []}
    for laptop in laptops(net, who):
        (flags if named == "--proxy" else variables)[laptop].append(
            f"{named}={proxy_only(laptop, net.folder)}"
        )
    host = chicago.host(net.lea, *flags[net.lea], environment=variables[net.lea])
    guest = chicago.join(net.tom, host, *flags[net.tom], environment=variables[net.tom])
    finish(line, guest.began, host, guest)


def test_the_lid_closes_on_a_code(chicago, net, row):
    line = row(f"the host sleeps {SLEEP_SECONDS} s while a code shows; `join` as it wakes", 15)
    host = chicago.host(net.lea)
    host.code()
    time.sleep(2)
    sleep(host)
    guest = chicago.join(net.tom, host)
    finish(line, guest.began, host, guest)


def test_the_guest_comes_while_the_lid_is_closed(chicago, net, row):
    line = row("the same, `join` as it falls asleep: from waking", 15)
    host = chicago.host(net.lea)
    host.code()
    time.sleep(2)
    host.close_lid()
    guest = chicago.join(net.tom, host)
    guest.told("(?i)waiting for.*(host|friend)")
    host.open_lid()
    finish(line, time.monotonic(), host, guest)


def test_the_wifi_changes_under_a_code(chicago, net, row):
    line = row("the host changes network while a code shows", 15)
    host = chicago.host(net.lea)
    host.code()
    time.sleep(2)
    change_network(net.lea)
    guest = chicago.join(net.tom, host)
    finish(line, guest.began, host, guest)


@pytest.mark.parametrize("link", ["direct", "relayed"])
@pytest.mark.parametrize("mishap", ["host moves", "guest moves", "host sleeps", "guest sleeps", "both sleep"])
def test_in_mid_game(chicago, net, row, mishap, link):
    who, what = mishap.split()
    line = row(f"in a {link} game, {WHO[who]} {'moves to a hotspot' if what == 'moves' else what}", 4)
    if link == "relayed":
        net.lea.router.add("ports", "oifname wan meta nfproto ipv4 masquerade fully-random")
    host = chicago.host(net.lea)
    guest = chicago.join(net.tom, host)
    if link == "direct":
        assert goes_direct(host, guest)
    else:
        guest.moves(6)
    if what == "moves":
        change_network(*laptops(net, who))
    else:
        sleep(*(player for player in (host, guest) if player.laptop in laptops(net, who)))
    line["seconds"] = seconds_to_play_again(time.monotonic(), host, guest)
    assert_finish_together(host, guest)
    line["outcome"] = way_of(guest)


@pytest.mark.parametrize("who", ["host", "guest"])
def test_a_captive_portal(chicago, net, row, who):
    line = row(f"a captive portal for {WHO[who]}: from signing in", None)
    [laptop] = laptops(net, who)
    captive_portal(laptop)
    host = chicago.host(net.lea)
    captive = host if who == "host" else chicago.join(net.tom, host)
    captive.told(SIGN_IN)
    time.sleep(5)
    laptop.router.clear("diverted", "passing")
    signed_in = time.monotonic()
    finish(line, signed_in, host, chicago.join(net.tom, host) if who == "host" else captive)


@pytest.mark.parametrize("who", ["host", "guest"])
@pytest.mark.parametrize("fault", [dead_dns, no_connection])
def test_cut_off(chicago, net, row, fault, who):
    line = row(f"{'dead DNS' if fault is dead_dns else 'no connection'} for {WHO[who]}", None)
    fault(*laptops(net, who))
    host = chicago.host(net.lea)
    player = host if who == "host" else chicago.join(net.tom, host)
    line["seconds"] = player.told(OWN_CONNECTION) - player.began
    line["outcome"] = "told that it is this computer"


def test_a_second_try_from_elsewhere(chicago, net, row):
    line = row("the guest gets the invite, reaches no relay, and tries again from a hotspot")
    net.tom.router.add("passing", f"ip daddr {addresses(servers.FIRST_RELAY, servers.SECOND_RELAY)} reject")
    host = chicago.host(net.lea)
    assert "relay" in chicago.join(net.tom, host).failure()
    change_network(net.tom)
    guest = chicago.join(net.tom, host)
    finish(line, guest.began, host, guest)


@pytest.mark.parametrize("idle", [35, 65])
def test_a_forgetful_router(chicago, net, row, idle):
    line = row(f"the host's router forgets a connection idle for 30 s; `join` after {idle} s")
    net.lea.router.set("netfilter/nf_conntrack_tcp_timeout_established", 30)
    net.lea.router.set("netfilter/nf_conntrack_tcp_loose", 0)
    net.lea.router.add("passing", "ct state invalid drop")
    host = chicago.host(net.lea)
    host.code()
    time.sleep(idle)
    guest = chicago.join(net.tom, host)
    finish(line, guest.began, host, guest)


@pytest.mark.parametrize("who", ["host", "guest"])
@pytest.mark.parametrize("size", [1400, 1280])
def test_large_packets_vanish(chicago, net, row, size, who):
    line = row(f"packets over {size:,} bytes vanish for {WHO[who]}")
    [laptop] = laptops(net, who)
    net.set_line(laptop.home, f"mtu {size + 14}")  # With Ethernet's header.
    play(chicago, net, line)


@pytest.mark.parametrize("state", ["down", "mute"])
@pytest.mark.parametrize("operator", ["first", "second"])
def test_one_operator_fails(chicago, net, row, operator, state):
    line = row(f"the {operator} operator is {state}")
    theirs = {
        "first": addresses(servers.FIRST_MAILBOX, servers.FIRST_RELAY),
        "second": addresses(servers.SECOND_MAILBOX, servers.SECOND_RELAY),
    }[operator]
    # A mute server takes the call, and never hears what is said.
    rule = "reject with tcp reset" if state == "down" else "tcp flags & psh == psh drop"
    for laptop in net.lea, net.tom:
        laptop.router.add("passing", f"ip daddr {theirs} meta l4proto tcp {rule}")
    play(chicago, net, line)


def test_the_same_private_range(chicago, net, row):
    line = row("both homes are 192.168.1.x")
    net.tom.router.ip("address add 192.168.1.1/24 dev lan")
    net.tom.move_to(2, "192.168.1")
    play(chicago, net, line)


@pytest.mark.parametrize("isolated", [False, True], ids=["open", "isolated"])
def test_one_router(chicago, net, row, isolated):
    line = row("one router, which isolates its clients" if isolated else "one router")
    net.tom.move_to(1)
    if isolated:
        net.wires.ip(*(f"link set {name}-eth0 type bridge_slave isolated on" for name in ("lea", "tom")))
    _, guest = play(chicago, net, line)
    assert guest.route["via"] == ("relay" if isolated else "direct")


def test_an_ipv6_black_hole(chicago, net, row):
    line = row("both have IPv6, and it leads nowhere")
    for laptop in net.lea, net.tom:
        laptop.add_ipv6()
        laptop.router.add("passing", "meta nfproto ipv6 drop")
    play(chicago, net, line)


def test_an_ipv6_only_guest(chicago, net, row):
    line = row("the guest has only IPv6")
    net.tom.disconnect()
    net.tom.add_ipv6()
    play(chicago, net, line)


def test_slow_dns(chicago, net, row):
    line = row(f"each look-up takes {servers.SLOW_DNS_SECONDS} s")
    for laptop in net.lea, net.tom:
        laptop.router.add("diverted", f"udp dport 53 dnat ip to 11.0.0.53:{servers.SLOW_DNS_PORT}")
    play(chicago, net, line)


def test_loss(chicago, net, row):
    line = row("the guest loses 20% of packets, each way", None)
    net.tom.router.add("passing", "numgen random mod 100 < 20 drop")
    play(chicago, net, line)


def test_a_long_round_trip(chicago, net, row):
    line = row("a round trip of 600 ms", None)
    net.set_line(net.tom.home, "delay 290")
    for player in play(chicago, net, line):
        assert "offline" not in [link["state"] for link in player.all("link")]

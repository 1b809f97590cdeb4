"""Games by code between routers of each kind, which go direct where the routers allow."""

import os
import statistics
import subprocess
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from msgspec import Struct

from tests.long.two_homes.machines import MAILBOX, RELAY, run
from tests.net.processes import assert_finish_together

pytestmark = pytest.mark.usefixtures("mailbox")

GAMES = int(os.environ.get("GAMES", "1"))
START_SECONDS = 5
RELEASE = "32ebe67"
#: A game this slow has moves left once its players have gone direct or given up.
SLOWLY = ("--delay", 0.15)
MOVES_TO_GO_DIRECT = 25

PORTS = {"kept": "", "quarter": "to :16384-32767", "random": "fully-random"}


class Home(Struct, frozen=True):
    #: Whether the router answers a stray SYN with a reset, or drops it.
    resets: bool = False
    ports: str = "kept"
    ipv6: bool = False
    #: Seconds for which what leaves this home for another is lost, from its first call on.
    late: int = 0


class Case(Struct, frozen=True):
    label: str
    first: Home = Home()
    second: Home = Home()
    always_direct: bool = True
    host: str = "lea"
    guest: str = "tom"


RESETS = Home(resets=True)
# Random ports keep IPv4 from getting there first.
IPV6, IPV6_RESETS = Home(ports="random", ipv6=True), Home(resets=True, ports="random", ipv6=True)

CASES = {
    "drop": Case("both drop a stray SYN"),
    "late": Case("the same, and one side's calls start 2 s late", second=Home(late=2)),
    "drop-reset": Case("one drops it, one resets", second=RESETS),
    "quarter": Case("one is confined to a quarter of the ports", Home(ports="quarter")),
    "provider": Case("a provider's NAT behind the host's own", host="max"),
    "reset": Case("both reset", RESETS, RESETS, always_direct=False),
    "random": Case("one picks random ports", Home(ports="random"), always_direct=False),
    "ipv6": Case("IPv6, both firewalls drop", IPV6, IPV6),
    "ipv6-reset": Case("IPv6, both reset", IPV6_RESETS, IPV6_RESETS, always_direct=False),
}


def set_rules(router, home):
    rules = [
        "flush chain inet filter stray",
        "flush chain inet filter postrouting",
        f"add rule inet filter postrouting oifname wan meta nfproto ipv4 meta l4proto {{ tcp, udp }} "
        f"masquerade {PORTS[home.ports]}",
        *(["add rule inet filter stray meta l4proto tcp reject with tcp reset"] if home.resets else []),
        "add table ip late",
        "delete table ip late",
    ]
    if home.late:
        rules.append(f"""table ip late {{
            set begun {{ type ipv4_addr; flags dynamic; }}
            set held {{ type ipv4_addr; flags dynamic; timeout {home.late}s; }}
            chain hold {{
                type filter hook forward priority -1;
                ip daddr 11.0.0.10 ip saddr != @begun add @begun {{ ip saddr }} add @held {{ ip saddr }}
                ip daddr 11.0.0.10 ip saddr @held drop
            }}
        }}""")
    run(router, "nft", "\n".join(rules))


@contextmanager
def fitted(number, player, home):
    set_rules(f"router{number}", home)
    if home.ipv6:
        run(player, "ip", "address", "add", f"2a00:{number}::20/64", "dev", "eth0", "nodad")
        run(player, "ip", "route", "add", "default", "via", f"2a00:{number}::1")
    yield
    if home.ipv6:
        run(player, "ip", "-6", "route", "del", "default")
        run(player, "ip", "-6", "address", "flush", "scope", "global")
    set_rules(f"router{number}", Home())


@pytest.fixture
def fit():
    """Makes the first two homes as a case says, until the test ends."""
    with ExitStack() as stack:

        def fit(case):
            stack.enter_context(fitted(1, "lea", case.first))
            stack.enter_context(fitted(2, "tom", case.second))

        yield fit


@pytest.fixture(scope="module")
def measured():
    """For each label, the seconds to start and whether it went direct. The script prints the table."""
    games = defaultdict(list)
    yield games
    rows = ["| routers | went direct | seconds to start: median, worst |", "| --- | --- | --- |"]
    for label, results in games.items():
        seconds, direct = zip(*results, strict=True)
        times = f"{statistics.median(seconds):.1f}, {max(seconds):.1f}"
        rows.append(f"| {label} | {sum(direct)} of {len(direct)} | {times} |")
    Path("/run/table").write_text("\n".join(rows) + "\n")


def meet_by_code(chicago, host="lea", guest="tom", hosting=(), joining=()):
    """The two terminals, and the seconds from running `join` until both have begun the game."""
    host = chicago(host, "host", "--mailbox", MAILBOX, "--relay", RELAY, *SLOWLY, *hosting)
    code = host.wait_for("listening")["code"]
    typed = time.monotonic()
    guest = chicago(guest, "join", code, "--mailbox", MAILBOX, *SLOWLY, *joining)
    return host, guest, seconds_to_start(typed, host, guest)


def seconds_to_start(since, *players):
    for player in players:
        assert player.wait_for("connected")["via"] == "relay"
        player.wait_for("started")
    return time.monotonic() - since


def routes(player):
    return [event for event in player.events if event["event"] == "route"]


def goes_direct(*players):
    for _ in range(MOVES_TO_GO_DIRECT):
        for player in players:
            player.moves(1)
        if all(routes(player) and routes(player)[-1]["via"] == "direct" for player in players):
            return True
    return False


def assert_finish_undisturbed(*players):
    assert_finish_together(*players)
    for player in players:
        assert "offline" not in [event.get("state") for event in player.events]
        assert not any(event.get("warning") for event in player.events)


@pytest.mark.parametrize("game", range(GAMES))
@pytest.mark.parametrize("name", CASES)
def test_routers(chicago, relay, fit, measured, name, game):
    case = CASES[name]
    fit(case)
    host, guest, seconds = meet_by_code(chicago, case.host, case.guest)
    direct = goes_direct(host, guest)
    measured[case.label].append((seconds, direct))
    if direct:
        relay.kill()
        assert ("[2a00:1::20]" in routes(guest)[-1]["route"]) == case.first.ipv6
    assert_finish_undisturbed(host, guest)
    assert direct or not case.always_direct


def set_addresses(*addresses):
    for router, address in zip(("router1", "router2"), addresses, strict=True):
        run(router, "ip", "-4", "address", "flush", "dev", "wan")
        run(router, "ip", "address", "add", f"{address}/24", "dev", "wan")
        run(router, "ip", "route", "replace", "default", "dev", "wan")


@pytest.fixture
def change_addresses():
    yield lambda: set_addresses("11.0.0.11", "11.0.0.21")
    set_addresses("11.0.0.10", "11.0.0.20")


@pytest.mark.parametrize("game", range(GAMES))
@pytest.mark.parametrize("command", ["resume", "meet"])
def test_routers_with_new_addresses(chicago, relay, change_addresses, measured, command, game):
    players = meet_by_code(chicago)[:2]
    players[0].moves(1)
    for player in players:
        player.kill()
    change_addresses()
    typed = time.monotonic()
    host = chicago("lea", command, *(["tom"] if command == "meet" else []), *SLOWLY)
    guest = chicago("tom", command, *(["lea"] if command == "meet" else []), *SLOWLY)
    seconds = seconds_to_start(typed, host, guest)
    direct = goes_direct(host, guest)
    measured[f"both drop, and both addresses have changed: `{command}`"].append((seconds, direct))
    assert direct and "11.0.0.11:" in routes(guest)[-1]["route"]
    relay.kill()
    assert_finish_together(host, guest)


def test_routers_let_every_game_start_in_time(measured):
    """Apart from the others, since a busy machine fails it."""
    if not measured:
        pytest.skip("it judges the games of test_routers")
    assert max(seconds for games in measured.values() for seconds, _ in games) < START_SECONDS


def test_the_relay_takes_over_from_a_direct_link_that_dies_and_lets_go_again(chicago, relay):
    host, guest, _ = meet_by_code(chicago)
    assert goes_direct(host, guest)
    assert "ESTAB" not in run("server", "ss", "-tn")
    port = routes(guest)[-1]["route"].rpartition(":")[2]
    drop = f"type filter hook forward priority -1; tcp sport {port} drop; tcp dport {port} drop;"
    run("router1", "nft", f"add table ip hole {{ chain swallow {{ {drop} }}; }}")
    try:
        for player in host, guest:
            player.wait_for("route", via="relay")
        assert goes_direct(host, guest)
        relay.kill()
        assert_finish_together(host, guest)
    finally:
        run("router1", "nft", "delete table ip hole")


def test_a_relay_with_no_mailbox_is_enough_for_ipv6(chicago, relay, fit):
    fit(CASES["ipv6"])
    host = chicago("lea", "host", "--relay", RELAY, *SLOWLY)
    guest = chicago("tom", "join", host.wait_for("listening")["invite"], *SLOWLY)
    assert goes_direct(host, guest)
    relay.kill()
    assert_finish_undisturbed(host, guest)


@pytest.mark.parametrize("old", ["lea", "tom"])
def test_release_1_0_0_stays_on_the_relay(chicago, relay, fit, tmp_path, old):
    fit(CASES["ipv6"])
    release = tmp_path / "release.zip"
    subprocess.run(["git", "archive", "--output", release, RELEASE, "p2p_chicago"], check=True)
    launch = f"import sys; sys.path[0] = {str(release)!r}; import p2p_chicago.__main__ as main; main.launch()"
    launchers = {"lea": {}, "tom": {}} | {old: {"launcher": ("-c", launch)}}
    host = chicago("lea", "host", "--relay", RELAY, **launchers["lea"])
    guest = chicago("tom", "join", host.wait_for("listening")["invite"], **launchers["tom"])
    assert_finish_undisturbed(host, guest)
    met = [event for player in (host, guest) for event in player.events if event["event"] == "connected"]
    assert {event.get("via") for event in met} == {None, "relay"}
    assert not routes(host) + routes(guest)


@pytest.mark.parametrize("side", ["hosting", "joining"])
def test_with_no_direct_the_other_home_never_hears_from_ours(chicago, relay, fit, side):
    fit(Case("", Home(ipv6=True), Home(ipv6=True)))
    ours, router = (1, "router2") if side == "hosting" else (2, "router1")
    count = f"ip saddr 11.0.0.{ours}0 counter; ip6 saddr 2a00:{ours}::20 counter;"
    count += count.replace("saddr", "daddr")
    run(
        router,
        "nft",
        f"add table inet spy {{ chain count {{ type filter hook prerouting priority 0; {count} }}; }}",
    )
    try:
        host, guest, _ = meet_by_code(chicago, **{side: ["--no-direct"]})
        assert_finish_undisturbed(host, guest)
        assert not routes(host) + routes(guest)
        seen = run(router, "nft", "list table inet spy")
        assert seen.count("packets 0 ") == seen.count("counter") > 0
    finally:
        run(router, "nft", "delete table inet spy")

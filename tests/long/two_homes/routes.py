"""Each route that needs no code: an address, a relay, UPnP and the local network."""

import time

import pytest

from tests.long.two_homes.machines import RELAY, run, wait_until
from tests.net.processes import assert_finish_together


def is_forwarded():
    return "192.168.1.20" in run("router1", "nft", "list", "chain", "inet", "filter", "prerouting_miniupnpd")


def invite_of(host):
    return host.wait_for("listening")["invite"]


def test_a_direct_join_from_another_home_fails_helpfully_and_works_within_the_home(chicago):
    host = chicago("lea", "host")
    invite = invite_of(host)
    assert len(f"chicago join {invite}") < 80
    by_invite, by_address = chicago("tom", "join", invite), chicago("max", "join", "11.0.0.10")
    private, public = by_invite.failure(), by_address.failure()
    print(private, public, sep="\n")
    assert "192.168.1.20:7420" in private and "private address" in private
    assert "11.0.0.10:7420 did not answer in time" in public and "behind a home router" in public
    assert all("--internet" in message and "swap who hosts" in message for message in (private, public))
    assert_finish_together(host, chicago("zoe", "join", invite))


@pytest.mark.parametrize(
    ("guest", "route"), [("tom", f"through the relay {RELAY}"), ("zoe", "directly to 192.168.1.20:7420")]
)
def test_one_invite_takes_each_friend_by_their_best_route(chicago, relay, guest, route):
    host = chicago("lea", "host", "--relay", RELAY)
    guest = chicago(guest, "join", invite_of(host))
    assert guest.wait_for("connected")["route"] == route
    assert_finish_together(host, guest)


def test_a_game_outlives_packets_that_vanish(chicago, relay):
    host = chicago("lea", "host", "--relay", RELAY, "--delay", 0.05)
    guest = chicago("tom", "join", invite_of(host), "--delay", 0.05)
    guest.moves(4)
    run(
        "router1",
        "nft",
        "add table ip hole { chain swallow { type filter hook forward priority -1; policy drop; }; }",
    )
    try:
        for player in host, guest:
            player.wait_for("link", state="offline")
    finally:
        run("router1", "nft", "delete table ip hole")
    assert_finish_together(host, guest)


def test_upnp_opens_the_port_and_closes_it_after_the_game(chicago):
    host = chicago("lea", "host", "--upnp")
    invite = invite_of(host)
    assert is_forwarded()
    guest = chicago("tom", "join", invite)
    assert guest.wait_for("connected")["route"] == "directly to 11.0.0.10:7420"
    assert_finish_together(host, guest)
    assert not is_forwarded()


def test_a_lease_is_renewed_and_runs_out_once_the_host_is_killed(chicago):
    lease = 6
    launch = (
        f"import runpy, p2p_chicago.net.routes.upnp as upnp; upnp.LEASE_SECONDS = {lease}; "
        "runpy.run_module('p2p_chicago', run_name='__main__')"
    )
    host = chicago("lea", "host", "--upnp", launcher=("-c", launch))
    invite_of(host)
    for _ in range(2 * lease):
        time.sleep(1)
        assert is_forwarded()
    host.kill()
    wait_until(lambda: not is_forwarded())


def test_a_game_by_upnp_is_resumed_after_the_host_was_killed(chicago):
    host = chicago("lea", "host", "--upnp", "--delay", 0.05)
    guest = chicago("tom", "join", invite_of(host), "--delay", 0.05)
    guest.moves(4)
    host.kill()
    assert_finish_together(chicago("lea", "resume"), guest)
    assert not is_forwarded()


@pytest.mark.parametrize(("player", "words"), [("tom", "No router answered"), ("max", "is not public")])
def test_upnp_says_why_it_cannot_help(chicago, player, words):
    notice = chicago(player, "host", "--upnp").wait_for("notice", warning=True)["text"]
    print(notice)
    assert words in notice


def test_a_table_is_found_within_its_home_alone(chicago):
    host = chicago("lea", "host", "--lan")
    invite_of(host)
    assert "No table was found" in chicago("tom", "join").failure()
    guest = chicago("zoe", "join")
    assert guest.wait_for("connected")["route"] == "directly to 192.168.1.20:7420"
    assert_finish_together(host, guest)

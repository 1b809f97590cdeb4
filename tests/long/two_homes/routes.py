"""Each route that needs no code: an address, a relay, UPnP and the local network."""

import time

import pytest

from tests.launcher import python
from tests.long.two_homes.internet import wait_until
from tests.long.two_homes.servers import OWN_RELAY
from tests.processes import assert_finish_together


@pytest.fixture
def upnp(net):
    """The first and the third home's routers offer it."""
    for home in 1, 3:
        settings = net.folder / f"upnp{home}.conf"
        settings.write_text(
            "ext_ifname=wan\nlistening_ip=lan\nhttp_port=5000\nsecure_mode=yes\nenable_natpmp=no\n"
            f"uuid=00000000-0000-0000-0000-00000000000{home}\n"
            f"allow 1024-65535 192.168.{home}.0/24 1024-65535\n"
        )
        net.routers[home].start("miniupnpd", "-d", "-f", settings, "-P", f"{settings}.pid", ports=[5000])


def is_forwarded(net):
    return net.lea.address in net.lea.router.run("nft", "list chain inet filter prerouting_miniupnpd")


def test_a_direct_join_from_another_home_fails_helpfully_and_works_within_the_home(chicago, net):
    host = chicago(net.lea, "host")
    invite = host.invite()
    assert len(f"chicago join {invite}") < 80
    by_invite, by_address = chicago(net.tom, "join", invite), chicago(net.max, "join", "11.0.0.10")
    private, public = by_invite.failure(), by_address.failure()
    print(private, public, sep="\n")
    assert "192.168.1.20:7420" in private and "private address" in private
    assert "11.0.0.10:7420 did not answer in time" in public and "behind a home router" in public
    assert all("--internet" in message and "swap who hosts" in message for message in (private, public))
    assert_finish_together(host, chicago(net.zoe, "join", invite))


@pytest.mark.parametrize(
    ("guest", "route"), [("tom", f"through the relay {OWN_RELAY}"), ("zoe", "directly to 192.168.1.20:7420")]
)
def test_one_invite_takes_each_friend_by_their_best_route(chicago, net, guest, route):
    host = chicago(net.lea, "host", "--relay", OWN_RELAY)
    guest = chicago(getattr(net, guest), "join", host.invite())
    assert guest.wait_for("connected")["route"] == route
    assert_finish_together(host, guest)


def test_a_game_outlives_packets_that_vanish(chicago, net):
    host = chicago(net.lea, "host", "--relay", OWN_RELAY, "--delay", 0.05)
    guest = chicago(net.tom, "join", host.invite(), "--delay", 0.05)
    guest.moves(4)
    net.lea.router.add("passing", "drop")
    for player in host, guest:
        player.wait_for("link", state="offline")
    net.lea.router.clear("passing")
    assert_finish_together(host, guest)


def test_upnp_opens_the_port_and_closes_it_after_the_game(chicago, net, upnp):
    host = chicago(net.lea, "host", "--upnp")
    invite = host.invite()
    assert is_forwarded(net)
    guest = chicago(net.tom, "join", invite)
    assert guest.wait_for("connected")["route"] == "directly to 11.0.0.10:7420"
    assert_finish_together(host, guest)
    assert not is_forwarded(net)


def test_a_lease_is_renewed_and_runs_out_once_the_host_is_killed(chicago, net, upnp):
    lease = 6
    launch = (
        f"import runpy, p2p_chicago.net.sockets.upnp as upnp; upnp.LEASE_SECONDS = {lease}; "
        "runpy.run_module('p2p_chicago', run_name='__main__')"
    )
    host = chicago(net.lea, "host", "--upnp", program=python("-c", launch))
    host.invite()
    for _ in range(2 * lease):
        time.sleep(1)
        assert is_forwarded(net)
    host.kill()
    wait_until(lambda: not is_forwarded(net))


def test_a_game_by_upnp_is_resumed_after_the_host_was_killed(chicago, net, upnp):
    host = chicago(net.lea, "host", "--upnp", "--delay", 0.05)
    guest = chicago(net.tom, "join", host.invite(), "--delay", 0.05)
    guest.moves(4)
    host.kill()
    assert_finish_together(chicago(net.lea, "resume"), guest)
    assert not is_forwarded(net)


@pytest.mark.parametrize(("player", "words"), [("tom", "No router answered"), ("max", "is not public")])
def test_upnp_says_why_it_cannot_help(chicago, net, upnp, player, words):
    notice = chicago(getattr(net, player), "host", "--upnp").wait_for("notice", warning=True)["text"]
    print(notice)
    assert words in notice


def test_a_table_is_found_within_its_home_alone(chicago, net):
    host = chicago(net.lea, "host", "--lan")
    host.invite()
    assert "No table was found" in chicago(net.tom, "join").failure()
    guest = chicago(net.zoe, "join")
    assert guest.wait_for("connected")["route"] == "directly to 192.168.1.20:7420"
    assert_finish_together(host, guest)

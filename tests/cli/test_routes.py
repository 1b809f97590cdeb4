"""Whole games between real processes, through a real relay and a real SOCKS5 server on loopback."""

import pytest

from tests.net.parts import LOOPBACK, microsocks, transit_relay
from tests.processes import BotProcesses, assert_finish_together

#: Slow enough for the test to step in before the game is over.
UNHURRIED = ("--delay", 0.25)


@pytest.fixture
def chicago(tmp_path):
    with BotProcesses(tmp_path) as terminals:
        yield terminals


def test_a_game_outlives_its_relay_and_then_both_players(chicago):
    with transit_relay() as relay:
        host = chicago("Léa", "host", "--no-direct", "--relay", relay.address, *UNHURRIED)
        guest = chicago("Tom", "join", host.wait_for("listening")["invite"], *UNHURRIED)
        assert guest.wait_for("connected")["route"] == f"through the relay {relay.address}"
        guest.moves(4)

        relay.stop()
        for player in host, guest:
            player.wait_for("link", state="offline")
        relay.start()
        guest.wait_for("link", state="online")
        guest.moves(4)

        host.kill()
        guest.kill()
        assert_finish_together(chicago("Tom", "resume"), chicago("Léa", "resume"))


def test_a_game_goes_through_a_socks_proxy_and_never_round_it(chicago):
    with microsocks() as socks:
        host = chicago("Léa", "host", "--bind", LOOPBACK, "--port", 0)
        address = f"localhost:{host.wait_for('listening')['port']}"
        guest = chicago("Tom", "join", address, "--proxy", f"socks5://{socks.address}", *UNHURRIED)
        assert "proxy" in guest.wait_for("connected")["route"]
        guest.moves(4)

        socks.stop()
        guest.kill()
        guest = chicago("Tom", "resume")
        warning = guest.wait_for("notice", warning=True)["text"]
        assert f"proxy at {socks.address} cannot be used" in warning
        socks.start()
        assert_finish_together(host, guest)


def test_a_mistyped_invite_is_caught_and_the_host_keeps_waiting(chicago):
    host = chicago("Léa", "host", "--bind", LOOPBACK, "--port", 0)
    invite = host.wait_for("listening")["invite"]
    typo = invite[:20] + ("b" if invite[20] == "a" else "a") + invite[21:]
    assert "typo" in chicago("Tom", "join", typo).failure(status=2)
    assert_finish_together(
        host, chicago("Tom", "join", "chicago", "join", f"«\u00a0{invite[:30].upper()}", f"{invite[30:]}».")
    )
    assert not any(event["event"] == "notice" for event in host.events)

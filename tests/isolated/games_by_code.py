"""Whole games by code between real processes, through the real mailbox server and transit relay."""

import json

import pytest

from p2p_chicago.net.link.check_phrase import WORDS
from p2p_chicago.net.link.pair_secret import pair_secret
from p2p_chicago.storage.data_folder import Home
from tests.net.parts import LOOPBACK, closed_port, mailbox_server, microsocks, transit_relay
from tests.processes import BotProcesses, assert_finish_together, with_operators
from tests.ui.terminal import Terminal


@pytest.fixture
def chicago(tmp_path):
    with BotProcesses(tmp_path) as terminals:
        yield terminals


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with mailbox_server(tmp_path_factory.mktemp("mailbox")) as mailbox, transit_relay() as relay:
        yield mailbox, relay


def test_the_second_operator_serves_when_the_first_is_down(chicago, servers, tmp_path):
    mailbox, relay = servers
    with closed_port() as dead:
        public = with_operators((dead, dead), (mailbox.port, relay.port))
        host = chicago("Léa", "host", "--internet", "--no-direct", "--log", tmp_path / "a.log", **public)
        listening = host.wait_for("listening")
        spoken = listening["code"].upper().split("-")
        guest = chicago("Tom", "join", "it is", *spoken, "!", "--log", tmp_path / "b.log", **public)
        assert guest.wait_for("connected")["route"] == f"through the relay {relay.address}"
        assert_finish_together(host, guest)
    assert not any(event.get("warning") for event in host.events + guest.events)
    for name in "a.log", "b.log":
        log = (tmp_path / name).read_text()
        assert f"relay {LOOPBACK}:{dead} failed" in log and f"mailbox {mailbox.address} open" in log
        assert listening["invite"] not in log and "-".join(spoken[1:]).lower() not in log


def test_a_game_outlives_a_restart_of_each_server_and_resumes_with_no_code(chicago, tmp_path):
    with mailbox_server(tmp_path) as mailbox, transit_relay() as relay:
        own = ("--mailbox", mailbox.url, "--delay", 0.1)
        host = chicago("Léa", "host", "--no-direct", "--relay", relay.address, *own)
        code = host.wait_for("listening")["code"]
        for server in mailbox, relay:
            server.stop()
            server.start()
        guest = chicago("Tom", "join", code, *own)
        guest.moves(2)

        relay.stop()
        guest.wait_for("link", state="offline")
        relay.start()
        guest.wait_for("link", state="online")

        mailbox.stop()
        host.kill()
        guest.kill()
        assert_finish_together(chicago("Tom", "resume"), chicago("Léa", "resume"))


def test_a_slip_costs_nothing_a_wrong_guess_costs_the_code_and_a_proxy_carries_it_all(chicago, servers):
    mailbox, relay = servers
    with microsocks() as socks:
        own = ("--mailbox", mailbox.url, "--proxy", f"socks5://{socks.address}")
        host = chicago("Léa", "host", "--no-direct", "--relay", relay.address, *own)
        code = host.wait_for("listening")["code"]
        start, _, word = code.rpartition("-")
        assert f"Did you mean '{word}'" in chicago("Tom", "join", f"{code}x", *own).failure(status=2)
        assert "--mailbox" in chicago("Tom", "join", code).failure(status=2)

        guess = f"{start}-{WORDS[WORDS.index(word) - 1]}"
        assert "not the host's" in chicago("Max", "join", guess, *own).failure()
        assert "wrong code" in host.wait_for("notice", warning=True)["text"]
        guest = chicago("Tom", "join", host.wait_for("listening")["code"], *own)
        assert host.wait_for("connected")["name"] == "Tom"
        assert_finish_together(host, guest)


def test_with_every_server_down_the_direct_routes_stay_open(chicago):
    with closed_port() as one, closed_port() as other:
        host = chicago("Léa", "host", "--internet", "--port", 0, **with_operators((one, one), (other, other)))
        listening = host.wait_for("listening")
        assert listening["code"] is None
        assert any("No server could give a code" in event.get("text", "") for event in host.events)
        assert_finish_together(host, chicago("Tom", "join", listening["invite"]))


def test_two_people_get_from_the_menu_to_a_game_by_a_code(servers, tmp_path):
    mailbox, relay = servers
    public = with_operators((mailbox.port, relay.port))
    with (
        Terminal("host", "--port", 0, "--name", "Léa", home=tmp_path / "a", **public) as host,
        Terminal("--lang", "fr", home=tmp_path / "b", **public) as guest,
    ):
        host.expect(r"Where is your friend[\s\S]*Least Authority[\s\S]*cannot read[\s\S]*Elsewhere")
        host.press("down", "enter")
        code = host.expect(r"chicago join (\d+-\S+)\n[\s\S]*Leave")[1]
        host.press("right", "enter")
        host.expect("chicago join chi")

        guest.expect("nom")
        guest.type("Tom\r")
        guest.expect("Vous découvrez")
        guest.press("down", "enter")
        guest.expect("Jouer avec un ami")
        guest.press("down", "enter")
        guest.expect("J'ai un code")
        guest.press("down", "enter")
        guest.expect("Tab complète")
        guest.type(code[:-1])
        guest.press("tab")
        guest.expect(code)
        guest.press("enter")
        guest.expect(" (ira|iront) en ")
        host.expect("(tile is|tiles are) due")


def test_friends_meet_again_in_either_order_with_no_mailbox(chicago, servers, tmp_path):
    with mailbox_server(tmp_path) as mailbox:
        own = ("--mailbox", mailbox.url)
        host = chicago("Léa", "host", "--no-direct", "--relay", servers[1].address, "--rules", "short", *own)
        assert_finish_together(host, chicago("Tom", "join", host.wait_for("listening")["code"], *own))
    (stored,) = (tmp_path / "Léa" / "friends").iterdir()
    lea, tom = (Home(tmp_path / name).identity() for name in ("Léa", "Tom"))

    guest = chicago("Tom", "meet", "lea", "--delay", 0.1, "--log", tmp_path / "tom.log")
    guest.wait_for("notice")
    host = chicago("Léa", "meet", "TOM", "--delay", 0.1, "--log", tmp_path / "lea.log")
    game = guest.wait_for("started", resumed=False)["game"]
    guest.moves(2)
    host.kill()
    guest.kill()
    shown = json.dumps(guest.events) + "".join(log.read_text() for log in tmp_path.glob("*.log"))
    assert "received greeting" in shown and pair_secret(lea, tom.key).hex() not in shown

    stored.unlink()
    host, guest = chicago("Léa", "resume"), chicago("Tom", "meet", "Léa")
    assert guest.wait_for("started", resumed=True)["game"] == game
    assert_finish_together(host, guest)

    host, guest = chicago("Léa", "meet", "Tom"), chicago("Tom", "meet", "Léa")
    assert_finish_together(host, guest)
    assert "listening" not in [event["event"] for event in host.events]

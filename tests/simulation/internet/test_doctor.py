"""What the doctor makes of each network. Its checks of the computer itself are in tests/cli."""

import json

import pytest
import trio

from p2p_chicago.app import doctor
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.servers import probe
from p2p_chicago.ui.reports.doctor import as_json
from tests.simulation.internet.sockets import here
from tests.simulation.internet.world import Person, run_in_world


def examine(monkeypatch, prepare=lambda world, laptop: None, **network):
    async def scenario(world):
        person = Person(world, "Léa", **network)
        prepare(world, person.laptop)
        here.set(person.laptop)
        report = as_json(await doctor.diagnose(RouteOptions(internet=True), person.home))
        assert trio.current_time() <= doctor.CHECKING_SECONDS + 1
        for address in [*person.laptop.public, person.laptop.inside, world.proxy.public[1]]:
            assert address not in json.dumps(report)
        return report

    for name in "_ask_the_boss", "_play_on_loopback":
        monkeypatch.setattr(doctor, name, trio.lowlevel.checkpoint)
    report = run_in_world(0, scenario)
    return report, [(each["server"], each["check"]) for each in report["checks"][1:] if not each["ok"]]


def test_at_home_every_server_is_tried_on_every_port(monkeypatch):
    report, failed = examine(monkeypatch)
    assert report["ok"]
    assert failed == [("mailbox.two.invalid:443", "outside address")]
    assert [each["server"] for each in report["checks"] if each["check"] == "pairing"] == [
        *("relay.one.invalid:4001", "relay.two.invalid:4001", "relay.two.invalid:443")
    ]


@pytest.mark.parametrize("outlet", ["443, dropping the rest", "proxy"])
def test_where_only_the_web_goes_out_a_game_can_start(monkeypatch, outlet):
    report, failed = examine(monkeypatch, outlet=outlet)
    assert report["ok"]
    assert [server for server, check in failed if check == "pairing"] == [
        "relay.one.invalid:4001",
        "relay.two.invalid:4001",
    ]


@pytest.mark.parametrize(
    ("prepare", "network", "words"),
    [
        (lambda world, laptop: setattr(laptop, "portal", world.portal), {}, "Sign in to the Wi-Fi"),
        (lambda world, laptop: None, {"dead_dns": True}, "no working connection"),
        (
            lambda world, laptop: world.proxy.stop(),
            {"outlet": "proxy"},
            "set to use a proxy at [hidden address]",
        ),
        (
            lambda world, laptop: setattr(world.proxy, "awake", False),
            {"outlet": "proxy"},
            "set to use a proxy at",
        ),
        (lambda world, laptop: [each.stop() for each in world.relays], {}, "cannot carry a game"),
        (lambda world, laptop: [each.stop() for each in world.mailboxes], {}, "by the long invite"),
    ],
)
def test_the_closing_sentence_names_the_cause(monkeypatch, prepare, network, words):
    report, _ = examine(monkeypatch, prepare, **network)
    assert not report["ok"]
    assert words in report["summary"]


def test_servers_that_are_gone_are_not_blamed_on_a_network_where_others_answer(monkeypatch):
    def prepare(world, _):
        del world.internet.names["relay.one.invalid"]
        world.internet.names["mailbox.one.invalid"] = world.portal
        world.relays[1].stop()

    report, failed = examine(monkeypatch, prepare)
    assert "cannot carry a game" in report["summary"]
    assert failed == [
        ("mailbox.one.invalid:443", "certificate"),
        ("mailbox.two.invalid:443", "outside address"),
        ("relay.one.invalid:4001", "name"),
        ("relay.two.invalid:4001", "pairing"),
        ("relay.two.invalid:443", "answer"),
    ]
    assert "the internet" not in json.dumps(report)


def test_a_fault_that_nobody_foresaw_is_a_finding(monkeypatch):
    def fail(_):
        raise OSError("no socket at 192.0.2.7")

    monkeypatch.setattr(probe, "public_address", fail)
    report, _ = examine(monkeypatch)
    assert "OSError('no socket at [...]" in json.dumps(report)
    assert "by the long invite" in report["summary"]

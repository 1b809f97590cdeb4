"""Each earlier release against the working tree, by the command line alone. Run by scripts/check-release."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.net.parts import closed_port, mailbox_server, transit_relay
from tests.net.processes import PATIENCE, Terminals, with_operators

RELEASES = Path(os.environ["RELEASES"])
PYTHONS = {"new": (sys.executable,)}
HOST = ("host", "--bind", "127.0.0.1", "--port", 0)
UNHURRIED = ("--delay", 0.1)


@pytest.fixture(autouse=True, params=sorted(folder.name for folder in RELEASES.iterdir()))
def release(request, monkeypatch):
    # Without -I the release would import the working tree from the current folder.
    monkeypatch.setitem(PYTHONS, "old", (str(RELEASES / request.param / "bin" / "python"), "-I"))
    return request.param


@pytest.fixture
def start(tmp_path):
    def start(version, player, *arguments):
        python, *flags = PYTHONS[version]
        return terminals(player, *arguments, python=python, launcher=(*flags, "-m", "p2p_chicago"))

    with Terminals(tmp_path) as terminals:
        yield start


def ask(version, home, *arguments):
    output = subprocess.check_output(
        [*PYTHONS[version], "-m", "p2p_chicago", *arguments, "--json", "--lang", "en"],
        env=os.environ | {"CHICAGO_HOME": str(home)},
    )
    return json.loads(output)


def known_to(old, new):
    """`new` without the fields that were added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: known_to(old[name], value) for name, value in new.items() if name in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(known_to, old, new))
    return new


def assert_both_versions_verify(host, guest, home):
    ends = [player.wait_for("finished") for player in (host, guest)]
    assert [player.process.wait(PATIENCE) for player in (host, guest)] == [0, 0]
    assert Path(ends[0]["transcript"]).read_bytes() == Path(ends[1]["transcript"]).read_bytes()
    old, new = (ask(version, home, "verify", ends[0]["transcript"]) for version in ("old", "new"))
    assert (old["verdict"], old["closed"], old["money"]) == ("finished", True, ends[0]["money"])
    assert known_to(old, new) == old
    return old


def test_the_two_versions_are_different_installations(release):
    def look_up(version, name):
        program = f"import p2p_chicago; print(p2p_chicago.{name}, end='')"
        return subprocess.check_output([*PYTHONS[version], "-c", program], text=True)

    assert look_up("old", "__version__") == release
    assert Path(look_up("new", "__file__")).parents[1] == Path(__file__).parents[2]


@pytest.mark.parametrize("by", ["invite", "address"])
@pytest.mark.parametrize("hosts, joins", [("old", "new"), ("new", "old")])
def test_a_whole_game(start, tmp_path, hosts, joins, by):
    host = start(hosts, "Léa", *HOST)
    listening = host.wait_for("listening")
    guest = start(
        joins, "Tom", "join", listening["invite"] if by == "invite" else f"127.0.0.1:{listening['port']}"
    )
    assert_both_versions_verify(host, guest, tmp_path)


@pytest.mark.parametrize("hosts, joins", [("old", "new"), ("new", "old")])
def test_a_game_by_code_and_another_by_meeting_again(start, tmp_path, release, hosts, joins):
    if release == "1.0.0":
        pytest.skip("it has no codes")
    with mailbox_server(tmp_path) as mailbox, transit_relay() as relay:
        own = ("--mailbox", mailbox.url, "--no-direct")
        host = start(hosts, "Léa", "host", "--relay", relay.address, *own)
        guest = start(joins, "Tom", "join", host.wait_for("listening")["code"], *own)
        assert_both_versions_verify(host, guest, tmp_path)
        host, guest = start(hosts, "Léa", "meet", "Tom"), start(joins, "Tom", "meet", "Léa")
        assert_both_versions_verify(host, guest, tmp_path)


def test_the_release_reads_an_invite_that_names_a_websocket_relay(start, tmp_path):
    with closed_port() as dead:
        host = start("new", "Léa", *HOST, "--relay", f"wss://127.0.0.1:{dead}/relay")
        guest = start("old", "Tom", "join", host.wait_for("listening")["invite"])
        assert_both_versions_verify(host, guest, tmp_path)


def test_the_release_joins_by_an_invite_with_two_relays_of_which_the_first_is_down(start, tmp_path):
    with Terminals(tmp_path) as terminals, transit_relay() as relay, closed_port() as dead:
        public = with_operators((dead, dead), (dead, relay.port))
        host = terminals("Léa", "host", "--internet", "--no-direct", **public)
        guest = start("old", "Tom", "join", host.wait_for("listening")["invite"])
        assert_both_versions_verify(host, guest, tmp_path)


@pytest.mark.parametrize("hosts, joins", [("new", "old"), ("old", "new"), ("new", "new")])
def test_a_game_begun_on_the_release_is_resumed_after_an_upgrade(start, tmp_path, hosts, joins):
    host = start("old", "Léa", *HOST, *UNHURRIED)
    guest = start("old", "Tom", "join", host.wait_for("listening")["invite"], *UNHURRIED)
    game = guest.wait_for("started")["game"]
    guest.moves(5)
    host.kill()
    guest.kill()

    host = start(hosts, "Léa", "resume")
    host.wait_for("listening")
    guest = start(joins, "Tom", "resume")
    assert all(player.wait_for("started")["resumed"] for player in (host, guest))
    assert assert_both_versions_verify(host, guest, tmp_path)["game"] == game
    for version, player in (hosts, "Léa"), (joins, "Tom"):
        listed = ask(version, tmp_path / player, "games")
        assert (listed["game"], listed["resumable"]) == (game, False)


@pytest.mark.parametrize("lea, tom", [("new resume", "old resume"), ("old resume", "new meet Léa")])
def test_a_game_is_resumed_after_the_other_hosted_a_later_one(start, tmp_path, release, lea, tom):
    if release == "1.0.0":
        pytest.skip("it stores no meeting")
    host = start("old", "Léa", *HOST, *UNHURRIED)
    guest = start("old", "Tom", "join", host.wait_for("listening")["invite"], *UNHURRIED)
    game = guest.wait_for("started")["game"]
    guest.moves(5)
    host.kill()
    guest.kill()
    # Out of sight, or the bots would carry it on.
    aside = {path: path.with_name(f"aside-{path.name}") for path in tmp_path.glob(f"*/games/{game}.*")}
    for path, hidden in aside.items():
        path.rename(hidden)
    host = start("old", "Tom", *HOST)
    guest = start("old", "Léa", "join", host.wait_for("listening")["invite"])
    assert [player.process.wait(PATIENCE) for player in (host, guest)] == [0, 0]
    for path, hidden in aside.items():
        hidden.rename(path)

    (leas, *hers), (toms, *his) = lea.split(), tom.split()
    players = start(leas, "Léa", *hers), start(toms, "Tom", *his)
    assert assert_both_versions_verify(*players, tmp_path)["game"] == game

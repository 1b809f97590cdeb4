"""What each earlier release stored, opened by the working tree. Run by scripts/check-release."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.launcher import PATIENCE, chicago
from tests.net.parts import mailbox_server, transit_relay
from tests.processes import BotProcesses

RELEASES = Path(os.environ["RELEASES"])
PYTHONS = {"new": (sys.executable,)}
HOST = ("host", "--bind", "127.0.0.1", "--port", 0)
UNHURRIED = ("--delay", 0.1)


@pytest.fixture(autouse=True, params=sorted(folder.name for folder in RELEASES.iterdir()))
def release(request, monkeypatch):
    # Without -I the release would import the working tree from the current folder.
    monkeypatch.setitem(PYTHONS, "old", (str(RELEASES / request.param / "bin" / "python"), "-I"))
    return request.param


def program(version):
    return *PYTHONS[version], "-m", "p2p_chicago"


@pytest.fixture
def start(tmp_path):
    def start(version, player, *arguments):
        return terminals(player, *arguments, program=program(version))

    with BotProcesses(tmp_path) as terminals:
        yield start


def ask(version, home, *arguments):
    done = chicago(*arguments, "--json", "--lang", "en", program=program(version), home=home)
    done.check_returncode()
    return json.loads(done.stdout)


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


def interrupted(start):
    """The id of a game that two copies of the release began, and were killed in."""
    host = start("old", "Léa", *HOST, *UNHURRIED)
    guest = start("old", "Tom", "join", host.wait_for("listening")["invite"], *UNHURRIED)
    game = guest.wait_for("started")["game"]
    guest.moves(5)
    host.kill()
    guest.kill()
    return game


def test_a_finished_game_is_listed_and_verified_as_it_was(start, tmp_path):
    host = start("old", "Léa", *HOST)
    guest = start("old", "Tom", "join", host.wait_for("listening")["invite"])
    assert_both_versions_verify(host, guest, tmp_path)
    old, new = (ask(version, tmp_path / "Léa", "games") for version in ("old", "new"))
    assert known_to(old, new) == old


@pytest.mark.parametrize("by", ["address", "invite"])
@pytest.mark.parametrize("hosts, joins", [("old", "new"), ("new", "old")])
def test_a_peer_on_the_release_is_told_who_must_upgrade(start, hosts, joins, by):
    host = start(hosts, "Léa", *HOST)
    listening = host.wait_for("listening")
    guest = start(
        joins, "Tom", "join", listening["invite"] if by == "invite" else f"127.0.0.1:{listening['port']}"
    )
    told = guest.failure()
    assert "protocol 2" in told
    assert ("You must upgrade" in told) == (joins == "old")


def test_an_open_game_is_resumed_after_an_upgrade(start, tmp_path):
    game = interrupted(start)
    host, guest = start("new", "Léa", "resume"), start("new", "Tom", "resume")
    assert all(player.wait_for("started")["resumed"] for player in (host, guest))
    assert assert_both_versions_verify(host, guest, tmp_path)["game"] == game
    for player in ("Léa", "Tom"):
        listed = ask("new", tmp_path / player, "games")
        assert (listed["game"], listed["resumable"]) == (game, False)


def test_moves_that_only_the_mark_holds_are_kept(start, tmp_path, release):
    if release != "1.2.0":
        pytest.skip("it has no mark")
    game = interrupted(start)
    side_file = tmp_path / "Léa" / "games" / f"{game}.host.json"
    marked = json.loads(side_file.read_text(encoding="utf-8"))["mark"]["entries"]
    for transcript in tmp_path.glob(f"*/games/{game}.*.jsonl"):
        lines = transcript.read_bytes().splitlines(keepends=True)
        transcript.write_bytes(b"".join(lines[: marked[0]["body"]["number"]]))
    host, guest = start("new", "Léa", "resume"), start("new", "Tom", "resume")
    assert_both_versions_verify(host, guest, tmp_path)
    played = list(map(json.loads, side_file.with_suffix(".jsonl").read_bytes().splitlines()))
    assert all(entry in played for entry in marked)


def test_friends_who_met_by_a_code_meet_by_name_after_an_upgrade(start, tmp_path, release):
    if release == "1.0.0":
        pytest.skip("it has no codes")
    with mailbox_server(tmp_path) as mailbox, transit_relay() as relay:
        own = ("--mailbox", mailbox.url, "--no-direct")
        host = start("old", "Léa", "host", "--relay", relay.address, *own)
        guest = start("old", "Tom", "join", host.wait_for("listening")["code"], *own)
        assert_both_versions_verify(host, guest, tmp_path)
        host, guest = start("new", "Léa", "meet", "Tom"), start("new", "Tom", "meet", "Léa")
        assert_both_versions_verify(host, guest, tmp_path)


@pytest.mark.parametrize("tom", ["resume", "meet Léa"])
def test_a_game_is_resumed_after_the_other_hosted_a_later_one(start, tmp_path, release, tom):
    if release == "1.0.0":
        pytest.skip("it stores no meeting")
    game = interrupted(start)
    # The game is put out of sight, or the bots would carry it on.
    hidden = {path: path.with_name(f"hidden-{path.name}") for path in tmp_path.glob(f"*/games/{game}.*")}
    for path, elsewhere in hidden.items():
        path.rename(elsewhere)
    host = start("old", "Tom", *HOST)
    guest = start("old", "Léa", "join", host.wait_for("listening")["invite"])
    assert [player.process.wait(PATIENCE) for player in (host, guest)] == [0, 0]
    for path, elsewhere in hidden.items():
        elsewhere.rename(path)

    players = start("new", "Léa", "resume"), start("new", "Tom", *tom.split())
    assert assert_both_versions_verify(*players, tmp_path)["game"] == game


def test_an_open_game_that_began_at_a_relay_is_met_again_by_name(start, tmp_path):
    with transit_relay() as relay:
        host = start("old", "Léa", "host", "--no-direct", "--relay", relay.address, *UNHURRIED)
        guest = start("old", "Tom", "join", host.wait_for("listening")["invite"], *UNHURRIED)
        game = guest.wait_for("started")["game"]
        guest.moves(5)
        host.kill()
        guest.kill()
        players = start("new", "Léa", "meet", "Tom"), start("new", "Tom", "meet", "Léa")
        assert assert_both_versions_verify(*players, tmp_path)["game"] == game


def test_friends_whose_games_are_all_finished_meet_by_name_at_a_relay_that_both_name(start, tmp_path):
    host = start("old", "Léa", *HOST)
    assert_both_versions_verify(
        host, start("old", "Tom", "join", host.wait_for("listening")["invite"]), tmp_path
    )
    with transit_relay() as relay:
        there = ("--no-direct", "--relay", relay.address)
        players = start("new", "Léa", "meet", "Tom", *there), start("new", "Tom", "meet", "Léa", *there)
        assert_both_versions_verify(*players, tmp_path)


def test_a_game_that_one_side_dropped_is_called_off_at_the_next_meeting(start, tmp_path, release):
    if release == "1.0.0":
        pytest.skip("it drops no game")
    game = interrupted(start)
    assert ask("old", tmp_path / "Léa", "games", "--drop", game, "--yes")["dropped"]
    players = start("new", "Léa", "meet", "Tom"), start("new", "Tom", "meet", "Léa")
    assert assert_both_versions_verify(*players, tmp_path)["game"] != game
    assert ask("new", tmp_path / "Tom", "friends")["waiting"] is None
